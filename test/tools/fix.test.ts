/** What `fix` prints, in the hands of the real programs that it is for. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CASES } from '../check/support/cases';
import { useBuiltCommand } from '../cli/built-command';
import {
  ALIASING_POD,
  APP,
  anchored,
  asItems,
  asList,
  MONITOR,
  mended,
  COLLECTOR as RANCHER,
  WORKLOAD,
  withContainerLines,
} from '../cli/fix/app';
import { BROKEN, objectsOf, refusalOf, reportOf, run, without, workIn } from '../cli/support';

const ROOT = join(import.meta.dirname, '../..');
const COLLECTOR = 'kube-prometheus-stack:release=kps,namespace=monitoring';
const command = useBuiltCommand();

function exec(program, ...args) {
  const home = join(command.folder, 'helm');
  const env = { ...process.env, HELM_DATA_HOME: home, HELM_CONFIG_HOME: home, HELM_CACHE_HOME: home };
  return spawnSync(program, args, { env, encoding: 'utf8' });
}

test('Helm installs the package as a post-renderer, which mends a chart or stops it', async () => {
  const plugin = join(command.folder, 'cdk8s-scrape-package');
  cpSync(join(ROOT, 'plugin.yaml'), join(plugin, 'plugin.yaml'));
  for (const name of ['cli.js', 'checker.js']) cpSync(join(command.folder, name), join(plugin, 'lib', name));
  expect(exec('helm', 'plugin', 'install', plugin)).toMatchObject({ status: 0 });
  const render = (values, ...args) =>
    exec(
      'helm',
      'template',
      'widget',
      join(import.meta.dirname, 'chart'),
      '--set',
      values,
      '--post-renderer',
      'cdk8s-scrape',
      ...args.map((arg) => `--post-renderer-args=${arg}`),
    );

  const values = 'metrics.host=127.0.0.1,monitor.labels.release=null';
  const { status, stdout } = render(values, '--namespace=web', `--collector=${COLLECTOR}`);
  expect(status).toBe(0);
  expect(await reportOf(stdout, '-n', 'web', '--collector', COLLECTOR)).toMatchObject({ scrapes: [{ verdict: 'up' }] });

  const noteOn = (yaml, wanted) =>
    objectsOf(yaml).find(({ kind }) => kind === wanted).metadata.annotations?.['cdk8s-scrape/mended'];
  expect(noteOn(stdout, 'Deployment')).toBe('pass --metrics-bind-address=:8080 (loopback-bind)');
  expect(noteOn(stdout, 'ServiceMonitor')).toContain('release=kps');
  expect(noteOn(stdout, 'Service')).toBeUndefined();

  const granted = render(values, '--namespace=web', '--collector=kube-prometheus', '--complete');
  expect(noteOn(granted.stdout, 'RoleBinding')).toMatch(/discovery-forbidden/);
  expect(render(values, '--namespace=web', '--collector=azure-managed').status).not.toBe(0);
});

test("the plugin has the package's version", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(objectsOf(readFileSync(join(ROOT, 'plugin.yaml'), 'utf8'))).toMatchObject([{ version }]);
});

const caseText = (file) => readFileSync(join(ROOT, 'test/cases', file), 'utf8');
const broken = CASES.filter(({ expected }) => expected.some(({ verdict }) => verdict === 'down'));
const INPUTS = [
  ...broken.map(({ file }) => [file, caseText(file)]),
  [
    'dotted names with no namespace',
    without(BROKEN, 'ClusterRoleBinding')
      .replaceAll('  namespace: fern-system\n', '')
      .replace(/(kind: Deployment\nmetadata:\n {2}name: )/, '$1a.'),
  ],
];
const ARGS = ['fix', '--complete', '--unsafe-fixes', '-n', 'fern-system', 'my chart.yaml'];

test.each(INPUTS)('Kustomize, git and patch make of %s what fix prints', async (_, text) => {
  workIn({ 'my chart.yaml': text });
  const print = async (format) => (await run([...ARGS, '--format', format])).stdout;
  const [yaml, diff, kustomization] = [await print('yaml'), await print('diff'), await print('kustomize')];

  workIn({ 'my chart.yaml': text, 'kustomization.yaml': kustomization });
  const built = exec('kubectl', 'kustomize', '.');
  expect(built.stderr).toBe('');
  expect(objectsOf(built.stdout)).toHaveLength(objectsOf(yaml).length);
  expect(objectsOf(built.stdout)).toEqual(expect.arrayContaining(objectsOf(yaml)));

  for (const tool of diff
    ? [
        ['git', 'apply'],
        ['patch', '-p1', '--fuzz=0', '-i'],
      ]
    : []) {
    const folder = workIn({ 'my chart.yaml': text, 'fix.diff': diff });
    expect(exec(...tool, 'fix.diff')).toMatchObject({ status: 0, stderr: '' });
    expect(readFileSync(join(folder, 'my chart.yaml'), 'utf8')).toBe(yaml);
  }
});

describe('a kustomization', () => {
  const KUSTOMIZE = ['fix', '--format', 'kustomize', '-n', 'web', ...RANCHER];
  const json = (yaml) => objectsOf(yaml).map((object) => JSON.stringify(object));
  const unplaced = (yaml) => yaml.replaceAll(', namespace: web', '');

  function build(kustomization) {
    writeFileSync('kustomization.yaml', kustomization);
    const { status, stdout, stderr } = exec('kubectl', 'kustomize', '.');
    expect([status, stderr]).toEqual([0, '']);
    return objectsOf(stdout);
  }

  test.each([
    ['a List', { 'a.yaml': asList(WORKLOAD, MONITOR) }, APP],
    ['a List in JSON', { 'a.json': json(asList(WORKLOAD, MONITOR))[0] }, APP],
    [
      'files in folders, beside others',
      { 'a/b.json': json(WORKLOAD)[0], 'c.yml': MONITOR, 'values.yaml': 'a: 1' },
      APP,
    ],
    ['empty documents', { 'a.yaml': `\uFEFF${APP}---\n# none\n---\n{}\n` }, APP],
    ["Helm's comments", { 'a.yaml': `# a\n---\n# Source: a.yaml\n${APP}` }, APP],
    ['objects with no namespace', { 'a.yaml': unplaced(APP) }, unplaced(APP)],
  ])('builds from %s', async (_, files, plain) => {
    workIn(files);
    expect(build((await run([...KUSTOMIZE, '.'])).stdout)).toEqual(objectsOf(mended(plain)));
  });

  test('patches no other object of the same name', async () => {
    const other = WORKLOAD.replace('namespace: web', 'namespace: shop');
    workIn({ 'a.yaml': `${unplaced(APP)}---\n${other}` });
    expect(build((await run([...KUSTOMIZE, '.'])).stdout)).toEqual(
      expect.arrayContaining(objectsOf(`${mended(unplaced(APP))}---\n${other}`)),
    );
  });

  test('patches no object of the same kind and name in another group', async () => {
    const other =
      'apiVersion: example.com/v1\nkind: Service\nmetadata: {name: fern-route-metrics, namespace: fern-system}\n';
    const input = mended(BROKEN).replace('targetPort: 8080', 'targetPort: dig');
    workIn({ 'a.yaml': `${input}---\n${other}` });
    const { stdout } = await run(['fix', '--format', 'kustomize', '--unsafe-fixes', '.']);
    expect(stdout).toContain('kind: Service\n');
    expect(build(stdout)).toContainEqual(objectsOf(other)[0]);
  });

  test('for standard input builds, and mends the manifests once they are added', async () => {
    workIn({ 'a.yaml': APP });
    const { stdout, stderr } = await run(KUSTOMIZE, APP);
    expect(stderr).toContain('save the manifests to a file and list it under resources');
    expect(build(stdout)).toEqual([]);
    expect(build(`${stdout}resources: [a.yaml]\n`)).toEqual(objectsOf(mended(APP)));
  });

  test.each([
    ['an array', { 'a.json': `[${json(APP)}]` }],
    ['an array', { 'a.yaml': asItems(WORKLOAD, MONITOR) }],
    ['a stream of JSON', { 'a.json': json(APP).join('\n') }],
    ['no kind or no name', { 'a.yaml': `${APP}---\nreplicas: 1\n` }],
    ['no kind or no name', { 'a.yaml': `${APP}---\napiVersion: v1\nkind: Pod\nmetadata: {generateName: a}\n` }],
    ['no kind or no name', { 'a.yaml': 'apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: a}}]' }],
    ['repeated', { 'a.yaml': `${APP}kind: PodMonitor\n` }],
    ['is a number', { 'a.yaml': `${APP}data: {9000: a}\n` }],
    ['directive', { 'a.yaml': `%YAML 1.1\n---\n${APP}` }],
    ['surrogate pair', { 'a.json': json(WORKLOAD)[0].replace('main', '\\ud83d\\ude00') }],
    ['that Helm prints', { 'a.yaml': `NAME: a\nLAST DEPLOYED: now\nMANIFEST:\n---\n# Source: a.yaml\n${APP}` }],
    ['UTF-16', { 'a.yaml': Buffer.from(`\uFEFF${APP}`, 'utf16le') }],
    ['only once', { 'a.yaml': APP, 'b.yaml': MONITOR }],
    ['one environment', { 'prod/a.yaml': APP, 'test/a.yaml': APP.replace('c:1', 'c:2') }],
  ])('is refused where Kustomize would fail, or lose an object: %s (%#)', async (cause, files) => {
    workIn({ ...files, 'kustomization.yaml': `resources: [${Object.keys(files)}]` });
    const { status, stdout } = exec('kubectl', 'kustomize', '.');
    expect(status !== 0 || !stdout.includes('PodMonitor')).toBe(true);
    expect(await refusalOf('', [...KUSTOMIZE, ...Object.keys(files)])).toContain(cause);
  });

  test('is refused for a file outside the working directory', async () => {
    workIn({ 'a.yaml': APP, 'out/b.txt': '' });
    process.chdir('out');
    expect(await refusalOf('', [...KUSTOMIZE, '../a.yaml'])).toContain('run fix from a folder that contains this file');
  });
});

describe('a diff beside a credential', () => {
  const PASSWORD = '        - --db-password=S3CR3TVALUE\n';
  const TOOLS = [
    ['git', 'apply'],
    ['patch', '-p1', '-i'],
  ];

  async function applied(text, ...tool) {
    workIn({ 'a.yaml': text });
    writeFileSync('fix.diff', (await run(['fix', 'a.yaml', '--format', 'diff', ...RANCHER])).stdout);
    exec(...tool, 'fix.diff');
    return readFileSync('a.yaml', 'utf8');
  }

  test.each(TOOLS)('applies with %s when that is on the line above', async (...tool) => {
    const text = APP.replace('args:\n', `args:\n${PASSWORD}`);
    expect(await applied(text, ...tool)).toBe(mended(text));
  });

  test.each([['git', 'apply', '--unidiff-zero'], TOOLS[1]])(
    'applies with %s when that is on the next',
    async (...tool) => {
      const text = APP.replace(':8080\n', `:8080\n${PASSWORD}`);
      expect(await applied(text, ...tool)).toBe(mended(text));
    },
  );

  test.each(TOOLS)('is refused by %s when a new line is withheld', async (...tool) => {
    const workload = anchored(withContainerLines('env: [{name: TOKEN, value: S3CR3TVALUE}]'));
    const text = asList(workload, MONITOR, ALIASING_POD);
    expect(await applied(text, ...tool)).not.toContain('not shown');
    expect(readFileSync('fix.diff', 'utf8')).toContain('+(this line contains');
  });
});

const KSERVE = resolve(ROOT, process.env.SHARED_DIR ?? '../shared', 'fixes/kserve-88.before.yaml');

test.runIf(process.env.SHARED_DIR || existsSync(KSERVE))(
  "fix opens the loopback server of KServe's chart",
  async () => {
    workIn({ 'kserve.yaml': readFileSync(KSERVE) });
    const stderr = expect.stringContaining(
      [
        'fixed loopback-bind: Deployment/kserve/llmisvc-controller-manager at kserve.yaml:1242',
        '  container manager binds 127.0.0.1:8443, which nothing outside the pod can reach',
        '  fix: pass --metrics-addr=:8443\n',
      ].join('\n'),
    );
    expect(await run(['fix', 'kserve.yaml', '--write'])).toMatchObject({ status: 0, stderr });
    expect(readFileSync('kserve.yaml', 'utf8')).toContain('--metrics-addr=:8443');
  },
);
