/** Where a known program's source departs from its family, or from what its settings seem to say. */
import { describe, expect, test } from 'vitest';
import { isTaggedBefore } from '../../src/programs/images';
import { add, all, app, endpoint, file, mount, overHttps, path, set, variables } from '../check/support/changes';
import { casesAfter } from '../check/support/outcome';
import { check } from '../check/support/setup';

const running = (image, port, ...words) => app(port, { image: `example.com/${image}`, args: words });
const cases = casesAfter();
const files = (directory, data) =>
  all(add('ConfigMap/shop/files', { data }), mount(directory, { configMap: { name: 'files' } }));
const secret = (directory, stringData) =>
  all(add('Secret/shop/files', { stringData }), mount(directory, { secret: { secretName: 'files' } }));
const EXITS = 'unknown process-exits';
const WEB_TLS = 'tls_server_config: {cert_file: a, key_file: b}';

test.each([
  ['a:v0.99.1', true],
  ['a:0.122.0-debian-12@sha256:0', true],
  ['a:0.123.0', false],
  ['a:1.0', false],
  ['a:v0', false],
  ['a:latest', false],
  ['example.com:0.5/a', false],
])('whether %s is before 0.123: %s', (image, expected) => {
  expect(isTaggedBefore(image, '0.123')).toBe(expected);
});

describe('a program that seems to exit', () => {
  const jmx = (config) => [running('jmx-exporter', 5556, '5556', '/c.yaml'), file('/c.yaml', config)];
  const dsn = variables({ DATA_SOURCE_NAME: 'a' });
  const webConfig = (text) => [running('node-exporter', 9100, '--web.config.file=/web'), file('/web', text)];
  cases([
    ...[
      ['redis_exporter', 9121, '--web.config.file=/web'],
      ['kafka-exporter', 9308, '--web.config.file=/web'],
      ['statsd-exporter', 9102, '--web.config.file=/web'],
      ['blackbox-exporter', 9115, '--web.telemetry-path=/metrics'],
      ['ipmi-exporter', 9290, '--web.telemetry-path=/metrics'],
      ['apache-exporter', 9117, '--web.telemetry-path=/metrics'],
      ['prometheus', 9090, '--web.telemetry-path=/metrics'],
      ['alertmanager', 9093, '--web.telemetry-path=/metrics'],
      ['kube-state-metrics', 8080, '--web.listen-address=:8080'],
      ['node-exporter', 9100, '--web.route-prefix=/'],
      ['node-exporter', 9100, '-web.listen-address=:9100'],
      ['node-exporter', 9100, '--web.telemetry-path=/a', '--web.telemetry-path=/metrics'],
      ['mongodb_exporter', 9216],
      ['mysqld-exporter', 9104],
      ['vmagent', 8429],
    ].map((given) => [given.join(' '), EXITS, running(...(given as [string, number]))]),
    ["Thanos's own route prefix", 'up', running('thanos', 10902, '--web.route-prefix=/a')],
    ["one dash, for Go's own parser", 'up', running('process-exporter', 9256, '-web.listen-address=:9256')],
    ['mongodb_exporter with a URI', 'up', running('mongodb_exporter', 9216), variables({ MONGODB_URI: 'a' })],
    ['vmagent with a URL', 'up', running('vmagent', 8429, '-remoteWrite.url=http://a')],
    ['mysqld_exporter with a user', 'up', running('mysqld-exporter', 9104, '--mysqld.username=a')],
    ['mysqld_exporter with its file', 'up', running('mysqld-exporter', 9104), file('/.my.cnf', '')],
    ['mysqld_exporter with the older variable', EXITS, running('mysqld-exporter:v0.15.0', 9104), dsn],
    ['an older mysqld_exporter with that variable', 'up', running('mysqld-exporter:v0.14.0', 9104), dsn],
    ['jmx_exporter with no address to read', EXITS, jmx('')],
    ['jmx_exporter with one', 'up', jmx('hostPort: localhost:5555')],
    ['jmx_exporter with a file in its image', 'wired', running('jmx-exporter', 5556, '5556', '/c.yaml')],
    ['a web config with an unknown key', EXITS, webConfig('basic_auth_user: {a: b}')],
    ['a web config with no key', EXITS, webConfig('tls_server_config: {cert_file: a}'), overHttps],
    ['a web config with no policy', EXITS, webConfig(WEB_TLS.replace('}', ', client_ca_file: c}')), overHttps],
  ]);

  test.each([
    [
      [running('redis_exporter', 9121, '--web.config.file=/web')],
      'redis_exporter has no flag --web.config.file',
      'remove the flag',
    ],
    [
      [running('node-exporter', 9100, '-log.level=info')],
      '-log.level has only one dash',
      'give each long flag two dashes',
    ],
    [
      [running('pushgateway', 9091, '--web.route-prefix=/', '--web.route-prefix=/')],
      '--web.route-prefix is given twice',
      'pass --web.route-prefix once',
    ],
    [jmx(''), 'jmx_exporter needs hostPort or jmxUrl', 'set hostPort or jmxUrl'],
    [
      [...webConfig('tls_server_config: {cert_file: a}'), overHttps],
      'the file given by --web.config.file lacks a certificate or its key',
      'set both cert_file and key_file',
    ],
  ])('is a warning that names the cause: %#', (changes, cause, fix) => {
    const message = `container app exits at start-up: ${cause}`;
    expect(check(...changes).findings).toMatchObject([{ severity: 'warning', message, fix }]);
  });
});

