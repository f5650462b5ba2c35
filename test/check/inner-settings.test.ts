/** Settings that put a scrape in doubt, inside a script, a list of options, or a file of blocks or tags. */
import { describe, expect, test } from 'vitest';
import { add, app, args, file, meta, mount, probe, set, variables } from './support/changes';
import { casesAfter, outcomeOf } from './support/outcome';
import { check } from './support/setup';

const annotated = meta('template', { annotations: { 'prometheus.io/port': '8080' } });
const script = (text: string) => set('container', { command: ['sh', '-c', text] });
const runs = (path: string) => set('container', { command: [path] });
const cases = casesAfter(app(), annotated);

describe('the scraped port on loopback', () => {
  const warned = 'unknown loopback-bind';
  const client = file('/ask.sh', 'ask --address 127.0.0.1:8080');
  const inLaterDocument = file('/a.yaml', 'workers: 2\n---\nserver:\n  listen: 127.0.0.1:8080');
  const runsClient = { exec: { command: ['sh', '/ask.sh'] } };
  cases([
    ['as a plain argument', warned, args('serve', '127.0.0.1:8080')],
    ["in a flag's value", warned, args('--set', 'server.addr=127.0.0.1:8080')],
    ['in a variable with options', warned, variables({ GUNICORN_CMD_ARGS: '--workers 2 --bind=127.0.0.1:8080' })],
    ['in a script that ends in a wait', warned, script('app --listen 127.0.0.1:8080 &\nwait')],
    ['in a mounted script', warned, runs('/run.sh'), file('/run.sh', 'exec app --listen 127.0.0.1:8080')],
    ["in a script that the image's entrypoint may run", warned, file('/start.bash', 'app --listen 127.0.0.1:8080')],
    [
      'in a script that a probe runs too',
      warned,
      runs('/ask.sh'),
      client,
      set('container', { startupProbe: runsClient }),
    ],
    ['in a later document', warned, inLaterDocument],
    ['in a later document of a file that a flag names', warned, inLaterDocument, args('--config=/a.yaml')],
    ['in a block on one line', warned, file('/a.hcl', 'telemetry { addr = "127.0.0.1:8080" }')],
    ['in XML', warned, file('/a.xml', '<app><addr>127.0.0.1:8080</addr></app>')],
    ['in attributes', 'unknown listen', file('/a.xml', '<Connector address="127.0.0.1" port="8080"/>')],
    ['in JSON with no space', 'unknown listen', file('/a.json', '{"stats":{"host":"127.0.0.1","port":8080}}')],
    ['in two variables', 'unknown listen', variables({ ROCKET_ADDRESS: '127.0.0.1', ROCKET_PORT: '8080' })],
    ['is not shown by the host of another port', 'up', variables({ CACHE_HOST: '127.0.0.1', CACHE_PORT: '6379' })],
    ['is not shown by a comment', 'up', file('/a.conf', '# listen 127.0.0.1:8080\nworkers 2')],
    ['is not shown by a call', 'up', script('app &\nuntil curl -s localhost:8080; do sleep 1; done\nwait')],
    ["is not shown by a probe's script", 'up', client, set('container', { livenessProbe: runsClient })],
    ["is not shown by a hook's script", 'up', client, set('container', { lifecycle: { preStop: runsClient } })],
    ['is not shown by a later document about a peer', 'up', file('/a.yaml', 'a: 1\n---\ncache: 127.0.0.1:6379')],
  ]);

  test('is named without the text around it', () => {
    expect(check(app(), args('serve', '127.0.0.1:8080')).findings.map(({ message }) => message)).toEqual([
      'an address has port 8080 on loopback, so container app may not be reachable from outside its pod',
    ]);
  });
});

describe('a switch', () => {
  cases([
    ['among Java options', 'unknown listen', variables({ JAVA_OPTS: '-Xmx1g -Dmetrics.enabled=false' })],
    ['among feature gates', 'unknown listen', args('--feature-gates=Tracing=true,Metrics=false')],
    ['in a list of disabled parts', 'unknown listen', args('--disable=ui,metrics')],
    ['in a script', 'unknown listen', script('app --metrics=false &\nwait')],
    ['in a block', 'unknown listen', file('/a.hcl', 'metrics {\n  enabled = false\n}')],
    ['in XML', 'unknown listen', file('/a.xml', '<app><prometheus><enabled>false</enabled></prometheus></app>')],
    ['in a later document', 'unknown listen', file('/a.yml', 'workers: 2\n---\nmetrics:\n  enabled: false')],
    ['that chooses another format', 'unknown listen', args('--metrics-type=statsd')],
    ['that is on', 'up', file('/a.hcl', 'metrics {\n  enabled = true\n}')],
    ['in the block after that of the metrics', 'up', file('/a.hcl', 'metrics {\n}\nui {\n  enabled = false\n}')],
  ]);
});

