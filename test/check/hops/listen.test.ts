import { expect, test } from 'vitest';
import { TOKEN_DIR } from '../../../src/kube/well-known';
import {
  add,
  all,
  args,
  dialect,
  endpoint,
  env,
  kueue,
  mount,
  partial,
  path,
  plain,
  podMonitor,
  proxy,
  set,
  targetPort,
  without,
} from '../support/changes';
import { type Change, check, type Loose } from '../support/setup';
import { testRule } from '../support/test-rule';

const SECURE = '--metrics-secure=true';
const binds = (address: string, ...rest: string[]) => args(SECURE, `--metrics-bind-address=${address}`, ...rest);
const more =
  (...words: string[]): Change =>
  (s) =>
    s.container.args.push(...words);
const field = (name: string, fieldPath: string) => env({ name, valueFrom: { fieldRef: { fieldPath } } });
const shell = (script: string) => set('container', { command: ['/bin/sh', '-c'], args: [script] });
const sidecar =
  (container: Loose): Change =>
  (s) =>
    s.pod.containers.push({ name: 'sidecar', ...container });
const secretVariable = { name: 'KEY', valueFrom: { secretKeyRef: { name: 'keys', key: 'a' } } };

testRule('pod-cannot-start', {
  down: {
    'no ServiceAccount': without('account'),
    'no Secret for a volume': mount('/keys', { secret: { secretName: 'keys' } }),
    'no key for a projected volume': [
      add('ConfigMap/shop/map'),
      mount('/map', { projected: { sources: [{ configMap: { name: 'map', items: [{ key: 'a', path: 'a' }] } }] } }),
    ],
    'no Secret for a variable': env(secretVariable),
    'no ConfigMap for an init container': set('pod', {
      initContainers: [{ name: 'init', envFrom: [{ configMapRef: { name: 'map' } }] }],
    }),
  },
  up: {
    'an optional Secret': mount('/keys', { secret: { secretName: 'keys', optional: true } }),
    'a volume that nothing mounts': set('pod', { volumes: [{ name: 'keys', secret: { secretName: 'keys' } }] }),
    "another container's variable": sidecar({ env: [secretVariable] }),
    "the cluster's CA, which every namespace has": mount('/ca', { configMap: { name: 'kube-root-ca.crt' } }),
  },
});

test('in a chart, what the pod needs is assumed, and the report says so', () => {
  const [scrape] = check(partial, without('account'), env(secretVariable)).scrapes;
  expect(scrape.verdict).toBe('up');
  expect(scrape.assumptions).toEqual(
    expect.arrayContaining(['ServiceAccount/shop/cart exists', 'Secret/shop/keys exists']),
  );
});

test('a long run of digits in an address is refused', () => {
  expect(check(binds(`${'1'.repeat(120_000)}x `)).findings).toMatchObject([{ rule: 'process-exits' }]);
});

testRule('process-exits', {
  down: {
    'quotes inside the value': binds('":8443"'),
    'a port with no colon': binds('8443'),
    'a port out of range': binds(':84430'),
    'an undefined variable': binds(':$(PORT)'),
    'a variable defined after its use': [
      env({ name: 'ADDRESS', value: ':$(PORT)' }, { name: 'PORT', value: '8443' }),
      binds('$(ADDRESS)'),
    ],
    'a shell variable with no shell': [env({ name: 'PORT', value: '8443' }), binds(':${PORT}')],
    'two flags in one argument': args(`--metrics-bind-address=:8443 ${SECURE}`),
    'a flag and its value in one argument': args('--metrics-bind-address :8443', SECURE),
    'any such flag, in a known program': more('--zap-log-level debug'),
    'a last flag with no value': args(SECURE, '--metrics-bind-address'),
    'a boolean that Go refuses': more('--metrics-secure=yes'),
    "the health probes' port": more('--health-probe-bind-address=:8443'),
    'one dash for pflag': [plain, dialect('karmada'), args('-metrics-bind-address=:8443')],
    'a certificate file that is not mounted': proxy('--tls-cert-file=/tls.crt', '--tls-private-key-file=/tls.key'),
    "Kueue's gates in two places": [kueue('featureGates: {A: true}'), more('--feature-gates=B=true')],
    "Kueue's certificate, not mounted": kueue('internalCertManagement: {enable: false}'),
  },
  unknown: {
    'a placeholder for envsubst': binds('${ADDRESS:=:8443}'),
    'a port from a Secret': [partial, env(secretVariable), binds(':$(KEY)')],
    'variables from a ConfigMap that is elsewhere': [
      partial,
      set('container', { envFrom: [{ configMapRef: { name: 'map' } }] }),
      binds(':$(PORT)'),
    ],
    'a certificate directory with nothing mounted': more('--metrics-cert-path=/certs'),
    'a script that ends in a loop': shell(`while :; do /manager --metrics-bind-address=:8443 ${SECURE}; done`),
  },
  up: {
    'values as separate arguments': args('--metrics-bind-address', ':8443', '--metrics-secure'),
    'one dash': args('-metrics-bind-address=:8443', '-metrics-secure'),
    'flags in command': set('container', { command: ['/manager', '--metrics-bind-address=:8443'], args: [SECURE] }),
    'a variable': [env({ name: 'PORT', value: '8443' }), binds(':$(PORT)')],
    'a variable from a ConfigMap': [
      add('ConfigMap/shop/map', { data: { PORT: '8443' } }),
      set('container', { envFrom: [{ prefix: 'M_', configMapRef: { name: 'map' } }] }),
      binds(':$(M_PORT)'),
    ],
    'one command in a shell': [
      env({ name: 'PORT', value: '8443' }),
      shell(`exec /manager --metrics-bind-address=":$PORT" ${SECURE}`),
    ],
    'the last command of a script': shell(`setup\n/manager --metrics-bind-address=:8443 ${SECURE}`),
    'a value with spaces': more('--banner=hello world'),
    "Kueue's default address": [kueue(''), endpoint({ honorLabels: true })],
  },
});

