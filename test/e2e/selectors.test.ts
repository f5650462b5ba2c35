/** `pods` and `services`, under a Prometheus that has only the rights that the constructs grant, and vmagent. */
import { Chart } from 'cdk8s';
import { Collector, checkManifests, Scrape, SelectorOperator } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster/cluster';
import { vendorCrds } from './cluster/crds';
import { expectUp } from './cluster/scrapes';
import { until } from './cluster/until';
import { barePrometheus, namespaceNamed } from './fixtures/collectors';
import { synth } from './fixtures/synth';
import { VICTORIA, victoriaStack } from './fixtures/victoria';

const withVendors = vendorCrds().length > 0;

/** A node_exporter and its Service, whose port has another number than the container's. */
function database(namespace, name, role) {
  const labels = { app: 'db', role };
  const container = {
    name: 'node',
    image: 'node-exporter',
    args: ['--collector.disable-defaults', '--collector.time'],
    ports: [{ name: 'metrics', containerPort: 9100 }],
  };
  const metadata = { namespace, name, labels };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const ports = [{ name: 'web', port: 80, targetPort: 9100 }];
  return [
    { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata, spec: { selector: { matchLabels: labels }, template } },
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports } },
  ];
}

/** Somebody else deploys these. The last two differ from the others only in what the selectors name. */
const DATABASES = [
  ...database('east', 'one', 'primary'),
  ...database('west', 'two', 'replica'),
  ...database('east', 'backup', 'backup'),
  ...database('north', 'three', 'primary'),
];
const [ONE, TWO, THREE] = ['east/one', 'west/two', 'north/three'];

const labels = { app: 'db' };
const twoNamespaces = {
  labels,
  expressions: [{ key: 'role', operator: SelectorOperator.IN, values: ['primary', 'replica'] }],
  namespaces: ['east', 'west'],
};
const anywhere = {
  labels,
  expressions: [{ key: 'role', operator: SelectorOperator.NOT_IN, values: ['backup'] }],
  anyNamespace: true,
};

/** By name: the props, and the workloads that they must find. */
const SELECTIONS = {
  'pods-by-number': [{ pods: twoNamespaces, port: 9100 }, [ONE, TWO]],
  'pods-by-name': [{ pods: twoNamespaces, portName: 'metrics', job: 'by.name' }, [ONE, TWO]],
  'services-by-number': [{ services: twoNamespaces, port: 9100 }, [ONE, TWO]],
  'services-by-name': [{ services: twoNamespaces, portName: 'web', job: 'web' }, [ONE, TWO]],
  anywhere: [{ pods: anywhere, port: 9100, grantDiscovery: true }, [ONE, THREE, TWO]],
};

/** Each selection has a Prometheus of its own, so that it cannot use the rights that another one grants. */
const bare = (name) => ({ namespace: name, serviceAccountName: 'bare', monitorLabels: { 'scraped-by': name } });

const RUNS = Object.entries(SELECTIONS).flatMap(([name, [props, found]]) => [
  { name, props, found, id: `Prometheus/${name}/bare`, collector: Collector.custom(bare(name)) },
  ...(withVendors ? [{ name: `vm-${name}`, props, found, id: VICTORIA.id, collector: VICTORIA }] : []),
]);

const monitors = {};
const app = synth((scope) => {
  const chart = new Chart(scope, 'chart', { namespace: 'ops' });
  for (const { name, props, collector } of RUNS) {
    const options = { ...props, collectors: [collector], monitorMetadata: { name } };
    monitors[name] = new Scrape(chart, name, options).monitor;
  }
});

/** vmagent would otherwise take the Prometheus operator's monitors too, whose series have the same jobs. */
const unlabelled = { matchExpressions: [{ key: 'scraped-by', operator: 'DoesNotExist' }] };
const ownOnly = {
  podScrapeSelector: unlabelled,
  podScrapeNamespaceSelector: {},
  serviceScrapeSelector: unlabelled,
  serviceScrapeNamespaceSelector: {},
};
const objects = [
  ...['ops', 'east', 'west', 'north'].map((name) => namespaceNamed(name)),
  ...Object.keys(SELECTIONS).flatMap((name) => barePrometheus(bare(name))),
  ...(withVendors ? victoriaStack(ownOnly) : []),
  ...DATABASES,
  ...app,
];
const report = checkManifests(objects, { complete: true });
const cluster = useCluster({ withVendors });

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

describe.each(RUNS)('$name', ({ name, props, found, id }) => {
  const monitor = monitors[name];

  test('finds the workloads that the checker says, and no others', async () => {
    const targets = await expectUp(cluster, report, `/ops/${name}`);
    expect(targets.map(({ workload }) => workload).sort()).toEqual(found.map((one) => `DaemonSet/${one}`));
  });

  // Without `job`, each Service is a job of its own, and no selector can name them.
  test.skipIf(props.services && !props.job)('has series under the job that the monitor says', () =>
    until(async () => {
      const series = await cluster.prometheus(id).query(`node_time_seconds{${monitor.seriesSelector}}`);
      expect(series.map(({ job }) => job)).toEqual(found.map(() => props.job ?? monitor.job));
    }),
  );
});

test('a selection of two namespaces grants nothing in a third', async () => {
  for (const name of ['pods-by-number', 'services-by-number']) {
    const mayList = (namespace) =>
      cluster.api.allows({ namespace: name, name: 'bare' }, { verb: 'list', resource: 'pods', namespace });
    expect(await Promise.all(['east', 'west', 'north', 'ops'].map(mayList))).toEqual([true, true, false, false]);
  }
});