describe('a sign of TLS', () => {
  const secure = 'unknown tls auth';
  cases([
    ['in a later document', secure, file('/a.yaml', 'workers: 2\n---\nmetrics:\n  tls: true')],
    ['after the port', secure, file('/nginx.conf', 'server {\n  listen 8080 ssl;\n}')],
    ['in the name of the port', secure, file('/a.xml', '<app><https_port>8080</https_port></app>')],
    ['as the scheme of the metrics', 'unknown listen tls auth', args('--metrics-scheme=https')],
    ['that is not disabled', secure, args('--disable-tls=false')],
    ['that is disabled', 'up', args('--tls-disable=true')],
    ['after another port', 'up', file('/nginx.conf', 'server {\n  listen 8443 ssl;\n}')],
    ["for a client's trust", 'up', variables({ SSL_CERT_FILE: '/ca.pem', SSL_VERIFY: 'true' })],
    ['for a password or a cookie', 'up', variables({ APP_SECURE_PASSWORD: 'yes', SECURE_COOKIE: 'true' })],
  ]);
});

describe("a certificate beside the metrics' own server", () => {
  const flags = args('--metrics-port=8080', '--cert-dir=/certs');
  const ports = [
    { name: 'metrics', containerPort: 8080 },
    { name: 'webhook', containerPort: 10250 },
  ];
  cases([
    ['may be its own', 'unknown tls auth', flags],
    ["is likelier the webhook's", 'wired', flags, set('container', { ports })],
  ]);
});

describe('a probe that runs a client', () => {
  const calls = (text: string) => set('container', { readinessProbe: { exec: { command: ['sh', '-c', text] } } });
  cases([
    ['over HTTPS', 'unknown scheme-mismatch', calls('curl -k https://localhost:8080/ready')],
    ['with a host name', 'unknown listen', calls('curl -H "Host: shop.example.com" localhost:8080')],
    ['with a login', 'unknown auth', calls('curl -u "admin:$PASSWORD" http://localhost:8080')],
    ['plainly', 'up', calls('curl http://localhost:8080/ready')],
    ['for another port', 'up', calls('curl -k https://localhost:8443/ready')],
  ]);
});

describe('a faint sign', () => {
  const inSecret = [
    add('Secret/shop/settings', { stringData: { 'app.yaml': 'port: 1' } }),
    mount('/etc/app', { secret: { secretName: 'settings' } }),
  ];
  cases([
    ['telemetry that is off', 'wired', variables({ TELEMETRY_ENABLED: 'false' })],
    ['TLS of some part', 'wired', variables({ SHOP_TLS_ENABLED: 'true' })],
    ['a prefix for every path', 'wired', variables({ CONTEXT_PATH: '/shop' })],
    ['a probe over loopback', 'wired', probe({ host: '127.0.0.1' })],
    ["a config file among a Secret's keys", 'wired', ...inSecret],
    ['does not outweigh a flag', 'up', args('--metrics-port=8080'), variables({ TELEMETRY_ENABLED: 'false' })],
  ]);
});

test.each([
  ['/a.yaml', 'workers: 2\n---\nmetrics:\n  port: 8080'],
  ['/start.sh', 'app --metrics-port=8080'],
])('what %s may say for a scrape does not make it up', (path, text) => {
  expect(outcomeOf(app(), file(path, text))).toBe('wired');
});

test('a known program that only sleeps is not up', () => {
  const exporter = app(9100, { image: 'prom/node-exporter:v1.9.0' });
  expect(outcomeOf(exporter)).toBe('up');
  expect(outcomeOf(exporter, set('container', { command: ['sleep'], args: ['infinity'] }))).toBe('unknown listen');
});

describe('Traefik, set up by variables', () => {
  const given = { TRAEFIK_ENTRYPOINTS_METRICS_ADDRESS: ':9100', TRAEFIK_METRICS_PROMETHEUS_ENTRYPOINT: 'metrics' };
  const outcome = (...changes) => outcomeOf(app(9100, { image: 'traefik:v3.4' }), variables(given), ...changes);

  test('obeys them', () => expect(outcome()).not.toMatch(/^(down|unknown)/));
  test('ignores them beside a flag', () => expect(outcome(args('--log.level=INFO'))).toBe('unknown listen'));
  test('may route by hand', () => {
    expect(outcome(variables({ ...given, TRAEFIK_METRICS_PROMETHEUS_MANUALROUTING: 'true' }))).toBe('unknown listen');
  });
});