const automount = (part: 'pod' | 'account', value: boolean) => set(part, { automountServiceAccountToken: value });

testRule('token-not-mounted', {
  down: {
    'off on the pod': automount('pod', false),
    'off on the account': automount('account', false),
    'off for a manager that serves plain HTTP': [plain, automount('pod', false)],
    'off for a proxy': [proxy(), automount('pod', false)],
  },
  silent: { 'a kubeconfig': [automount('pod', false), more('--kubeconfig=/kubeconfig')] },
  up: {
    'the pod overrides the account': [automount('account', false), automount('pod', true)],
    'a projected token': [
      automount('pod', false),
      mount(TOKEN_DIR, {
        projected: {
          sources: [{ serviceAccountToken: { path: 'token' } }, { configMap: { name: 'kube-root-ca.crt' } }],
        },
      }),
    ],
    'a program that needs no API server': [
      plain,
      dialect('karmada'),
      args('--metrics-bind-address=:8443'),
      automount('pod', false),
    ],
  },
});

const after = (...words: string[]) => args(...words, '--metrics-bind-address=:8443', SECURE);

testRule('flags-not-parsed', {
  down: {
    'a boolean with a separate value': after('--leader-elect', 'true'),
    'a stray word': after('--v=2', 'run'),
    'two dashes': after('--v=2', '--'),
    'with the port in a variable': [
      env({ name: 'METRICS_PORT', value: '8443' }),
      args('--leader-elect', 'true', '--metrics-bind-address=:$(METRICS_PORT)', SECURE),
    ],
  },
  unknown: {
    'a flag that may be a boolean': after('--verbose', 'true'),
    'a word that may be a subcommand': after('start'),
  },
  up: {
    'a stray word after the flags': more('--leader-elect', 'true'),
    'a flag that takes a value': after('--zap-log-level', 'debug'),
    'pflag, which skips the word': [
      plain,
      args('--leader-elect', 'true', '--diagnostics-address=:8443', '--insecure-diagnostics'),
    ],
  },
});

testRule('metrics-disabled', {
  down: {
    'address 0': binds('0'),
    'a later 0': more('--metrics-bind-address=0'),
    "the stated dialect's default": [dialect('kubebuilder'), args('--leader-elect')],
    'a config file': kueue('metrics: {bindAddress: "0"}'),
    'behind a proxy': [proxy(), args('--metrics-bind-address=0')],
  },
  unknown: {
    'port 0, which is a random one': binds(':0'),
    'no flags': args(),
    'a switch of an unknown program': args('--metrics-port=8443', '--disable-metrics'),
  },
  up: { 'an earlier 0': after('--metrics-bind-address=0') },
});

