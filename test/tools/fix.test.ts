/** What `fix` prints, in the hands of the real programs that it is for. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { CASES } from '../check/support/cases';
import { useBuiltCommand } from '../cli/built-command';
import { BROKEN, objectsOf, reportOf, run, without, workIn } from '../cli/support';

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

  const values = 'metrics.host=127.0.0.1,monitor.labels.release=other';
  const { status, stdout } = render(values, '--namespace=web', `--collector=${COLLECTOR}`);
  expect(status).toBe(0);
  expect(await reportOf(stdout, '-n', 'web', '--collector', COLLECTOR)).toMatchObject({ scrapes: [{ verdict: 'up' }] });

  const granted = render(values, '--namespace=web', '--collector=kube-prometheus', '--complete');
  expect(objectsOf(granted.stdout).map(({ kind }) => kind)).toContain('RoleBinding');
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
const ARGS = ['fix', '--complete', '-n', 'fern-system', 'my chart.yaml'];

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

const KSERVE = resolve(ROOT, process.env.SHARED_DIR ?? '../shared', 'fixes/kserve-88.before.yaml');

test.runIf(process.env.SHARED_DIR || existsSync(KSERVE))(
  "the README shows what fix says of KServe's chart",
  async () => {
    const [, args, shown] = /^\$ npx cdk8s-scrape (.*)\n([^`]*)/m.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'));
    workIn({ 'kserve.yaml': readFileSync(KSERVE) });
    expect(await run(args.split(' '))).toMatchObject({ status: 0, stderr: expect.stringContaining(shown) });
    expect(readFileSync('kserve.yaml', 'utf8')).toContain('--metrics-addr=:8443');
  },
);
