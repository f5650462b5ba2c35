import { Collector, MetricsService, Scrape, ScrapeVia, SelectorOperator } from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, CHART, foreignDeployment, GOOGLE, KPS, METRICS_PORT, newChart, stderr, synth, VICTORIA } from './support';

const labels = { app: 'pg' };
const CONFINED = Collector.kubePrometheus();
const NO_CANARY = { key: 'track', operator: SelectorOperator.NOT_IN, values: ['canary'] };

function scraping(props, chart = newChart()) {
  const scrape = new Scrape(chart, 'scrape', { collectors: [KPS], ...props });
  return Object.assign(synth(chart), { scrape });
}

test("an operator's pods take one PodMonitor over plain HTTP, which is unknown and prints nothing", () => {
  const { ids, one, report } = scraping({ pods: { labels }, port: 9187 });
  expect(ids).toEqual(['PodMonitor/ops/pg-metrics']);
  expect(one('PodMonitor').spec).toEqual({
    selector: { matchLabels: labels },
    podMetricsEndpoints: [{ portNumber: 9187, path: '/metrics', scheme: 'http' }],
  });
  expect(report).toMatchObject({ scrapes: [{ verdict: 'unknown', accepted: expect.any(String) }], findings: [] });
  expect(stderr.text).toBe('');
});

test('a doubt about the collector is printed all the same, until it is settled', () => {
  const props = { pods: { labels }, port: 9187, collectors: [Collector.openShiftPlatform()] };
  const chart = newChart();
  const metadata = { name: 'ops', labels: { 'openshift.io/cluster-monitoring': 'true' } };
  add(chart, { apiVersion: 'v1', kind: 'Namespace', metadata });
  scraping(props, chart);
  expect(stderr.text).toBe('');
  scraping(props);
  expect(stderr.text).toMatch(/needs namespace ops to have openshift.io\/cluster-monitoring=true/);
});

test.each([
  ['pods', { portName: 'metrics' }, { port: 'metrics' }],
  ['pods', { portName: 'https' }, { port: 'https', scheme: 'https' }],
  ['services', { portName: 'a-name-longer-than-fifteen' }, { port: 'a-name-longer-than-fifteen', scheme: 'http' }],
  ['services', { port: 9113, path: '/stats' }, { targetPort: 9113, path: '/stats' }],
])('%s with %o', (key, port, expected) => {
  const { endpoint, scrape } = scraping({ [key]: { labels }, ...port });
  expect(endpoint).toMatchObject(expected);
  expect(scrape.service).toBeUndefined();
});

test('services is the short form of fromLabels', () => {
  const chart = newChart();
  const service = MetricsService.fromLabels(chart, 'theirs', { labels, namespace: 'data', portName: 'web' });
  const long = scraping({ service, collectors: [CONFINED], acceptUnknown: 'theirs' }, chart);
  const services = { labels, namespaces: ['data'] };
  const short = scraping({ services, portName: 'web', collectors: [CONFINED], acceptUnknown: 'theirs' });
  expect(short.objects).toEqual(long.objects);
});

test('a further port of the same selection goes into the same monitor', () => {
  const chart = newChart();
  const scrape = new Scrape(chart, 'scrape', { services: { labels }, portName: 'web', collectors: [KPS] });
  scrape.addEndpoint({ port: 9113 });
  expect(synth(chart).one('ServiceMonitor').spec.endpoints).toMatchObject([{ port: 'web' }, { targetPort: 9113 }]);
});

test.each([
  ['pods', KPS, 'PodMonitor'],
  ['services', KPS, 'ServiceMonitor'],
  ['pods', VICTORIA, 'VMPodScrape'],
  ['services', VICTORIA, 'VMServiceScrape'],
])('%s with expressions, in several namespaces or any: %#', (key, collector, kind) => {
  const specFor = (where) => {
    const selector = { labels, expressions: [NO_CANARY], ...where };
    const { ids, one } = scraping({ [key]: selector, portName: 'web', collectors: [collector] });
    expect(ids).toEqual([`${kind}/ops/pg-metrics`]);
    return one(kind).spec;
  };
  expect(specFor({ namespaces: ['a', 'b', 'a'] })).toMatchObject({
    selector: { matchLabels: labels, matchExpressions: [NO_CANARY] },
    namespaceSelector: { matchNames: ['a', 'b'] },
  });
  expect(specFor({ anyNamespace: true }).namespaceSelector).toEqual({ any: true });
});

test('expressions alone select too, and the monitor is named after the construct', () => {
  const expressions = [{ key: 'cnpg.io/cluster', operator: SelectorOperator.EXISTS }];
  const { metadata, spec } = scraping({ pods: { expressions }, port: 9187, collectors: [GOOGLE] }).one('PodMonitoring');
  expect(spec.selector).toEqual({ matchExpressions: expressions });
  expect(metadata.name).toMatch(/^chart-scrape-\w{8}-metrics$/);
});

