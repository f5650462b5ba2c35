/** What the real API server takes, under the vendors' own CRDs. */
import { Chart } from 'cdk8s';
import { checkManifests, Grafana, MetricsDashboard } from 'cdk8s-scrape';
import { beforeAll, describe, expect, test } from 'vitest';
import { STACKS } from '../../../examples/portable/app';
import { SCRAPE_KINDS } from '../../../src/kinds/catalogue';
import { Constrained } from '../../../src/util/shape';
import { useCluster } from '../cluster/cluster';
import { operatorCrds, vendorCrds } from '../cluster/crds';
import { until } from '../cluster/until';
import { namespaceNamed } from '../fixtures/collectors';
import { GOOGLE_POLICIES } from '../fixtures/google-policies';
import { synth } from '../fixtures/synth';
import { writtenFor } from '../fixtures/variants';

const WRITTEN_KINDS = {
  'kube-prometheus-stack': ['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig', 'PrometheusRule'],
  'victoria-metrics': ['VMServiceScrape', 'VMPodScrape', 'VMProbe', 'VMStaticScrape', 'VMRule'],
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
    // The checker does not follow a ScrapeConfig's discovery, so it needs only the names of its kinds.
    ...(name.endsWith('SDConfigs') ? [] : fieldsOfSchema(field, `${at}.${name}`)),
  ]);
}

function fieldsOfCrd({ group, kind }) {
  const crds = [...operatorCrds(), ...vendorCrds()];
  const { spec } = crds.find(({ spec }) => spec.group === group && spec.names.kind === kind);
  return fieldsOfSchema(spec.versions[0].schema.openAPIV3Schema.properties.spec).sort();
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
    cluster.apply([namespaceNamed('ops'), namespaceNamed('a'), ...GOOGLE_POLICIES]);
    for (const object of [monitoring({}, {}), dropping('.*')])
      await until(async () => expect(await refusalOf(object)).not.toBe(''));
  });

  test.each(Object.entries(WRITTEN_KINDS))('takes all that is written for %s', (stack, kinds) => {
    const objects = writtenFor(STACKS[stack].collector);
    expect(objects.map(({ kind }) => kind)).toEqual(expect.arrayContaining(kinds));
    const { items } = JSON.parse(cluster.apply(objects, '--dry-run=server', '--output=json'));
    // The API server prunes only custom resources. In a built-in kind it leaves out each zero value.
    const isCustom = ({ apiVersion }) => /\.com\//.test(apiVersion);
    expect(items).toMatchObject(objects.map((one) => ({ kind: one.kind, ...(isCustom(one) && { spec: one.spec }) })));
  });

  test.each([
    ['beside its Grafana', { namespace: 'ops', folder: 'Controllers' }],
    ['from another namespace', { namespace: 'grafana' }],
  ])('takes a GrafanaDashboard %s', (_, options) => {
    const grafana = Grafana.operator({ ...options, instanceLabels: { dashboards: 'grafana' } });
    const props = { json: { title: 'Shop' }, grafana, metadata: { namespace: 'ops' } };
    const [object] = synth((app) => new MetricsDashboard(new Chart(app, 'chart'), 'shop', props));
    const applied = JSON.parse(cluster.apply([object], '--dry-run=server', '--output=json'));
    // Only the real CRD has a default for this field.
    expect(applied.spec).toEqual({ allowCrossNamespaceImport: false, ...object.spec });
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
    (kind) => expect(fieldsOfShape(kind.shape.spec).sort()).toEqual(fieldsOfCrd(kind)),
  );

  // Our lists come from a later release of the operator than the CRDs do, so they may have more.
  test.each(SCRAPE_KINDS.filter(({ group }) => group === 'monitoring.coreos.com'))(
    'knows no field of $id that we lack',
    (kind) => {
      const ours = fieldsOfShape(kind.shape.spec);
      expect(fieldsOfCrd(kind).filter((field) => !ours.includes(field))).toEqual([]);
    },
  );
});
