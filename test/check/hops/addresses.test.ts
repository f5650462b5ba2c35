import { describe, expect, test } from 'vitest';
import { formatReport } from '../../../src/check/report/text';
import { TOKEN_FILE } from '../../../src/kube/well-known';
import { partial } from '../support/changes';
import { asKind, FULL_NAME, listing, SCRAPE_CONFIG, spec } from '../support/listed';
import { mend, mendUnsafely } from '../support/mending';
import { casesAfter } from '../support/outcome';
import { check, verdicts } from '../support/setup';
import { VICTORIA } from '../support/stacks';
import { testRule } from '../support/test-rule';

const cases = casesAfter(...SCRAPE_CONFIG);
const at = (...targets) => [...SCRAPE_CONFIG, listing(...targets)];
const noCollector = [partial, (s) => s.remove(s.prometheus)];
const service = (fields) => (s) => Object.assign(s.service.spec, fields);
const headless = service({ clusterIP: 'None' });
const alias = (externalName) => (s) => s.add('Service/shop/alias', { spec: { type: 'ExternalName', externalName } });
const rules = (...relabelings) => spec({ relabelings });
const asStatefulSet = (s) => {
  s.workload.kind = 'StatefulSet';
  Object.assign(s.workload.spec, { serviceName: 'cart-metrics', replicas: 40 });
};
const egress =
  (...egress) =>
  (s) =>
    s.add('NetworkPolicy/monitoring/out', { spec: { podSelector: {}, policyTypes: ['Egress'], egress } });
const DNS = { ports: [{ protocol: 'UDP', port: 53 }] };
const TO_PODS = { to: [{ namespaceSelector: {} }], ports: [{ port: 9100 }] };
const withPassword = (s) => {
  s.add('Secret/shop/login', { stringData: { user: 'a', password: 'b' } });
  s.monitor.spec.basicAuth = { username: { name: 'login', key: 'user' }, password: { name: 'login', key: 'password' } };
};
const underVm = (endpoint) => [
  partial,
  (s) => Object.assign(s.options, { collectors: [VICTORIA] }),
  asKind('operator.victoriametrics.com/v1beta1', 'VMStaticScrape', { targetEndpoints: [endpoint] }),
];

testRule('host-not-found', {
  down: {
    'a short name from another namespace': at('cart-metrics:80'),
    'the same in a part of a cluster': [...at('cart-metrics:80'), partial],
    'a misspelt Service': [...at('cart-metrcs.shop.svc:80'), partial],
    'a misspelt namespace': [...at('cart-metrics.shpo.svc.cluster.local:80'), partial],
    'a Service that a whole cluster lacks': at('till.shop.svc:80'),
    'a dot after .svc': at(`${FULL_NAME}.:80`),
  },
  warns: {
    'a namesake in another namespace': [...at('cart-metrics.monitoring.svc:80'), partial],
    'a misspelt namespace with no .svc': at('cart-metrics.shpo:80'),
    'a misspelt domain': at(`${FULL_NAME}.cluster.locl:80`),
    "a short name that the node's search list may find": at('nas:9100'),
    'a pod that the StatefulSet lacks': [...at(`cart-40.${FULL_NAME}:9100`), headless, asStatefulSet],
    'a pod of a Deployment': [...at(`cart-0.${FULL_NAME}:9100`), headless],
  },
  unknown: {
    'a Service that a part of a cluster lacks': [...at('till.shop.svc:80'), partial],
    'a near miss that is listed too': [...at(`${FULL_NAME}:80`, 'cart-metrica.shop.svc:80'), partial],
    'a short name with no collector': [...at('cart-metrics:80'), ...noCollector],
    'a search list of its own': [...at('cart-metrics:80'), (s) => (s.prometheus.spec.dnsConfig = { searches: ['a'] })],
    'a Service that the operator makes': at('prometheus-operated.monitoring.svc:9090'),
    'a variable': at('nas.${DOMAIN}:9100'),
    'a Service with no namespace': [...SCRAPE_CONFIG, (s) => delete s.service.metadata.namespace],
    'an alias of itself': [...at('alias.shop:80'), alias('alias.shop.svc.cluster.local')],
  },
  up: {
    'with .svc': SCRAPE_CONFIG,
    'with the namespace alone': at('cart-metrics.shop:80'),
    'in full, in upper case and with a final dot': at('CART-metrics.shop.svc.cluster.local.:80'),
    "with the scheme's own port": at(FULL_NAME),
    "a short name in the collector's namespace": [
      ...at('cart-metrics:80'),
      (s) => Object.assign(s.prometheus, { metadata: { name: 'main', namespace: 'shop' } }),
      (s) => (s.prometheus.spec.serviceAccountName = 'cart'),
    ],
    'a cluster IP': [...at('10.96.0.7:80'), service({ clusterIP: '10.96.0.7' })],
    'an alias': [...at('alias.shop:80'), alias(`${FULL_NAME}.cluster.local`)],
    'a headless Service': [...at(`${FULL_NAME}:9100`), headless],
    'pods of a StatefulSet': [
      ...at(`cart-0.${FULL_NAME}:9100`, 'cart-39.cart-metrics.shop:9100'),
      headless,
      asStatefulSet,
    ],
    'a collector with no rights': [...SCRAPE_CONFIG, (s) => s.remove(s.discoveryBinding)],
    'a name that a rule completes': [
      ...at('cart-metrics'),
      rules({ sourceLabels: ['__address__'], targetLabel: '__address__', replacement: '$1.shop.svc:80' }),
    ],
  },
});