test('a collector gets a Role in each namespace where it cannot discover, and the pods there are up', () => {
  const chart = newChart();
  for (const namespace of ['a', 'ops', 'default']) {
    add(
      chart,
      foreignDeployment(
        { image: 'node-exporter', ports: [{ ...METRICS_PORT, containerPort: 9100 }] },
        {},
        { namespace },
      ),
    );
  }
  const pods = { labels: { app: 'theirs' }, namespaces: ['a', 'ops', 'default'] };
  const { ids, report } = scraping({ pods, portName: 'metrics', collectors: [CONFINED] }, chart);
  expect(ids.filter((id) => /Role\//.test(id))).toEqual([
    'Role/a/ops.theirs-metrics-pod-discovery',
    'Role/ops/theirs-metrics-pod-discovery',
  ]);
  expect(report.scrapes[0].targets.map(({ verdict }) => verdict)).toEqual(['up', 'up', 'up']);
});

test('a right for the whole cluster is granted only on request', () => {
  const props = { pods: { labels, anyNamespace: true }, port: 9187, collectors: [CONFINED] };
  expect(() => scraping(props)).toThrow(/k8s may not list pods in every namespace.*grantDiscovery to true/);
  expect(scraping({ ...props, grantDiscovery: false }).ids).toEqual(['PodMonitor/ops/pg-metrics']);
  const granted = scraping({ ...props, grantDiscovery: true });
  expect(granted.one('ClusterRole', 'ops.pg-metrics-cluster-pod-discovery').rules).toMatchObject([
    { resources: ['pods'] },
  ]);
  expect(granted.report.scrapes[0].hops.discover).toBe('pass');
});

test('the queries of a monitor name its namespaces, where the series are sure to have one of them', () => {
  const selectorFor = (where, props) =>
    scraping({ pods: { labels, ...where }, port: 1, job: 'pg', ...props }).scrape.monitor.seriesSelector;
  expect(selectorFor({ namespaces: ['a'] })).toBe('job="pg",namespace="a"');
  expect(selectorFor({ namespaces: ['a', 'b'] })).toBe('job="pg",namespace=~"a|b"');
  expect(selectorFor({ namespaces: ['a', 'b'] }, { honorLabels: true })).toBe('job="pg"');
  expect(selectorFor({ anyNamespace: true })).toBe('job="pg"');
});

test('via a Service, pods get a new one, which a collector of annotations can read', () => {
  const props = { pods: { labels }, port: 9187, collectors: [CHART] };
  expect(() => scraping(props)).toThrow(/cannot be annotated; set via to ScrapeVia.SERVICE/);
  const { metadata, spec } = scraping({ ...props, via: ScrapeVia.SERVICE }).one('Service');
  expect(spec).toMatchObject({ selector: labels, ports: [{ port: 9187, targetPort: 9187 }] });
  expect(metadata.annotations['prometheus.io/port']).toBe('9187');
  expect(stderr.text).toBe('');
});

const several = { labels, namespaces: ['a', 'b'] };

test.each([
  [{ pods: { labels }, port: undefined }, /the metrics port is not given; set portName or port/],
  [{ services: { labels }, port: undefined }, /no portName is given/],
  [{ pods: {} }, /pods has no labels or expressions, so it would select all pods/],
  [{ pods: 'pg' }, /pods is "pg"; pass an object/],
  [{ pods: labels }, /app is not an option of pods; use only labels/],
  [{ pods: { matchLabels: labels } }, /use labels/],
  [{ pods: { labels, namespace: 'a' } }, /use namespaces/],
  [{ pods: { labels }, namespace: 'a' }, /set namespaces in pods/],
  [{ pods: { labels, namespaces: [] } }, /namespaces is empty/],
  [{ pods: { labels, namespaces: ['A'] } }, /namespace "A" is not valid/],
  [{ pods: { ...several, anyNamespace: true } }, /both namespaces and anyNamespace/],
  [
    { pods: { expressions: [{ key: 'a', operator: 'In' }] } },
    /expressions\[0\] is not valid, because In on a needs values/,
  ],
  [{ pods: { expressions: [{ key: 'a', operator: '=' }] } }, /operator "=" is not In/],
  [{ pods: { labels }, services: { labels } }, /pods and services are both given/],
  [{ pods: { labels }, containerName: 'a' }, /remove containerName/],
  [{ pods: { labels }, serviceMetadata: {} }, /serviceMetadata would be ignored because pods is given/],
  [{ services: { labels }, via: ScrapeVia.POD }, /via would be ignored because services is given/],
  [{ pods: several, via: ScrapeVia.SERVICE }, /can select pods only by labels, and in one namespace/],
  [{ pods: { labels, expressions: [NO_CANARY] }, via: ScrapeVia.SERVICE }, /only by labels/],
  [{ pods: several, collectors: [GOOGLE] }, /a PodMonitoring looks for targets in only one namespace/],
  [{ services: { labels }, collectors: [GOOGLE] }, /pods behind these Services are unknown/],
  [{ pods: several, collectors: [Collector.openShiftUserWorkload()] }, /give each namespace a Scrape/],
])('a selection that cannot work throws: %#', (props, error) => {
  expect(() => scraping({ port: 9187, ...props })).toThrow(error);
});
