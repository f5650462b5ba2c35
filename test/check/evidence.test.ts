/** The rules of evidence, on a program of which nothing is known. */
import { describe, expect, test } from 'vitest';
import {
  add,
  app,
  args,
  endpoint,
  file,
  meta,
  mount,
  overHttps,
  path,
  probe,
  set,
  targetPort,
  variables,
} from './support/changes';
import { casesAfter, outcomeOf } from './support/outcome';
import { check } from './support/setup';
import { testRule } from './support/test-rule';

const annotationsOf = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`prometheus.io/${key}`, value]));
const annotated = (values, part = 'template') => meta(part, { annotations: annotationsOf(values) });
const declaring = (name, containerPort) => (s) => s.container.ports.push({ name, containerPort });
const script = (text) => set('container', { command: ['sh', '-c'], args: [text] });
const cases = casesAfter(app());

describe('a probe', () => {
  cases([
    ['over HTTP', 'wired', probe()],
    ['by number', 'wired', probe({ port: 8080 })],
    ['against an HTTPS scrape', 'down scheme-mismatch', probe(), overHttps],
    ['over HTTPS, against a plain scrape', 'down scheme-mismatch', probe({ scheme: 'HTTPS' })],
    ['over HTTPS, which says nothing of tokens', 'wired', probe({ scheme: 'HTTPS' }), overHttps],
    ['of another port', 'wired', probe({ port: 8081 })],
    ['of loopback', 'wired', probe({ host: '127.0.0.1' })],
    ['that only connects', 'wired', set('container', { livenessProbe: { tcpSocket: { port: 8080 } } })],
    ['with credentials', 'unknown listen auth', probe({ httpHeaders: [{ name: 'Authorization' }] })],
    ['of the port for health checks', 'wired', probe(), args('--health-probe-bind-address=:8080')],
    ['beside an unscraped port named metrics', 'unknown listen', probe(), declaring('metrics', 9090)],
    ['of /metrics, beside such a port', 'wired', probe({ path: '/metrics' }), declaring('metrics', 9090)],
    ['beside a switch that is off', 'unknown listen', probe(), variables({ APP_METRICS_ENABLED: 'false' })],
    ['beside a setting that has the metrics elsewhere', 'down wrong-port', probe(), args('--metrics-port=9090')],
    ['beside a listen flag that has moved', 'unknown wrong-port', probe(), args('--listen-address=:8097')],
    ['beside a listen flag for another declared port', 'wired', probe(), args('--listen=:80'), declaring('web', 80)],
    ['beside a flag for gRPC', 'wired', probe(), args('--grpc-port=9095')],
  ]);
});