testRule('loopback-bind', {
  down: {
    '127.0.0.1': binds('127.0.0.1:8443'),
    '127.1.2.3': binds('127.1.2.3:8443'),
    localhost: binds('localhost:8443'),
    '::1': binds('[::1]:8443'),
    'the last of two flags': more('--metrics-bind-address=localhost:8443'),
    'a port from a variable that names metrics': [
      env({ name: 'METRICS_PORT', value: '8443' }),
      binds('127.0.0.1:$(METRICS_PORT)'),
    ],
    'a flag that overrides a variable': [env({ name: 'METRICS_ADDR', value: ':8443' }), binds('127.0.0.1:8443')],
    'an unknown program': args('--metrics-addr=127.0.0.1:8443'),
    "an unknown program's variable": [args(), env({ name: 'METRICS_BIND_ADDRESS', value: 'localhost:8443' })],
    'a host flag of its own': args('--metrics-host=127.0.0.1', '--metrics-port=8443'),
    'a config file': kueue('metrics: {bindAddress: "127.0.0.1:8443"}'),
    'a scrape that goes round the proxy': [proxy(), targetPort(8080)],
  },
  unknown: {
    'a fixed address': binds('10.0.0.1:8443'),
    "the node's address": [field('IP', 'status.hostIP'), binds('$(IP):8443')],
  },
  up: {
    '0.0.0.0': binds('0.0.0.0:8443'),
    '::': binds('[::]:8443'),
    "the pod's address": [field('IP', 'status.podIP'), binds('[$(IP)]:8443')],
    'behind a proxy': proxy(),
  },
});

test('a loopback finding gives the address and the flag to pass', () => {
  expect(check(binds('127.0.0.1:8443')).findings).toMatchObject([
    {
      object: 'Deployment/shop/cart',
      message: expect.stringContaining('binds 127.0.0.1:8443'),
      fix: 'pass --metrics-bind-address=:8443',
    },
  ]);
});

testRule('wrong-port', {
  down: {
    'a declared port that the flag does not bind': binds(':8080'),
    'a Service port with no targetPort': set('servicePort', { targetPort: undefined }),
    "the health probes' port": [more('--health-probe-bind-address=:8081'), targetPort(8081)],
    'the port of an overridden flag': more('--metrics-bind-address=:8080'),
    'the port of an overridden variable': [
      env({ name: 'METRICS_PORT', value: '8443' }),
      binds(':$(METRICS_PORT)', '--metrics-bind-address=:8080'),
    ],
    'an empty address, which is :8080': binds(''),
    'a webhook Service with the same labels and port name': (s) =>
      Object.assign(s.copy(s.service, 'hooks').spec.ports[0], { targetPort: 9443 }),
    'no port, where a second is declared': [
      endpoint({ port: undefined }),
      (s) => s.container.ports.push({ containerPort: 8081 }),
    ],
    'no port, where none is declared': [podMonitor, endpoint({ port: undefined }), set('container', { ports: [] })],
    'an unknown program whose flag names metrics': args('--metrics-port=8080'),
    '--secure-port in a stated dialect': [dialect('kube-component'), args('--secure-port=10259')],
  },
  warns: {
    'a port that another flag names': binds(':8080', '--listen=:8443'),
    'a sidecar that may listen there': [sidecar({}), targetPort(9000)],
  },
  unknown: {
    '--port': args('--port=8080'),
    '--secure-port': args('--secure-port=10259', '--cert-dir=/certs'),
    'a sidecar that declares the port': [sidecar({ ports: [{ containerPort: 9000 }] }), targetPort(9000)],
    'an address that the program connects to': args('--prometheus-address=prometheus:9090'),
    'another path of an unknown program': [args('--metrics-port=8080'), endpoint({ path: '/probe' })],
  },
  up: { 'an empty address, scraped on 8080': [binds(''), targetPort(8080)] },
});

testRule('wrong-path', {
  down: {
    'another path': path('/stats'),
    'a trailing slash': path('/metrics/'),
    'a query, which Prometheus escapes': path('/metrics?format=text'),
    'a path that the proxy does not allow': proxy('--allow-paths=/healthz'),
  },
  unknown: { 'an unknown program': [args('--metrics-port=8443'), path('/stats')] },
  up: {
    'no leading slash': path('metrics'),
    'an empty path': path(''),
    params: endpoint({ params: { format: ['text'] } }),
    'a stated path': all(
      plain,
      args(),
      dialect({ dialect: 'none', port: 8443, mode: 'plain', path: '/stats' }),
      path('/stats'),
    ),
  },
});

testRule('broken-upstream', {
  down: {
    'another port': proxy('--upstream=http://127.0.0.1:8081/'),
    'HTTP to an HTTPS server': [proxy(), more(SECURE)],
    'HTTPS to an HTTP server': [proxy('--upstream=https://127.0.0.1:8080/'), more('--metrics-secure=false')],
    "a server on the pod's address only": [
      proxy(),
      field('IP', 'status.podIP'),
      args('--metrics-bind-address=$(IP):8080'),
    ],
  },
  unknown: { 'a server with no flags': [proxy(), args()], 'another host': proxy('--upstream=http://cart:8080/') },
  up: {
    localhost: proxy('--upstream=http://localhost:8080'),
    'a scaffold that kept its proxy': [proxy(), more('--webhook-cert-path=/certs')],
  },
});
