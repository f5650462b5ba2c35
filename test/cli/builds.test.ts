import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Report } from '../../src/check/results/report';
import { BROKEN, FAULT, folderOf, lineWith, only, run, WORKING, without, workIn } from './support';

/** It records its call, and prints the file `.built` of the folder, which the command itself never reads. */
const FAKE = '#!/bin/sh\necho "$# $1 $2 $KUBECONFIG $KUBERC" >> "$0.calls"\necho hunter2 >&2\n/bin/cat "$2/.built"\n';

/** Works in a repository, with a PATH that has only fakes of the tools. */
function repository(files: Record<string, string>, tools = ['kustomize']) {
  const bin = folderOf(Object.fromEntries(tools.map((tool) => [tool, FAKE])));
  for (const tool of tools) chmodSync(join(bin, tool), 0o755);
  const root = workIn(files);
  const command = (...args: string[]) => run(args, '', { env: { PATH: bin, KUBECONFIG: 'mine' } });
  return {
    command,
    check: async (...args: string[]): Promise<Report> =>
      JSON.parse((await command('check', '--format', 'json', ...args)).stdout),
    calls(tool = 'kustomize') {
      const log = join(bin, `${tool}.calls`);
      return existsSync(log) ? readFileSync(log, 'utf8').replaceAll(root, '').trim().split('\n') : [];
    },
  };
}

const call = (folder: string, verb = 'build') => `2 ${verb} /${folder} /dev/null off`;
const verdictsOf = ({ scrapes }: Report) => scrapes.map(({ verdict, environment }) => [verdict, environment]);
const notBuilt = (cause: string, command: string) =>
  `this kustomization is not built, because ${cause}; run: ${command} | cdk8s-scrape check -`;

const BASE = { 'base/kustomization.yaml': 'resources: [all.yaml]', 'base/all.yaml': BROKEN };
const overlay = (folder: string, built: string) => ({
  [`${folder}/kustomization.yaml`]: 'resources: [../base]\npatches: [{path: patch.yaml}]',
  [`${folder}/patch.yaml`]: only(WORKING, 'Deployment'),
  [`${folder}/.built`]: built,
});
const PROD = { ...BASE, ...overlay('prod', WORKING) };