describe('a listen setting', () => {
  cases([
    [
      'that is absent, whatever the port is called',
      'wired',
      set('container', { ports: [{ name: 'metrics', containerPort: 8080 }] }),
    ],
    ['in a flag', 'wired', args('--listen-address=:8080')],
    ['in a variable', 'wired', variables({ HTTP_PORT: '8080' })],
    ['in a list of URLs', 'wired', variables({ APP_LISTEN_URLS: 'http://127.0.0.1:81,http://0.0.0.0:8080' })],
    ['in an HTTPS URL', 'unknown scheme-mismatch', variables({ APP_LISTEN_URLS: 'https://0.0.0.0:8080' })],
    ['in the last command of a script', 'wired', script('set -e\nmigrate\nexec app \\\n  --port 8080')],
    ['in YAML', 'wired', file('/etc/app.yaml', 'server:\n  listen_port: 8080')],
    ['in an INI file', 'wired', file('/etc/app.ini', '[http]\nport = 8080')],
    ["in nginx's syntax", 'wired', file('/etc/app.conf', 'server {\n  listen 8080;\n}')],
    ['that binds every interface, whatever its name', 'wired', variables({ ASPNETCORE_URLS: 'http://+:8080' })],
    ['of a database itself', 'unknown listen', app(6379), args('--port=6379')],
    ['on loopback, in two variables', 'down loopback-bind', variables({ HOST: '127.0.0.1', PORT: '8080' })],
    [
      'that a gRPC probe calls',
      'unknown listen',
      args('--port=8080'),
      set('container', { readinessProbe: { grpc: { port: 8080 } } }),
    ],
    ['beside a switch in its file', 'unknown listen', file('/a.yaml', 'metrics: {enabled: false, port: 8080}')],
    ['beside a path in its file', 'unknown wrong-path', file('/a.yaml', 'metrics: {path: /stats, port: 8080}')],
    ['beside the path of a peer', 'wired', file('/a.yaml', 'port: 8080\njobs: [{metrics_path: /stats}]')],
    ['for a database', 'wired', variables({ DB_PORT: '8080' })],
    ['for something that the program calls', 'unknown loopback-bind', args('--backend-url=http://localhost:8080')],
    ['on loopback', 'down loopback-bind', probe(), args('--listen-address=127.0.0.1:8080')],
    ['with a host of its own on loopback', 'down loopback-bind', args('--bind', 'localhost', '--port', '8080')],
    [
      'on loopback, in a file that a flag names',
      'down loopback-bind',
      args('-f', '/a.yaml'),
      file('/a.yaml', 'listen: localhost:8080'),
    ],
    ['on loopback, in a file that it may not read', 'unknown loopback-bind', file('/a.yaml', 'listen: localhost:8080')],
    ['beside a sign of TLS', 'unknown listen tls auth', args('--port=8080', '--tls-cert-file=/tls.crt')],
    ['beside TLS that is off', 'wired', args('--port=8080', '--tls=false')],
    ['beside TLS towards a database', 'wired', args('--port=8080', '--db-tls=true')],
    ["spelt as kubebuilder's, whose default is HTTPS", 'wired', args('--metrics-bind-address=:8080')],
    ['beside a sign of authentication', 'unknown listen auth', args('--port=8080', '--basic-auth-file=/users')],
    ['of a proxy', 'unknown listen auth', args('--listen-address=:8080', '--upstream=http://127.0.0.1:9100')],
    ["beside a database's password", 'wired', args('--port=8080'), variables({ DB_PASSWORD: 'x' })],
    [
      'with an HTTPS scrape that trusts no CA',
      'unknown tls-untrusted',
      args('--port=8080'),
      endpoint({ scheme: 'https' }),
    ],
  ]);

  test('in a Secret is not read', () => {
    const secret = [
      add('Secret/shop/s', { stringData: { a: 'listen: localhost:8080' } }),
      mount('/s', { secret: { secretName: 's' } }),
    ];
    expect(outcomeOf(app(), args('-f', '/s/a'), secret)).toBe('wired');
  });

  test('in a file that an init container copies counts', () => {
    const copied = (s) => {
      s.pod.initContainers = [{ name: 'copy', volumeMounts: s.container.volumeMounts }];
      s.container.volumeMounts = s.container.volumeMounts.slice(1);
    };
    expect(outcomeOf(app(), file('/in/a.yaml', 'metrics: {port: 8080}'), mount('/out', { emptyDir: {} }), copied)).toBe(
      'up',
    );
  });

  test.each([
    ['--listen=127.0.0.1:8080', 'pass --listen=0.0.0.0:8080'],
    [
      '--listen-urls=http://localhost:8080,http://localhost:81',
      'pass --listen-urls=http://0.0.0.0:8080,http://localhost:81',
    ],
  ])('%s is mended in its own form', (flag, fix) => {
    expect(check(app(), args(flag)).findings).toMatchObject([{ fix }]);
  });

  test('names the setting that leaves the scheme open', () => {
    expect(check(app(), args('--metrics-port=8080', '--cert-path=/c')).scrapes[0].unknowns[0].reason).toContain(
      '--cert-path',
    );
  });

  test('passes with assumptions that say what was not seen', () => {
    expect(check(app(), args('--metrics-port=8080')).scrapes[0].assumptions).toEqual([
      '--metrics-port is where container app of Deployment/shop/cart serves metrics',
      'port 8080 of Deployment/shop/cart is plain HTTP, because nothing in the pod mentions TLS',
      'port 8080 of Deployment/shop/cart needs no credentials, because nothing in the pod mentions authentication',
    ]);
  });
});

