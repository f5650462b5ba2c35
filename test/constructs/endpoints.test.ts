import { Duration } from 'cdk8s';
import {
  Collector,
  MetricsFlags,
  MetricsService,
  MetricsTarget,
  MetricsTls,
  Scrape,
  ScrapeAlerts,
  ScrapeCredentials,
  ScrapeVia,
  TenantMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import {
  add,
  controllerIn,
  foreignDeployment,
  KPS,
  METRICS_PORT,
  newChart,
  scrapedApp,
  synth,
  TOKEN_FILE,
  working,
} from './support';

const ports = [METRICS_PORT, { name: 'admin', containerPort: 81 }, { containerPort: 82 }];
const app = (scrape = {}) => scrapedApp({ container: { ports }, scrape });
const labelled = (replacement) => [{ action: 'replace', targetLabel: 'endpoint', replacement }];

function endpointsOf(chart) {
  const { all } = synth(chart);
  const [{ spec }] = [...all('ServiceMonitor'), ...all('PodMonitor')];
  return spec.endpoints ?? spec.podMetricsEndpoints;
}

function expectAllUp(chart, count) {
  const { report, verdicts } = synth(chart);
  expect([verdicts, report.findings]).toEqual([Array(count).fill('up'), []]);
}

test('each endpoint has its own options, and the Service gets its port', () => {
  const { chart, scrape } = app({ interval: Duration.seconds(15), honorLabels: true });
  scrape.addEndpoint({ portName: 'admin', path: '/stats', interval: Duration.minutes(1) });
  scrape.monitor.addEndpoint({ port: 82, secure: true });
  expect(endpointsOf(chart)).toEqual([
    { port: 'metrics', path: '/metrics', scheme: 'http', interval: '15s', honorLabels: true },
    { port: 'admin', path: '/stats', scheme: 'http', interval: '60s' },
    { port: 'metrics-82', path: '/metrics', scheme: 'https', tlsConfig: { insecureSkipVerify: true } },
  ]);
  expect(
    synth(chart)
      .one('Service')
      .spec.ports.map(({ targetPort }) => targetPort),
  ).toEqual(['metrics', 'admin', 82]);
  expectAllUp(chart, 3);
});

test('endpoints that would share an up series get an endpoint label each', () => {
  const { chart, scrape } = app({ via: ScrapeVia.POD });
  scrape.addEndpoint({ path: '/jvm' });
  scrape.addEndpoint({ portName: 'metrics', path: '/jvm', params: { pool: ['a'] } });
  scrape.addEndpoint({ port: 82 });
  expect(endpointsOf(chart).map(({ relabelings }) => relabelings)).toEqual([
    undefined,
    ...['metrics/jvm', 'metrics/jvm#2', '82'].map(labelled),
  ]);
  expectAllUp(chart, 4);
});

test('a port of the Service is used again, and a number that is taken is not', () => {
  const chart = newChart();
  const workload = add(chart, foreignDeployment({ ports }));
  const service = new MetricsService(chart, 'service', {
    target: MetricsTarget.fromWorkload(chart, 't', { workload }),
    port: 81,
  });
  service.addPort({ name: 'other', port: 8082, targetPort: 82 });
  const { monitor } = new Scrape(chart, 'scrape', { service, collectors: [KPS] });
  monitor.addEndpoint({ portName: 'admin' });
  monitor.addEndpoint({ port: 82 });
  expect(
    synth(chart)
      .one('Service')
      .spec.ports.map(({ name, port }) => `${name} ${port}`),
  ).toEqual(['metrics 81', 'other 8082', 'admin 82']);
  expectAllUp(chart, 3);
});

test('an adopted Service gets the port too', () => {
  const chart = newChart();
  const target = MetricsTarget.fromWorkload(chart, 'target', { workload: add(chart, foreignDeployment({ ports })) });
  const spec = { selector: { app: 'theirs' }, ports: [{ name: 'web', port: 80, targetPort: 9090 }] };
  const own = add(chart, { apiVersion: 'v1', kind: 'Service', metadata: { name: 'own' }, spec });
  const service = MetricsService.adopt(chart, 'service', { service: own, target });
  new Scrape(chart, 'second', { service, collectors: [KPS] }).addEndpoint({ portName: 'admin' });
  expect(endpointsOf(chart).map(({ port }) => port)).toEqual(['web', 'admin']);
  expectAllUp(chart, 2);
});

describe('on what someone else deploys', () => {
  test("portName is the Service's, and each endpoint keeps only that Service", () => {
    const chart = newChart();
    const target = MetricsTarget.fromAttributes(chart, 'pods', { podLabels: { app: 'a' }, metrics: { secure: false } });
    const service = MetricsService.fromAttributes(chart, 'a', {
      name: 'a',
      labels: { app: 'a' },
      target,
      portName: 'web',
    });
    const scrape = new Scrape(chart, 'scrape', { service, collectors: [KPS] });
    scrape.addEndpoint({ portName: 'http-prometheus-admin' });
    expect(() => scrape.addEndpoint({ port: 81 })).toThrow(/pass the name of the Service's port/);
    expect(() => scrape.addEndpoint({ containerName: 'a' })).toThrow(/their containers are unknown/);
    const kept = { relabelings: [{ action: 'keep', regex: 'a' }] };
    expect(endpointsOf(chart)).toMatchObject([
      { port: 'web', ...kept },
      { port: 'http-prometheus-admin', ...kept },
    ]);
  });

  test('our Service gets a port for each name or number', () => {
    const chart = newChart();
    const metrics = { flags: MetricsFlags.none() };
    const target = MetricsTarget.fromAttributes(chart, 'pods', { podLabels: { app: 'a' }, metrics });
    const scrape = new Scrape(chart, 'scrape', { target, collectors: [KPS] });
    for (const options of [{ portName: 'admin' }, { port: 82 }, { port: 82, path: '/b' }]) scrape.addEndpoint(options);
    expect(synth(chart).one('Service').spec.ports).toEqual([
      { name: 'metrics', port: 8080, targetPort: 'metrics' },
      { name: 'admin', port: 8081, targetPort: 'admin' },
      { name: 'metrics-82', port: 82, targetPort: 82 },
    ]);
  });
});

describe('on a controller', () => {
  const rolesOf = (chart) =>
    Object.fromEntries(
      synth(chart)
        .all('ClusterRole')
        .flatMap(({ metadata, rules: [{ nonResourceURLs }] }) =>
          nonResourceURLs ? [[metadata.name, nonResourceURLs]] : [],
        ),
    );

  test('another path has the TLS of its port, and a reader of its own', () => {
    const { chart, scrape } = working({ metrics: { tls: MetricsTls.certManager() } });
    scrape.addEndpoint({ path: '/metrics/slis' });
    scrape.addEndpoint({ path: '/' });
    const [first, second] = endpointsOf(chart);
    expect(second).toMatchObject({ tlsConfig: first.tlsConfig, bearerTokenFile: TOKEN_FILE });
    expect(rolesOf(chart)).toEqual({
      'ops.ctl-metrics-reader': ['/metrics'],
      'ops.ctl-metrics-slis-metrics-reader': ['/metrics/slis'],
      'ops.ctl-root-metrics-reader': ['/'],
    });
    expectAllUp(chart, 3);
  });

  test('each dedicated token opens its own path, and is written before the monitor', () => {
    const { chart, scrape } = working({ scrape: { via: ScrapeVia.POD } });
    scrape.addEndpoint({ path: '/jvm' });
    scrape.addEndpoint({ path: '/jvm', params: { pool: ['a'] } });
    const tokens = endpointsOf(chart).map(({ authorization }) => authorization.credentials.name);
    expect(tokens).toEqual(['ctl', 'ctl-jvm', 'ctl-jvm'].map((stem) => `${stem}-metrics-reader-token`));
    expect(synth(chart).ids.at(-1)).toBe('PodMonitor/ops/ctl-metrics');
    expectAllUp(chart, 3);
  });

  test("the monitor alone grants the collector's own token nothing, and the check says so", () => {
    const { chart, scrape } = working({ metrics: { tls: MetricsTls.certManager() } });
    scrape.monitor.addEndpoint({ path: '/jvm' });
    expect(synth(chart).report.scrapes[1].unknowns).toMatchObject([{ reason: expect.stringContaining('/jvm') }]);
  });

  test('a plain port beside it gets no token', () => {
    const { chart, controller, scrape } = working();
    scrape.addEndpoint({ target: controller.addEndpoint('cache', { port: 9090 }) });
    scrape.addEndpoint({ port: 9091, path: '/stats' });
    expect(endpointsOf(chart).map(({ authorization }) => !!authorization)).toEqual([true, false, false]);
    expectAllUp(chart, 3);
  });

  test("a second certificate names the monitor's Service", () => {
    const { chart, controller, scrape } = working();
    scrape.addEndpoint({ target: controller.addEndpoint('cache', { port: 9090, tls: MetricsTls.certManager() }) });
    expectAllUp(chart, 2);
  });

  test("a tenant's monitor filters each endpoint", () => {
    const { chart, scrape } = working({ scrape: { collectors: [Collector.kubePrometheus()] } });
    const monitor = new TenantMonitor(chart, 'tenant', { service: scrape.service, namespaces: ['a'] });
    expect(() => monitor.addEndpoint({ path: '/b', honorLabels: false })).toThrow(/honorLabels is false/);
    monitor.addEndpoint({ path: '/b' });
    const [first, second] = synth(chart).one('ServiceMonitor', monitor.name).spec.endpoints;
    expect(second).toMatchObject({ honorLabels: true, metricRelabelings: first.metricRelabelings });
  });
});

test.each([
  [undefined, /addEndpoint is given undefined; pass options/],
  ['admin', /addEndpoint is given "admin"/],
  [{ portName: 'absent' }, /has no TCP port named "absent"; .* 81 \(admin, in main\)/],
  [{ path: '/b', secure: true }, /port metrics is already described, with another value of secure/],
  [{ path: '/b', sampleLimit: 1 }, /sampleLimit applies to all the endpoints of a monitor/],
  [{ path: '/b', interval: Duration.seconds(5), timeout: Duration.seconds(6) }, /timeout 6s is longer/],
  [{ path: '/b', credentials: ScrapeCredentials.collectorToken() }, /would travel over plain HTTP/],
])('%j throws', (options, message) => {
  expect(() => app().scrape.addEndpoint(options)).toThrow(message);
  expect(() => app().monitor.addEndpoint(options)).toThrow(message);
});

test('a target must be on the same pods, and comes alone', () => {
  const { chart, scrape } = app();
  expect(() => scrape.addEndpoint({ target: controllerIn(chart) })).toThrow(/is on different pods from the first/);
  expect(() => scrape.addEndpoint({ target: scrape.target, path: '/b' })).toThrow(/remove either path or target/);
});

test('ScrapeAlerts watches each endpoint, also one that is added after it', () => {
  const { chart, monitor } = app();
  new ScrapeAlerts(chart, 'alerts', { monitor });
  monitor.addEndpoint({ portName: 'admin' });
  const ours = 'job="theirs-metrics",namespace="ops",scrape_tenant=""';
  expect(
    synth(chart)
      .one('PrometheusRule')
      .spec.groups[0].rules.map(({ expr }) => expr),
  ).toEqual([`up{${ours}} == 0`, `absent(up{${ours},endpoint="metrics"}) or absent(up{${ours},endpoint="admin"})`]);
});
