import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { TOKEN_DIR, TOKEN_FILE, TOKEN_SECRET } from '../../../src/kube/well-known';
import {
  add,
  all,
  args,
  bind,
  certificate,
  chartOnly,
  collectors,
  dialect,
  endpoint,
  noToken,
  partial,
  plain,
  podMonitor,
  policy,
  proxy,
  set,
  spec,
  tokenSecret,
  without,
} from '../support/changes';
import { check, type Loose, subject } from '../support/setup';
import { testRule } from '../support/test-rule';

const PROMETHEUS = subject('monitoring', 'prometheus');
const file = (path: string) => endpoint({ bearerTokenFile: path });
const mountedToken = all(
  add('Secret/monitoring/token', { type: TOKEN_SECRET.type, annotations: { [TOKEN_SECRET.account]: 'prometheus' } }),
  file('/etc/prometheus/secrets/token/token'),
);
const mounts = spec('prometheus', { secrets: ['token'] });

testRule('collector-file-missing', {
  down: {
    'a misspelt token path': file(`${TOKEN_DIR}/tokens`),
    'a token that a plain server does not need': [plain, file(`${TOKEN_DIR}/tokens`)],
    'a path that nothing mounts': file('/etc/token'),
    'a CA file that plain HTTP does not need': [plain, endpoint({ tlsConfig: { caFile: '/etc/ca.crt' } })],
    "a client's certificate file": endpoint({
      tlsConfig: { insecureSkipVerify: true, certFile: '/tls.crt', keyFile: '/tls.key' },
    }),
    'a Secret that the Prometheus does not list': mountedToken,
    'a key that the Secret lacks': [mountedToken, mounts, file('/etc/prometheus/secrets/token/bearer')],
    'a CA file': endpoint({ tlsConfig: { insecureSkipVerify: true, caFile: '/etc/prometheus/configmaps/ca/ca.crt' } }),
  },
  unknown: {
    'a file that may be injected, in a chart': [partial, file('/token')],
    'a file that an annotation may have injected': [
      file('/vault/token'),
      spec('prometheus', { podMetadata: { annotations: { inject: 'true' } } }),
    ],
    'the token by way of /run, which the image may not link': file(TOKEN_FILE.replace('/var', '')),
    'a file that may be in the image': file('/usr/share/token'),
    'a mount of its own': [
      mountedToken,
      spec('prometheus', { volumeMounts: [{ mountPath: '/etc/prometheus/secrets/token' }] }),
    ],
  },
  up: { 'a listed Secret': [mountedToken, mounts] },
});

const opaque = add('Secret/shop/mine', { stringData: { token: 'abc' } });
const mine = { name: 'mine', key: 'token' };
const sends = (authorization: Loose) => endpoint({ bearerTokenFile: undefined, authorization });
const classSends = (authorization: Loose) =>
  all(noToken, spec('prometheus', { scrapeClasses: [{ name: 'a', default: true, authorization }] }));
const clientCertificate = all(
  noToken,
  certificate('client'),
  endpoint({
    tlsConfig: {
      insecureSkipVerify: true,
      cert: { secret: { name: 'client', key: 'tls.crt' } },
      keySecret: { name: 'client', key: 'tls.key' },
    },
  }),
);
const otherRights = all(
  partial,
  noToken,
  without('reviewBinding'),
  bind('ClusterRoleBinding/manager', 'view', subject('shop', 'cart')),
);

