/** A real Prometheus scrapes the recorded series through our objects, and answers the dashboards' queries. */
import { Chart } from 'cdk8s';
import {
  ControllerAlerts,
  ControllerDashboard,
  ControllerDeployment,
  MetricsDashboard,
  MetricsFlags,
  MetricsService,
  Scrape,
  ScrapeVia,
} from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { ADMINS, build } from '../../examples/kueue/app';
import { addNamespace } from '../../examples/namespace';
import { dashboardIn, filledIn, graphsOf } from '../constructs/dashboard-support';
import { useCluster } from './cluster/cluster';
import { until } from './cluster/until';
import { barePrometheus, KUBE_PROMETHEUS_STACK } from './fixtures/collectors';
import { synth } from './fixtures/synth';
import { recordingOf, UNRECORDED } from './programs/recordings.mjs';

const TENANTS = ['team-a', 'team-b'];
const KUEUE = 'kueue-controller-manager-metrics';
const renaming = { sourceLabels: ['__name__'], regex: '(workqueue_.*)', targetLabel: '__name__', replacement: 'x_$1' };

/** Further scrapes of Kueue, each with options that change the labels of its series. */
const VARIANTS = {
  'own-job': { job: 'queues [[job]]' },
  'job-label': { jobLabel: 'team', serviceMetadata: { name: 'job-label', labels: { team: 'batch' } } },
  'not-honored': { honorLabels: false, via: ScrapeVia.POD },
  relabeled: {
    via: ScrapeVia.POD,
    relabelings: [{ targetLabel: 'name', replacement: 'blue' }],
    honorLabels: false,
    metricRelabelings: [renaming, { targetLabel: 'job', replacement: '$$instance' }],
  },
};

function addVariants(app) {
  const chart = app.charts[0];
  const target = chart.node.findChild('manager');
  const credentials = chart.node.findChild('scrape').reader.dedicatedToken();
  for (const [name, { serviceMetadata: metadata = { name }, ...options }] of Object.entries(VARIANTS)) {
    const route = options.via
      ? { target }
      : { service: new MetricsService(chart, `${name}-service`, { target, metadata }) };
    const props = { ...route, ...options, credentials, collectors: [ADMINS], monitorMetadata: { name } };
    const { monitor } = new Scrape(chart, name, props);
    new ControllerDashboard(chart, `${name}-dashboard`, { monitor, metadata: { name: `${name}-dashboard` } });
  }
}

function addKarmada(app) {
  const chart = new Chart(app, 'karmada', { namespace: 'karmada-system' });
  addNamespace(chart);
  for (const name of ['karmada-controller-manager', 'karmada-scheduler', 'karmada-agent']) {
    const container = { image: `karmada/${name}:recorded` };
    const metrics = { flags: MetricsFlags.karmada() };
    const target = new ControllerDeployment(chart, name, { metadata: { name }, container, metrics });
    const { monitor } = new Scrape(chart, `${name}-scrape`, { target, collectors: [ADMINS], via: ScrapeVia.POD });
    new ControllerAlerts(chart, `${name}-alerts`, { monitor });
    new ControllerDashboard(chart, `${name}-dashboard`, { monitor });
  }
}

const cluster = useCluster();
const ours = synth((app) => {
  for (const add of [build, addVariants, addKarmada]) add(app);
});
const objects = [
  ...KUBE_PROMETHEUS_STACK,
  ...TENANTS.flatMap((tenant) =>
    barePrometheus({
      namespace: 'tenant-monitoring',
      serviceAccountName: `prometheus-${tenant}`,
      monitorLabels: { tenant },
    }),
  ),
  ...JSON.parse(JSON.stringify(ours).replace('kueue/kueue:v0.17.0', 'kueue/kueue:recorded')),
];

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
});

const ofTenant = (tenant) => `Prometheus/tenant-monitoring/prometheus-${tenant}`;

/** A dashboard as the API server holds it. */
async function applied(name) {
  const all = await cluster.api.list('configmaps');
  return dashboardIn(all.find(({ metadata }) => metadata.name === `${name}-dashboard`));
}

/** The series of each graph that have a number to draw, by the graph's title. */
async function drawn(collector, dashboard, values = {}) {
  const results = graphsOf(dashboard).map(async ({ title, targets: [{ expr }] }) => [
    title,
    await cluster.prometheus(collector).query(`(${filledIn(expr, values)}) >= 0`),
  ]);
  return Object.fromEntries(await Promise.all(results));
}

const emptyAmong = (graphs) => Object.keys(graphs).filter((title) => !graphs[title].length);

