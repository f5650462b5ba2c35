/** The commands of docs/guides/moving.md, and what kubectl's own ways of pruning do in their place. No pod is run. */
import { createHash } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dump } from 'js-yaml';
import { beforeAll, describe, expect, test } from 'vitest';
import { blocksOf } from '../manual/pages';
import { idOf } from './cluster/api';
import { useCluster } from './cluster/cluster';
import { run, write } from './cluster/processes';
import { until } from './cluster/until';
import { namespaceNamed } from './fixtures/collectors';
import { FIRST, LAST, SWITCHES, switchedApp } from './fixtures/switches';

const [PRUNE, TAKE_OVER] = blocksOf('docs/guides/moving.md', 'sh').filter((block) => block.includes('kubectl'));
const APPS = ['shop', 'neighbour', 'old', 'failing', 'plain', 'listed', 'set'];
const APPLY_SET = 'KUBECTL_APPLYSET=true kubectl apply --prune -f dist/ --applyset';

const cluster = useCluster();
const kindsOf = (ids) => [...new Set(ids.map((id) => id.split('/')[0]))].sort();

/** Runs a command beside a folder that holds the objects. The page's commands are for the app `shop`. */
function shell(command, app, objects, folder = 'dist') {
  const cwd = mkdtempSync(`${tmpdir()}/pruning-`);
  write(`${cwd}/${folder}/app.k8s.yaml`, objects.map((one) => dump(one)).join('---\n'));
  const config = write(`${cwd}/kubeconfig`, cluster.kubectl(['config', 'view', '--raw']));
  return run('sh', ['-c', command.replace('=shop', `=${app}`)], { cwd, env: { HOME: cwd, KUBECONFIG: config } });
}

function everything() {
  const kinds = cluster.kubectl(['api-resources', '--verbs=list,delete', '-o', 'name']).trim().split('\n');
  const comeAndGo = /^(pods|events|leases|ipaddresses|customresourcedefinitions)\b/;
  const lasting = kinds.filter((kind) => !comeAndGo.test(kind));
  return JSON.parse(cluster.kubectl(['get', lasting.join(), '-A', '-o', 'json'])).items;
}

