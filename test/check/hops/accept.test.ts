import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { TOKEN_FILE, TOKEN_SECRET } from '../../../src/kube/well-known';
import {
  add,
  all,
  certificate,
  chartOnly,
  collectors,
  endpoint,
  meta,
  noToken,
  partial,
  plain,
  podMonitor,
  relabelings,
  set,
  spec,
  tokenSecret,
  trusts,
  verified,
} from '../support/changes';
import { issue } from '../support/pki';
import { type Change, check, type Loose, verdicts } from '../support/setup';
import { testRule } from '../support/test-rule';

const ref = (name: string, key: string) => ({ name, key });
const secret = (stringData: Loose) => add('Secret/shop/mine', { stringData });
const tls = (fields: Loose) => endpoint({ tlsConfig: { insecureSkipVerify: true, ...fields } });
const basicAuth = all(
  secret({ user: 'u', password: 'p' }),
  endpoint({ basicAuth: { username: ref('mine', 'user'), password: ref('mine', 'password') } }),
);
const version = (name: string) => spec('prometheus', { version: name });
const deny = spec('prometheus', { arbitraryFSAccessThroughSMs: { deny: true } });
const classWithToken = spec('prometheus', {
  scrapeClasses: [{ name: 'own', default: true, authorization: { credentialsFile: TOKEN_FILE } }],
});

testRule('invalid-monitor', {
  down: {
    'a port that is a number': endpoint({ port: 443 }),
    'an interval with no unit': endpoint({ interval: '30' }),
    'a fractional interval': endpoint({ interval: '1.5m' }),
    'a scheme in mixed case': endpoint({ scheme: 'Https' }),
    'an unknown action': relabelings({ action: 'retain' }),
    'a quoted boolean': tls({ insecureSkipVerify: 'true' }),
    'no selector': spec('monitor', { selector: undefined }),
    'no endpoints field': spec('monitor', { endpoints: undefined }),
    'endpoints that are a map': (s) => spec('monitor', { endpoints: s.endpoint })(s),
    'no spec': set('monitor', { spec: undefined }),
    'a reference with no key': [noToken, endpoint({ authorization: { credentials: { name: 'token' } } })],
    'a name in upper case': meta('monitor', { name: 'Watcher' }),
    'a label value with a space': meta('monitor', { labels: { team: 'a b' } }),
    'a portNumber out of range': [podMonitor, endpoint({ portNumber: 70000 })],
    'a protocol listed twice': spec('monitor', { scrapeProtocols: ['PrometheusProto', 'PrometheusProto'] }),
  },
  up: {
    'a scheme in upper case': endpoint({ scheme: 'HTTPS' }),
    'an interval in two units': endpoint({ interval: '1m30s' }),
    'an empty interval': endpoint({ interval: '' }),
  },
});

testRule('unknown-field', {
  down: {
    'a token file on a PodMonitor': [podMonitor, endpoint({ authorization: undefined, bearerTokenFile: TOKEN_FILE })],
    'a CA file on a PodMonitor': [podMonitor, tls({ caFile: '/ca.crt' })],
    'a misspelt field': endpoint({ timeout: '5s' }),
    'a field at the wrong depth': spec('monitor', { interval: '5s' }),
    "Prometheus's own spelling": relabelings({ target_label: 'a' }),
  },
  up: {
    'an unknown field that is null': endpoint({ timeout: null }),
    'what the API server adds': [meta('monitor', { uid: 'x', managedFields: [{}] }), set('monitor', { status: {} })],
  },
});

const requirement =
  (fields: Loose): Change =>
  (s) =>
    Object.assign(s.monitor.spec.selector, { matchExpressions: [fields] });

