/** The tables by which the checker is tested on what a cluster refuses, put to a real API server. */
import { beforeAll, expect, test } from 'vitest';
import { all, spec, workloadKind } from '../check/support/changes';
import { ABSENT_CLASSES, ALLOWED, FORBIDDEN, FORBIDDEN_BY_RELEASE, REFUSED, TAKEN } from '../check/support/refusals';
import { type Change, type Loose, object, setUp } from '../check/support/setup';
import { useCluster } from './cluster/cluster';
import { until } from './cluster/until';

// One of the Services asks for a cluster IP in this range.
const cluster = useCluster({ serviceRange: '172.30.0.0/16' });

const DRY_RUN = '&dryRun=All';

function create(given: Loose, options = '') {
  const { apiVersion, kind, metadata } = given;
  const group = apiVersion === 'v1' ? 'api/v1' : `apis/${apiVersion}`;
  const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
  const path = [group, metadata.namespace && `namespaces/${metadata.namespace}`, plural].filter(Boolean).join('/');
  return cluster.api.send('POST', `/${path}?fieldValidation=Strict${options}`, given);
}

beforeAll(async () => {
  const { namespace, account } = setUp();
  await create(namespace);
  await create(account);
});

/** Adds the field that the API server requires and the checker does not read. */
function completed(change: Change) {
  const setup = setUp(change);
  setup.container.image = 'cart';
  return setup;
}

async function tryWiring(change: Change) {
  const { service, workload } = completed(change);
  return [await create(service, DRY_RUN), await create(workload, DRY_RUN)];
}

test.each(Object.entries(REFUSED))('refused: %s', async (_, change) => {
  await expect(tryWiring(change)).rejects.toThrow(/is invalid|strict decoding error/);
});

test.each(Object.entries(TAKEN))('taken: %s', async (_, change) => {
  await expect(tryWiring(change)).resolves.toHaveLength(2);
});

test.each(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'])('refused: a %s with no selector', async (kind) => {
  const change = all(workloadKind(kind), spec('workload', { selector: undefined }));
  await expect(tryWiring(change)).rejects.toThrow(/is invalid: .*selector/);
});

test('a node port must be in range and free, which a dry run does not test', async () => {
  const expose = (name: string, nodePort: number, protocol: string) =>
    create(object(`Service/shop/${name}`, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort, protocol }] } }));
  await expect(expose('low', 9090, 'TCP')).rejects.toThrow(/30000-32767/);
  await expose('first', 32000, 'TCP');
  await expect(expose('second', 32000, 'UDP')).rejects.toThrow(/already allocated/);
});

let namespaces = 0;

/** Tries the workload's pod in a new namespace, so that no cache holds an earlier level. */
async function tryPod(change: Change) {
  const { objects, namespace, account, template } = completed(change);
  const name = `level-${++namespaces}`;
  namespace.metadata.name = name;
  account.metadata.namespace = name;
  const classes = objects.filter(({ kind }) => kind.endsWith('Class'));
  for (const one of [...classes, namespace, account]) await create(one);
  const pod = object(`Pod/${name}/cart`, { ...template.metadata, spec: template.spec });
  // The API server learns of a new class through a cache.
  return classes.length ? until(() => create(pod, DRY_RUN)) : create(pod, DRY_RUN);
}

test.each(Object.entries({ ...FORBIDDEN, ...FORBIDDEN_BY_RELEASE }))('forbidden: %s', async (_, change) => {
  await expect(tryPod(change)).rejects.toThrow(/violates PodSecurity|is invalid: metadata\.labels\[pod-security/);
});

test.each(Object.entries(ABSENT_CLASSES))('forbidden without %s', async (_, change) => {
  await expect(tryPod(change)).rejects.toThrow(/no PriorityClass with name|RuntimeClass .* not found/);
});

test.each(Object.entries(ALLOWED))('allowed: %s', async (_, change) => {
  await expect(tryPod(change)).resolves.toMatchObject({ kind: 'Pod' });
});
