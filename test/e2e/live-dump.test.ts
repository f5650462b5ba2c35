import { spawnSync } from 'node:child_process';
import { ScrapeCredentials } from 'cdk8s-scrape';
import { dump } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { ROOT } from './cluster/files';
import { ALL_OBJECTS, BREAKS } from './fixtures/breaks';
import { scrapedController } from './fixtures/controller';

const RESOURCES = [
  ...['namespaces', 'serviceaccounts', 'secrets', 'configmaps', 'services', 'endpoints', 'endpointslices', 'pods'],
  ...['deployments', 'statefulsets', 'daemonsets', 'replicasets', 'jobs', 'cronjobs', 'networkpolicies', 'roles'],
  ...['rolebindings', 'clusterroles', 'clusterrolebindings', 'servicemonitors', 'podmonitors', 'prometheusrules'],
  'prometheuses',
];

const cluster = useCluster();
// With the collector's token and no CA, this scrape rests on no Secret.
const scrape = { credentials: ScrapeCredentials.collectorToken() };
const rolled = (port) => scrapedController('rolled', { replicas: 2, metrics: { port }, scrape });
const objects = [...ALL_OBJECTS, ...rolled(8443)];
const dumpOf = (resources) => cluster.kubectl(['get', '-A', '-o', 'yaml', resources.join(',')]);
const dumps = {};

beforeAll(async () => {
  // An earlier revision leaves a ReplicaSet behind, whose template names another port.
  cluster.apply([...ALL_OBJECTS, ...rolled(9443)]);
  await cluster.rollOut();
  cluster.apply(rolled(8443));
  await cluster.settle();
  dumps.whole = dumpOf(RESOURCES);
  dumps.withoutSecrets = dumpOf(RESOURCES.filter((resource) => resource !== 'secrets'));
});

const fileOf = (list) => list.map((object) => dump(object, { skipInvalid: true })).join('---\n');

function check(input, ...flags) {
  const args = [`${ROOT}/lib/cli.js`, 'check', '-', '--format', 'json', ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, encoding: 'utf8' });
  expect(stderr).toBe('');
  const { scrapes, findings } = JSON.parse(stdout);
  return {
    status,
    scrapes: Object.fromEntries(
      scrapes.map(({ monitor, endpoint, collector, verdict, targets }) => [
        `${monitor}[${endpoint}] ${collector}`,
        { verdict, targets },
      ]),
    ),
    errors: findings
      .filter(({ severity }) => severity === 'error')
      .map(({ rule, object }) => `${rule} ${object}`)
      .sort(),
  };
}

const count = ({ scrapes }, wanted) => Object.values(scrapes).filter(({ verdict }) => verdict === wanted).length;

test('a complete dump gives the verdicts of the clean file', () => {
  const live = check(dumps.whole, '--complete');
  expect(live).toEqual(check(fileOf(objects), '--complete'));
  expect([live.status, count(live, 'down'), count(live, 'unknown')]).toEqual([1, BREAKS.length, 0]);
});

test('so does a dump that is not declared complete', () => {
  expect(check(dumps.whole)).toEqual(check(fileOf(objects)));
});

test('a dump without Secrets leaves unknown what rests on one, and changes no other verdict', () => {
  const live = check(dumps.withoutSecrets);
  const withoutSecrets = objects.filter(({ kind }) => !['Secret', 'Certificate', 'Issuer'].includes(kind));
  expect(live).toEqual(check(fileOf(withoutSecrets)));
  expect(['up', 'down', 'unknown'].filter((verdict) => !count(live, verdict))).toEqual([]);
});

test('a Deployment, its ReplicaSets and its Pods are one target', () => {
  const parts = cluster.kubectl(['get', '-n', 'rolled', '-o', 'name', 'deployments,replicasets,pods']).match(/^\w+/gm);
  expect(parts).toEqual(['deployment', 'replicaset', 'replicaset', 'pod', 'pod']);

  const { scrapes } = check(dumps.whole, '--complete');
  const targets = Object.keys(scrapes)
    .filter((name) => name.includes('/rolled/'))
    .flatMap((name) => scrapes[name].targets);
  expect(targets).toEqual([
    { workload: 'Deployment/rolled/manager', port: 8443, scheme: 'https', path: '/metrics', verdict: 'up' },
  ]);
});