testRule('invalid-endpoint', {
  down: {
    'an unknown operator': requirement({ key: 'a', operator: 'Equals', values: ['b'] }),
    'In with no values': requirement({ key: 'a', operator: 'In' }),
    'Exists with values': requirement({ key: 'a', operator: 'Exists', values: ['b'] }),
    'a regex as a label value': spec('monitor', { selector: { matchLabels: { scrape: 'c.*' } } }),
    'RoleSelector on an old Prometheus': [version('v2.16.0'), spec('monitor', { selectorMechanism: 'RoleSelector' })],
    'two kinds of credentials on a PodMonitor': [podMonitor, basicAuth],
    'authorization of type Basic': [tokenSecret, (s) => Object.assign(s.endpoint.authorization, { type: 'basic' })],
    'empty authorization on a PodMonitor': [podMonitor, endpoint({ authorization: {} })],
    'an empty bearerTokenSecret beside authorization on a PodMonitor': [
      podMonitor,
      endpoint({ bearerTokenSecret: { key: '' } }),
    ],
    'a CA given twice': tls({ caFile: '/ca', ca: { secret: ref('a', 'b') } }),
    'a CA from a Secret and a ConfigMap': tls({ ca: { secret: ref('a', 'b'), configMap: ref('a', 'b') } }),
    'a client certificate with no key': tls({ certFile: '/tls.crt' }),
    'maxVersion below minVersion': tls({ minVersion: 'TLS13', maxVersion: 'TLS12' }),
    'noProxy with no proxy': endpoint({ noProxy: 'localhost' }),
    'two proxies': endpoint({ proxyUrl: 'http://proxy', proxyFromEnvironment: true }),
    'OAuth2 with no client id': [
      noToken,
      endpoint({ oauth2: { clientId: {}, clientSecret: ref('a', 'b'), tokenUrl: 'https://idp' } }),
    ],
  },
  up: {
    'an empty bearerTokenSecret alone': [plain, endpoint({ bearerTokenSecret: { key: '' } })],
    'the empty structs that Go clients write': tls({ ca: {}, cert: {} }),
    RoleSelector: spec('monitor', { selectorMechanism: 'RoleSelector' }),
  },
});

testRule('operator-dependent', {
  warns: {
    'an empty bearerTokenSecret beside authorization': [tokenSecret, endpoint({ bearerTokenSecret: { key: '' } })],
    'authorization with no credentials': [plain, endpoint({ authorization: { type: 'Bearer' } })],
    'a group in a targetLabel for Prometheus 2': [version('v2.55.0'), relabelings({ targetLabel: 'a_${1}' })],
    'a group in a labelmap for Prometheus 2': [
      version('v2.55.0'),
      relabelings({ action: 'labelmap', regex: 'x_(.+)', replacement: 'y_$1' }),
    ],
  },
  up: {
    'a group in a labelmap for Prometheus 3': relabelings({ action: 'labelmap', regex: 'x_(.+)', replacement: 'y_$1' }),
    'a labelmap with no replacement': [version('v2.55.0'), relabelings({ action: 'labelmap', regex: 'x_(.+)' })],
  },
});

testRule('file-access-denied', {
  down: {
    'a token file': deny,
    'a CA file': [deny, tokenSecret, tls({ caFile: '/ca.crt' })],
    'a preset that forbids files': collectors(Collector.alloy({ namespace: 'monitoring' })),
  },
  unknown: { 'no collector in sight': chartOnly },
  up: { 'a token Secret': [deny, tokenSecret], 'a file that a scrape class names': [deny, noToken, classWithToken] },
});

const credentials = (name: string, key: string) =>
  all(noToken, endpoint({ authorization: { credentials: ref(name, key) } }));

testRule('reference-missing', {
  down: {
    'no such Secret': credentials('other', 'token'),
    'no such bearerTokenSecret': [noToken, endpoint({ bearerTokenSecret: ref('other', 'token') })],
    'an optional Secret': [noToken, endpoint({ bearerTokenSecret: { ...ref('other', 'token'), optional: true } })],
    "a Secret in the collector's namespace": [
      add('Secret/monitoring/other', { stringData: { token: 't' } }),
      credentials('other', 'token'),
    ],
    'no such key': [tokenSecret, credentials('token', 'bearer')],
    'no such key, in a chart': [partial, secret({ token: 't' }), credentials('mine', 'bearer')],
    'a key that cert-manager does not write': [partial, certificate('serving'), verified, trusts('serving', 'ca')],
    'the CA of an ACME certificate': [
      add('ClusterIssuer/ca', { spec: { acme: {} } }),
      certificate('serving'),
      verified,
    ],
    'a CA that skipped verification does not need': tls({ ca: { configMap: ref('bundle', 'ca.crt') } }),
    'the token of an account that does not exist': [
      add('Secret/shop/orphan', { type: TOKEN_SECRET.type, annotations: { [TOKEN_SECRET.account]: 'gone' } }),
      credentials('orphan', 'token'),
    ],
  },
  unknown: {
    'a Secret that may be elsewhere': [partial, credentials('other', 'token')],
    'a Secret shipped empty': [partial, secret({}), credentials('mine', 'token')],
  },
  up: {
    'a token that Kubernetes fills in': tokenSecret,
    'a Secret that a Certificate makes': [certificate('serving'), verified],
    'credentials with no name, which the operator passes over': [
      plain,
      endpoint({ authorization: { credentials: { key: 'token' } } }),
    ],
  },
});

