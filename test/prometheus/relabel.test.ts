import { expect, test } from 'vitest';
import { applyRelabeling, type RelabelRule } from '../../src/prometheus/relabel';
import { isOlder } from '../../src/prometheus/values';
import { ANYTHING, POD_IP, SOME_NAME } from '../../src/util/placeholder';

const START = { a: 'foo', b: 'Bar', c: 'baz' };

function run(rules: RelabelRule[], start: Record<string, string> = START) {
  const labels = new Map(Object.entries(start));
  return { ...applyRelabeling(labels, rules), labels: Object.fromEntries(labels) };
}

test.each<[RelabelRule, Record<string, string | undefined>]>([
  [{ sourceLabels: ['a', 'absent', 'b'], targetLabel: 'd' }, { d: 'foo;;Bar' }],
  [{ sourceLabels: ['a', 'b'], separator: '', targetLabel: 'd' }, { d: 'fooBar' }],
  [{ sourceLabels: ['a'], regex: 'f(.*)', targetLabel: 'd', replacement: '${1}x $1x $$1 $2' }, { d: 'oox  $1 ' }],
  [{ sourceLabels: ['a'], regex: '(?P<head>.)..', targetLabel: 'd_$head', replacement: '$0' }, { d_f: 'foo' }],
  [{ sourceLabels: ['a'], regex: 'f', targetLabel: 'b' }, {}],
  [{ targetLabel: 'a', replacement: '' }, { a: undefined }],
  [{ action: 'lowercase', sourceLabels: ['b'], targetLabel: 'b' }, { b: 'bar' }],
  [{ action: 'Uppercase', sourceLabels: ['b'], targetLabel: 'd' }, { d: 'BAR' }],
  // The last eight bytes of the MD5 of "baz" are 0xe44cf984c85f6e88.
  [
    { action: 'hashmod', sourceLabels: ['c'], modulus: 1000, targetLabel: 'd' },
    { d: String(0xe44cf984c85f6e88n % 1000n) },
  ],
  [
    { action: 'labelmap', regex: '(a|b)', replacement: 'x_$1' },
    { x_a: 'foo', x_b: 'Bar' },
  ],
  [
    { action: 'labeldrop', regex: 'a|b' },
    { a: undefined, b: undefined },
  ],
  [{ action: 'labelkeep', regex: 'a|b' }, { c: undefined }],
])('%j changes %j', (rule, changes) => {
  expect(run([rule])).toEqual({ kept: true, labels: { ...START, ...changes } });
});

test.each<[RelabelRule, boolean]>([
  [{ action: 'keep', sourceLabels: ['a'], regex: 'f.*' }, true],
  [{ action: 'keep', sourceLabels: ['a'], regex: 'f|o' }, false],
  [{ action: 'keep', sourceLabels: ['absent'] }, true],
  [{ action: 'drop', sourceLabels: ['absent'], regex: '.+' }, true],
  [{ action: 'drop', sourceLabels: ['b'], regex: '(?i)bar' }, false],
  [{ action: 'keepequal', sourceLabels: ['a'], targetLabel: 'a' }, true],
  [{ action: 'keepequal', sourceLabels: ['a'], targetLabel: 'b' }, false],
  [{ action: 'dropequal', sourceLabels: ['a'], targetLabel: 'b' }, true],
])('%j keeps the labels: %s', (rule, kept) => {
  expect(run([rule]).kept).toBe(kept);
});

test('a sure drop outweighs a doubtful one, and names its rule', () => {
  const doubtful = { action: 'drop', sourceLabels: ['node'], regex: 'worker' };
  const start = { ...START, node: SOME_NAME };
  expect(run([doubtful], start)).toMatchObject({ kept: undefined, rule: 0 });
  expect(run([doubtful, { action: 'drop', sourceLabels: ['a'] }], start)).toMatchObject({
    kept: false,
    rule: 1,
    input: 'foo',
  });
});

test('an unknown value differs from what it cannot be', () => {
  const equals = (b: string) =>
    run([{ action: 'keepequal', sourceLabels: ['a'], targetLabel: 'b' }], { a: POD_IP, b }).kept;
  expect([equals('cart'), equals('10.0.0.1'), equals(SOME_NAME)]).toEqual([false, undefined, undefined]);
});

test.each(['([^:]+)(?::\\d+)?', '(.+):\\d+', '(\\d+\\.\\d+\\.\\d+\\.\\d+):.*'])(
  "%s carries the pod's address over",
  (regex) => {
    const rule = { sourceLabels: ['a'], regex, targetLabel: 'a', replacement: '$1:9090' };
    expect(run([rule], { a: `${POD_IP}:80` }).labels.a).toBe(`${POD_IP}:9090`);
  },
);

test('rules that double a value do not fill the memory', () => {
  const { labels } = run(Array(200).fill({ sourceLabels: ['a', 'a'], targetLabel: 'a' }));
  expect(labels.a.length).toBeLessThan(70_000);
  expect(labels.a).toContain(ANYTHING);
});

test.each<[string, (position: number) => string]>([
  ['the labels', (position) => `p${position}_$1`],
  ['a name', () => '${1}${1}'],
])('labelmaps that double %s leave the outcome unknown', (_, replacementAt) => {
  const rules = Array.from({ length: 40 }, (_, i) => ({ action: 'labelmap', replacement: replacementAt(i) }));
  expect(run(rules).kept).toBeUndefined();
});

test('versions compare by number', () => {
  expect(['v2.9.0', '2.41', 'v2.100.0', 'v3', 'latest', undefined].map((v) => isOlder(v, 2, 41))).toEqual([
    true,
    false,
    false,
    false,
    false,
    false,
  ]);
});
