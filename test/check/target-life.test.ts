/** Reserved labels, redirects, init containers, projected tokens, a class's files and old versions. */
import { expect, test } from 'vitest';
import { TOKEN_DIR } from '../../src/kube/well-known';
import {
  all,
  args,
  chartOnly,
  component,
  endpoint,
  mount,
  plain,
  podMonitor,
  proxy,
  relabelings,
  set,
  spec,
  stranger,
  tokenSecret,
} from './support/changes';
import { check, errors, verdicts } from './support/setup';
import { testRule } from './support/test-rule';

const sets = (targetLabel, replacement) => relabelings({ targetLabel, replacement });
const address = (replacement) =>
  relabelings({ sourceLabels: ['__address__'], targetLabel: '__address__', replacement });
const dotted = endpoint({ path: '/./metrics' });
const noRedirects = endpoint({ followRedirects: false });
const version = (text) => spec('prometheus', { version: text });
const classFile = spec('prometheus', {
  scrapeClasses: [{ name: 'a', default: true, tlsConfig: { caFile: '/etc/prometheus/secrets/mesh/ca.crt' } }],
});
const init = (container) => set('pod', { initContainers: [{ name: 'setup', ...container }] });
const portless = all(podMonitor, endpoint({ port: undefined }));

test.each([
  ['a timeout above the interval', [sets('__scrape_timeout__', '1h')], 'relabel-drops-target'],
  ['an interval below the timeout', [sets('__scrape_interval__', '5s')], 'relabel-drops-target'],
  ['an interval that is no duration', [sets('__scrape_interval__', 'soon')], 'relabel-drops-target'],
  ['an interval of 0', [sets('__scrape_interval__', '0s')], 'relabel-drops-target'],
  ['no timeout label', [relabelings({ action: 'labeldrop', regex: '__scrape_timeout__' })], 'relabel-drops-target'],
  ['a second port on the address', [address('$1:9090')], 'relabel-drops-target'],
  ['a redirect that is not followed', [dotted, noRedirects], 'wrong-path'],
  ['a doubled slash that is not followed', [endpoint({ path: '//metrics' }), noRedirects], 'wrong-path'],
  ['a component, which redirects nothing', [component, dotted], 'wrong-path'],
  ['an init container beside a known program', [portless, init()], 'wrong-port'],
  ["a class's missing file, over HTTP", [plain, classFile], 'collector-file-missing'],
  ["a class's missing file, whatever listens", [args(), classFile], 'collector-file-missing'],
])('down: %s', (_, changes, rule) => {
  expect(errors(check(...changes))).toEqual([rule]);
});

test.each([
  ['a longer interval', [sets('__scrape_interval__', '2m')]],
  ['a redirect', [dotted]],
  ["the proxy's redirect", [proxy(), endpoint({ path: '/a/../metrics' })]],
  ['no redirect to follow', [noRedirects]],
  ['an init container that the port leaves out', [podMonitor, init()]],
  [
    'one that a rule drops',
    [
      portless,
      init(),
      relabelings({ action: 'drop', sourceLabels: ['__meta_kubernetes_pod_container_init'], regex: 'true' }),
    ],
  ],
  ['an old Prometheus that has all that is used', [version('v2.20.0')]],
])('up: %s', (_, changes) => {
  expect(check(...changes)).toMatchObject({ scrapes: [{ verdict: 'up' }], findings: [] });
});

test.each([
  ['a new interval, and no collector', [plain, chartOnly, sets('__scrape_interval__', '5s')], 'relabel'],
  ['a path with dots, on any other program', [stranger, dotted], 'listen'],
  [
    "a volume in place of the collector's token",
    [spec('prometheus', { volumeMounts: [{ mountPath: TOKEN_DIR }] })],
    'discover',
  ],
  ['authorization before 2.26', [tokenSecret, version('v2.25.0')], 'auth'],
  ['followRedirects before 2.26', [dotted, noRedirects, version('v2.25.0')], 'listen'],
  ['the timeout as a label before 2.30', [sets('__scrape_timeout__', '1h'), version('v2.29.0')], 'relabel'],
  ['node metadata before 2.37', [spec('monitor', { attachMetadata: { node: true } }), version('v2.36.0')], 'discover'],
  [
    'maxVersion before 2.41',
    [endpoint({ tlsConfig: { insecureSkipVerify: true, maxVersion: 'TLS11' } }), version('2.40')],
    'tls',
  ],
])('unknown: %s', (_, changes, hop) => {
  expect(check(...changes).scrapes).toMatchObject([{ verdict: 'unknown', hops: { [hop]: 'unknown' } }]);
});

testRule('query-in-path', {
  warns: { 'a program that we do not know': [args(), endpoint({ path: '/metrics?format=text' })] },
  up: { params: endpoint({ params: { format: ['text'] } }) },
});

testRule('init-container-target', {
  warns: {
    'no port in the endpoint': [portless, args(), init()],
    'a port of the same name': [podMonitor, args(), init({ ports: [{ name: 'metrics', containerPort: 9000 }] })],
  },
  silent: { 'a sidecar': [portless, args(), init({ restartPolicy: 'Always' })] },
});

const CA = { configMap: { name: 'kube-root-ca.crt' } };
const token = (fields = {}) => ({ serviceAccountToken: { path: 'token', ...fields } });
const projects = (...sources) => mount(TOKEN_DIR, { projected: { sources } });

testRule('token-unusable', {
  down: {
    'another audience': projects(token({ audience: 'vault' }), CA),
    'no CA': projects(token()),
    'another file name': projects(token({ path: 'jwt' }), CA),
  },
  unknown: {
    "what may be the API server's audience": projects(token({ audience: 'https://kubernetes.default.svc' }), CA),
  },
  up: {
    'the usual projection': projects(token(), CA),
    'another audience in another folder': mount('/vault', { projected: { sources: [token({ audience: 'vault' })] } }),
    'no token to review': [plain, projects(token({ audience: 'vault' }), CA)],
  },
});

test("a keepequal of the pod's name with itself keeps the target", () => {
  const rule = { action: 'keepequal', sourceLabels: ['__meta_kubernetes_pod_name'], targetLabel: 'pod' };
  expect(verdicts(check(relabelings(rule)))).toEqual(['up']);
});