describe('a setting that is not followed', () => {
  const vmagent = (...words) => running('vmagent', 8429, '-remoteWrite.url=http://a', ...words);
  test.each([
    ['expects the PROXY protocol (--httpListenAddr.useProxyProtocol)', [vmagent('-httpListenAddr.useProxyProtocol')]],
    ['is given an empty address (--httpListenAddr)', [vmagent('-httpListenAddr=')]],
    [
      'expects its socket from systemd (--web.systemd-socket)',
      [running('node-exporter', 9100, '--web.systemd-socket')],
    ],
    [
      'has a setting that newer releases refuse or ignore (--telemetry.address)',
      [running('apache-exporter', 9117, '--telemetry.address=:9117')],
    ],
    [
      'is given a path that does not start with a slash (--web.telemetry-path)',
      [running('node-exporter', 9100, '--web.telemetry-path=metrics')],
    ],
    [
      'listens on a Unix socket (GF_SERVER_PROTOCOL)',
      [running('grafana', 3000), variables({ GF_SERVER_PROTOCOL: 'socket' })],
    ],
    [
      'has no rabbitmq_prometheus in enabled_plugins',
      [running('rabbitmq', 15692), files('/etc/rabbitmq', { enabled_plugins: '[rabbitmq_management].' })],
    ],
    [
      'sets up its metrics in conf.d, which the checker does not read',
      [running('rabbitmq', 15692), files('/etc/rabbitmq/conf.d', { 'a.conf': 'prometheus.path = /a' })],
    ],
    [
      'has an http block in its config, which may add TLS or a login',
      [running('grafana/alloy', 12345, '--server.http.listen-addr=:12345'), file('/c.alloy', 'http {\n}')],
    ],
  ])('leaves the scrape unknown: %s', (reason, changes) => {
    const [{ verdict, unknowns }] = check(...changes).scrapes;
    expect([verdict, unknowns[0].reason]).toEqual(['unknown', `container app ${reason}`]);
  });

  cases([
    ['the PROXY protocol, turned off', 'up', vmagent('-httpListenAddr.useProxyProtocol=false')],
    ['an old flag in an old release', 'up', running('apache-exporter:v0.12.0', 9117, '--telemetry.address=:9117')],
    [
      'the plugin, enabled',
      'up',
      running('rabbitmq', 15692),
      file('/etc/rabbitmq/enabled_plugins', '[rabbitmq_prometheus].'),
    ],
  ]);
});

describe('a guard that takes two settings, or a file', () => {
  const redis = (...words) => running('redis_exporter', 9121, ...words);
  const grafana = (values) => [running('grafana', 3000), variables(values)];
  const operator = (...words) => [running('prometheus-operator', 8080, '--web.enable-tls', ...words), overHttps];
  const loki = (tls) => [
    running('loki', 3100, '-config.file=/c'),
    file('/c', `server: {http_tls_config: {cert_file: a, key_file: b, ${tls}}}`),
    overHttps,
  ];
  cases([
    ['a user alone', 'up', redis('--basic-auth-username=a')],
    ['a password alone', 'up', redis('--basic-auth-password=a')],
    ['a user and a password', 'down no-credentials', redis('--basic-auth-username=a', '--basic-auth-password=b')],
    [
      'a user and a hash',
      'down no-credentials',
      redis('--basic-auth-username=a', '--basic-auth-password=', '--basic-auth-hash-password=b'),
    ],
    ['a key alone', 'up', redis('--tls-server-key-file=/a')],
    ['a key and a certificate', 'down scheme-mismatch', redis('--tls-server-key-file=/a', '--tls-server-cert-file=/b')],
    ["Grafana's password alone", 'up', grafana({ GF_METRICS_BASIC_AUTH_PASSWORD: 'a' })],
    [
      "Grafana's login",
      'down no-credentials',
      grafana({ GF_METRICS_BASIC_AUTH_USERNAME: 'a', GF_METRICS_BASIC_AUTH_PASSWORD: 'b' }),
    ],
    ['a CA file that is not there', 'up', operator('--web.client-ca-file=/tls/ca'), files('/tls', { other: '' })],
    [
      'a CA file that is there',
      'down no-credentials',
      operator('--web.client-ca-file=/tls/ca'),
      files('/tls', { ca: '' }),
    ],
    ['a CA file at its default path', 'unknown listen', operator(), files('/etc/tls/private', { 'tls-ca.crt': '' })],
    ['Loki with TLS', 'up', loki('')],
    ['Loki with client certificates', 'down no-credentials', loki('client_auth_type: RequireAndVerifyClientCert')],
  ]);
});