describe('a build', () => {
  test('is made of each kustomization that no other includes, and takes the place of its sources', async () => {
    const { check, calls } = repository({ ...PROD, ...overlay('dev', BROKEN) });
    const report = await check('.', '--complete');
    expect(calls()).toEqual([call('dev'), call('prod')]);
    expect(verdictsOf(report)).toEqual([
      ['down', 'dev'],
      ['up', 'prod'],
    ]);
    expect(report).toMatchObject({ complete: true, notFollowed: [] });
    expect(report.findings).toMatchObject([{ rule: 'loopback-bind', file: 'dev/kustomization.yaml', line: null }]);
  });

  test('keeps two overlays of one base apart, even where no name is in both', async () => {
    const renamed = (name: string) => without(WORKING, 'Prometheus').replaceAll('fern', name);
    const { check } = repository({ ...BASE, ...overlay('dev', renamed('a')), ...overlay('prod', renamed('b')) });
    expect((await check('.')).scrapes.map(({ environment }) => environment)).toEqual(['dev', 'prod']);
  });

  test('joins different apps into one cluster, even if they share a supporting base', async () => {
    const shared = { ...BASE, 'base/all.yaml': only(WORKING, 'Namespace') };
    const apps = { ...overlay('a', only(WORKING, 'Prometheus')), ...overlay('b', without(WORKING, 'Prometheus')) };
    expect(verdictsOf(await repository({ ...shared, ...apps }).check('.', '--complete'))).toEqual([['up', undefined]]);
  });

  test('is made of one that only sets a tag, which is read as it is where there is no tool', async () => {
    const tagged = { ...BASE, 'prod/kustomization.yaml': 'resources: [../base]\nimages: [{name: a, newTag: v2}]' };
    const files = { ...tagged, 'prod/.built': WORKING };
    expect(verdictsOf(await repository(files).check('.'))).toEqual([['up', undefined]]);
    expect(await repository(files, []).check('.')).toMatchObject({ scrapes: [{ verdict: 'down' }], notFollowed: [] });
  });

  test('says once that there is no monitor, however many environments lack one', async () => {
    const bare = (text) => only(text, 'Deployment');
    const { check } = repository({
      ...BASE,
      ...overlay('dev', bare(BROKEN)),
      ...overlay('prod', bare(WORKING) + only(WORKING, 'Namespace')),
    });
    expect((await check('.')).findings.filter(({ rule }) => rule === 'no-monitors')).toHaveLength(1);
  });

  test('falls back on kubectl, and passes a folder that looks like a flag as a path', async () => {
    const { check, calls } = repository({ ...BASE, ...overlay('--enable-helm', WORKING) }, ['kubectl']);
    expect((await check('.')).notFollowed).toEqual([]);
    expect(calls('kubectl')).toEqual([call('--enable-helm', 'kustomize')]);
  });

  test('is not made of an excluded overlay, whose base is then read as it is', async () => {
    const { check, calls } = repository(PROD);
    expect((await check('.', '--exclude', 'prod')).findings).toMatchObject([{ file: 'base/all.yaml' }]);
    expect(calls()).toEqual([]);
  });

  test('is not needed where nothing changes, even for a base outside the arguments', async () => {
    const { check, calls } = repository({ ...BASE, 'prod/kustomization.yaml': 'resources: [../base]' });
    expect((await check('prod')).findings).toMatchObject([{ file: 'base/all.yaml', line: lineWith(BROKEN, FAULT) }]);
    expect((await check('prod', '--exclude', 'base')).scrapes).toEqual([]);
    expect(calls()).toEqual([]);
  });

  test('gets no fix in SARIF, and explain makes it too', async () => {
    const { command } = repository({ ...BASE, ...overlay('dev', BROKEN) });
    const { results } = JSON.parse((await command('check', '.', '--format', 'sarif')).stdout).runs[0];
    expect(results.map(({ ruleId, fixes }) => [ruleId, fixes])).toEqual([['loopback-bind', undefined]]);
    expect(await command('explain', '.')).toMatchObject({ status: 1, stdout: expect.stringContaining('loopback') });
  });

  test('is tried for kustomizations that include each other', async () => {
    const { check, calls } = repository({ ...PROD, 'base/kustomization.yaml': 'resources: [all.yaml, ../prod]' });
    await check('.');
    expect(calls()).toEqual([call('base')]);
  });
});

