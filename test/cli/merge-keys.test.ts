import { readFileSync } from 'node:fs';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { readObjects } from '../../src/cli/read/objects';
import { parseYaml } from '../../src/yaml/parse';
import { Source } from '../../src/yaml/source';
import { lineWith, padding, reportOf, sample } from './support';

const read = (text: string) => [...readObjects(Source.decode('a.yaml', Buffer.from(text)))];
const fieldsOf = (text: string) => read(text).flatMap(({ origin }) => origin.ambiguousField?.join('.') ?? []);
const service = (spec: string) => `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {${spec}}}`;
const AMBIGUOUS = service('selector: {app: a, <<: {app: b}}');

test.each([
  ['{a: 1, <<: {a: 2}}', { a: 2 }],
  ['{<<: {a: 2}, a: 1}', { a: 1 }],
  ['{a: 1, !!merge <<: {a: 2}}', { a: 2 }],
  ['{a: 1, <<: [{a: 2}, {a: 3, b: 3}]}', { a: 2, b: 3 }],
  ['{<<: {a: 1}, <<: {a: 2}}', { a: 2 }],
  ['{a: 1, b: 1, <<: [{a: 2, <<: {a: 3}}, {<<: {a: 4, b: 4}}]}', { a: 3, b: 4 }],
  ['{a: {b: 1}, <<: {a: {c: 2}}}', { a: { c: 2 } }],
  ['{a: <<, "<<": {a: 2}, <<: {}}', { a: '<<', '<<': { a: 2 } }],
])('%s reads as it does for kubectl', (text, value) => {
  expect(parseYaml(text)).toEqual([value]);
});

test('a merge key after the args overwrites them, and the origin says that Kustomize would not', async () => {
  const text = readFileSync(sample('merge-key-last.yaml'), 'utf8');
  const [{ origin }] = read(text);
  expect(origin.ambiguousField).toEqual(['spec', 'template', 'spec', 'containers', 0, 'args']);
  expect(origin.lineOf(origin.ambiguousField)).toBe(lineWith(text, '- args'));
  const { scrapes, findings } = await reportOf(text);
  expect([scrapes[0].verdict, findings[0].rule]).toEqual(['unknown', 'ambiguous-field']);
});

test.each(
  Object.entries({
    'a stream': `${service('')}\n---\n${service('')}\n---\n${AMBIGUOUS}\n---\n${service('')}\n`,
    'a List': `kind: List\nitems:\n- ${service('')}\n- ${AMBIGUOUS}\n`,
    'a List in a List': `kind: List\nitems:\n- {kind: List, items: [${AMBIGUOUS}]}\n`,
    'a typed list': `apiVersion: v1\nkind: ServiceList\nitems:\n- ${AMBIGUOUS.replace('apiVersion: v1, kind: Service, ', '')}\n`,
    'a long List': `kind: List\nitems:\n${dump(padding())}- ${AMBIGUOUS}\n`,
    'an array': `- ${AMBIGUOUS}\n`,
  }),
)('the field is named for the one object that has it, in %s', (_, text) => {
  expect(fieldsOf(text)).toEqual(['spec.selector.app']);
});

test.each([
  ['the merge key comes first', 'selector: {<<: {app: b}, app: a}'],
  ['the values agree', 'selector: {app: a, <<: {app: a, tier: b}}'],
  ['a list of merges overlaps only itself', 'selector: {<<: [{app: a}, {app: b}]}'],
  ['the checker does not read the field', 'sessionAffinity: None, <<: {sessionAffinity: ClientIP}'],
])('nothing is said where %s', (_, spec) => {
  expect(fieldsOf(service(spec))).toEqual([]);
});
