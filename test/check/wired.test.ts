/** What makes a scrape `up`, what leaves it wired, and what puts it in doubt. */
import { describe, expect, test } from 'vitest';
import { add, app, args, endpoint, file, meta, mount, overHttps, probe, set, variables } from './support/changes';
import { casesAfter, outcomeOf } from './support/outcome';
import { check } from './support/setup';

const annotated = (more = {}) => meta('template', { annotations: { 'prometheus.io/port': '8080', ...more } });
const metricsPort = args('--metrics-port=8080');
const secretConfig = [
  add('Secret/shop/settings', { stringData: { 'app.yaml': 'metrics: {enabled: false}' } }),
  mount('/etc/app/config', { secret: { secretName: 'settings' } }),
];
const stated = meta('template', {
  annotations: { 'cdk8s-scrape/dialect': '[{"dialect": "none", "port": 8080, "mode": "plain"}]' },
});
const cases = casesAfter(app());

describe('a sign of metrics', () => {
  cases([
    ['nothing at all', 'wired'],
    ['a health probe', 'wired', probe()],
    ['a probe of /metrics, which any catch-all page passes', 'wired', probe({ path: '/metrics' })],
    ['a switch that is on, and names no port', 'wired', probe(), variables({ METRICS_ENABLED: 'true' })],
    ['a port for monitoring, in any format', 'wired', args('--monitoring-port=8080')],
    ['a flag that names metrics', 'up', metricsPort],
    ['a key that names Prometheus', 'up', file('/a.yaml', 'prometheus: {export: {port: 8080}}')],
    ['a flag after a subcommand', 'wired', args('serve', '--verbose=1', 'filer', '--metrics-port=8080')],
    ['an annotation', 'up', annotated()],
    ['an annotation, where the config is in a Secret', 'wired', annotated(), ...secretConfig],
    ['a statement', 'up', stated],
  ]);

  test('is asked for in one sentence, with the way to give it', () => {
    expect(check(app(), probe()).scrapes[0]).toMatchObject({
      verdict: 'unknown',
      wired: true,
      unknowns: [
        {
          hop: 'listen',
          reason: 'the input does not show whether container app of Deployment/shop/cart serves metrics on port 8080',
          settle: `check that the pod serves metrics, and then annotate the workload with cdk8s-scrape/dialect: '[{"dialect": "none", "port": PORT, "path": "PATH", "mode": "plain"}]' (mode tls for HTTPS), or put that list under dialects in .cdk8s-scrape.yaml and add "object": "KIND/NAMESPACE/NAME"`,
        },
      ],
    });
  });
});

test.each([
  ['a database', app(5432, { image: 'postgres:17' })],
  ['a hop before the program that is unknown', [app(), endpoint({ proxyUrl: 'http://proxy.example:3128' })]],
  ['a port that is named for HTTPS', app(8080, { ports: [{ name: 'https', containerPort: 8080 }] })],
])('%s is not wired', (_, changes) => {
  expect(check(...[changes].flat()).scrapes).toMatchObject([{ verdict: 'unknown', wired: false }]);
});

test.each([
  ['postgres:17', 5432],
  ['redis:8', 6379],
])('an annotation does not make the own port of %s up', (image, port) => {
  const report = check(app(port, { image }), annotated({ 'prometheus.io/port': `${port}` }));
  expect(report).toMatchObject({
    scrapes: [{ verdict: 'unknown', wired: false }],
    findings: [{ rule: 'port-in-doubt', severity: 'warning' }],
  });
});

const AGAINST = [
  ['loopback under another name', 'loopback-bind', args('--http-endpoint=127.0.0.1:8080')],
  ['loopback in a variable', 'loopback-bind', variables({ STATS_SINK: 'localhost:8080' })],
  ['loopback of IPv6', 'loopback-bind', variables({ METRICS_ENDPOINT: '[::1]:8080' })],
  ['loopback in a file', 'loopback-bind', file('/a.yaml', 'a: {b: {prometheus_server: "127.0.0.1:8080"}}')],
  ['loopback as the host of the metrics', 'listen', file('/a.conf', 'prometheus.tcp.ip = 127.0.0.1')],
  ['a nested switch', 'listen', file('/a.yaml', 'http: {debug: {prometheus: {enabled: false}}}')],
  ['a switch with a prefix', 'listen', variables({ MY_APP_ENABLE_PROMETHEUS: 'off' })],
  ['a switch that disables', 'listen', args('--no-metrics')],
  ['a switch whose value is a variable', 'listen', variables({ METRICS_ENABLED: '$'.concat('{ON}') })],
  ['another backend', 'listen', variables({ METRICS_BACKEND: 'statsd' })],
  ['a certificate for the metrics', 'tls', args('-prometheus-tls-secret=shop/tls')],
  ['a list of host names', 'listen', variables({ ALLOWED_HOSTS: 'shop.example.com,*.example.com' })],
  ['a probe with a host name', 'listen', probe({ httpHeaders: [{ name: 'Host', value: 'shop.example.com' }] })],
];