describe('Traefik', () => {
  const traefik = (...words) =>
    running('traefik', 9100, '--entryPoints.m.address=:9100', '--metrics.prometheus.entryPoint=m', ...words);
  const settings = 'entryPoints: {m: {address: ":9100"}}\nmetrics: {prometheus: {entryPoint: m}}';
  cases([
    ['with flags', 'up', traefik()],
    ['with a file that has no metrics', 'unknown metrics-disabled', traefik('--configFile=/c'), file('/c', 'a: b')],
    [
      'with such a file in its usual place',
      'unknown metrics-disabled',
      traefik(),
      file('/etc/traefik/traefik.yml', 'a: b'),
    ],
    ['with a file of routes that has the same name', 'up', traefik(), file('/routes/traefik.yml', 'a: b')],
    ['with a file that has the metrics', 'up', traefik('--configFile=/c'), file('/c', settings)],
    ['with a file in a Secret', 'unknown listen', traefik(), secret('/etc/traefik', { 'traefik.yml': settings })],
    ['with manual routing', 'unknown listen', traefik('--metrics.prometheus.manualrouting=true')],
    ['with a middleware', 'unknown listen', traefik('--entryPoints.m.http.middlewares=login@file')],
  ]);

  test('names the flag that it ignores', () => {
    expect(check(traefik('--configFile=/c'), file('/c', 'a: b')).findings).toMatchObject([
      {
        message: 'container app ignores --metrics.prometheus.entryPoint, because it has a config file',
        fix: 'move that setting into the file',
      },
    ]);
  });
});

