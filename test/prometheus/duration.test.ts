import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../src/prometheus/values';

test.each([
  ['0', 0],
  ['500ms', 500],
  ['1m30s', 90_000],
  ['1m1ms', 60_001],
  ['1y1w1d1h', (373 * 24 + 1) * 3_600_000],
])('%s is %d ms', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
  expect(parseDuration(formatDuration(milliseconds))).toBe(milliseconds);
});

test.each(['', '30', '1.5s', '30s1m', '-1s', '1S', '1us', ' 1s'])('%j is not a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});