testRule('no-credentials', {
  down: {
    nothing: noToken,
    'nothing, with no collector in sight': [chartOnly, noToken],
    'nothing, with no RBAC in sight': [partial, noToken, without('reviewBinding')],
    'nothing, to a stated dialect': [otherRights, dialect('kubebuilder')],
    'nothing, to a proxy': [proxy(), noToken],
    'an empty bearerTokenSecret': [noToken, endpoint({ bearerTokenSecret: { key: '' } })],
    'authorization with no credentials': sends({ type: 'Bearer' }),
    'basic auth': [opaque, noToken, endpoint({ basicAuth: { username: mine, password: mine } })],
    'another type': [tokenSecret, sends({ type: 'Token', credentials: { name: 'token', key: 'token' } })],
    'another key of a token Secret': [tokenSecret, sends({ credentials: { name: 'token', key: 'namespace' } })],
    'the CA file as the token': file(`${TOKEN_DIR}/ca.crt`),
    'a client certificate, which controller-runtime ignores': clientCertificate,
  },
  warns: { 'a chart that grants its controller other rights, and no reviews': otherRights },
  unknown: {
    'a token of unknown owner': [opaque, sends({ credentials: mine })],
    'a client certificate for a proxy that takes them': [proxy('--client-ca-file=/ca.crt'), clientCertificate],
    'a scrape class that is not in the input': [chartOnly, noToken, spec('monitor', { scrapeClass: 'a' })],
    "a scrape class's Secret, for a monitor elsewhere": [
      tokenSecret,
      sends(undefined),
      classSends({ credentials: { name: 'token', key: 'token' } }),
    ],
  },
  up: {
    authorization: tokenSecret,
    'a PodMonitor': podMonitor,
    bearerTokenSecret: [
      tokenSecret,
      sends(undefined),
      endpoint({ bearerTokenSecret: { name: 'token', key: 'token' } }),
    ],
    "a scrape class's file": classSends({ credentialsFile: TOKEN_FILE }),
    "a scrape class's file, beside an empty bearerTokenSecret": [
      classSends({ credentialsFile: TOKEN_FILE }),
      endpoint({ bearerTokenSecret: { key: '' } }),
    ],
    'a path that the proxy leaves open': [proxy('--ignore-paths=/healthz,/metrics'), noToken],
    'HTTPS with auth switched off': [args('--metrics-addr=:8443', '--metrics-secure', '--metrics-auth=false'), noToken],
  },
});

const reviewers = (...subjects: Loose[]) => set('reviewBinding', { subjects });

testRule('review-forbidden', {
  down: {
    'no binding': without('reviewBinding'),
    'the account in another namespace': reviewers(subject('default', 'cart')),
    'a pod that runs as default': set('pod', { serviceAccountName: undefined }),
    'a RoleBinding': [
      without('reviewBinding'),
      bind('RoleBinding/shop/reviews', 'system:auth-delegator', subject('shop', 'cart')),
    ],
    'token reviews only': [
      add('ClusterRole/half', {
        rules: [{ apiGroups: ['authentication.k8s.io'], resources: ['*'], verbs: ['create'] }],
      }),
      set('reviewBinding', { roleRef: { kind: 'ClusterRole', name: 'half' } }),
    ],
    'a proxy': [proxy(), without('reviewBinding')],
  },
  unknown: {
    'a grant that may be elsewhere': [partial, without('reviewBinding')],
    'reviews through a kubeconfig': proxy('--kubeconfig=/kubeconfig'),
    'egress that leaves out the API server': policy('shop/out', { policyTypes: ['Egress'] }),
  },
  up: {
    'a plain server': [plain, without('reviewBinding')],
    "the namespace's group": reviewers({ kind: 'Group', name: 'system:serviceaccounts:shop' }),
    'the old field serviceAccount': set('pod', { serviceAccountName: undefined, serviceAccount: 'cart' }),
  },
});

test('the finding points out a binding for the account in another namespace', () => {
  expect(check(reviewers(subject('default', 'cart'))).findings[0].message).toContain(
    'names a ServiceAccount of that name in namespace default',
  );
});

const reads = (rule: Loose) =>
  set('readerRole', { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'], ...rule }] });

testRule('reader-forbidden', {
  down: {
    'no binding': without('readerBinding'),
    'no role': without('readerRole'),
    'a RoleBinding': [without('readerBinding'), bind('RoleBinding/shop/reader', 'reader', PROMETHEUS)],
    'a URL with no slash': reads({ nonResourceURLs: ['metrics'] }),
    'URLs below the path': reads({ nonResourceURLs: ['/metrics/*'] }),
    'a resource named metrics': reads({ nonResourceURLs: undefined, apiGroups: ['*'], resources: ['*'] }),
    'another verb': reads({ verbs: ['list'] }),
    "the collector's right, and another's token": [tokenSecret, set('readerBinding', { subjects: [PROMETHEUS] })],
  },
  unknown: {
    'a grant that may be elsewhere': [partial, without('readerBinding')],
    'no collector': chartOnly,
    'a system role that we do not list': set('readerBinding', {
      roleRef: { kind: 'ClusterRole', name: 'system:other' },
    }),
  },
  up: {
    'a prefix': reads({ nonResourceURLs: ['/met*'] }),
    'the built-in role': set('readerBinding', { roleRef: { kind: 'ClusterRole', name: 'system:monitoring' } }),
    "a preset's own right": [
      collectors(Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })),
      without('readerBinding'),
      (s) => Object.assign(s.monitor.metadata, { labels: { release: 'kps' } }),
    ],
  },
});
