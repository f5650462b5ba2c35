/** What the real API server takes, under the vendors' own CRDs. */
import { Chart, Duration } from 'cdk8s';
import {
  ControllerDeployment,
  checkManifests,
  MetricsFlags,
  MetricsNetworkPolicy,
  MetricsRules,
  MetricsTarget,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeAlerts,
  ScrapeCredentials,
  ScrapeVia,
  TenantMonitor,
} from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { STACKS } from '../../../examples/portable/app';
import { SCRAPE_KINDS } from '../../../src/kinds/catalogue';
import { Constrained } from '../../../src/util/shape';
import { EVERY_OPTION } from '../../constructs/every-option';
import { useCluster } from '../cluster/cluster';
import { vendorCrds } from '../cluster/crds';
import { until } from '../cluster/until';
import { namespaceNamed } from '../fixtures/collectors';
import { GOOGLE_POLICIES } from '../fixtures/google-policies';
import { synth } from '../fixtures/synth';

/** The operator's CRDs beside the checkout are older than this option. */
const OPTIONS = { ...EVERY_OPTION, scrapeNativeHistograms: undefined };

const secret = { name: 'login' };
const METRICS = [{}, { secure: false }, { tls: MetricsTls.certManager() }, { tls: MetricsTls.openShiftServiceCa() }];
const CREDENTIALS = [
  ScrapeCredentials.fromSecret(secret),
  ScrapeCredentials.basicAuth(secret, { username: 'bot' }),
  ScrapeCredentials.oauth2(secret, {
    tokenUrl: 'https://example.com/token',
    clientId: 'bot',
    scopes: ['a'],
    endpointParams: { a: 'b' },
  }),
  ScrapeCredentials.clientCertificate(secret),
];
const RULES = [
  { record: 'job:up:sum', expr: 'sum by (job) (up)' },
  { alert: 'Down', expr: 'up == 0', duration: Duration.seconds(0), labels: { a: 'b' }, annotations: { c: 'd' } },
];

/** Each adds to a chart, under a name of its own. */
function variants(collectors) {
  const scrape = (metrics, options) => (chart, name) => {
    const target = new ControllerDeployment(chart, name, {
      metadata: { name },
      container: { image: 'controller' },
      metrics,
    });
    return new Scrape(chart, 'scrape', { target, collectors, ...options });
  };
  const after = (more) => (chart, name) => more(chart, scrape({ secure: false }, {})(chart, name));
  const withLogin = (credentials) => (chart, name) => {
    const metrics = { flags: MetricsFlags.none(), secure: true, auth: 'none', port: 9100 };
    const target = MetricsTarget.fromAttributes(chart, name, { name, podLabels: { app: name }, metrics });
    return new Scrape(chart, 'scrape', { target, collectors, credentials });
  };
  return [
    ...Object.values(ScrapeVia).flatMap((via) => METRICS.map((metrics) => scrape(metrics, { via }))),
    ...Object.entries(OPTIONS).map(([key, value]) => scrape({ secure: false }, { [key]: value })),
    ...CREDENTIALS.map(withLogin),
    after((chart, { monitor }) => new ScrapeAlerts(chart, 'alerts', { monitor })),
    after(
      (chart, { monitor }) =>
        new MetricsRules(chart, 'rules', { monitor, rules: RULES, interval: Duration.minutes(2) }),
    ),
    after((chart, { service }) => new TenantMonitor(chart, 'tenant', { service, namespaces: ['a'], collectors })),
    after(
      (chart, { target }) =>
        new MetricsNetworkPolicy(chart, 'policy', { target, collectors, otherPorts: OtherPorts.OPEN }),
    ),
  ];
}

/** The objects of each variant that the stack can do. The unit tests say which those are. */
function writtenFor(collector) {
  return variants([collector]).flatMap((build, i) => {
    try {
      return synth((app) => build(new Chart(app, 'chart', { namespace: 'ops' }), `app-${i}`));
    } catch (error) {
      expect(error.message).toMatch(/^chart\/.*; \w/);
      return [];
    }
  });
}

const WRITTEN_KINDS = {
  'victoria-metrics': ['VMServiceScrape', 'VMPodScrape', 'VMRule'],
  'google-managed': ['PodMonitoring', 'Rules', 'Role'],
  'azure-managed': ['ServiceMonitor', 'PodMonitor', 'Role'],
  'open-telemetry': ['ServiceMonitor', 'PodMonitor', 'Role'],
  rancher: ['ServiceMonitor', 'PodMonitor', 'PrometheusRule'],
  'prometheus-chart': ['Service', 'Deployment'],
};

function monitoring(...endpoints) {
  const spec = { selector: {}, endpoints: endpoints.map((one) => ({ port: 'metrics', interval: '30s', ...one })) };
  return {
    apiVersion: 'monitoring.googleapis.com/v1',
    kind: 'PodMonitoring',
    metadata: { namespace: 'ops', name: 'a' },
    spec,
  };
}

const withRule = (rule) => monitoring({ metricRelabeling: [rule] });
const dropping = (regex) => withRule({ action: 'drop', sourceLabels: ['__name__'], regex });
const stored = (more) => ({ secret: { name: 'a', key: 'b', ...more } });

