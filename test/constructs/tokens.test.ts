/** Which token a scrape sends when nobody says, and which rights a stack gets for it. */
import { Group } from 'cdk8s-plus-28';
import {
  Collector,
  checkManifests,
  MetricsCa,
  MetricsFlags,
  MetricsReaderRBAC,
  MetricsService,
  MetricsTls,
  PodMonitor,
  Scrape,
  ScrapeCredentials,
  ScrapeVia,
  ServiceMonitor,
  TenantMonitor,
} from 'cdk8s-scrape';
import { describe, expect, test } from 'vitest';
import {
  AZURE,
  controllerIn,
  KPS,
  newChart,
  OTEL,
  scrapedApp,
  stderr,
  synth,
  TOKEN_FILE,
  VICTORIA,
  working,
} from './support';

const MAKERS = {
  Scrape: (chart, service, props) => new Scrape(chart, 'm', { service, collectors: [KPS], ...props }),
  'Scrape for VictoriaMetrics': (chart, service, props) =>
    new Scrape(chart, 'm', { service, collectors: [VICTORIA], ...props }),
  ServiceMonitor: (chart, service, props) => new ServiceMonitor(chart, 'm', { service, collectors: [KPS], ...props }),
  TenantMonitor: (chart, service, props) =>
    new TenantMonitor(chart, 'm', { service, namespaces: ['a'], collectors: [KPS], ...props }),
  PodMonitor: (chart, { target }, props) => new PodMonitor(chart, 'm', { target, collectors: [KPS], ...props }),
};

function made(maker, metrics = {}, props = {}) {
  const chart = newChart();
  const service = new MetricsService(chart, 'service', { target: controllerIn(chart, metrics) });
  return { chart, service, monitor: MAKERS[maker](chart, service, props) };
}

/** For each endpoint, all that the account behind its token may do. */
function rightsOfTokens({ objects, one, all }) {
  const { metadata, spec } = objects.find(({ spec }) => spec?.endpoints ?? spec?.podMetricsEndpoints);
  return (spec.endpoints ?? spec.podMetricsEndpoints).map(({ authorization }) => {
    const secret = one('Secret', authorization.credentials.name).metadata;
    expect(secret.namespace).toBe(metadata.namespace);
    const { name } = one('ServiceAccount', secret.annotations['kubernetes.io/service-account.name']).metadata;
    return [...all('ClusterRoleBinding'), ...all('RoleBinding')]
      .filter(({ subjects }) => subjects.some((subject) => subject.name === name))
      .flatMap(({ roleRef }) => one(roleRef.kind, roleRef.name).rules);
  });
}

const reading = (...nonResourceURLs) => [{ nonResourceURLs, verbs: ['get'] }];

describe.each(Object.keys(MAKERS))('%s', (maker) => {
  test('sends an unverified server a token that can only read the path', () => {
    const result = synth(made(maker).chart);
    expect(JSON.stringify(result.objects)).not.toContain(TOKEN_FILE);
    expect(rightsOfTokens(result)).toEqual([reading('/metrics')]);
    expect(result.ids.findIndex((id) => id.startsWith('Secret'))).toBeLessThan(result.ids.length - 1);
    expect([result.verdicts, stderr.text]).toEqual([['up'], '']);
  });

  test('does so for a further endpoint too', () => {
    const { chart, monitor } = made(maker);
    monitor.addEndpoint({ path: '/jvm' });
    const result = synth(chart);
    expect(JSON.stringify(result.objects)).not.toContain(TOKEN_FILE);
    expect(rightsOfTokens(result)[1]).toEqual(
      maker.startsWith('Scrape') ? reading('/jvm') : reading('/metrics', '/jvm'),
    );
    expect(result.verdicts).toEqual(['up', 'up']);
  });

  // A PodMonitor has no field for the collector's token.
  if (maker === 'PodMonitor') return;
  test.each([
    ['over verified TLS', { tls: MetricsTls.certManager() }, {}],
    ['where the user names it', {}, { credentials: ScrapeCredentials.collectorToken() }],
  ])("sends the collector's own token %s", (_, metrics, props) => {
    const { objects, all } = synth(made(maker, metrics, props).chart);
    expect(JSON.stringify(objects)).toContain(TOKEN_FILE);
    expect(all('Secret')).toEqual([]);
  });
});

describe("a bare monitor's token", () => {
  test('takes no name that a reader or another monitor has', () => {
    const { chart, service } = made('ServiceMonitor');
    new PodMonitor(chart, 'pods', { target: service.target });
    new ServiceMonitor(chart, 'far', { service, metadata: { name: 'ctl-metrics', namespace: 'obs' } });
    new MetricsReaderRBAC(chart, 'reader', { target: service.target }).dedicatedToken();
    expect(synth(chart).ids.filter((id) => /^(Secret|ClusterRole)\/.*reader/.test(id))).toEqual([
      'ClusterRole/ops.ctl-metrics-servicemonitor-reader',
      'Secret/ops/ctl-metrics-servicemonitor-reader-token',
      'ClusterRole/ops.ctl-metrics-podmonitor-reader',
      'Secret/ops/ctl-metrics-podmonitor-reader-token',
      'ClusterRole/obs.ctl-metrics-servicemonitor-reader',
      'Secret/obs/ctl-metrics-servicemonitor-reader-token',
      'ClusterRole/ops.ctl-metrics-reader',
      'Secret/ops/ctl-metrics-reader-token',
    ]);
  });

  test('is written before the monitor where only a further endpoint needs it', () => {
    const { chart, service, monitor } = made('ServiceMonitor', { secure: false });
    monitor.addEndpoint({ target: service.target.addEndpoint('admin', { port: 9443, auth: 'token' }) });
    const kinds = synth(chart).objects.map(({ kind }) => kind);
    expect(kinds.filter((kind) => /Secret|Monitor/.test(kind))).toEqual(['Secret', 'ServiceMonitor']);
  });

  test('is not made for a server that asks another API server', () => {
    const chart = newChart();
    const container = { image: 'a', args: ['--authentication-kubeconfig=/etc/other'] };
    const target = controllerIn(chart, { flags: MetricsFlags.kubeComponent() }, { container });
    expect(() => new PodMonitor(chart, 'm', { target })).toThrow(/reviewed by another API server.*; set credentials/);
  });
});

