import { describe, expect, test } from 'vitest';
import { allPrograms, programOfImage } from '../../src/programs/known/catalogue';
import {
  add,
  app,
  args,
  endpoint,
  file,
  mount,
  overHttps,
  path,
  probe,
  set,
  targetPort,
  variables,
} from '../check/support/changes';
import { casesAfter } from '../check/support/outcome';
import { check } from '../check/support/setup';

const running = (image, port, ...words) => app(port, { image: `example.com/${image}:v1`, args: words });
const cases = casesAfter();
const login = add('Secret/shop/login', { stringData: { user: 'a', password: 'b' } });
const basicAuth = endpoint({
  basicAuth: { username: { name: 'login', key: 'user' }, password: { name: 'login', key: 'password' } },
});

test('every image name finds its own program', () => {
  for (const program of allPrograms()) {
    for (const image of program.images ?? []) expect(programOfImage(`example.com/${image}:v1`)).toBe(program);
  }
});

test.each([
  ['example.com:5000/a/node_exporter@sha256:0', 'node_exporter'],
  ['prometheus-redis-exporter-linux-amd64:1', 'redis_exporter'],
  ['example.com/metallb/controller', 'MetalLB'],
  ['example.com/controller', undefined],
  ['example.com/node-exporter/init', undefined],
  ['constructor', undefined],
])('%s is %s', (image, name) => {
  expect(programOfImage(image)?.name).toBe(name);
});

describe('defaults pass a hop, and only warn against one', () => {
  const exporter = running('node-exporter', 9100);
  cases([
    ['as they are', 'up', exporter],
    ['another port', 'unknown wrong-port', running('node-exporter', 9200)],
    ['another port that a probe has too', 'unknown wrong-port', running('node-exporter', 9200), probe()],
    ['another port that an unknown flag names', 'wired', running('node-exporter', 9200, '--listen=:9200')],
    ['another path', 'unknown wrong-path', exporter, path('/stats')],
    ['HTTPS', 'unknown scheme-mismatch', exporter, overHttps],
    ['HTTPS, and a plain probe', 'down scheme-mismatch', exporter, overHttps, probe()],
    [
      'a port that a flag gives to something else',
      'unknown wrong-port',
      running('thanos', 19291, '--remote-write.address=:19291'),
    ],
    ['beside such a flag', 'up', running('thanos', 10902, '--remote-write.address=:19291')],
    ['a second server', 'up', running('kube-state-metrics', 8081, '--port=8080')],
    ['a loopback default', 'unknown loopback-bind', running('grafana/alloy', 12345)],
    ['a dialect', 'up', running('karmada-scheduler', 8080)],
    ["a dialect's other port", 'unknown wrong-port', running('karmada-scheduler', 10351)],
  ]);
});

describe('settings decide', () => {
  const moved = (...words) => running('node-exporter', 9200, '--web.listen-address=:9200', ...words);
  cases([
    ['a moved port', 'up', moved()],
    ['the port that it has left', 'down wrong-port', moved(), targetPort(9100)],
    ['the first of two addresses', 'up', moved('--web.listen-address=:9300')],
    ['a bare number', 'down process-exits', running('node-exporter', 9200, '--web.listen-address=9200')],
    ['a moved path', 'up', moved('--web.telemetry-path=/stats'), path('/stats')],
    ['the path that it has left', 'down wrong-path', moved('--web.telemetry-path=/stats')],
    [
      'a variable',
      'down loopback-bind',
      running('redis_exporter', 9121),
      variables({ REDIS_EXPORTER_WEB_LISTEN_ADDRESS: 'localhost:9121' }),
    ],
    [
      'a flag, over a variable',
      'up',
      running('redis_exporter', 9121, '-web.listen-address=:9121'),
      variables({ REDIS_EXPORTER_WEB_LISTEN_ADDRESS: ':1' }),
    ],
    ['an external URL', 'down wrong-path', running('prometheus', 9090, '--web.external-url=https://example.com/prom')],
    [
      'a route prefix that cancels it',
      'up',
      running('prometheus', 9090, '--web.external-url=https://example.com/prom', '--web.route-prefix=/'),
    ],
    [
      'a switch',
      'down metrics-disabled',
      running('grafana', 3000),
      variables({ GF_METRICS_ENABLED: 'false' }),
      probe(),
    ],
    ['a switch that may be in the image', 'unknown listen', running('keycloak', 9000), probe()],
    ['the spelling alone', 'down wrong-port', running('other', 8080, '--web.listen-address=:8097')],
    [
      'the spelling, with both ports declared',
      'unknown wrong-port',
      running('other', 8080, '--web.listen-address=:81'),
      (s) => s.container.ports.push({ containerPort: 81 }),
    ],
    [
      'a Java agent',
      'up',
      running('other', 9404),
      variables({ JAVA_OPTS: '-Xmx1g -javaagent:/jmx_prometheus_javaagent.jar=9404:/rules.yaml' }),
      file('/rules.yaml', 'rules: []'),
    ],
  ]);
});