describe("a program's own settings", () => {
  const workflows = (data, tag = 'v3.7.0') => [
    running(`argoproj/workflow-controller:${tag}`, 9090),
    add('ConfigMap/shop/workflow-controller-configmap', { data }),
  ];
  const coreDns = (lines) => [
    running('coredns', 9153),
    files('/etc', { Corefile: `.:53 {\n${lines}\n}`, web: WEB_TLS }),
  ];
  const withTls = 'prometheus :9153 {\n  tls /etc/web\n}';
  const forwarding = 'forward . tls://192.0.2.1 {\n  tls /ca\n}';
  const rabbit = (port, text) => [running('rabbitmq', port), file('/etc/rabbitmq/rabbitmq.conf', text)];
  const probing = endpoint({ path: '/scrape', params: { target: ['a'] } });
  const jmx = (server) => [
    running('jmx-exporter', 5556, '5556', '/c.yaml'),
    file('/c.yaml', `hostPort: a:1\nhttpServer: {${server}}`),
  ];
  cases([
    [
      'Argo Workflows, turned off',
      'down metrics-disabled',
      workflows({ config: 'metricsConfig: {enabled: false, secure: false}' }),
    ],
    [
      'the same in a key of its own',
      'down metrics-disabled',
      workflows({ metricsConfig: 'enabled: false\nsecure: false' }),
    ],
    ['Argo Workflows without TLS', 'up', workflows({ metricsConfig: 'secure: false' })],
    ["Argo Workflows' default", 'unknown scheme-mismatch', workflows({ config: 'a: b' })],
    ['its default in an older release', 'up', workflows({ config: 'a: b' }, 'v3.5.0')],
    [
      "Argo CD's variable",
      'down loopback-bind',
      running('argocd', 8084, 'argocd-repo-server'),
      variables({ ARGOCD_REPO_SERVER_METRICS_LISTEN_ADDRESS: '127.0.0.1' }),
    ],
    [
      "the host of Argo CD's API",
      'down loopback-bind',
      running('argocd', 8083, 'argocd-server', '--address=127.0.0.1'),
    ],
    [
      "a flag that Argo CD's API ignores",
      'unknown listen',
      running('argocd', 8083, 'argocd-server', '--metrics-address=127.0.0.1'),
    ],
    ['CoreDNS with TLS', 'up', coreDns(withTls), overHttps],
    ['CoreDNS with TLS, against a plain scrape', 'down scheme-mismatch', coreDns(withTls)],
    ['CoreDNS with TLS for another plugin', 'up', coreDns(`prometheus :9153\n${forwarding}`)],
    ['CoreDNS with TLS for both', 'unknown listen tls auth', coreDns(`${withTls}\n${forwarding}`), overHttps],
    ['RabbitMQ on loopback', 'down loopback-bind', rabbit(15692, 'prometheus.tcp.ip = 127.0.0.1')],
    [
      "RabbitMQ's second port",
      'up',
      rabbit(15691, 'prometheus.tcp.port = 15692\nprometheus.ssl.port = 15691'),
      overHttps,
    ],
    ['Loki with no handler', 'down metrics-disabled', running('loki', 3100, '-server.register-instrumentation=false')],
    [
      'sealed-secrets',
      'down loopback-bind',
      running('sealed-secrets-controller', 8081),
      variables({ SEALED_SECRETS_LISTEN_METRICS_ADDR: '127.0.0.1:8081' }),
    ],
    ['an older Keycloak', 'up', running('keycloak:24.0', 8080, '--metrics-enabled=true')],
    [
      "Keycloak's host",
      'down loopback-bind',
      running('keycloak', 9000, '--metrics-enabled=true', '--http-host=localhost'),
    ],
    ['an older MetalLB', 'up', running('metallb/speaker:v0.14.9', 7472, '--port=7472')],
    ['a newer MetalLB', 'unknown scheme-mismatch', running('metallb/speaker:v0.16.0', 9120)],
    ["redis_exporter's probe path", 'up', running('redis_exporter', 9121), probing],
    ['that path, turned off', 'unknown listen', running('redis_exporter', 9121, '--disable-scrape-endpoint'), probing],
    [
      "memcached_exporter's probe path, moved",
      'unknown listen',
      running('memcached-exporter', 9150, '--web.scrape-path=/a'),
      probing,
    ],
    ["stackdriver_exporter's second path", 'up', running('stackdriver-exporter', 9255, '--web.telemetry-path=/a')],
    ["jmx_exporter's login", 'down no-credentials', jmx('authentication: {basic: {username: a}}')],
    ["jmx_exporter's TLS", 'down scheme-mismatch', jmx('ssl: {certificate: {alias: a}}')],
    ["jmx_exporter's path", 'up', jmx('metrics: {path: /a}'), path('/a')],
    ["Kyverno's second server", 'wired', running('kyverno/kyverno', 8080, '--metricsPort=8000')],
  ]);
});

describe('a config file that cannot be read', () => {
  const hidden = secret('/etc/ksm', { config: 'port: 9000' });
  const stateMetrics = (port, ...words) => [
    running('kube-state-metrics', port, '--config=/etc/ksm/config', ...words),
    hidden,
  ];
  const declaring = (...ports) => set('container', { ports: ports.map((containerPort) => ({ containerPort })) });
  cases([
    ['may move a port that a flag gives', 'wired', stateMetrics(9000, '--port=8080')],
    [
      'may move it to a second declared port',
      'unknown wrong-port',
      stateMetrics(9000, '--port=8080'),
      declaring(9000, 8080),
    ],
    ['may change a host that a flag gives', 'unknown loopback-bind', stateMetrics(8080, '--host=127.0.0.1')],
    [
      'may turn on what a flag turns off',
      'unknown metrics-disabled',
      running('fluent-bit', 2020, '-H=false'),
      path('/api/v2/metrics/prometheus'),
    ],
    [
      'may move the OpenTelemetry operator',
      'unknown listen',
      running('opentelemetry-operator', 8443, '--metrics-secure=false', '--config-file=/c'),
    ],
    [
      'does not win over its flags',
      'up',
      running('opentelemetry-operator', 8443, '--metrics-addr=:8443', '--metrics-secure=false', '--config-file=/c'),
    ],
    [
      "may turn off Grafana's metrics",
      'wired',
      running('grafana', 3000),
      secret('/etc/grafana', { 'grafana.ini': '' }),
    ],
    [
      'is borne out by a port that is named for metrics',
      'up',
      running('grafana', 3000),
      secret('/etc/grafana', { 'grafana.ini': '' }),
      set('container', { ports: [{ name: 'metrics', containerPort: 3000 }] }),
    ],
    ["may guard Thanos's server", 'unknown listen', running('thanos', 10902, '--http.config=/web')],
  ]);
});
