import { Duration } from 'cdk8s';
import { Group } from 'cdk8s-plus-28';
import {
  Collector,
  MetricsNetworkPolicy,
  MetricsRules,
  MetricsService,
  MetricsTls,
  OtherPorts,
  PodMonitor,
  RelabelAction,
  Scrape,
  ScrapeAlerts,
  ScrapeCredentials,
  ScrapeVia,
  ServiceMonitor,
  TenantMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import { EVERY_OPTION } from './every-option';
import {
  AZURE,
  add,
  CHART,
  controllerIn,
  foreignDeployment,
  GOOGLE,
  KPS,
  METRICS_PORT,
  newChart,
  OTEL,
  scrapedApp,
  stderr,
  synth,
  TOKEN_FILE,
  VICTORIA,
  working,
} from './support';

const PLAIN = { secure: false };
const on = (collectors, scrape = {}, metrics = {}) =>
  working({ metrics, scrape: { collectors: [collectors].flat(), ...scrape } });
const appOn = (collector, scrape = {}, container = {}) =>
  scrapedApp({ container, scrape: { collectors: [collector], ...scrape } });
const kindsOf = ({ monitors }) => monitors.map(({ apiGroup, kind }) => `${kind}.${apiGroup}`);
const secretRole = ({ all }) => all('Role').find(({ rules }) => rules[0].resources[0] === 'secrets');
const RULES = [{ alert: 'Slow', expr: 'latency > 1' }];

describe('mixed collectors', () => {
  const collectors = [GOOGLE, KPS, AZURE, VICTORIA, OTEL, Collector.rancher()];

  test('get one monitor for each kind, and each collector scrapes once', () => {
    const { chart, scrape } = on(collectors, {}, { tls: MetricsTls.certManager() });
    expect(kindsOf(scrape)).toEqual([
      'PodMonitoring.monitoring.googleapis.com',
      'ServiceMonitor.monitoring.coreos.com',
      'ServiceMonitor.azmonitoring.coreos.com',
    ]);
    expect(scrape.monitor).toBe(scrape.monitors[0]);
    const { scrapes, findings } = synth(chart).report;
    expect(scrapes.map(({ collector, verdict }) => [collector, verdict]).sort()).toEqual(
      collectors.map(({ id }) => [id, 'up']).sort(),
    );
    expect(findings).toEqual([]);
  });

  test('send their own tokens to a verified server where they can', () => {
    const { one } = synth(on([KPS, GOOGLE], {}, { tls: MetricsTls.certManager() }).chart);
    expect(one('ServiceMonitor').spec.endpoints[0].bearerTokenFile).toBe(TOKEN_FILE);
    expect(one('ClusterRoleBinding', 'ops.ctl-metrics-reader').subjects.map(({ name }) => name)).toEqual([
      KPS.serviceAccountName,
      'ctl-metrics-reader',
    ]);
  });

  test('may have metadata for their monitor beside annotations', () => {
    const { one, verdicts } = synth(on([CHART, KPS], { monitorMetadata: { name: 'ours' } }, PLAIN).chart);
    expect([one('ServiceMonitor').metadata.name, verdicts]).toEqual(['ours', ['up', 'up']]);
  });

  test('all get a further endpoint', () => {
    const { chart, scrape } = scrapedApp({
      container: { ports: [METRICS_PORT, { name: 'admin', containerPort: 9091 }] },
      scrape: { collectors: [GOOGLE, VICTORIA] },
    });
    scrape.addEndpoint({ portName: 'admin' });
    expect(synth(chart).verdicts).toEqual(['up', 'up', 'up', 'up']);
  });

  test('get one object of rules for each kind, and VictoriaMetrics no second copy', () => {
    const kinds = (given) => {
      const chart = newChart();
      new MetricsRules(chart, 'rules', { rules: RULES, collectors: given });
      const { objects, report } = synth(chart);
      expect(report.findings.map(({ rule }) => rule)).toEqual(['no-monitors']);
      return objects.map(({ kind }) => kind);
    };
    expect([kinds([VICTORIA, GOOGLE]), kinds([VICTORIA, KPS, GOOGLE])]).toEqual([
      ['VMRule', 'Rules'],
      ['PrometheusRule', 'Rules'],
    ]);
  });

  test('are each admitted by a policy', () => {
    const all = [...collectors, CHART];
    const { chart, controller } = on(all, {}, PLAIN);
    new MetricsNetworkPolicy(chart, 'policy', { target: controller, collectors: all, otherPorts: OtherPorts.NO_RULE });
    expect(synth(chart).verdicts).toEqual(all.map(() => 'up'));
  });
});

test.each([
  [GOOGLE, 'PodMonitoring'],
  [AZURE, 'of azmonitoring.coreos.com'],
  [CHART, 'annotations'],
])('a monitor of a kind that is not read throws (%#)', (collector, wanted) => {
  const { chart, controller, scrape } = on(KPS, {}, PLAIN);
  const props = { collectors: [collector], metadata: { name: 'other' } };
  const error = new RegExp(`reads .*${wanted}.*; use Scrape`);
  expect(() => new ServiceMonitor(chart, 'a', { service: scrape.service, ...props })).toThrow(error);
  expect(() => new PodMonitor(chart, 'b', { target: controller, ...props })).toThrow(error);
});

describe('no option is dropped in silence', () => {
  const yamlOf = (collector, options) => JSON.stringify(on(collector, options, PLAIN).chart.toJson());

  test.each([GOOGLE, AZURE, VICTORIA, OTEL, CHART])(
    '$id writes each, or throws with its name and a way out',
    (collector) => {
      const usual = yamlOf(collector, {});
      for (const [key, value] of Object.entries(EVERY_OPTION)) {
        // The chart's jobs honour labels whatever is written.
        if (collector === CHART && key === 'honorLabels') continue;
        let written: string;
        try {
          written = yamlOf(collector, { [key]: value });
        } catch (error) {
          expect(error.message).toMatch(new RegExp(`^chart/scrape/Monitor: .*${key}.*; \\w`));
          continue;
        }
        expect(written, key).not.toBe(usual);
      }
    },
  );

  test('a value that a stack has anyway is taken', () => {
    expect(yamlOf(GOOGLE, { honorLabels: false, followRedirects: true, targetLimit: 0, relabelings: [] })).toBe(
      yamlOf(GOOGLE, {}),
    );
    expect(yamlOf(CHART, { honorLabels: true, interval: Duration.minutes(1) })).toBe(yamlOf(CHART, {}));
  });

  test('nor in the monitor that VictoriaMetrics converts', () => {
    expect(() => on([KPS, VICTORIA], { labelLimit: 50 })).toThrow(
      /converts the monitor without its labelLimit; remove the field/,
    );
  });
});

describe('Google', () => {
  test('gets a PodMonitoring with a dedicated token, and may read just its Secrets', () => {
    const { chart, scrape } = on(Collector.googleManaged({ autopilot: true }), {}, { tls: MetricsTls.certManager() });
    const result = synth(chart);
    expect(result.one('PodMonitoring').spec.endpoints).toEqual([
      {
        port: 'metrics',
        path: '/metrics',
        scheme: 'https',
        interval: '30s',
        authorization: { type: 'Bearer', credentials: { secret: { name: 'ctl-metrics-reader-token', key: 'token' } } },
        tls: { serverName: 'ctl-metrics.ops.svc', ca: { secret: { name: 'ctl-metrics-tls', key: 'ca.crt' } } },
      },
    ]);
    const role = secretRole(result);
    expect(role.rules).toMatchObject([
      { resourceNames: ['ctl-metrics-tls', 'ctl-metrics-reader-token'], verbs: ['get', 'list', 'watch'] },
    ]);
    expect(result.one('RoleBinding', role.metadata.name).subjects).toEqual([
      { kind: 'ServiceAccount', namespace: 'gke-gmp-system', name: 'collector' },
    ]);
    expect(scrape.monitor.seriesSelector).toBe('job="ctl-metrics",namespace="ops"');
  });

  test('needs no Role for plain HTTP', () => {
    expect(synth(on(GOOGLE, {}, PLAIN).chart).all('Role')).toEqual([]);
  });

  test('reaches a port that no container declares', () => {
    const result = synth(appOn(GOOGLE, { port: 9100 }, { ports: [] }).chart);
    expect([result.one('PodMonitoring').spec.endpoints[0].port, result.verdicts]).toEqual([9100, ['up']]);
  });

  test('refuses a port that is used twice', () => {
    expect(() => appOn(GOOGLE).scrape.addEndpoint({ path: '/other' })).toThrow(
      /port metrics is used twice, so the API server would refuse.*; move this endpoint/,
    );
  });

  test('refuses a regex that is found in a protected label', () => {
    const metricRelabelings = [{ action: RelabelAction.KEEP, sourceLabels: ['__name__'], regex: '.+' }];
    expect(() => appOn(GOOGLE, { metricRelabelings })).toThrow(
      /protected label project_id, so the API server would refuse.*; leave the regex out/,
    );
  });

  test("takes a user's name only as text", () => {
    const scraped = (options) =>
      appOn(GOOGLE, {
        credentials: ScrapeCredentials.basicAuth({ name: 'login' }, { allowPlainHttp: true, ...options }),
      });
    expect(() => scraped({})).toThrow(/cannot express these credentials; .* pass username/);
    const { basicAuth } = synth(scraped({ username: 'bot' }).chart).one('PodMonitoring').spec.endpoints[0];
    expect(basicAuth).toEqual({ username: 'bot', password: { secret: { name: 'login', key: 'password' } } });
  });

  test('cannot look in another namespace', () => {
    expect(() => on(GOOGLE, { monitorMetadata: { namespace: 'obs' } }, PLAIN)).toThrow(
      /another namespace; put the monitor in the pods' namespace/,
    );
  });

  test('gets alerts that tell its endpoints apart', () => {
    const { chart, scrape } = appOn(GOOGLE, {}, { ports: [METRICS_PORT, { name: 'admin', containerPort: 9091 }] });
    const alerts = new ScrapeAlerts(chart, 'alerts', { monitor: scrape.monitor });
    scrape.addEndpoint({ portName: 'admin' });
    const ours = 'job="theirs-metrics",namespace="ops"';
    expect(
      synth(chart)
        .one('Rules')
        .spec.groups[0].rules.map(({ expr }) => expr),
    ).toEqual([
      `up{${ours}} == 0`,
      `absent(up{${ours},instance=~".+:metrics"}) or absent(up{${ours},instance=~".+:admin"})`,
    ]);
    expect(alerts.resourceType).toBe('rules');
  });

  test.each([
    [{ keepFiringFor: Duration.minutes(1) }, /Slow has keepFiringFor.*; remove keepFiringFor/],
    [{ labels: { cluster: 'a' } }, /label cluster.*; remove or rename the label/],
    [{ expr: 'up{namespace="other"}' }, /only their own namespace; remove that matcher/],
    [{ expr: 'up{namespace=~"ops"}' }, /only their own namespace; remove that matcher/],
  ])('refuses the rule %j', (fields, error) => {
    expect(
      () => new MetricsRules(newChart(), 'rules', { rules: [{ ...RULES[0], ...fields }], collectors: [GOOGLE] }),
    ).toThrow(error);
  });
});

describe('Azure', () => {
  test('gets its label limits, and refuses looser ones', () => {
    const { spec } = synth(on(AZURE, { labelLimit: 40 }).chart).one('ServiceMonitor');
    expect(spec).toMatchObject({ labelLimit: 40, labelNameLengthLimit: 511, labelValueLengthLimit: 1023 });
    expect(() => on(AZURE, { labelLimit: 64 })).toThrow(/Azure drops each series that exceeds 63; use 63 or less/);
  });

  test('may read the Secrets of the namespace only where it needs one', () => {
    expect(secretRole(synth(on(AZURE, {}, PLAIN).chart))).toBeUndefined();
    expect(secretRole(synth(on(AZURE, { via: ScrapeVia.POD }).chart)).rules).toEqual([
      { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list', 'watch'] },
    ]);
  });
});

describe('VictoriaMetrics', () => {
  test('sends its own token to pods too', () => {
    const { one, all } = synth(on(VICTORIA, { via: ScrapeVia.POD }, { tls: MetricsTls.certManager() }).chart);
    expect([one('VMPodScrape').spec.podMetricsEndpoints[0].bearerTokenFile, all('Secret')]).toEqual([TOKEN_FILE, []]);
  });

  test('throws on a timeout that it would cut', () => {
    expect(() => on(VICTORIA, { timeout: Duration.seconds(25) })).toThrow(
      /lowers scrapeTimeout 25s to the interval of 20s; lower/,
    );
  });
});

test("OpenTelemetry's allocator reads the Secrets, and its collector sends the token", () => {
  const result = synth(on(OTEL, {}, { tls: MetricsTls.certManager() }).chart);
  expect(result.one('RoleBinding', secretRole(result).metadata.name).subjects).toMatchObject([
    { name: 'otel-targetallocator' },
  ]);
  expect(result.one('ClusterRoleBinding', 'ops.ctl-metrics-reader').subjects).toMatchObject([
    { name: 'otel-collector' },
  ]);
});

describe('annotations', () => {
  const ASKING = { 'prometheus.io/scrape': 'true', 'prometheus.io/path': '/metrics' };

  test("go on the Service with the pods' port, and leave the workload as it is", () => {
    const { chart, workload, monitor } = appOn(CHART, { params: { format: ['text'] } });
    const { one, verdicts } = synth(chart);
    expect(one('Service').metadata.annotations).toMatchObject({
      ...ASKING,
      'prometheus.io/port': '9090',
      'prometheus.io/param_format': 'text',
    });
    expect([workload.toJson(), verdicts]).toEqual([scrapedApp().workload.toJson(), ['up']]);
    expect([monitor.kind, monitor.seriesSelector]).toEqual([
      'Service',
      'job="kubernetes-service-endpoints",namespace="ops",service="theirs-metrics"',
    ]);
  });

  test('go on the pods with ScrapeVia.POD', () => {
    const { chart, scrape, controller } = on(CHART, { via: ScrapeVia.POD }, PLAIN);
    expect(synth(chart).one('Deployment').spec.template.metadata.annotations).toMatchObject(ASKING);
    const [[, value]] = Object.entries(controller.metrics.podLabels);
    expect(scrape.monitor.seriesSelector).toMatch(new RegExp(`^job="kubernetes-pods",.*="${value}"`));
  });

  test('choose the slow job for five minutes', () => {
    const { chart, monitor } = appOn(CHART, { interval: Duration.minutes(5) });
    expect([synth(chart).one('Service').metadata.annotations['prometheus.io/scrape_slow'], monitor.job]).toEqual([
      'true',
      'kubernetes-service-endpoints-slow',
    ]);
  });

  test.each([
    ['a token', () => on(CHART), /cannot express a token; serve plain HTTP/],
    ['HTTPS', () => appOn(CHART, { secure: true }), /cannot express TLS settings; serve plain HTTP/],
    [
      'a second endpoint',
      () => appOn(CHART).scrape.addEndpoint({ path: '/b' }),
      /a second endpoint; give that endpoint its own Scrape and Service/,
    ],
    ['pods that may not change', () => appOn(CHART, { via: ScrapeVia.POD }), /may not be changed.*; remove via/],
    ['metadata', () => appOn(CHART, { monitorMetadata: { name: 'a' } }), /remove monitorMetadata/],
    [
      'a Service that says otherwise',
      () => appOn(CHART, { serviceMetadata: { annotations: { 'prometheus.io/port': '1' } } }),
      /has the annotation prometheus.io\/port: 1 already; remove it/,
    ],
  ])('throw on %s', (_, build, error) => {
    expect(build).toThrow(error);
  });

  test('throw where the pods ask for the same scrape already, and follow theirs where it is another', () => {
    const scraped = (port) => {
      const chart = newChart();
      const manifest = foreignDeployment({ ports: [METRICS_PORT, { containerPort: 9091 }] });
      manifest.spec.template.metadata.annotations = { ...ASKING, 'prometheus.io/port': port };
      new Scrape(chart, 'scrape', { workload: add(chart, manifest), collectors: [CHART] });
      return synth(chart).report.scrapes.map(({ monitor }) => monitor);
    };
    expect(() => scraped('9090')).toThrow(/stored twice; remove those/);
    expect(scraped('9091')).toEqual(['Service/ops/theirs-metrics', 'Deployment/ops/theirs']);
  });

  test("throw on someone else's Service, and on one that is taken", () => {
    const { chart, scrape } = appOn(CHART);
    const theirs = MetricsService.fromLabels(chart, 'theirs', { labels: { a: 'b' }, portName: 'web' });
    expect(() => new Scrape(chart, 'a', { service: theirs, collectors: [CHART] })).toThrow(
      /someone else deploys the Service.*; pass a target/,
    );
    expect(() => new Scrape(chart, 'b', { service: scrape.service, collectors: [CHART] })).toThrow(
      /annotated for a scrape already/,
    );
  });
});

describe('rules', () => {
  test.each([
    [AZURE, /rule group of Azure Monitor/],
    [OTEL, /the backend that stores its series/],
    [CHART, /the chart's values/],
  ])('throw where a stack takes none (%#)', (collector, error) => {
    const { chart, scrape } = on(collector, {}, PLAIN);
    expect(() => new ScrapeAlerts(chart, 'a', { monitor: scrape.monitor })).toThrow(error);
    expect(() => new MetricsRules(chart, 'b', { rules: RULES, collectors: [KPS, collector] })).toThrow(error);
  });

  test('warn where such a stack shares the monitor with one that does', () => {
    const { chart, scrape } = on([KPS, OTEL]);
    expect(new ScrapeAlerts(chart, 'a', { monitor: scrape.monitor }).kind).toBe('PrometheusRule');
    expect(stderr.text).toMatch(/OpenTelemetryCollector.* reads no rules/);
  });
});

describe('tenants', () => {
  function tenant(collectors) {
    const chart = newChart();
    const service = new MetricsService(chart, 'service', { target: controllerIn(chart, PLAIN) });
    return { chart, monitor: new TenantMonitor(chart, 'tenant', { service, namespaces: ['a'], collectors }) };
  }

  test('get each kind, with the same filter, and may read them all', () => {
    const { chart, monitor } = tenant([VICTORIA, AZURE]);
    monitor.grantRead(Group.fromName(chart, 'team', 'team'));
    const { one, verdicts } = synth(chart);
    const filter = [{ action: 'keep', sourceLabels: ['namespace'], regex: 'a' }];
    expect(one('VMServiceScrape').spec.endpoints).toMatchObject([{ honorLabels: true, metricRelabelConfigs: filter }]);
    expect(one('ServiceMonitor').spec.endpoints).toMatchObject([{ honorLabels: true, metricRelabelings: filter }]);
    expect([one('Role').rules.flatMap(({ resources }) => resources), verdicts]).toEqual([
      ['vmservicescrapes', 'servicemonitors'],
      ['up', 'up'],
    ]);
  });

  test.each([GOOGLE, CHART])('cannot be told apart by $id', (collector) => {
    expect(() => tenant([collector])).toThrow(/tenants.*; use (a|another) collector/);
  });
});
