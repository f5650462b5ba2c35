import fc from 'fast-check';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { differences, END, patched, withValue } from '../../../src/util/json-patch';
import { valueAt } from '../../../src/util/path';
import { splicesToEdit } from '../../../src/yaml/edit/editor';
import { spliced } from '../../../src/yaml/edit/splice';
import { parseYaml } from '../../../src/yaml/parse';
import { Source } from '../../../src/yaml/source';
import { Span } from '../../../src/yaml/span';
import { FUZZ } from '../support';

function edited(text, ...edits) {
  const span = new Span(Source.decode('a.yaml', Buffer.from(text)));
  const operations = edits.map(([path, value]) => ({ op: 'replace', path: [0, ...path], value }));
  const splices = splicesToEdit(span, operations);
  return splices && spliced(text, splices);
}

test.each([
  ['a: 1 # one\nb: 2\n', ['a'], 'on', "a: 'on' # one\nb: 2\n"],
  ['a: "x 127.0.0.1:80"\n', ['a'], 'x :80', 'a: "x :80"\n'],
  ["a: '80'\n", ['a'], 80, 'a: 80\n'],
  ['a: # none\nb: 2\n', ['a'], { c: 1 }, 'a: {c: 1} # none\nb: 2\n'],
  ['a: |\n  x: 1\n  y: 1 # so\nb: 2\n', ['a'], 'x: 1\ny: 2 # so\n', 'a: |\n  x: 1\n  y: 2 # so\nb: 2\n'],
  ['a: [x]\n', ['a', 0], ':80', 'a: [":80"]\n'],
  ['a:\n    b: 1 # one\n\n# two\nc: 2\n', ['a', 'd'], [1], 'a:\n    b: 1 # one\n    d:\n      - 1\n\n# two\nc: 2\n'],
  ['a:\n- x\nb: 1\n', ['a', END], { c: [1] }, 'a:\n- x\n- c:\n  - 1\nb: 1\n'],
  ['a: {}\n', ['a', 'b'], 1, 'a: {b: 1}\n'],
  ['a: { b: 1, }\n', ['a', 'c'], 2, 'a: { b: 1, c: 2, }\n'],
  ['{\n  "a": 1\n}\n', ['b'], 'x', '{\n  "a": 1,\n  "b": "x"\n}\n'],
  ['a: 1\nb:\n  c: 2\nd: 3\n', ['b'], undefined, 'a: 1\nd: 3\n'],
  ['a: 1\nb: 2 # why\n', ['b'], undefined, 'a: 1\n# why\n'],
  ['- a: 1\n  b: 2\n', [0, 'a'], undefined, '-\n  b: 2\n'],
  ['a:\n  - x\n  - "-y"\n  - z\n', ['a', 1], undefined, 'a:\n  - x\n  - z\n'],
  ['a: [x, "y", z]\n', ['a', 1], undefined, 'a: [x, z]\n'],
  ['a:\n  b: [\nx,\n]# c\nd: "e\nf"\ng: 1\n', ['g'], 2, 'a:\n  b: [\nx,\n]# c\nd: "e\nf"\ng: 2\n'],
  ['a:\n  b: [\n  x\n  ]\n', ['a', 'b', END], 'z', 'a:\n  b: [\n  x,\n  z\n  ]\n'],
  ['a: &l\n  b: 1\nc: *l\n', ['a', 'b'], 2, 'a: &l\n  b: 2\nc: {b: 1}\n'],
  ['a: &l\n  b: 1\nc: *l\n', ['c', 'b'], 2, 'a: &l\n  b: 1\nc: {b: 2}\n'],
  ['a: &l {b: 1}\nc:\n  <<: *l\n', ['c', 'b'], 2, 'a: &l {b: 1}\nc:\n  <<: *l\n  b: 2\n'],
  ['a: &l {b: 1}\nc:\n  <<: *l\n', ['c', 'b'], undefined, undefined],
])('%j with %j set to %j', (text, path, value, expected) => {
  expect(edited(text, [path, value])).toBe(expected);
});

const key = fc.constantFrom('a', 'b', 'c', 'on', 'x/y');
const scalar = fc.constantFrom(
  1,
  true,
  'yes',
  '0777',
  ':80',
  'a: b',
  '- x',
  'a #b',
  "it's",
  '',
  'one\ntwo\n',
  '*',
  'é',
);
const { map, value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('value'), { maxLength: 3 }), tie('map')),
  map: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
}));
const style = fc.constantFrom(
  (data) => dump(data, { noRefs: true }),
  (data) => dump(data, { noRefs: true, seqNoIndent: true }).trimEnd().concat('\n# end'),
  (data) => dump(data, { noRefs: true, indent: 4, flowLevel: 2 }),
  (data) => JSON.stringify(data),
  (data) => JSON.stringify(data, null, 2),
);

function pathsIn(data, path = []) {
  const steps =
    typeof data === 'object' ? Object.keys(data).map((step) => (Array.isArray(data) ? Number(step) : step)) : [];
  const fresh = typeof data === 'object' ? [[...path, Array.isArray(data) ? END : 'new']] : [];
  return [...fresh, ...steps.flatMap((step) => [[...path, step], ...pathsIn(data[step], [...path, step])])];
}

test('the differences of two values turn one into the other', () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      expect(patched(before, differences(before, after))).toEqual(after);
    }),
    FUZZ,
  );
});

test('any change to any document can be made in its text', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.option(value, { nil: undefined })), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(map, style, edits, (spec, write, chosen) => {
      let wanted = { kind: 'Thing', spec };
      const text = write(wanted);
      for (const [choice, to] of chosen) {
        const paths = pathsIn(valueAt(wanted, ['spec']), ['spec']);
        wanted = withValue(wanted, paths[choice % paths.length], to);
      }
      expect(parseYaml(edited(text, [['spec'], wanted.spec]) ?? 'failed')).toEqual([wanted]);
    }),
    { ...FUZZ, numRuns: 10 * FUZZ.numRuns },
  );
});
