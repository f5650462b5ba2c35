import { expect, test } from 'vitest';
import { withFastSpreads } from '../../scripts/build/spreads.mjs';

test.each([
  ['x = { ...a, b }', 'x = { ...{},...a, b }'],
  ['x = { ...{ ...a, ...b }, c: { ...c, d } }', 'x = { ...{},...{ ...{},...a, ...b }, c: { ...{},...c, d } }'],
  ['#!/usr/bin/env node\nx = {...a,b}', '#!/usr/bin/env node\nx = {...{},...a,b}'],
])('%j gets an empty spread', (code, expected) => {
  expect(withFastSpreads(code)).toBe(expected);
});

test.each([
  'x = { ...a }',
  'x = { b, ...a }',
  'x = [...a, b]',
  'const { a, ...b } = x',
  'x = ["{ ...a, b }", /{...a,b}/]',
])('%j stays as it is', (code) => {
  expect(withFastSpreads(code)).toBe(code);
});
