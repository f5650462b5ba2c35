import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { endpoint, kueue, meta, noToken, set, without, workloadKind } from '../check/support/changes';
import type { Loose } from '../check/support/setup';
import { folderOf } from '../cli/support';
import { all, fails, forbid, loopback, neighbour, noTargets, refused, unasked } from './support/changes';
import { type Change, clusterOf, type LiveSetup, WORKLOAD } from './support/cluster';
import { resourcesOf } from './support/kubectl';
import { live, outcomeIn, reportOn, runOn } from './support/live';

const broken = all(loopback, refused);
const RECORDER = `kubectl() { printf '%s\\0' "$@"; case "$*" in *--filename=-) cat;; esac; printf '\\1'; }`;

/** Runs a script under sh, and returns the arguments of each call of kubectl, followed by what is piped into it. */
function callsOf(script: string): string[][] {
  const cwd = folderOf({});
  const output = execFileSync('sh', ['-ec', `${RECORDER}\n${script}`], { cwd, encoding: 'utf8' });
  expect(readdirSync(cwd)).toEqual([]);
  return output
    .split('\x01')
    .slice(0, -1)
    .map((call) => call.split('\0').filter(Boolean));
}

function patch(object: Loose, { op, path, value }: Loose): void {
  const keys = path
    .split('/')
    .slice(1)
    .map((key: string) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const last = keys.pop();
  const parent = keys.reduce((part: Loose, key: string) => part[key], object);
  if (op === 'test') expect(parent[last]).toBe(value);
  else if (Array.isArray(parent))
    parent.splice(last === '-' ? parent.length : last, op === 'add' ? 0 : 1, ...(op === 'remove' ? [] : [value]));
  else parent[last] = value;
}

/** Makes the changes of a script, as the API server would. */
function apply(cluster: LiveSetup, script: string): void {
  for (const [verb, name, ...rest] of callsOf(script)) {
    if (verb === 'apply') {
      cluster.objects.push(JSON.parse(rest[0]));
      continue;
    }
    const flag = (flagName: string) => rest.find((word) => word.startsWith(`--${flagName}=`))?.replace(/^[^=]*=/, '');
    const { kind } = resourcesOf(cluster).find(({ plural }) => plural === name.split(/[./]/)[0]);
    const isNamed = ({ kind: own, metadata }: Loose) =>
      own === kind && metadata.name === name.split('/')[1] && metadata.namespace === flag('namespace');
    const held = cluster.held().find(isNamed);
    for (const operation of JSON.parse(flag('patch'))) patch(held, operation);
    cluster.objects[cluster.objects.findIndex(isNamed)] = held;
  }
}

describe('the script mends the cluster', () => {
  test.each([
    ['a workload', broken, 1],
    ['a monitor', all(endpoint({ port: 'web' }), noTargets), 1],
    ['a Service', all(set('servicePort', { targetPort: 8080 }), refused), 1],
    ['a new Role and its binding', all(without('discoveryBinding'), noTargets), 2],
    ['a fault behind another in one object', all(endpoint({ port: 'web', path: '/metrics/' }), noTargets), 1],
    ['faults in several rounds', all(endpoint({ port: 'web' }), loopback, without('reviewBinding'), noTargets), 4],
    ['a collector that cannot be asked', all(loopback, unasked), 1],
  ])('%s', async (_, change, count) => {
    const cluster = clusterOf(change);
    const { status, stdout } = await runOn(cluster, ['fix']);
    expect([status, callsOf(stdout).length]).toEqual([0, count]);
    apply(cluster, stdout);
    unasked(cluster);
    expect(outcomeIn(await reportOn(cluster))).toBe('up');
  });
});

describe('what it leaves', () => {
  test.each([
    ['a cluster that works', all(), 0, /1 up/],
    ['a fault that the collector refutes', loopback, 0, /loopback-bind/],
    ['a failure that no change mends', refused, 1, /connection-refused/],
    ['a bare pod', all(broken, workloadKind('Pod'), unasked), 1, /cannot be changed/],
    [
      'a config file, which may hold a credential',
      all(kueue('password: SEKRET\nmetrics:\n  bindAddress: 127.0.0.1:8443\n'), refused),
      1,
      /may hold a credential/,
    ],
    [
      'rights that could not be read',
      all(without('readerBinding'), forbid('ClusterRoleBinding'), unasked),
      0,
      /may not list clusterrolebindings/,
    ],
    ['another namespace', all(broken, (s) => Object.assign(s, { contextNamespace: 'monitoring' })), 0, /0 down/],
  ] as [string, Change, number, RegExp][])('%s', async (_, change, status, note) => {
    expect(await live('fix', change)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(note) });
  });

  test('an unsafe change needs --unsafe-fixes, and is given with its risk', async () => {
    const change = all(noToken, fails('server returned HTTP status 401 Unauthorized'));
    expect(await live('fix', change)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('--unsafe-fixes'),
    });
    expect(await live('fix --unsafe-fixes', change)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('bearerTokenFile'),
      stderr: expect.stringContaining("risk: the change sends the collector's own token"),
    });
  });

  test('--only leaves the other workloads', async () => {
    const { stdout } = await live(`fix --only ${WORKLOAD}`, loopback, neighbour('shop', 'till'), unasked);
    expect(callsOf(stdout).map(([, name]) => name)).toEqual(['deployments.apps/cart']);
  });

  test('a failure that the changes do not mend is still reported', async () => {
    const { status, stderr } = await live('fix', without('reviewBinding'), refused);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('connection-refused') });
  });
});