describe('what is not built is not followed', () => {
  test('with no tool', async () => {
    const { scrapes, notFollowed } = await repository({ ...BASE, ...overlay("-it's", WORKING) }, []).check('.');
    const reason = notBuilt('neither kustomize nor kubectl is on the PATH', `kustomize build './-it'\\''s'`);
    expect({ scrapes, notFollowed }).toEqual({ scrapes: [], notFollowed: [{ object: "-it's", reason }] });
  });

  test("with a tool that is only in the repository's own folder", async () => {
    workIn({ ...PROD, kustomize: FAKE });
    chmodSync('kustomize', 0o755);
    expect((await run(['check', '.'], '', { env: { PATH: ':.' } })).stdout).toContain('neither kustomize nor kubectl');
  });

  test('when the tool fails, whose message may hold a Secret', async () => {
    const { 'prod/.built': _, ...files } = PROD as Record<string, string>;
    const { check, command } = repository(files, ['kubectl']);
    const reason = notBuilt('kubectl failed', 'kubectl kustomize prod');
    expect((await check('.')).notFollowed).toEqual([{ object: 'prod', reason }]);
    expect(JSON.stringify(await command('check', '.'))).not.toContain('hunter2');
  });

  test('when its output is a template', async () => {
    const { check } = repository({ ...PROD, 'prod/.built': WORKING.replace('name: k8s', 'name: a-{{ b }}') });
    const reason = notBuilt('its output is a template, or cannot be read', 'kustomize build prod');
    expect((await check('.')).notFollowed).toEqual([{ object: 'prod', reason }]);
  });

  test('and its absence is no error under --complete', async () => {
    const { check } = repository({ ...PROD, 'rest.yaml': only(WORKING, 'ServiceMonitor', 'Prometheus') }, []);
    expect(verdictsOf(await check('.', '--complete'))).toEqual([['unknown', undefined]]);
    expect(verdictsOf(await check('rest.yaml', '--complete'))).toEqual([['down', undefined]]);
  });

  test('but a broken manifest in it is still refused', async () => {
    const { command } = repository({ ...PROD, 'base/all.yaml': `${BROKEN}a: b: c\n` }, []);
    expect(await command('check', '.')).toMatchObject({ status: 2, stderr: expect.stringContaining('base/all.yaml:') });
  });

  test.each([
    ['', 'kind: Component\n', 'no kustomization file lists this Component; to include it, list it under components'],
    ['\n#- ../extra', '', 'this is commented out in app/kustomization.yaml; to include it, list it there'],
  ])('as is one that is switched off (%#)', async (comment, kind, reason) => {
    const { check, calls } = repository({
      'app/kustomization.yaml': `resources:\n- all.yaml${comment}`,
      'app/all.yaml': without(WORKING, 'ServiceMonitor'),
      'extra/kustomization.yaml': `${kind}namespace: a\nresources: [monitor.yaml]`,
      'extra/monitor.yaml': only(WORKING, 'ServiceMonitor'),
    });
    const notFollowed = [{ object: 'extra', reason }];
    expect(await check('.')).toMatchObject({ scrapes: [], notFollowed });
    expect(calls()).toEqual([]);
  });

  test('as is a monitor that the kustomization beside it does not list', async () => {
    const unlisted = { 'prod/off.yaml': only(BROKEN, 'Deployment'), 'prod/m.yaml': only(WORKING, 'ServiceMonitor') };
    const { findings, notFollowed } = await repository({ ...PROD, ...unlisted }).check('.');
    const reason =
      'the kustomization in its folder does not list this file; to include the file, list it under resources';
    expect({ findings, notFollowed }).toEqual({ findings: [], notFollowed: [{ object: 'prod/m.yaml', reason }] });
  });
});