describe('the web config file', () => {
  const configured = (text) => [
    running('node-exporter', 9100, '--web.config.file=/web/config'),
    add('Secret/shop/web', { stringData: { config: text } }),
    mount('/web', { secret: { secretName: 'web' } }),
  ];
  const tls = 'tls_server_config:\n  cert_file: tls.crt\n  key_file: tls.key\n';
  const users = 'basic_auth_users:\n  hidden-name: hidden-hash\n';
  const behindProxy = (s) => {
    const flags = ['--secure-listen-address=:8080', '--upstream=http://127.0.0.1:9100/', '--ignore-paths=/metrics'];
    s.pod.containers.push({ name: 'proxy', args: flags, ports: [{ containerPort: 8080 }] });
    s.servicePort.targetPort = 8080;
  };
  cases([
    ['empty', 'up', configured('')],
    ['empty, behind a proxy', 'up', configured(''), behindProxy, overHttps],
    ['with users, behind a proxy', 'unknown listen', configured(users), behindProxy, overHttps],
    ['that is not YAML', 'unknown listen tls auth', configured('tls_server_config: [')],
    ['that its volume lacks', 'down process-exits', configured(''), args('--web.config.file=/web/other')],
    ['with TLS', 'up', configured(tls), overHttps],
    ['with TLS, against a plain scrape', 'down scheme-mismatch', configured(tls)],
    [
      'that demands a certificate',
      'down no-credentials',
      configured(`${tls}  client_auth_type: RequireAnyClientCert`),
      overHttps,
    ],
    ['that only asks for one', 'up', configured(`${tls}  client_auth_type: RequestClientCert`), overHttps],
    ['with users', 'down no-credentials', configured(users)],
    ['with users, and a password that is sent', 'wired', configured(users), login, basicAuth],
    [
      'that is in the image',
      'unknown listen tls auth',
      running('node-exporter', 9100, '--web.config.file=/web/config'),
    ],
  ]);

  test('reaches no message', () => {
    expect(JSON.stringify(check(...configured(users)))).not.toContain('hidden');
  });
});

describe('VictoriaMetrics', () => {
  const server = (...words) => running('other', 8428, '-httpListenAddr=:81,:8428', ...words);
  cases([
    ['one of several addresses', 'up', server()],
    ['TLS', 'down scheme-mismatch', server('-tls')],
    ['a password', 'down no-credentials', server('-httpAuth.username=a')],
    [
      'a password from a variable',
      'down no-credentials',
      server('-envflag.enable', '-envflag.prefix=VM_'),
      variables({ VM_httpAuth_username: 'a' }),
    ],
    ['a variable that it does not read', 'up', server(), variables({ httpAuth_username: 'a' })],
    ['a key', 'unknown no-credentials', server('-metricsAuthKey=a')],
    ['a prefix', 'up', server('-http.pathPrefix=vm'), path('/vm/metrics')],
  ]);
});

describe("the cluster's own programs", () => {
  const proxyWith = (setting, ...words) => [
    running('other', 10249, '--config=/c', ...words),
    file('/c', `kind: KubeProxyConfiguration\n${setting}`),
  ];
  const dnsWith = (line) => [
    running('coredns', 9153, '-conf', '/etc/Corefile'),
    file('/etc/Corefile', `.:53 {\n  errors\n  ${line}\n}`),
  ];
  const etcd = (port, ...words) =>
    running('etcd', port, '--listen-client-urls=https://0.0.0.0:2379', '--trusted-ca-file=/ca', ...words);
  cases([
    ['kube-proxy on a bare IP address', 'up', proxyWith('metricsBindAddress: 0.0.0.0')],
    ['kube-proxy with no host', 'down process-exits', proxyWith('metricsBindAddress: ":10249"')],
    [
      'kube-proxy with a flag that its file replaces',
      'unknown loopback-bind',
      proxyWith('', '--metrics-bind-address=0.0.0.0'),
    ],
    ["etcd's metrics URL", 'up', etcd(2381, '--listen-metrics-urls=http://0.0.0.0:2381')],
    ["etcd's client URL", 'down no-credentials', etcd(2379), overHttps],
    ['CoreDNS', 'up', dnsWith('prometheus :9153')],
    ['CoreDNS with no address', 'unknown loopback-bind', dnsWith('prometheus')],
    ["CoreDNS's health port", 'unknown wrong-port', dnsWith('health :8080'), targetPort(8080)],
    ['CoreDNS without the plugin', 'unknown metrics-disabled', dnsWith('cache 30')],
    [
      "kubeadm's scheduler",
      'down loopback-bind',
      running('kube-scheduler', 10259, '--bind-address=127.0.0.1'),
      overHttps,
    ],
  ]);

  test.each([
    [proxyWith('metricsBindAddress: 127.0.0.1:10249'), 'set metricsBindAddress to 0.0.0.0:10249, and restart the pods'],
    [proxyWith(''), 'set metricsBindAddress to 0.0.0.0:10249'],
    [[etcd(2381, '--listen-metrics-urls=http://127.0.0.1:2381')], 'pass --listen-metrics-urls=http://0.0.0.0:2381'],
    [
      [running('etcd', 2379, '--listen-client-urls=http://localhost:2379')],
      expect.stringContaining('--listen-metrics-urls'),
    ],
  ])('a loopback bind is mended in a form that the program takes, and that lays no data open: %#', (changes, fix) => {
    expect(check(...changes).findings).toMatchObject([{ rule: 'loopback-bind', fix }]);
  });
});

