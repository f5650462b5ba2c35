import { describe, expect, test } from 'vitest';
import { BROKEN, only, refusalOf, reportOf, sample, WORKING, workIn } from './support';

const PATCH = only(WORKING, 'Deployment');
const verdictsOf = async (...args: string[]) => (await reportOf('', ...args)).scrapes.map(({ verdict }) => verdict);

test('fix refuses a tree with a patch', async () => {
  expect(await refusalOf('', ['fix', sample('gitops-patch')])).toMatch(
    /overlays\/prod\/kustomization.yaml:4: .*"patches".*"kustomize build \S*overlays\/prod"/,
  );
});

test.each([
  'namespace: other',
  'namePrefix: a-',
  'nameprefix: a-',
  'nameSuffix: -a',
  'commonLabels: {a: b}',
  'labels: [{pairs: {a: b}}]',
  'commonAnnotations: {a: b}',
  'images: [{name: a, newName: b}]',
  'replicas: [{name: a, count: 0}]',
  'patches: [{patch: "[]", target: {kind: Service}}]',
  'patchesStrategicMerge: [a.yaml]',
  'patchesJson6902: [{path: a.yaml}]',
  'components: [../a]',
  'replacements: [{path: a.yaml}]',
  'vars: [{name: A}]',
  'transformers: [a.yaml]',
  'generators: [a.yaml]',
  'configMapGenerator: [{name: a}]',
  'secretGenerator: [{name: a}]',
  'helmCharts: [{name: a}]',
])('it refuses one with %s too', async (field) => {
  workIn({ 'app/kustomization.yaml': `resources: [all.yaml]\n${field}\n`, 'app/all.yaml': WORKING });
  expect(await refusalOf('', ['fix', '.'])).toBe(
    `app/kustomization.yaml:2: this kustomization has "${field.split(':')[0]}", so its source files differ from what is applied; ` +
      `check the output of "kustomize build app" instead, or pass --exclude 'app'`,
  );
});

test.each(['kustomization.yml', 'Kustomization'])('it may be called %s', async (name) => {
  workIn({ [name]: 'kind: Component\nnamespace: other\n', 'a.yaml': '{{ not reached' });
  expect(await refusalOf('', ['fix', '.'])).toMatch(/"kustomize build ." instead$/);
});

test.each([
  'bases: [../base]',
  'patches: []\nnamespace: ""\ncommonLabels: {}\ncomponents:',
  'images: [{name: example.com/controller, newTag: v2}]',
  'generatorOptions: {disableNameSuffixHash: true}\nconfigurations: [a.yaml]',
  'apiVersion: kustomize.toolkit.fluxcd.io/v1\nnamespace: other',
])('one that changes nothing is read as any folder is: %j', async (fields) => {
  workIn({ 'kustomization.yaml': `resources: [all.yaml]\n${fields}\n`, 'all.yaml': BROKEN });
  expect(await verdictsOf('.')).toEqual(['down']);
});

describe('without its kustomization', () => {
  const reason =
    "this is a patch or a generator's file, not a manifest; " +
    `check the output of "kustomize build prod" instead, or pass --exclude 'prod/parts/a.yaml'`;

  test.each([
    'patches: [{path: parts/a.yaml}]',
    'patchesStrategicMerge: [./parts/a.yaml]',
    'patchesJson6902: [{path: parts/a.yaml}]',
    'PatchesJSON6902: [{path: parts/a.yaml}]',
    'configMapGenerator: [{name: a, files: [parts/a.yaml]}]',
    'secretGenerator: [{name: a, files: [key=parts/a.yaml]}]',
  ])('a file of %s is still no manifest', async (field) => {
    workIn({ 'base.yaml': BROKEN, 'prod/kustomization.yaml': field, 'prod/parts/a.yaml': PATCH });
    for (const args of [['base.yaml', 'prod/parts/a.yaml'], ['prod/parts'], ['.', '--exclude', 'kustomization.yaml']]) {
      expect(await refusalOf('', ['fix', ...args])).toBe(`prod/parts/a.yaml: ${reason}`);
    }
    expect(await refusalOf('', ['check', 'prod/parts/a.yaml'])).toBe(`prod/parts/a.yaml: ${reason}`);
    expect((await reportOf('', 'prod/parts')).notFollowed).toEqual([{ object: 'prod/parts/a.yaml', reason }]);
  });

  test.each(['patches: [{path: a.yaml}]', 'patches: [{path: {toString: 1}}, 1]', 'a: b: c'])(
    'any other file beside %j is checked',
    async (text) => {
      workIn({ 'kustomization.yaml': text, 'built.yaml': BROKEN });
      expect(await verdictsOf('built.yaml')).toEqual(['down']);
    },
  );
});

test('the rest of a tree can be checked without its overlays', async () => {
  expect(await verdictsOf(sample('gitops-patch'), '--exclude', 'overlays/prod')).toEqual(['down']);
});