/** Adds a CRD with no schema for each kind that the cluster lacks. It goes on lacking Google's and Azure's. */
async function serve(objects, scope = 'Namespaced', labels = {}) {
  const served = () => cluster.kubectl(['api-resources', '--no-headers']).replace(/ +(true|false) +/g, ' ');
  const lacking = (text) => objects.filter(({ apiVersion, kind }) => !text.includes(` ${apiVersion} ${kind}\n`));
  const crds = [...new Map(lacking(served()).map((one) => [one.kind, one])).values()].map(({ apiVersion, kind }) => {
    const [group, version] = apiVersion.split('/');
    const plural = `${kind.toLowerCase()}s`;
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const versions = [{ name: version, served: true, storage: true, schema }];
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${plural}.${group}`, labels },
      spec: { group, scope, names: { kind, plural }, versions },
    };
  });
  cluster.apply(crds);
  await until(() => expect(lacking(served())).toEqual([]));
}

/** Adds what others make of an app: its certificates, its Endpoints, and a Secret with all the metadata of its Service. */
async function addOffspring(namespace) {
  await until(async () => {
    for (const sync of cluster.issuers) await sync();
  });
  const { labels, annotations } = (await cluster.api.get('services', namespace, 'web')).metadata;
  const metadata = { namespace, name: 'copy', labels, annotations };
  await cluster.api.put('secrets', { apiVersion: 'v1', kind: 'Secret', metadata });
  await until(async () =>
    expect((await cluster.api.get('endpoints', namespace, 'web')).metadata.labels).toMatchObject(labels ?? {}),
  );
}

/** Runs a command on `after`. Gives the objects of `before` that are left over, and any others that were deleted. */
function outcomeOf(command, app, before, after) {
  const wanted = after.map(idOf);
  const dropped = before.map(idOf).filter((id) => !wanted.includes(id));
  const earlier = everything();
  expect(dropped).not.toEqual([]);
  expect(earlier.map(idOf)).toEqual(expect.arrayContaining(dropped));

  shell(command, app, after);

  const later = everything();
  expect(later.map(idOf)).toEqual(expect.arrayContaining(wanted));
  // An object that was deleted and made again has another uid.
  const uids = new Set(later.map(({ metadata }) => metadata.uid));
  const serviceOf = ({ kind, metadata: { namespace, name, labels } }) =>
    kind.startsWith('Endpoint') && `Service/${namespace}/${labels?.['kubernetes.io/service-name'] ?? name}`;
  const gone = earlier.filter((one) => !uids.has(one.metadata.uid) && !dropped.includes(serviceOf(one)));
  return {
    left: later.map(idOf).filter((id) => dropped.includes(id)),
    lost: gone.map(idOf).filter((id) => !dropped.includes(id)),
  };
}

const CLEAN = { left: [], lost: [] };
const steps = Object.entries(SWITCHES).map(([name], i, all) => {
  const upTo = (end) => Object.assign({}, FIRST, ...all.slice(0, end).map(([, change]) => change));
  return { name, before: switchedApp('shop', upTo(i)), after: switchedApp('shop', upTo(i + 1)) };
});

beforeAll(async () => {
  cluster.apply(APPS.flatMap((app) => [namespaceNamed(app), namespaceNamed(`${app}-edge`)]));
  await serve(steps.flatMap(({ before }) => before));
  for (const app of ['neighbour', 'shop']) {
    shell(PRUNE, app, switchedApp(app, FIRST));
    await addOffspring(app);
  }
});

describe("the page's command", () => {
  // Each switch starts from the cluster that the one before it left.
  test.each(steps)('leaves nothing and loses nothing: $name', ({ before, after }) => {
    expect(outcomeOf(PRUNE, 'shop', before, after)).toEqual(CLEAN);
  });

  test("spares cert-manager's Secrets, also those of a Certificate that it deleted", async () => {
    const secrets = (await cluster.api.list('secrets')).map(idOf);
    expect(secrets).toContain('Secret/shop/manager-metrics-tls');
  });

  test('only lists what it would delete, in a dry run', () => {
    const before = switchedApp('shop', LAST);
    const after = before.filter(({ kind }) => kind !== 'Service');
    const output = shell(PRUNE.replace('kubectl delete', '$& --dry-run=server'), 'shop', after);
    expect(output.match(/.* deleted.*/g)).toEqual([expect.stringMatching(/^service "web" deleted.*dry run/)]);
    expect(everything().map(idOf)).toContain('Service/shop/web');
  });

  test('prunes down to a single object', () => {
    const before = switchedApp('shop', LAST);
    const after = before.filter(({ kind }) => kind === 'Deployment');
    expect(outcomeOf(PRUNE, 'shop', before, after)).toEqual(CLEAN);
  });

  test('prunes what was applied without it only once that is labelled', async () => {
    const [before, after] = [switchedApp('old', FIRST), switchedApp('old', LAST)];
    cluster.apply(before);
    await addOffspring('old');
    const { left } = outcomeOf(PRUNE, 'old', before, after);
    expect(left).toContain('ServiceMonitor/old/manager-metrics');
    shell(TAKE_OVER, 'old', before, 'old');
    expect(outcomeOf(PRUNE, 'old', before, after)).toEqual(CLEAN);
  });

  test('deletes nothing if the apply fails, or the output is empty', () => {
    const before = switchedApp('failing', FIRST);
    shell(PRUNE, 'failing', before);
    const onGoogle = { apiVersion: 'monitoring.googleapis.com/v1', kind: 'PodMonitoring', metadata: { name: 'a' } };
    expect(() => shell(PRUNE, 'failing', [before[0], onGoogle])).toThrow(/no matches for kind "PodMonitoring"/);
    expect(() => shell(PRUNE, 'failing', [])).toThrow(/no objects passed to apply/);
    expect(everything().map(idOf)).toEqual(expect.arrayContaining(before.map(idOf)));
  });
});

describe('kubectl apply --prune', () => {
  async function afterSwitches(app, command) {
    // The Services stay, since kubectl fails if Kubernetes deletes the Endpoints of one before it does.
    const last = { ...LAST, via: FIRST.via, hasWrittenEndpoints: true };
    const [before, after] = [FIRST, last].map((settings) => switchedApp(app, settings, { 'part-of': app }));
    shell(command, app, before);
    await addOffspring(app);
    return outcomeOf(command, app, before, after);
  }

  test('with a selector alone leaves monitors, rules, certificates and RBAC', async () => {
    const { left } = await afterSwitches('plain', 'kubectl apply --prune -l part-of=plain -f dist/');
    expect(kindsOf(left)).toEqual(
      expect.arrayContaining(['Certificate', 'ClusterRoleBinding', 'PrometheusRule', 'Role', 'ServiceMonitor']),
    );
  });

  test('with an allowlist leaves what is in a namespace that the output no longer has', async () => {
    const objects = switchedApp('listed', FIRST);
    const kinds = new Set(objects.map(({ apiVersion, kind }) => `${apiVersion.replace(/^v1$/, 'core/v1')}/${kind}`));
    const flags = [...kinds].map((kind) => `--prune-allowlist=${kind}`).join(' ');
    const { left } = await afterSwitches('listed', `kubectl apply --prune -l part-of=listed -f dist/ ${flags}`);
    expect(new Set(left.map((id) => id.split('/')[1]))).toEqual(new Set(['kube-system', 'listed-edge']));
  });

  test('with an allowlist fails on a kind whose CRD the cluster lacks', () => {
    const flag = '--prune-allowlist=monitoring.googleapis.com/v1/PodMonitoring';
    const objects = switchedApp('listed', LAST, { 'part-of': 'listed' });
    const command = `kubectl apply --prune -l part-of=listed -f dist/ ${flag}`;
    expect(() => shell(command, 'listed', objects)).toThrow(/no matches for kind "PodMonitoring"/);
  });

  test('with an ApplySet in a Secret refuses objects of a second namespace', () => {
    const objects = switchedApp('set', FIRST);
    expect(() => shell(`${APPLY_SET}=parent`, 'set', objects)).toThrow(/namespace is required/);
    expect(() => shell(`${APPLY_SET}=parent -n set`, 'set', objects)).toThrow(/does not match the namespace "set"/);
  });

  test('with an ApplySet in a custom resource leaves nothing, and deletes what inherits its label', async () => {
    const hash = createHash('sha256').update('set..Parent.example.com').digest('base64url');
    const metadata = {
      name: 'set',
      labels: { 'applyset.kubernetes.io/id': `applyset-${hash}-v1` },
      annotations: {
        'applyset.kubernetes.io/tooling': 'kubectl/v1',
        'applyset.kubernetes.io/contains-group-kinds': '',
      },
    };
    const parent = { apiVersion: 'example.com/v1', kind: 'Parent', metadata };
    await serve([parent], 'Cluster', { 'applyset.kubernetes.io/is-parent-type': 'true' });
    cluster.apply([parent]);
    const outcome = await afterSwitches('set', `${APPLY_SET}=parents.example.com/set`);
    expect(outcome).toEqual({ left: [], lost: expect.arrayContaining(['Endpoints/set/web']) });
  });
});
