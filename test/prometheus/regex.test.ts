import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeRegex, REGEX_LIMITS, Regex } from '../../src/prometheus/regex';
import { ANYTHING, GENERATED, POD_IP, SOME_NAME } from '../../src/util/placeholder';

test.each(['(', 'a)', '*', '(?=a)', '(a)\\1', 'a{1001}', '[z-a]', 'a++', '\\Z'])('RE2 refuses %s', (source) => {
  expect(Regex.of(source).error).toBeTruthy();
});

test.each([
  ['a|b', 'ab', false],
  ['a.b', 'a\nb', true],
  ['[[:alpha:]]+\\pN', 'ab1', true],
  ['\\Qa.b\\E', 'axb', false],
  ['(?i)A', 'a', true],
  ['', '', true],
])('%j on %j gives %s', (source, text, answer) => {
  expect(Regex.of(source).test(text)).toBe(answer);
});

test.each([
  ['cart-.*', `cart-${GENERATED}`, true],
  ['till-.*', `cart-${GENERATED}`, false],
  ['cart-b.*', `cart-${GENERATED}`, undefined],
  ['.*canary.*', `cart-${GENERATED}`, false],
  ['[\\d.]+:80', `${POD_IP}:80`, true],
  ['10\\..*', POD_IP, undefined],
  ['.+', SOME_NAME, true],
  ['.+', ANYTHING, undefined],
])('%s on text with an unknown part (%#)', (source, text, answer) => {
  expect(Regex.of(source).test(text)).toBe(answer);
});

test('a sure answer holds for whatever the unknown part is', () => {
  const piece = fc.constantFrom(
    '.',
    '.*',
    '.+',
    '[a-z]*',
    '\\d+',
    'b',
    'cart',
    '-',
    '|',
    '(b|2)?',
    '[^-]+',
    '^',
    '$',
    '\\b',
  );
  const source = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  const property = fc.property(source, fc.stringMatching(/^[bcz249]{5,10}$/), (text, filling) => {
    const answer = Regex.of(text).test(`cart-${GENERATED}`);
    expect([undefined, Regex.of(text).test(`cart-${filling}`)]).toContain(answer);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

// A backtracking engine would not finish any of these.
test.each(['(a+)+b', '(a|aa)*b', '(.*a){20}b'])('%s is answered on a long text', (source) => {
  expect(Regex.of(source).test('a'.repeat(5000))).toBe(false);
});

test.each([
  ['too long', `(${'a'.repeat(REGEX_LIMITS.length)})`, 'a'],
  ['too large once expanded', `(${'[ab]'.repeat(1000)}){1000}`, 'a'],
  ['too much work for its text', '(a?){500}a{500}', 'a'.repeat(60_000)],
  ['of too many states for an unknown text', '.*a.{40}', ANYTHING],
])('a regex that is %s gives no answer', (_, source, text) => {
  expect(Regex.of(source).error).toBeUndefined();
  expect(Regex.of(source).test(text)).toBeUndefined();
});

test('any text, escaped, matches itself, and no text makes the compiler throw', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab1(){}[]\\.*+?|^$-,:<>P', '(?:', '(a)', '.*') });
  const property = fc.property(text, (source) => {
    expect(Regex.of(escapeRegex(source)).test(source)).toBe(true);
    const regex = Regex.of(source);
    expect(regex.test('ab') === undefined).toBe(!!regex.error);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