function fieldsOfSchema({ properties, items }, at = '') {
  if (items) return fieldsOfSchema(items, at);
  return Object.entries(properties ?? {}).flatMap(([name, field]) => [
    `${at}.${name}`,
    ...fieldsOfSchema(field, `${at}.${name}`),
  ]);
}

function fieldsOfShape(shape, at = '') {
  if (shape instanceof Constrained) return fieldsOfShape(shape.shape, at);
  if (Array.isArray(shape)) return fieldsOfShape(shape[0], at);
  if (typeof shape === 'string' || shape instanceof RegExp || shape['*']) return [];
  return Object.entries(shape).flatMap(([name, field]) => [`${at}.${name}`, ...fieldsOfShape(field, `${at}.${name}`)]);
}

describe.skipIf(!vendorCrds().length)('the API server', () => {
  const cluster = useCluster({ withVendors: true });

  /** Its reason, if it refuses. */
  function refusalOf(object) {
    const path = `/apis/${object.apiVersion}/namespaces/ops/podmonitorings?dryRun=All&fieldValidation=Strict`;
    return cluster.api.send('POST', path, object).then(
      () => '',
      ({ message }) => message,
    );
  }

  async function expectSameAnswer(object, reason) {
    const isRefused = checkManifests([object]).findings.some(({ rule }) =>
      ['invalid-monitor', 'unknown-field'].includes(rule),
    );
    expect([await refusalOf(object), isRefused]).toEqual(
      reason ? [expect.stringContaining(reason), true] : ['', false],
    );
  }

  beforeAll(async () => {
    cluster.apply([namespaceNamed('ops'), ...GOOGLE_POLICIES]);
    for (const object of [monitoring({}, {}), dropping('.*')])
      await until(async () => expect(await refusalOf(object)).not.toBe(''));
  });

  test.each(Object.entries(WRITTEN_KINDS))('takes all that is written for %s', (stack, kinds) => {
    const objects = writtenFor(STACKS[stack].collector);
    expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(kinds));
    expect(cluster.apply(objects, '--dry-run=server').trim().split('\n')).toHaveLength(objects.length);
  });

  test.each([
    [[{}, { path: '/other' }], true],
    [[{ port: 80 }, { port: 80 }], true],
    [[{}, { port: 'admin' }], false],
    [[{ port: 80 }, { port: '80' }], false],
  ])("and the checker agree on Google's rule for ports: %j", (endpoints, isRefused) =>
    expectSameAnswer(monitoring(...endpoints), isRefused && 'one-endpoint-for-each-port'),
  );

  test.each([
    ...['.*', '.+', 'name', 'a|go_x', '', '(?i)CLUSTER', '^top_.*$', '_', '('].map((regex) => [regex, true]),
    ...['go_.*', '^name$', 'job', 'CLUSTER', 'http_requests_total|workqueue_.+'].map((regex) => [regex, false]),
  ])("and the checker agree on Google's rule for regexes: %j", (regex, isRefused) =>
    expectSameAnswer(dropping(regex), isRefused && 'no-regex-in-a-protected-name'),
  );

  test.each([
    [monitoring({ timeout: '31s' }), 'timeout'],
    [monitoring({ interval: undefined }), 'interval'],
    [monitoring({ port: 0 }), 'port'],
    [monitoring({ scheme: 'HTTPS' }), 'scheme'],
    [monitoring({ honorLabels: true }), 'honorLabels'],
    [monitoring({ proxyUrl: 'http://a:b@proxy' }), 'proxyUrl'],
    [monitoring({ tls: { cert: stored() } }), 'tls'],
    [monitoring({ authorization: { type: 'Basic' } }), 'type'],
    [monitoring({ authorization: { credentials: stored({ namespace: 'ops' }) } }), 'amespace'],
    [monitoring({ authorization: { credentials: stored() }, basicAuth: {} }), 'endpoints'],
    [monitoring(), 'endpoints'],
    [monitoring(...Array.from({ length: 11 }, (_, i) => ({ port: i + 1 }))), 'endpoints'],
    [withRule({ action: 'labelmap' }), 'action'],
    [withRule({ action: 'labeldrop' }), 'metricRelabeling'],
    [withRule({ targetLabel: 'job' }), 'targetLabel'],
    [withRule({ action: 'lowercase', targetLabel: 'a' }), ''],
    [monitoring({ interval: '1.5s' }), ''],
    [monitoring({ port: '8080', timeout: '30s' }), ''],
  ])("and the checker agree on the rules of Google's CRD (%#)", expectSameAnswer);

  test.each(SCRAPE_KINDS.filter(({ group }) => /google|victoria/.test(group)))(
    'knows the same fields of $id as we do',
    ({ group, kind, shape }) => {
      const { spec } = vendorCrds().find(({ spec }) => spec.group === group && spec.names.kind === kind);
      expect(fieldsOfShape(shape.spec).sort()).toEqual(
        fieldsOfSchema(spec.versions[0].schema.openAPIV3Schema.properties.spec).sort(),
      );
    },
  );
});
