import { Testing } from 'cdk8s';
import {
  Collector,
  ControllerDashboard,
  Grafana,
  MetricsDashboard,
  MetricsFlags,
  Scrape,
  ScrapeDefaults,
  ScrapeVia,
  TenantMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { dashboardIn, graphsOf, holdsDashboard, queriesOf, rowTitlesOf } from './dashboard-support';
import { AZURE, CHART, GOOGLE, KPS, newChart, OTEL, scrapedApp, stderr, synth, VICTORIA, working } from './support';

const RANCHER = Collector.rancher();
const OPERATOR = { namespace: 'grafana', instanceLabels: { dashboards: 'main' } };
const SHOP = { title: 'Shop', panels: [{ type: 'stat', targets: [{ expr: 'up' }] }] };

function delivered(props = {}, chart = newChart()) {
  const where = props.grafana ? {} : { collectors: [KPS] };
  new MetricsDashboard(chart, 'shop', { json: SHOP, metadata: { name: 'shop' }, ...where, ...props });
  return synth(chart).objects;
}

const resolved = (json, props = {}) => dashboardIn(delivered({ json, ...props })[0]);

describe('a dashboard goes', () => {
  test.each([
    ['beside its chart for kube-prometheus-stack', [KPS], ['ops']],
    ["to VictoriaMetrics' own namespace", [VICTORIA], ['vm']],
    ["to Rancher's namespace for dashboards", [RANCHER], ['cattle-dashboards']],
    ['once, where two Grafanas both look', [KPS, VICTORIA], ['vm']],
    ['to each, where they do not', [RANCHER, VICTORIA, KPS], ['cattle-dashboards', 'vm']],
  ])('%s', (_, collectors, namespaces) => {
    const objects = delivered({ collectors });
    expect(objects.map(({ metadata }) => metadata.namespace)).toEqual(namespaces);
    for (const object of objects) {
      expect([object.metadata.labels, dashboardIn(object)]).toEqual([{ grafana_dashboard: '1' }, SHOP]);
    }
    expect(stderr.text).toBe('');
  });

  test("to a sidecar that the user describes, whatever the scope's collectors are", () => {
    const chart = newChart();
    ScrapeDefaults.of(chart).configure({ collectors: [Collector.kubePrometheus()] });
    const [{ metadata }] = delivered(
      { grafana: Grafana.sidecar({ namespace: 'g', label: 'd', labelValue: 'x' }) },
      chart,
    );
    expect([metadata.namespace, metadata.labels, stderr.text]).toEqual(['g', { d: 'x' }, '']);
  });

  test("to the Grafana operator's namespace, and is imported across namespaces only on request", () => {
    const grafana = Grafana.operator({ ...OPERATOR, folder: 'Shops' });
    const spec = {
      instanceSelector: { matchLabels: { dashboards: 'main' } },
      folder: 'Shops',
      json: expect.any(String),
    };
    const [beside] = delivered({ grafana });
    expect([beside.kind, beside.metadata.namespace, beside.spec]).toEqual(['GrafanaDashboard', 'grafana', spec]);
    const [across] = delivered({ grafana, metadata: { namespace: 'ops' } });
    expect(across.spec).toEqual({ ...spec, allowCrossNamespaceImport: true });
  });

  test('to the Grafana of ScrapeDefaults, unless its own props say otherwise', () => {
    const { chart, scrape } = working();
    ScrapeDefaults.of(chart).configure({ grafana: Grafana.operator(OPERATOR) });
    const all = [
      new MetricsDashboard(chart, 'a', { json: SHOP }),
      new ControllerDashboard(chart, 'b', { monitor: scrape.monitor }),
      new MetricsDashboard(chart, 'c', { json: SHOP, collectors: [KPS] }),
    ];
    expect(all.map(({ resourceType }) => resourceType)).toEqual([
      'grafanadashboards',
      'grafanadashboards',
      'configmaps',
    ]);
  });

  test('beside its chart for a custom collector, with a warning that this is a guess', () => {
    const [{ metadata }] = delivered({ collectors: [Collector.custom({ namespace: 'm', serviceAccountName: 'p' })] });
    expect([metadata.namespace, metadata.labels]).toEqual(['ops', { grafana_dashboard: '1' }]);
    expect(stderr.text).toMatch(
      /^cdk8s-scrape: chart\/shop: the Grafana of Prometheus\/m\/p is not known.*Grafana.sidecar[^\n]*\n$/,
    );
  });

  test("to the one of a monitor's stacks that has a Grafana, with a warning for the other", () => {
    const { chart, scrape } = working({ scrape: { collectors: [KPS, OTEL] } });
    expect(new ControllerDashboard(chart, 'dashboard', { monitor: scrape.monitor }).kind).toBe('ConfigMap');
    expect(stderr.text).toContain(`${OTEL.id} comes with no Grafana`);
  });
});

test.each([
  GOOGLE,
  AZURE,
  OTEL,
  CHART,
  Collector.alloy({ namespace: 'm' }),
  Collector.openShiftPlatform(),
  Collector.openShiftUserWorkload(),
  Collector.kubePrometheus(),
])('$id has no Grafana that would load it, so it throws with the way out', (collector) => {
  for (const collectors of [[collector], [KPS, collector]]) {
    expect(() => delivered({ collectors })).toThrow(/comes with (no|a) Grafana.*Grafana\.sidecar.*Grafana\.operator/);
  }
});

test('dashboards of like monitors share no name, file, uid or title, even in one namespace', () => {
  const app = Testing.app();
  for (const namespace of ['a', 'b']) {
    const { chart, workload, monitor } = scrapedApp({
      chart: newChart({ namespace }, app, namespace),
      scrape: { collectors: [RANCHER] },
    });
    const ofPods = new Scrape(chart, 'pods', { workload, via: ScrapeVia.POD, collectors: [RANCHER] }).monitor;
    for (const [i, one] of [monitor, ofPods].entries())
      new ControllerDashboard(chart, `dashboard-${i}`, { monitor: one });
  }
  const objects = app.charts.flatMap((chart) => synth(chart).objects).filter(holdsDashboard);
  const traits = objects.map((one) => [
    one.metadata.name,
    Object.keys(one.data)[0],
    dashboardIn(one).uid,
    dashboardIn(one).title,
  ]);
  expect(new Set(traits.flat()).size).toBe(16);
  // Clusters and Grafanas hold these, so they may never change.
  expect(traits[0]).toEqual([
    'a.theirs-metrics-dashboard',
    'a.theirs-metrics-dashboard.json',
    'scrape-22e281fefa23bd9f',
    'a / theirs-metrics',
  ]);
});

test("a namespace that the user names for Grafana's sake changes neither the uid nor the file", () => {
  const [first, second] = [{}, { namespace: 'vm' }].map((metadata) => {
    const { chart, scrape } = working({ scrape: { collectors: [VICTORIA] } });
    new ControllerDashboard(chart, 'dashboard', { monitor: scrape.monitor, metadata });
    return synth(chart).one('ConfigMap');
  });
  expect(second).toEqual(first);
});

test.each([
  [{ json: undefined }, 'json is undefined; pass one dashboard'],
  [{ json: [SHOP] }, 'json is a list; pass one dashboard'],
  [{ json: 'dashboards/shop.json' }, /json is not valid JSON: .*read from a file/],
  [{ json: Buffer.from('{}') }, "json is a Buffer; read the file as text, with 'utf8'"],
  [{ json: Buffer.from(`\ufeff${JSON.stringify(SHOP)}`, 'utf16le').toString() }, 'in UTF-8'],
  [{ json: { ...SHOP, uid: 'my shop' } }, 'the uid in json "my shop" is not valid'],
  [{ json: { panels: [] } }, 'json has no title'],
  [{ json: { build: () => SHOP } }, 'pass the result of its build()'],
  [{ json: `{"title":"a","a":${'['.repeat(100_000)}${']'.repeat(100_000)}}` }, /chart\/shop: json is not valid/],
  [{ json: { ...SHOP, description: 'a'.repeat(262_144) } }, /needs 258 KiB.*--server-side and set serverSideApply/],
  [{ json: { ...SHOP, description: 'é'.repeat(2 ** 19) }, serverSideApply: true }, 'split it into several'],
  [{ collectors: [] }, 'no Grafana is known; give the dashboard collectors'],
  [{ collectors: [RANCHER], metadata: { namespace: 'ops' } }, 'Grafana looks only in cattle-dashboards'],
  [{ metadata: { labels: { grafana_dashboard: 'true' } } }, 'Grafana needs the label grafana_dashboard: 1'],
  [{ grafana: { namespace: 'g' } }, 'grafana is an object; pass a value such as Grafana.sidecar('],
  [{ grafana: Grafana.sidecar(), collectors: [KPS] }, 'grafana and collectors both say'],
  [{ dashboard: SHOP }, 'dashboard is not an option'],
])('bad props are refused (%#)', (props, message) => {
  expect(() => delivered(props)).toThrow(message);
});

test.each([
  [() => Grafana.sidecar({ namespace: 'ALL' }), 'namespace "ALL" is not valid'],
  [() => Grafana.sidecar({ label: 'a b' }), 'label key "a b" is not valid'],
  [() => Grafana.sidecar({ datasource: 'My Prometheus' }), 'use a uid of at most 40'],
  [() => Grafana.operator(), 'namespace undefined is not valid'],
  [() => Grafana.operator({ namespace: 'g' }), 'instanceLabels is undefined'],
  [() => Scrape.all(newChart(), { grafana: Grafana.sidecar() }), 'grafana is not an option'],
])('a bad Grafana is refused (%#)', (make, message) => expect(make).toThrow(message));

describe('a dashboard as people save it', () => {
  const text = JSON.stringify(SHOP, undefined, 2);

  test.each([
    ['text', text],
    ['text from Windows', `\ufeff${text.replaceAll('\n', '\r\n')}\r\n`],
    ["the answer of Grafana's API", { meta: { slug: 'shop' }, dashboard: SHOP }],
  ])('is the same as %s', (_, json) => expect(resolved(json)).toEqual(SHOP));

  test('holds no character that YAML would take for the end of a line', () => {
    const json = { title: 'a\u2028b\u2029c\u0085d' };
    const [object] = delivered({ json });
    expect([dashboardIn(object), Object.values(object.data)[0]]).toEqual([json, expect.stringMatching(/^[\n -~]+$/)]);
  });

  test('loses nothing, and is not changed where it lies', () => {
    const panels = [
      { datasource: { type: 'prometheus', uid: 'thanos' }, title: '${a} $& \u2028 "é"', value: null, list: [] },
    ];
    const json = { title: 'All', id: null, panels, __requires: [{ id: 'stat' }], ['__proto__']: { a: 1 } };
    const before = JSON.stringify(json);
    expect([JSON.stringify(resolved(json)), JSON.stringify(json)]).toEqual([before, before]);
    const resource = {
      apiVersion: 'dashboard.grafana.app/v2',
      kind: 'Dashboard',
      spec: { title: 'New', elements: {} },
    };
    expect(resolved(resource)).toEqual(resource);
  });
});

describe('an export with __inputs', () => {
  const input = (name, pluginId = 'prometheus') => ({ name, type: 'datasource', pluginId });
  const using = (...sources) => ({ title: 'Shop', panels: sources.map((datasource) => ({ datasource })) });
  const sourcesOf = ({ panels }) => panels.map(({ datasource }) => datasource.uid ?? datasource);
  const variablesOf = ({ templating }) =>
    templating.list.map(({ name, query, current }) => [name, query, current?.value]);

  test.each([
    [KPS, 'prometheus'],
    [RANCHER, 'prometheus'],
    [VICTORIA, 'VictoriaMetrics'],
  ])("gets a variable that starts at the stack's data source (%#)", (collector, uid) => {
    const json = { __inputs: [input('DS_MY-PROM')], ...using('${DS_MY-PROM}', { uid: '${DS_MY-PROM}' }) };
    const dashboard = resolved(json, { collectors: [collector] });
    expect(sourcesOf(dashboard)).toEqual(['${datasource}', '${datasource}']);
    expect([variablesOf(dashboard), dashboard.__inputs]).toEqual([[['datasource', 'prometheus', uid]], undefined]);
  });

  test('gets one for each data source, and none for expressions', () => {
    const __inputs = [input('DS_LOGS', 'loki'), input('DS_A'), input('DS_B-2'), input('DS_EXPRESSION', '__expr__')];
    const dashboard = resolved({ __inputs, ...using(...__inputs.map(({ name }) => `\${${name}}`)) });
    expect(sourcesOf(dashboard)).toEqual(['${DS_LOGS}', '${datasource}', '${DS_B_2}', '__expr__']);
    expect(variablesOf(dashboard)).toEqual([
      ['DS_LOGS', 'loki', undefined],
      ['datasource', 'prometheus', 'prometheus'],
      ['DS_B_2', 'prometheus', 'prometheus'],
    ]);
  });

  test.each([
    ['datasource', 'prometheus', '${datasource}', [['datasource', 'prometheus', 'prometheus']]],
    ['DS_A', 'prometheus', '${DS_A}', [['DS_A', 'prometheus', 'prometheus']]],
    [
      'datasource',
      'loki',
      '${DS_A}',
      [
        ['DS_A', 'prometheus', 'prometheus'],
        ['datasource', 'loki', undefined],
      ],
    ],
  ])('shares its own variable %s only if that is for %s too', (name, query, source, variables) => {
    const list = [{ type: 'datasource', name, query, current: { value: '${DS_A}' } }];
    const dashboard = resolved({ __inputs: [input('DS_A')], ...using('${DS_A}'), templating: { list } });
    expect([sourcesOf(dashboard), variablesOf(dashboard)]).toEqual([[source], variables]);
  });

  test('works where only the placeholders are left', () => {
    const dashboard = resolved(using('${DS_PROMETHEUS}', { type: 'loki', uid: '${DS_LOGS}' }));
    expect(variablesOf(dashboard).map(([name, query]) => `${name} ${query}`)).toEqual([
      'datasource prometheus',
      'DS_LOGS loki',
    ]);
  });

  test('gets the values of its constants, as text', () => {
    const __inputs = [{ name: 'VAR_JOB', type: 'constant', value: 'a "b" $&' }];
    const { templating } = resolved({ __inputs, title: 'Shop', templating: { list: [{ query: '${VAR_JOB}!' }] } });
    expect(templating.list).toEqual([{ query: 'a "b" $&!' }]);
  });

  test('gets its library panels', () => {
    const model = { type: 'stat', id: 9, datasource: '${DS_A}', libraryPanel: { uid: 'x' } };
    const panels = [{ id: 1, gridPos: { x: 0 }, libraryPanel: { uid: 'x' } }, { libraryPanel: { uid: 'other' } }];
    const dashboard = resolved({
      __inputs: [input('DS_A')],
      __elements: { x: { uid: 'x', model } },
      title: 'Shop',
      panels,
    });
    expect(dashboard.panels).toEqual([
      { id: 1, gridPos: { x: 0 }, type: 'stat', datasource: '${datasource}' },
      panels[1],
    ]);
  });
});

describe("a controller's dashboard", () => {
  const USUAL = ['Reconciles', 'Work queues', 'Webhooks', 'API calls', 'Process'];
  const without = (...titles) => USUAL.filter((title) => !titles.includes(title));
  const KUEUE = { flags: MetricsFlags.kueue() };
  const KARMADA = { flags: MetricsFlags.karmada() };
  const running = (image, metrics) => ({ metrics, controller: { container: { image: `example/${image}:v1` } } });

  function drawn(setUp = {}, tenant = undefined) {
    const { chart, scrape } = working(setUp);
    const { service } = scrape;
    const monitor = tenant
      ? new TenantMonitor(chart, 'tenant', { service, namespaces: ['a'], ...tenant })
      : scrape.monitor;
    new ControllerDashboard(chart, 'dashboard', { monitor, grafana: Grafana.sidecar() });
    return dashboardIn(synth(chart).objects.find(holdsDashboard));
  }

  test.each([
    ['any controller', {}, USUAL],
    ['Kueue', { metrics: KUEUE }, ['ClusterQueues', 'LocalQueues', ...without('API calls')]],
    ['JobSet', running('jobset', KUEUE), USUAL],
    [
      "Karmada's manager",
      running('karmada-controller-manager', KARMADA),
      ['Member clusters', 'Propagation', ...without('Webhooks')],
    ],
    [
      "Karmada's scheduler",
      running('karmada-scheduler', KARMADA),
      ['Scheduling', ...without('Reconciles', 'Webhooks')],
    ],
    ["Karmada's webhook", running('karmada-webhook', KARMADA), without('Reconciles', 'Work queues')],
    ['some part of Karmada', { metrics: KARMADA }, ['Member clusters', 'Propagation', 'Scheduling', ...USUAL]],
    [
      'a component of Kubernetes',
      { metrics: { flags: MetricsFlags.kubeComponent() } },
      without('Reconciles', 'Webhooks'),
    ],
  ])('has the rows of %s', (_, setUp, rows) => {
    expect([rowTitlesOf(drawn(setUp)), stderr.text]).toEqual([rows, '']);
  });

  test("knows someone else's Kueue by its name", () => {
    const chart = newChart();
    const pods = { labels: { 'app.kubernetes.io/name': 'kueue' } };
    const { monitor } = new Scrape(chart, 'scrape', { pods, port: 8443, collectors: [KPS] });
    new ControllerDashboard(chart, 'dashboard', { monitor, title: 'Queues' });
    const dashboard = dashboardIn(synth(chart).one('ConfigMap'));
    expect([dashboard.title, rowTitlesOf(dashboard)[1]]).toEqual(['Queues', 'LocalQueues']);
  });

  test('shows quotas only where Kueue is told to export them', () => {
    const flags = MetricsFlags.kueue({ config: { metrics: { enableClusterQueueResources: true } } });
    const hasQuota = (metrics) => queriesOf(drawn({ metrics })).join().includes('nominal_quota');
    expect([hasQuota(KUEUE), hasQuota({ flags })]).toEqual([false, true]);
  });

  test.each([
    [{}, 'namespace', ''],
    [{ honorLabels: false }, 'exported_namespace', 'namespace="ops",'],
    [{ collectors: [GOOGLE] }, 'exported_namespace', 'namespace="ops",'],
    [{ collectors: [KPS, Collector.openShiftUserWorkload()] }, 'namespace, exported_namespace', ''],
  ])("finds a LocalQueue's namespace where the collector stores it (%#)", (scrape, labels, matcher) => {
    const { targets } = graphsOf(drawn({ metrics: KUEUE, scrape })).find(({ title }) => title === 'Active LocalQueues');
    expect(targets[0].expr).toContain(`max by (${labels}, name)`);
    expect(targets[0].expr.match(/namespace="ops",/)?.[0] ?? '').toBe(matcher);
    expect(targets[0].legendFormat).toBe(`{{${labels.split(',')[0]}}}/{{name}}`);
  });

  test("of a tenant has the LocalQueues alone, and of those only the series that the tenant's monitor keeps", () => {
    expect(rowTitlesOf(drawn({ metrics: KUEUE }, {}))).toEqual(['LocalQueues']);
    const seriesNames = [
      'kueue_local_queue_admitted_active_workloads',
      'kueue_local_queue_admission_wait_time_seconds',
    ];
    const names = queriesOf(drawn({ metrics: KUEUE }, { seriesNames })).flatMap((query) => query.match(/\w+(?=\{)/g));
    expect(names).toEqual([seriesNames[0], `${seriesNames[1]}_bucket`]);
    expect(() => drawn({}, {})).toThrow(/leave no series that this dashboard shows.*MetricsDashboard/);
  });

  test('leaves out the panels whose series are dropped, and the variable of a label that is', () => {
    const metricRelabelings = [
      { action: 'drop', sourceLabels: ['__name__'], regex: 'go_.*|workqueue_.*' },
      { action: 'labeldrop', regex: 'instance' },
    ];
    const dashboard = drawn({ scrape: { metricRelabelings } });
    expect(rowTitlesOf(dashboard)).toEqual(without('Work queues'));
    expect(JSON.stringify(dashboard)).not.toMatch(/go_goroutines|\$instance/);
    expect(stderr.text).not.toContain('series-dropped');
  });

  test('also asks for the native form of a histogram, where the scrape may store no other', () => {
    const latency = (scrape) => queriesOf(drawn({ scrape })).find((query) => query.includes('reconcile_time'));
    expect(latency({ scrapeNativeHistograms: true })).toMatch(/ or .*sum by \(controller\) \(rate\(\w+_seconds\{/);
    expect(latency({ scrapeNativeHistograms: true, scrapeClassicHistograms: true })).toBe(latency({}));
  });
});