testRule('address-invalid', {
  down: {
    'a URL': at('http://nas.lan:9100/metrics'),
    'a port that is too high': at('nas.lan:91000'),
    'IPv6 with no brackets': at('fd00::1:9100'),
    'one among others': at(`${FULL_NAME}:80`, 'nas.lan/metrics'),
  },
  silent: {
    IPv6: at('[fd00::1]:9100', '[fd00::2]'),
    'a URL under vmagent': [...SCRAPE_CONFIG, ...underVm({ targets: ['https://nas.lan:9100/m?a=b'] })],
  },
});

describe('an address outside the cluster', () =>
  cases([
    ['a host', 'wired', listing('nas.lan:9100', `${FULL_NAME}:80`)],
    ['a Service of that name elsewhere', 'wired', listing('cart-metrics.lan:80', `${FULL_NAME}:80`)],
    ['an alias', 'wired', listing('alias.shop.svc:9100'), alias('nas.example.com')],
    ['another domain', 'wired', listing(`${FULL_NAME}.corp.internal:80`)],
    ['egress to pods alone', 'unknown network-policy-blocks', listing('nas.lan:9100'), egress(DNS, TO_PODS)],
    [
      'egress to some addresses',
      'unknown network listen',
      listing('10.0.0.1'),
      egress({ to: [{ ipBlock: { cidr: '10.0.0.0/8' } }] }),
    ],
    [
      'egress to all addresses',
      'wired',
      listing('nas.lan:9100'),
      egress(DNS, { to: [{ ipBlock: { cidr: '0.0.0.0/0' } }] }),
    ],
    ['an HTTP proxy', 'unknown relabel', listing('till.shop.svc:80'), spec({ proxyUrl: 'http://proxy.lan:3128' })],
    ["the collector's own port", 'unknown match', listing('localhost:9090')],
    ["a closed port of the collector's pod", 'down collector-dials-itself', listing('localhost:9100')],
    ['more than the limit', 'down limit-too-low', listing('a.lan', 'b.lan'), spec({ targetLimit: 1 })],
    ['all dropped', 'down relabel-drops-target', listing('a.lan'), rules({ action: 'drop', sourceLabels: ['job'] })],
    ['listed twice', 'unknown duplicate-scrape', listing('nas.lan:9100'), (s) => s.copy(s.monitor, 'again')],
    [
      "the collector's token",
      'unknown token-exposed',
      ...underVm({ targets: ['nas.lan'], bearerTokenFile: TOKEN_FILE }),
    ],
  ]));

