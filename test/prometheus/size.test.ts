import { expect, test } from 'vitest';
import { parseSize } from '../../src/prometheus/values';

test.each([
  ['0', 0],
  ['10B', 10],
  ['.5KB', 512],
  ['1.5MiB', 1.5 * 1024 ** 2],
  ['1.B', undefined],
])('the size %s is %s bytes', (text, bytes) => {
  expect(parseSize(text)).toBe(bytes);
});

test('a long run of digits that is no size is refused', () => {
  expect(parseSize(`${'1'.repeat(200_000)}x1B`)).toBeUndefined();
});