describe('the OpenTelemetry Collector', () => {
  const collector = (port, metrics, more = '') => [
    running('other', port, '--config=/c'),
    set('container', { env: [{ name: 'IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }] }),
    file(
      '/c',
      `service: {pipelines: {metrics: {exporters: [debug, prometheus/a]}}, telemetry: {metrics: {${metrics}}}}\n${more}`,
    ),
  ];
  const exporter = (name) => `exporters: {${name}: {endpoint: "0.0.0.0:8889"}}`;
  const reader = (host) => `readers: [{pull: {exporter: {prometheus: {host: "${host}", port: 8888}}}}]`;
  cases([
    ["a reader on the pod's address", 'up', collector(8888, reader('${env:IP}'))],
    ['a reader on loopback', 'down loopback-bind', collector(8888, reader('${env:OTHER:-localhost}'))],
    ['a reader on another port', 'down wrong-port', collector(9999, reader('0.0.0.0'))],
    ['the older address', 'unknown listen', collector(8888, 'address: ":8888"')],
    [
      'the older address, in an older release',
      'up',
      collector(8888, 'address: ":8888"'),
      set('container', { image: 'opentelemetry-collector:0.99.0' }),
    ],
    [
      'the default of an older release',
      'up',
      collector(8888, ''),
      set('container', { image: 'opentelemetry-collector:0.99.0' }),
    ],
    ['its default', 'unknown loopback-bind', collector(8888, '')],
    ['level none', 'down metrics-disabled', collector(8888, `level: none, ${reader('0.0.0.0')}`)],
    ['its exporter', 'up', collector(8889, '', exporter('prometheus/a'))],
    ['an exporter that no pipeline lists', 'down metrics-disabled', collector(8889, '', exporter('prometheus/b'))],
    [
      'a second file',
      'unknown listen',
      collector(8888, reader('0.0.0.0')),
      set('container', { image: 'opentelemetry-collector' }),
      args('--config=/c', '--config=/d'),
    ],
  ]);
});

describe('Spring Boot', () => {
  const actuator = path('/actuator/prometheus');
  const health = probe({ path: '/actuator/health/readiness' });
  const exposing = (include, more = {}) => variables({ MANAGEMENT_ENDPOINTS_WEB_EXPOSURE_INCLUDE: include, ...more });
  cases([
    ['known by its probe', 'wired', app(), health, actuator],
    ['with the endpoint named', 'up', app(), exposing('health,prometheus'), actuator],
    ['at /metrics', 'unknown wrong-path', app(), health],
    [
      'under a context path',
      'wired',
      app(),
      probe({ path: '/shop/actuator/health' }),
      path('/shop/actuator/prometheus'),
    ],
    ['with the endpoint left out', 'down metrics-disabled', app(), exposing('health,info'), actuator],
    ['with the endpoint left out, at a path of its own', 'unknown metrics-disabled', app(), exposing('health')],
    [
      'with the endpoint excluded',
      'down metrics-disabled',
      app(),
      exposing('*', { MANAGEMENT_ENDPOINTS_WEB_EXPOSURE_EXCLUDE: 'prometheus' }),
      actuator,
    ],
    [
      'moved by an option of Java',
      'wired',
      app(9001),
      variables({ JAVA_TOOL_OPTIONS: '-Xmx1g -Dmanagement.server.port=9001' }),
      actuator,
    ],
    [
      'with a profile in its file',
      'unknown listen',
      app(),
      exposing('*'),
      file('/application.yml', 'server.port: 8080\n---\nserver.port: 81'),
      actuator,
    ],
    [
      'with a base path',
      'wired',
      app(),
      exposing('*', { MANAGEMENT_ENDPOINTS_WEB_BASEPATH: '/' }),
      path('/prometheus'),
    ],
    [
      'on the main port, beside one for management',
      'down wrong-port',
      app(),
      args('--server.port=8080', '--management.server.port=8081'),
      actuator,
    ],
    [
      'from its properties',
      'wired',
      app(8081),
      file('/config/application.properties', 'management.server.port=8081'),
      actuator,
    ],
  ]);
});