describe.each([
  [KUEUE, ADMINS.id],
  ...Object.keys(VARIANTS).map((name) => [name, ADMINS.id]),
  [`${KUEUE}-tenant-team-a`, ofTenant('team-a')],
  ['karmada-controller-manager-metrics-pod', ADMINS.id],
  // The recorded scheduler's queue never had an item, so the percentile of its wait is not a number.
  ['karmada-scheduler-metrics-pod', ADMINS.id, ['Time in the queue']],
  ['karmada-agent-metrics-pod', ADMINS.id],
])('the dashboard of %s', (name, collector, idle = []) => {
  test('has data in every panel, and every label of a legend', async () => {
    const dashboard = await applied(name);
    await until(async () => expect(emptyAmong(await drawn(collector, dashboard))).toEqual(idle));
    for (const { title, targets } of graphsOf(dashboard)) {
      const labels = targets[0].legendFormat.match(/(?<=\{\{)\w+/g) ?? [];
      const [first] = await cluster.prometheus(collector).query(filledIn(targets[0].expr));
      expect(Object.keys(first), title).toEqual(expect.arrayContaining(labels));
    }
  });

  test('offers its one job and instance, and has data for those and for no other', async () => {
    const dashboard = await applied(name);
    const values = {};
    for (const { name, query } of dashboard.templating.list.slice(1)) {
      const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(filledIn(query, values));
      const offered = new Set((await cluster.prometheus(collector).query(selector)).map((labels) => labels[label]));
      expect(offered.size).toBe(1);
      values[name] = [...offered][0].replace(/[$[\].]/g, '\\\\$&');
    }
    expect(emptyAmong(await drawn(collector, dashboard, values))).toEqual(idle);
    expect(Object.values(await drawn(collector, dashboard, { instance: 'other' })).flat()).toEqual([]);
  });
});

test.each([
  [KUEUE, 'namespace', 'name'],
  ['not-honored', 'exported_namespace', 'name'],
  ['relabeled', 'exported_namespace', 'exported_name'],
])('the dashboard of %s tells the queues of both tenants apart', async (name, namespace, queue) => {
  const graphs = await drawn(ADMINS.id, await applied(name));
  const queues = graphs['Active LocalQueues'].map((labels) => `${labels[namespace]}/${labels[queue]}`);
  expect(queues.sort()).toEqual(['team-a/jobs', 'team-b/jobs']);
});

test("a tenant's dashboard shows its own queue alone, even before any admission", async () => {
  const dashboard = await applied(`${KUEUE}-tenant-team-b`);
  const graphs = await until(async () => {
    const found = await drawn(ofTenant('team-b'), dashboard);
    expect(emptyAmong(found)).toEqual(['Wait for admission by LocalQueue']);
    return found;
  });
  const namespaces = Object.values(graphs).flatMap((all) => all.map(({ namespace }) => namespace));
  expect(new Set(namespaces)).toEqual(new Set(['team-b']));
});

test('no series is added to a recording that has it', () => {
  for (const [name, lines] of Object.entries(UNRECORDED)) {
    expect(lines.filter((line) => recordingOf(name).includes(`\n${line.split('{')[0]}{`))).toEqual([]);
  }
});

test('no alert holds on the recordings, and each reads series that are stored', async () => {
  const named = ({ metadata }) => metadata.name.endsWith('controller-alerts') && !/scheduler/.test(metadata.name);
  for (const { metadata, spec } of ours.filter(named)) {
    for (const { alert, expr } of spec.groups[0].rules) {
      expect(await cluster.prometheus(ADMINS.id).query(expr), alert).toEqual([]);
      const found = await cluster.prometheus(ADMINS.id).query(
        expr
          .match(/\w+\{[^}]*\}/g)
          .at(-1)
          .replace(/,code=[^}]*/, ''),
      );
      // The real Kueue does not export the series of its API calls.
      expect(found.length > 0, alert).toBe(alert !== 'ControllerApiErrors' || metadata.namespace !== 'kueue-system');
    }
  }
});

describe('the limits on size', () => {
  /** Go's JSON takes six bytes for `<`, and one more for each quote and line. */
  const write = (name, count, serverSideApply?) =>
    synth((app) => {
      const json = { title: name, description: '<"é'.repeat(count) };
      const chart = new Chart(app, 'chart', { namespace: 'monitoring' });
      new MetricsDashboard(chart, name, { json, collectors: [ADMINS], serverSideApply });
    });

  test('kubectl apply takes a dashboard just below the limit, and refuses one just above it', () => {
    expect(cluster.apply(write('fits', 21_700))).toContain('created');
    expect(() => write('large', 21_850)).toThrow(/at most 256 KiB/);
    expect(() => cluster.apply(write('large', 21_850, true))).toThrow(/annotations: Too long/);
  });

  test('server-side apply takes one just below 1 MiB', () => {
    expect(cluster.apply(write('huge', 209_000, true), '--server-side')).toContain('applied');
    expect(() => write('huger', 210_000, true)).toThrow(/only 1024 KiB/);
  });
});