describe('the tool is never run where an included kustomization has', () => {
  const URL = 'https://example.invalid/a.yaml';
  const builtIn = (kind: string, rest: string) => `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: a}\n${rest}\n`;
  const FILES = {
    ...PROD,
    'base/a.txt': 'a=b',
    'base/plugin.yaml': 'apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: a}',
    'base/helm.yaml': builtIn('HelmChartInflationGenerator', 'name: a'),
    'base/remote.yaml': builtIn('PatchTransformer', `path: ${URL}`),
    'base/merged.yaml': builtIn('PatchTransformer', `path: ${URL}\n<<: {path: a.txt}`),
    'base/local.yaml': builtIn('PatchTransformer', 'path: a.txt'),
    'base/github.com/a/b/kustomization.yaml': 'resources: []',
    'base/git@example.invalid:a/b/kustomization.yaml': 'resources: []',
    'base/https:/example.invalid/a.yaml': '',
    'base/plugins/kustomization.yaml': 'resources: []',
  };
  const withBase = (text: string) => repository({ ...FILES, 'base/kustomization.yaml': text });

  test.each([
    ...['resources', 'bases', 'components', 'crds', 'configurations', 'patchesStrategicMerge', 'Resources', 'reſources']
      .concat('generators', 'transformers', 'validators')
      .map((field) => `${field}: [${URL}]`),
    ...['github.com/a/b', 'GitHub.com/a/b?ref=v1', 'git@example.invalid:a/b', 'ssh://example.invalid/a/b', 'gone.yaml']
      .concat('git::https://example.invalid/a/b', 'file:///a/b', 'oci://example.invalid/a', '/etc/passwd')
      .map((entry) => `resources: ["${entry}"]`),
    ...['patches', 'patchesJson6902', 'replacements'].map((field) => `${field}: [{PATH: ${URL}}]`),
    ...[`files: [${URL}]`, `files: [a=${URL}]`, `envs: [${URL}]`, `envſ: [${URL}]`, `env: ${URL}`].flatMap((source) => [
      `configMapGenerator: [{name: a, ${source}}]`,
      `secretGenerator: [{name: a, ${source}}]`,
    ]),
    ...['plugin.yaml', 'helm.yaml', 'remote.yaml', 'merged.yaml', 'plugins'].map((entry) => `transformers: [${entry}]`),
    ...[
      FILES['base/plugin.yaml'],
      builtIn('PatchStrategicMergeTransformer', `paths: [${URL}]`),
      builtIn('ReplacementTransformer', `replacements: [{path: ${URL}}]`),
      builtIn('ValueAddTransformer', `targetFilePath: ${URL}`),
    ].map((inline) => `transformers: [${JSON.stringify(inline)}]`),
    `openapi: {path: ${URL}}`,
    'helmCharts: [{name: a}]',
    'helmChartInflationGenerator: [{chartName: a}]',
    'someNewField: [a]',
    `resources: []\n---\nresources: [${URL}]`,
    `apiVersion: other/v1\nresources: [${URL}]`,
    `kind: List\nitems: [{}]\nresources: [${URL}]`,
  ])('%j', async (text) => {
    const { check, calls } = withBase(text);
    expect((await check('prod')).notFollowed).toMatchObject([{ object: 'prod' }]);
    expect(calls()).toEqual([]);
  });

  test('a remote base behind a link', async () => {
    const { check, calls } = repository({
      ...BASE,
      'prod/kustomization.yaml': 'namespace: a\nresources: [link]',
      'far/away/kustomization.yaml': 'resources: [../base]',
      'far/base/kustomization.yaml': `resources: [${URL}]`,
    });
    symlinkSync('../far/away', 'prod/link');
    expect([(await check('prod')).notFollowed?.length, calls()]).toEqual([1, []]);
  });

  test.each([
    'resources: [./github.com/a/b]',
    'transformers: [local.yaml]',
    `transformers: [${JSON.stringify(FILES['base/local.yaml'])}]`,
    `patchesStrategicMerge: ["apiVersion: v1\\nkind: Service\\nmetadata: {name: a}"]`,
    `configMapGenerator: [{name: a, files: [b=a.txt], envs: [a.txt], literals: ["url=${URL}"]}]`,
    `patches: [{patch: "[{op: add, path: /a, value: '${URL}'}]", target: {kind: Service}}]`,
  ])('but it is for %j', async (text) => {
    const { check, calls } = withBase(text);
    expect([(await check('prod')).notFollowed, calls()]).toEqual([[], [call('prod')]]);
  });

  test.each([
    [
      'resources: ["https://me:hunter2@example.invalid/a?token=hunter2"]',
      'names https://***@example.invalid/a?token=***, which is not a local path, and the checker fetches nothing',
      '',
    ],
    ['resources: [gone.yaml]', 'names gone.yaml, which is not on disk', ''],
    ['helmCharts: [{name: a}]', 'has helmCharts, which runs Helm', '--enable-helm '],
    ['generators: [plugin.yaml]', 'may run a plugin', '--enable-alpha-plugins --enable-exec '],
  ])('and the report says why: %s', async (text, cause, flags) => {
    const reason = notBuilt(`base/kustomization.yaml ${cause}`, `kustomize build ${flags}prod`);
    expect((await withBase(text).check('prod')).notFollowed).toEqual([{ object: 'prod', reason }]);
  });

  test('though the local files of one that changes nothing are still read', async () => {
    const report = await withBase(`resources: [all.yaml, ${URL}]`).check('base/kustomization.yaml');
    expect(report).toMatchObject({ scrapes: [{ verdict: 'down' }], notFollowed: [{ object: 'base' }] });
  });
});