test('a patch fails on an object that has changed since it was read', async () => {
  const cluster = clusterOf(broken);
  const { stdout } = await runOn(cluster, ['fix']);
  cluster.workload.metadata.generation = 2;
  expect(() => apply(cluster, stdout)).toThrow('expected 2 to be 1');
});

describe('quoting', () => {
  // A text that got out of its quotes would make the file a.
  const WORDS = ["it's", "';>a;'", '`>a`', '"&>a', 'é\u202e\x1b[2J'];

  test.each(WORDS)('the value %j', async (name) => {
    const { stdout } = await live('fix', endpoint({ port: 'web' }), set('servicePort', { name }), noTargets);
    expect(JSON.parse(callsOf(stdout)[0].at(-1).replace('--patch=', '')).at(-1).value).toBe(name);
    expect(stdout).toMatch(/^[ -~]+\n$/);
  });

  const TEXTS = [...WORDS, '$(>a)', 'two words', '\n>a', '*', '\\'];

  test.each(TEXTS)('the context %j', async (text) => {
    const { stdout } = await runOn(clusterOf(broken), ['fix', `--context=${text}`]);
    expect(callsOf(stdout)).toEqual([[`--context=${text}`, 'patch', ...Array(4).fill(expect.any(String))]]);
  });

  test('the name of a release stays in its comment', async () => {
    const annotations = { 'meta.helm.sh/release-name': TEXTS.join('') };
    const { stdout } = await live('fix', broken, meta('workload', { annotations }));
    expect(stdout).toMatch(/^# .*Helm release it's\P{C}*\nkubectl patch .*\n$/u);
    expect(callsOf(stdout)).toHaveLength(1);
  });
});

describe('what would undo a change is named', () => {
  const helm = { 'meta.helm.sh/release-name': 'cart', 'meta.helm.sh/release-namespace': 'shop' };
  const flux = (tool: string) => ({
    [`${tool}.toolkit.fluxcd.io/name`]: 'apps',
    [`${tool}.toolkit.fluxcd.io/namespace`]: 'flux',
  });
  const instance = { 'app.kubernetes.io/instance': 'store' };
  test.each([
    ['Helm', { annotations: helm }, ['Helm release shop/cart']],
    ['a HelmRelease', { annotations: helm, labels: flux('helm') }, ['Flux HelmRelease flux/apps']],
    ['a Kustomization', { labels: flux('kustomize') }, ['Flux Kustomization flux/apps']],
    [
      "Argo CD's annotation",
      { annotations: { 'argocd.argoproj.io/tracking-id': 'store:apps/Deployment:shop/cart' } },
      ['Argo CD Application store '],
    ],
    [
      "Argo CD's label",
      { labels: instance, managedFields: [{ manager: 'argocd-controller' }] },
      ['Argo CD Application store '],
    ],
    ['that label without Argo CD', { labels: instance }, []],
    ['an operator', { ownerReferences: [{ kind: 'Shop', name: 'main', controller: true }] }, ['Shop main']],
  ])('%s', async (_, metadata, keepers) => {
    const { stdout } = await live('fix', broken, meta('workload', metadata));
    expect(stdout.trimEnd().split('\n')).toEqual([
      ...keepers.map((one) => expect.stringMatching(`^# .*${one}`)),
      expect.stringMatching(/^kubectl patch/),
    ]);
  });
});
