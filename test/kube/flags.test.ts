import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandVariables, parseBool, parseFlags } from '../../src/kube/flags';

const isBoolean = (name: string) => name === 'leader-elect';
const parse = (line: string) => parseFlags(line.split(' '), isBoolean);

test.each([
  ['--a=1 -b 2 --c', { a: '1', b: '2', c: undefined }],
  ['--a= --b==x=y', { a: '', b: '=x=y' }],
  ['/manager start --a 1', { a: '1' }],
  ['--a --b', { a: undefined, b: undefined }],
  ['--leader-elect false', { 'leader-elect': undefined }],
  ['--a -', { a: '-' }],
  ['---a --=b', {}],
])('%s has the flags %j', (line, flags) => {
  expect(Object.fromEntries(parse(line).flags.map(({ name, value }) => [name, value]))).toStrictEqual(flags);
});

test.each([
  ['--a=1 word --b', { stray: 1 }],
  ['--leader-elect true --b', { stray: 1 }],
  ['--a true --b', { doubtful: 1 }],
  ['--a -- --b', { end: 1 }],
  ['tini -- /manager --a', {}],
])('%s stops at %j', (line, stops) => {
  const { flags: _, ...rest } = parse(line);
  expect(rest).toEqual(stops);
});

test("booleans are Go's", () => {
  expect([undefined, '1', 't', 'TRUE', '0', 'False'].map(parseBool)).toEqual([true, true, true, true, false, false]);
  expect(['', 'yes', 'tRUE', '"true"', 'true\n'].map(parseBool)).toEqual(Array(5).fill(undefined));
});

test.each([
  ['$(A):$(A)', '1:1'],
  ['$(B)', '$(B)'],
  ['$$(A)', '$(A)'],
  ['$$$(A)', '$1'],
  ['$A ${A} $(A', '$A ${A} $(A'],
  ['$(NESTED)', '$(A)'],
])('%s expands to %s', (text, expanded) => {
  expect(expandVariables(text, (name) => ({ A: '1', NESTED: '$(A)' })[name])).toBe(expanded);
});

test('in any command line, flags take separate words and can be written back', () => {
  const word = fc.string({
    unit: fc.constantFrom('-', '--', '=', 'a', 'true', 'leader-elect', ' ', '\n', '$(', '\0'),
    maxLength: 4,
  });
  const property = fc.property(fc.array(word), (words) => {
    let next = 0;
    for (const { name, value, index, length, hasOneDash } of parseFlags(words, isBoolean).flags) {
      expect(index).toBeGreaterThanOrEqual(next);
      next = index + length;
      const written = `${hasOneDash ? '-' : '--'}${name}${value === undefined ? '' : `=${value}`}`;
      expect(words.slice(index, next).join('=')).toBe(written);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