describe.each([
  ['an annotation', annotated({ 'prometheus.io/scheme': 'http' })],
  ['nothing', () => {}],
])('where %s shows metrics', (_, sign) => {
  test.each(AGAINST)('%s speaks against the scrape', (_, cause, change) => {
    const [verdict, ...causes] = outcomeOf(app(), sign, change).split(' ');
    expect(verdict).toBe('unknown');
    expect(causes).toContain(cause);
  });
});

describe('a setting that only resembles one that speaks against a scrape', () => {
  cases([
    ['a switch that does not disable', 'up', metricsPort, variables({ DISABLE_METRICS: 'false' })],
    ['a switch for some of the metrics', 'up', args('--metrics-port=8080', '--enable-runtime-metrics=false')],
    ["another backend's switch", 'up', metricsPort, variables({ STATSD_METRICS_ENABLED: 'false' })],
    ['Prometheus as the backend', 'up', metricsPort, variables({ METRICS_BACKEND: 'prometheus' })],
    ['loopback on another port', 'up', metricsPort, variables({ CACHE: '127.0.0.1:6379' })],
    [
      'loopback as the host of a side server',
      'up',
      metricsPort,
      file('/a.yaml', 'admin: {address: {host: 127.0.0.1}}'),
    ],
    ['loopback among the hosts with no proxy', 'up', metricsPort, variables({ NO_PROXY: 'localhost,127.0.0.1' })],
    ['its own URL, beside an open bind', 'up', args('--metrics-addr=:8080', '--self=http://localhost:8080')],
    ['a script that calls it', 'up', metricsPort, file('/ready.sh', 'curl http://localhost:8080/ready')],
    ['any host name', 'up', annotated(), variables({ ALLOWED_HOSTS: '*' })],
    ["the host names of the app's other server", 'up', metricsPort, variables({ ALLOWED_HOSTS: 'shop.example.com' })],
    ['TLS in another section', 'wired', file('/a.yaml', 'metrics: {port: 8080}\ngateway: {tls: {enabled: true}}')],
    ['a switch, against a statement', 'up', stated, variables({ METRICS_BACKEND: 'statsd' })],
  ]);
});

describe('the scraped port on loopback', () => {
  cases([
    ['in a URL, beside a probe that reaches it', 'unknown listen', probe(), args('--self=http://localhost:8080')],
    ['against a statement', 'unknown loopback-bind', stated, args('--endpoint=127.0.0.1:8080')],
  ]);

  test('gives a warning with no patch', () => {
    expect(check(app(), args('--http-endpoint=127.0.0.1:8080')).findings).toMatchObject([
      {
        severity: 'warning',
        message:
          '--http-endpoint has port 8080 on loopback, so container app may not be reachable from outside its pod',
        fix: 'if the server listens there, change the host in --http-endpoint to 0.0.0.0, or scrape through a proxy',
        patches: [],
        unsafePatches: [],
      },
    ]);
  });
});

describe('a plain scrape of a server that a probe calls over HTTPS', () => {
  const secure = probe({ scheme: 'HTTPS' });
  const trusting = endpoint({ tlsConfig: { insecureSkipVerify: true } });
  cases([
    ['may follow a redirect', 'unknown scheme-mismatch', secure, trusting],
    ['could not trust the certificate', 'down scheme-mismatch', secure],
    ['follows no redirect', 'down scheme-mismatch', secure, trusting, endpoint({ followRedirects: false })],
    ['is wired once it speaks HTTPS', 'wired', secure, overHttps],
  ]);
});

describe('a scrape of another port than that of the metrics flag', () => {
  const elsewhere = set('container', { args: ['--metrics-port=9090'] });
  cases([
    ['with no config', 'down wrong-port', elsewhere],
    ['with a config in a Secret, which may open it', 'unknown wrong-port', elsewhere, ...secretConfig],
    [
      'with a certificate in a Secret',
      'down wrong-port',
      elsewhere,
      add('Secret/shop/settings', { stringData: { 'tls.crt': 'certificate' } }),
      mount('/tls', { secret: { secretName: 'settings' } }),
    ],
  ]);
});

describe("a scrape of a declared port that is not a known program's default", () => {
  const known = set('container', { image: 'pushgateway' });
  cases([
    ['with no config', 'unknown wrong-port', known],
    ['with a config in a Secret', 'wired', known, ...secretConfig],
  ]);
});