describe('a stack that cannot take a Secret as it is installed', () => {
  const azure = Collector.azureManaged();
  const otel = Collector.openTelemetry({ name: 'otel', namespace: 'obs' });
  const on = (collector, metrics = {}, scrape = {}) =>
    working({ metrics, scrape: { collectors: [collector], ...scrape } }).chart;
  const rulesOf = (chart) =>
    synth(chart)
      .all('Role')
      .flatMap(({ rules }) => rules);
  const login = ScrapeCredentials.basicAuth({ name: 'login' }, { allowPlainHttp: true });

  test.each([
    [azure, /allowSecretAccess: true.*; or verify TLS.*fromConfigMap.*; or .*collectorToken\(\)/],
    [otel, /mtls\.enabled.*secretNamespaces.*allocatorMtls: true.*; or verify TLS.*; or .*collectorToken\(\)/],
  ])('throws on a dedicated token, and lists the choices (%#)', (collector, choices) => {
    expect(() => on(collector)).toThrow(choices);
    expect(() => on(collector, {}, { via: ScrapeVia.POD })).toThrow(/; or scrape through a Service and verify/);
    expect(() => made('TenantMonitor', {}, { collectors: [collector] })).toThrow(choices);
    expect(rulesOf(on(collector, {}, { credentials: ScrapeCredentials.collectorToken() }))).toEqual([]);
  });

  test.each([azure, otel])("throws on an app's own credentials, on any endpoint (%#)", (collector) => {
    const error = /needs Secret login, and .*; .*: true to Collector\.\w+[^;]*$/;
    const { scrape } = scrapedApp({ scrape: { collectors: [collector] } });
    expect(() => scrape.addEndpoint({ path: '/jvm', credentials: login })).toThrow(error);
    const credentials = ScrapeCredentials.clientCertificate({ name: 'login' });
    expect(() => scrapedApp({ scrape: { collectors: [collector], secure: true, credentials } })).toThrow(error);
  });

  test("Azure's throws on a CA in a Secret, and gets all Secrets only when that is allowed", () => {
    const metrics = { tls: MetricsTls.certManager() };
    expect(() => on(azure, metrics)).toThrow(/Secret ctl-metrics-tls.*allowSecretAccess.*; or .*fromConfigMap/);
    expect(rulesOf(on(AZURE, metrics))).toEqual([
      { apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list', 'watch'] },
    ]);
  });

  test("OpenTelemetry's gets the one Secret, and the report says what it takes to see a new value", () => {
    const chart = on(OTEL, {}, { via: ScrapeVia.POD });
    expect(rulesOf(chart)).toEqual([
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['ctl-metrics-reader-token'], verbs: ['get'] },
    ]);
    const [{ verdict, assumptions }] = synth(chart).report.scrapes;
    expect(verdict).toBe('up');
    expect(assumptions.join()).toMatch(/add ops to .*prometheusCR\.secretNamespaces.* list and watch/);
  });

  describe.each([azure, otel])('$id', (collector) => {
    const rule = (name) => ({ apiGroups: [''], resources: ['configmaps'], resourceNames: [name], verbs: ['get'] });

    test("may get a CA's ConfigMap, and no Secret", () => {
      const tls = MetricsTls.fromSecret({ name: 'tls' }, { ca: MetricsCa.fromConfigMap({ name: 'company-ca' }) });
      expect(rulesOf(on(collector, { tls }))).toEqual([rule('company-ca')]);
      expect(rulesOf(on(collector, { tls: MetricsTls.openShiftServiceCa() }))).toEqual([rule('ctl-metrics-ca')]);
    });

    test('does not scrape without that right', () => {
      const { objects, verdicts } = synth(on(collector, { tls: MetricsTls.openShiftServiceCa() }));
      const { findings } = checkManifests(
        objects.filter(({ kind }) => kind !== 'Role'),
        { complete: true },
      );
      expect(verdicts).toEqual(['up']);
      expect(findings).toMatchObject([
        {
          rule: 'secret-forbidden',
          severity: 'error',
          message: expect.stringContaining('get ConfigMap/ops/ctl-metrics-ca'),
        },
      ]);
    });
  });
});

test.each(['scrape', 'monitor'])("a %s's addEndpoint lets readerSubjects read the path", (which) => {
  const { chart, scrape } = working();
  const readerSubjects = [Group.fromName(chart, 'sre', 'sre')];
  (which === 'scrape' ? scrape : scrape.monitor).addEndpoint({ path: '/more', readerSubjects });
  const { one, verdicts } = synth(chart);
  expect(one('ClusterRole', 'ops.ctl-more-metrics-reader').rules[0].nonResourceURLs).toEqual(['/more']);
  expect(one('ClusterRoleBinding', 'ops.ctl-more-metrics-reader').subjects[0]).toMatchObject({ name: 'sre' });
  expect(verdicts).toEqual(['up', 'up']);
});