describe('annotations', () => {
  cases([
    ['on the pod', 'up', annotated({ port: '8080' })],
    ['on the Service', 'up', annotated({ port: '8080' }, 'service')],
    ['that turn scraping off', 'wired', annotated({ port: '8080', scrape: 'false' })],
    ['with another scheme', 'unknown scheme-mismatch', annotated({ port: '8080', scheme: 'https' })],
    ['with another scheme than a probe', 'up', annotated({ port: '8080', scheme: 'https' }), probe()],
    ["with the Service's own port", 'wired', annotated({ port: '443' }, 'service'), probe()],
  ]);
});

describe('a path', () => {
  cases([
    ['that nothing names', 'wired', args('--metrics-port=8080'), path('/stats')],
    ['that only a health probe has', 'wired', probe(), path('/ready')],
    ['that an annotation names', 'up', annotated({ port: '8080', path: '/stats' }), path('/stats')],
    ['that a flag names', 'up', args('--metrics-port=8080', '--metrics-path=/stats'), path('/stats')],
    [
      'that a file names',
      'up',
      args('--metrics-port=8080'),
      file('/a.yaml', 'route: /api/metrics'),
      path('/api/metrics'),
    ],
    ['/metrics, against an annotation', 'unknown wrong-path', probe(), annotated({ path: '/stats' })],
    ['/metrics, against a flag', 'unknown wrong-path', probe(), args('--metrics-path=/stats')],
    ['/metrics, against a probe', 'unknown wrong-path', probe({ path: '/api/metrics' })],
    [
      'with parameters, against a probe',
      'unknown listen',
      probe({ path: '/metrics' }),
      endpoint({ path: '/probe', params: { a: ['b'] } }),
    ],
  ]);
});

testRule('port-in-doubt', {
  warns: {
    'an annotation with another port than the probe': [app(), probe(), annotated({ port: '9300' })],
    'a port that the pod never mentions': [app(), targetPort(7601)],
  },
  silent: {
    'a pod that declares no ports': [app(8080, { ports: [] })],
    'a port that a file mentions': [app(), targetPort(7601), file('/a.txt', 'the stats are on 7601')],
    'an annotation for a port that is scraped too': [
      app(),
      probe(),
      annotated({ port: '9300' }),
      (s) => s.service.spec.ports.push({ name: 'more', port: 9300 }) && s.monitor.spec.endpoints.push({ port: 'more' }),
    ],
  },
});

const probing = [app(9115, { image: 'prom/blackbox-exporter' }), path('/probe')];
testRule('probe-target-missing', {
  warns: { 'no parameter': probing },
  up: {
    'a parameter': [...probing, endpoint({ params: { target: ['a'] } })],
    'a relabeling': [...probing, endpoint({ relabelings: [{ targetLabel: '__param_target', replacement: 'a' }] })],
  },
});

describe("a loopback bind on the host's network", () => {
  const closed = [app(), args('--metrics-addr=127.0.0.1:8080'), set('pod', { hostNetwork: true })];
  const beside = (container, hostNetwork = true) =>
    add('Pod/other/relay', { spec: { hostNetwork, containers: [{ name: 'relay', ...container }] } });
  const ports = [{ containerPort: 8080 }];

  test.each([
    ['a relay on the same network', 'unknown listen', beside({ args: ['TCP-LISTEN:8080,fork', 'TCP:127.0.0.1:8080'] })],
    ['a pod there that declares the port', 'unknown listen', beside({ ports })],
    ['a twin that is closed too', 'down loopback-bind', beside({ ports, args: ['--listen=localhost:8080'] })],
    ['a pod with a network of its own', 'down loopback-bind', beside({ ports }, false)],
  ])('beside %s is %s', (_, expected, neighbour) => {
    expect(outcomeOf(closed, neighbour)).toBe(expected);
  });
});
