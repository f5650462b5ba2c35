import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  LabelIndex,
  meets,
  meetsAsRelabeling,
  requirementsOf,
  selectorDefect,
  selects,
  showRequirements,
} from '../../src/kube/selector';

const expression = (key: string, operator: string, values?: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});
const labels = { app: 'cart', empty: '' };

test.each([
  [{}, true, true],
  [{ matchLabels: { app: 'cart' } }, true, true],
  [{ matchLabels: { app: 'till' } }, false, false],
  [{ matchLabels: { empty: '' } }, true, true],
  [{ matchLabels: { absent: '' } }, false, undefined],
  [{ matchLabels: { absent: 'a', app: 'till' } }, false, false],
  [expression('app', 'In', ['till', 'cart']), true, true],
  [expression('app', 'NotIn', ['cart']), false, false],
  [expression('absent', 'NotIn', ['cart']), true, undefined],
  [expression('empty', 'Exists'), true, true],
  [expression('toString', 'Exists'), false, undefined],
  [expression('absent', 'DoesNotExist'), true, undefined],
  [expression('app', 'Like'), false, false],
])('%j gives %s, and %s where there may be more labels', (selector, whole, partial) => {
  expect(selects(selector, { labels })).toBe(whole);
  expect(selects(selector, { labels, isPartial: true })).toBe(partial);
});

test("the operator's reading is looser than that of Kubernetes", () => {
  const requirement = { key: 'a.b/c', operator: 'In', values: ['v1.2'] };
  expect(meetsAsRelabeling(requirement, { 'a-b/c': 'v1-2' })).toBe(true);
  expect(meets(requirement, { 'a-b/c': 'v1-2' })).toBe(false);
  expect(meetsAsRelabeling(requirement, { 'a.b/c': 'v1.22' })).toBe(false);
});

test.each([
  [expression('a', 'in', ['b']), /operator "in"/],
  [expression('a', 'NotIn', []), /needs values/],
  [expression('a', 'DoesNotExist', ['b']), /takes no values/],
  [{ matchLabels: { 'a/b/c': 'd' } }, /not a label key/],
  [{ matchLabels: { a: 'b'.repeat(64) } }, /not a label value/],
])('%j does not parse', (selector, message) => {
  expect(selectorDefect(requirementsOf(selector))).toMatch(message);
});

test('a selector is shown as kubectl takes it', () => {
  const matchExpressions = [
    { key: 'b', operator: 'NotIn', values: ['x', 'y'] },
    { key: 'c', operator: 'Exists' },
    { key: 'd', operator: 'DoesNotExist' },
  ];
  expect(showRequirements(requirementsOf({ matchLabels: { a: '1' }, matchExpressions }))).toBe(
    'a=1, b notin (x,y), c, !d',
  );
});

test('the index finds everything that a scan finds, once', () => {
  const key = fc.constantFrom('a', 'b.c', 'b-c');
  const value = fc.constantFrom('', 'x', 'x.y', 'x-y', 'xzy', '..y', 'x..');
  const requirement = fc.record({
    key,
    operator: fc.constantFrom('In', 'In', 'NotIn', 'Exists'),
    values: fc.array(value, { maxLength: 2 }),
  });
  const items = fc.array(fc.dictionary(key, value), { minLength: 20, maxLength: 60 });
  const property = fc.property(items, fc.array(requirement, { maxLength: 2 }), (all, requirements) => {
    const found = new LabelIndex([...all.keys()], (i) => all[i]).candidates(requirements);
    const isMatch = (i: number) => requirements.every((r) => meetsAsRelabeling(r, all[i]));
    expect(found.filter(isMatch).sort((a, b) => a - b)).toEqual([...all.keys()].filter(isMatch));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