const [client, stranger] = [issue('client'), issue('stranger')];
const ca = (text: string) => all(secret({ ca: text }), tls({ ca: { secret: ref('mine', 'ca') } }));
const pair = (key: string) =>
  all(
    secret({ crt: client.certificate, key }),
    tls({ cert: { secret: ref('mine', 'crt') }, keySecret: ref('mine', 'key') }),
  );

testRule('invalid-certificate', {
  down: {
    'a CA that is not PEM': ca('nonsense'),
    'a private key as the CA': [partial, ca(client.key)],
    "a Certificate's key as the CA": [certificate('serving'), verified, trusts('serving', 'tls.key')],
    "another certificate's key": pair(stranger.key),
    'a key that is not PEM': pair('nonsense'),
  },
  warns: { 'a stand-in value, in a chart': [partial, ca('REPLACE_ME')] },
  up: { 'a real CA': ca(client.certificate), 'a real pair': pair(client.key) },
});

testRule('timeout-exceeds-interval', {
  down: {
    'over its own interval': endpoint({ interval: '1m', scrapeTimeout: '61s' }),
    'over the default interval': endpoint({ scrapeTimeout: '31s' }),
    "over the collector's interval": [spec('prometheus', { scrapeInterval: '5s' }), endpoint({ scrapeTimeout: '10s' })],
  },
  unknown: { 'no interval and no collector': [chartOnly, plain, endpoint({ scrapeTimeout: '45s' })] },
  up: {
    'equal, in other units': endpoint({ interval: '1m', scrapeTimeout: '60s' }),
    'an interval below the default timeout': endpoint({ interval: '1s' }),
    "under the collector's longer interval": [
      spec('prometheus', { scrapeInterval: '2m' }),
      endpoint({ scrapeTimeout: '1m' }),
    ],
  },
});

testRule('invalid-relabeling', {
  down: {
    'replace with no targetLabel': relabelings({ sourceLabels: ['pod'] }),
    'a look-ahead, which RE2 lacks': endpoint({ metricRelabelings: [{ action: 'drop', regex: '(?!go_).*' }] }),
    'hashmod with no modulus': relabelings({ action: 'hashmod', targetLabel: 'shard' }),
    'labeldrop with sourceLabels': relabelings({ action: 'labeldrop', sourceLabels: ['a'], regex: 'a' }),
    'keepequal with a regex': relabelings({ action: 'keepequal', targetLabel: 'a', regex: 'a' }),
    'lowercase with a replacement': relabelings({ action: 'lowercase', targetLabel: 'a', replacement: 'b' }),
    'an action newer than Prometheus': [version('v2.40.0'), relabelings({ action: 'dropequal', targetLabel: 'pod' })],
    'a dotted label for Prometheus 2': [version('v2.55.0'), relabelings({ targetLabel: 'a.b' })],
  },
  up: {
    'a dotted label for Prometheus 3': relabelings({ targetLabel: 'a.b' }),
    'an action in title case': relabelings({ action: 'LabelDrop', regex: 'pod' }),
  },
});

const named = spec('monitor', { scrapeClass: 'mesh' });
const withClasses = (scrapeClasses) => Collector.custom({ namespace: 'obs', serviceAccountName: 'p', scrapeClasses });

testRule('unknown-scrape-class', {
  down: {
    'not on the Prometheus': named,
    'not on a preset with fixed classes': [tokenSecret, named, collectors(Collector.openShiftUserWorkload())],
    'not among those that a custom collector lists': [named, collectors(withClasses(['other']))],
  },
  unknown: {
    'a preset that may have it': [named, collectors(Collector.kubePrometheus())],
    'a custom collector that lists none': [named, collectors(withClasses(undefined))],
  },
  up: { defined: [named, spec('prometheus', { scrapeClasses: [{ name: 'mesh' }] })] },
});

test('one bad endpoint takes the others down, with one finding', () => {
  const report = check((s) => s.monitor.spec.endpoints.push({ port: 'other', interval: '1s', scrapeTimeout: '2s' }));
  expect(verdicts(report)).toEqual(['down', 'down']);
  expect(report.findings).toMatchObject([{ rule: 'timeout-exceeds-interval', scrapes: [0, 1] }]);
});

test.each([
  [{ interval: '1ms' }, 'unknown'],
  [{ scrapeTimeout: '99ms' }, 'unknown'],
  [{ scrapeTimeout: '100ms' }, 'up'],
  [{ scrapeTimeout: '0s' }, 'up'],
])('with the timing %o, the scrape is %s', (timing, verdict) => {
  expect(check(endpoint(timing)).scrapes[0].verdict).toBe(verdict);
});