describe('from the Service on', () => {
  const strict = (s) => {
    s.namespace.metadata.labels = { 'istio-injection': 'enabled' };
    s.add('PeerAuthentication/shop/default', { spec: { mtls: { mode: 'STRICT' } } });
  };
  const meshedCollector = (s) => (s.monitoring.metadata.labels = { 'istio-injection': 'enabled' });
  cases([
    ["the pods' port", 'down port-not-found', listing(`${FULL_NAME}:9100`)],
    ["a headless Service's own port", 'unknown wrong-port', headless],
    ['no pods', 'down service-without-pods', service({ selector: { app: 'crat' } })],
    ['a dangling targetPort', 'down target-port-not-found', (s) => (s.servicePort.targetPort = 'web')],
    [
      'an isolated pod',
      'down network-policy-blocks',
      (s) => s.add('NetworkPolicy/shop/in', { spec: { podSelector: {} } }),
    ],
    ['egress with no DNS', 'unknown network-policy-blocks', egress(TO_PODS)],
    ['egress with DNS', 'up', egress(TO_PODS, DNS)],
    ['strict mTLS', 'down mesh-refuses', strict],
    ['strict mTLS, from the mesh', 'unknown network', strict, meshedCollector],
    ['a loopback bind', 'down loopback-bind', (s) => (s.container.args = ['--web.listen-address=127.0.0.1:9100'])],
    ['HTTPS to plain HTTP', 'unknown scheme-mismatch', spec({ scheme: 'HTTPS' })],
    [
      'a faulty workload that is scaled to zero',
      'up',
      (s) => {
        const { spec } = s.copy(s.workload, 'old');
        spec.replicas = 0;
        spec.template.spec.containers[0].args = ['--web.listen-address=127.0.0.1:9100'];
      },
    ],
    ['one target for three pods', 'up', spec({ targetLimit: 1 }), (s) => (s.workload.spec.replicas = 3)],
    [
      "a group's own path",
      'unknown wrong-path',
      (s) => (s.monitor.spec.staticConfigs[0].labels = { __metrics_path__: '/m' }),
    ],
  ]);

  const certified = (dnsName) => (s) => {
    s.add('Issuer/shop/own', { spec: { selfSigned: {} } });
    s.add('Certificate/shop/tls', { spec: { secretName: 'tls', dnsNames: [dnsName], issuerRef: { name: 'own' } } });
    s.pod.volumes = [{ name: 'tls', secret: { secretName: 'tls' } }];
    s.container.volumeMounts = [{ name: 'tls', mountPath: '/tls' }];
    s.container.image = undefined;
    s.container.args = ['--metrics-bind-address=:9100', '--metrics-secure=true', '--metrics-cert-path=/tls'];
    Object.assign(s.monitor.spec, { scheme: 'HTTPS', tlsConfig: { ca: { secret: { name: 'tls', key: 'ca.crt' } } } });
  };
  test.each([
    [FULL_NAME, 'pass'],
    ['cart-metrics.shop', 'fail'],
  ])('a certificate for %s is verified against the host as it is written: %s', (dnsName, status) => {
    expect(check(...SCRAPE_CONFIG, certified(dnsName)).scrapes[0].hops.tls).toBe(status);
  });
});

describe('fixes', () => {
  const targetsAfter = ({ objects }) =>
    objects.find(({ kind }) => kind === 'ScrapeConfig').spec.staticConfigs[0].targets;

  test("write the full name, and then the Service's port", () => {
    const mended = mend(...at('cart-metrics:9100'));
    expect(targetsAfter(mended)).toEqual([`${FULL_NAME}:80`]);
    expect(verdicts(mended.report)).toEqual(['up']);
  });

  test('send a password somewhere new only when that is asked for', () => {
    const changes = [...at('cart-metrics:80'), withPassword];
    expect(mend(...changes).report.findings[0].risk).toMatch(
      /sends a credential to the pods of Deployment\/shop\/cart/,
    );
    expect(targetsAfter(mendUnsafely(...changes))).toEqual([`${FULL_NAME}:80`]);
    expect(mend(...changes, (s) => s.remove(s.workload), partial).report.findings[0].risk).toMatch(
      /sends a credential/,
    );
  });

  test("set a path under the kind's own name", () => {
    const { mended } = mend(...SCRAPE_CONFIG, (s) => (s.container.args = ['--web.telemetry-path=/m']));
    expect(mended.map(({ fix }) => fix)).toEqual(['set metricsPath: /m']);
  });
});

describe('the report', () => {
  test('does not call a short name right while no collector is known', () => {
    const text = formatReport(check(...at('cart-metrics:80'), ...noCollector));
    expect(text).toContain(
      "resolves to Service/shop/cart-metrics only if the collector runs in that Service's namespace",
    );
  });

  test('has each address as a target, with no password', () => {
    const report = check(...at('nas.lan:9100', `${FULL_NAME}:80`, 'http://me:hunter2@nas.lan'));
    expect(report.scrapes[0].targets.map(({ workload, port, verdict }) => [workload, port, verdict])).toEqual([
      ['Deployment/shop/cart', 9100, 'up'],
      ['nas.lan:9100', 9100, 'unknown'],
      ['http://***@nas.lan', expect.toBeOneOf([80, undefined]), 'down'],
    ]);
    expect(JSON.stringify(report)).not.toContain('hunter2');
  });

  test('counts a workload as scraped, also where no collector selects the job', () => {
    const serving = (s) => Object.assign(s.container, { image: undefined, args: ['--metrics-bind-address=:9100'] });
    const rulesOf = (...more) => check(...SCRAPE_CONFIG, serving, ...more).findings.map(({ rule }) => rule);
    expect(rulesOf((s) => delete s.prometheus.spec.scrapeConfigSelector)).not.toContain('unscraped-workload');
    expect(rulesOf(listing('nas.lan'))).toContain('unscraped-workload');
  });
});
