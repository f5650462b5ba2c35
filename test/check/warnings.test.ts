import { ANNOTATIONS } from '../../src/kube/own-keys';
import { TOKEN_SECRET } from '../../src/kube/well-known';
import {
  add,
  all,
  args,
  bareKueue,
  bind,
  endpoint,
  keyPairAt,
  kueue,
  meta,
  mount,
  noToken,
  plain,
  spec,
  webhookPair,
  without,
} from './support/changes';
import { type Change, type Loose, subject } from './support/setup';
import { testRule } from './support/test-rule';

testRule('no-monitors', {
  warns: {
    'no monitor': without('monitor'),
    'no endpoints': spec('monitor', { endpoints: [] }),
    'no objects': (s) => s.remove(...s.objects),
  },
  up: { 'one monitor': [] },
});

const second = (words: string[], replicas = 1) =>
  add('Deployment/shop/till', {
    spec: { replicas, template: { spec: { containers: [{ name: 'till', args: words }] } } },
  });

testRule('unscraped-workload', {
  warns: {
    'a flag that names metrics': second(['--metrics-addr=:8080']),
  },
  up: {
    'a loopback bind, which a monitor could not reach': second(['--metrics-addr=127.0.0.1:8080']),
    'a server that has its address for other reasons': second(['--web.listen-address=:8080']),
    'a flag that does not name metrics': second(['--port=8080']),
    'metrics switched off': second(['--metrics-addr=0']),
    'no replicas': second(['--metrics-addr=:8080'], 0),
  },
});

const only = (label: string, regex: string, action = 'keep') => ({
  metricRelabelings: [{ action, sourceLabels: [label], regex }],
});
const secondMonitor =
  (fields: Loose = {}): Change =>
  (s) =>
    Object.assign(s.copy(s.monitor, 'other').spec.endpoints[0], fields);

testRule('duplicate-scrape', {
  warns: {
    'two Services': (s) => s.copy(s.service, 'headless'),
    'two monitors': secondMonitor(),
    'two endpoints': (s) => s.monitor.spec.endpoints.push(s.endpoint),
    'filters that overlap': [endpoint(only('__name__', 'a|b')), secondMonitor(only('__name__', 'b|c'))],
  },
  up: {
    'filters that do not overlap': [endpoint(only('__name__', 'a|b')), secondMonitor(only('__name__', 'c'))],
    'one keeps what the other drops': [
      endpoint(only('__name__', 'a.*', 'drop')),
      secondMonitor(only('__name__', 'ab')),
    ],
    'other params': secondMonitor({ params: { module: ['b'] } }),
    'two collectors': (s) => s.copy(s.prometheus, 'second'),
  },
});

const honours = endpoint({ honorLabels: true });
const enforced = spec('prometheus', { enforcedNamespaceLabel: 'namespace' });

testRule('namespace-overwritten', {
  warns: {
    "Kueue's series": kueue(''),
    "a filter on another namespace's series": endpoint(only('namespace', 'team')),
    'a collector that overrides honorLabels': [kueue(''), honours, spec('prometheus', { overrideHonorLabels: true })],
    'a collector that enforces the label': [kueue(''), honours, enforced],
  },
  up: {
    honorLabels: [kueue(''), honours],
    'a filter on exported_namespace': [kueue(''), endpoint(only('exported_namespace', 'team'))],
    'an exempt monitor': [
      kueue(''),
      honours,
      enforced,
      spec('prometheus', { excludedFromEnforcement: [{ resource: 'servicemonitors', namespace: 'shop' }] }),
    ],
  },
});

const tenant = all(honours, endpoint(only('namespace', 'team')));
const tenantReads = bind('ClusterRoleBinding/team', 'reader', subject('team', 'app'));

testRule('tenant-token', {
  warns: {
    "a reader in the tenant's namespace": [tenant, tenantReads],
    "a token Secret in the tenant's namespace": [
      tenant,
      tenantReads,
      add('ServiceAccount/team/app'),
      add('Secret/team/token', { type: TOKEN_SECRET.type, annotations: { [TOKEN_SECRET.account]: 'app' } }),
      meta('monitor', { namespace: 'team' }),
      spec('monitor', { namespaceSelector: { matchNames: ['shop'] } }),
      noToken,
      endpoint({ authorization: { credentials: { name: 'token', key: 'token' } } }),
    ],
  },
  up: { "the collector's own token": tenant, 'an endpoint with no auth': [plain, tenant, tenantReads] },
});

const external = all(
  bareKueue('internalCertManagement: {enable: false}'),
  honours,
  keyPairAt('/etc/kueue/metrics/certs'),
  keyPairAt('/visibility'),
);
const WEBHOOK = '/tmp/k8s-webhook-server/serving-certs';

testRule('webhook-certificate-missing', {
  warns: {
    'only the metrics certificate': external,
    'the empty Secret that Kueue no longer fills': [
      external,
      add('Secret/shop/empty'),
      mount(WEBHOOK, { secret: { secretName: 'empty' } }),
    ],
    'its own management, and no mount': bareKueue(''),
    'its own management, and an emptyDir': [bareKueue(''), mount(WEBHOOK, { emptyDir: {} })],
  },
  up: {
    both: [external, webhookPair],
    'a directory of its own choosing': [bareKueue('webhook: {certDir: /hook}'), honours, keyPairAt('/hook')],
  },
});

testRule('conflicting-objects', {
  warns: { 'a broken one, then a working one': [(s) => s.copy(s.workload, 'cart'), args('--metrics-bind-address=0')] },
  up: { 'every object twice': (s) => s.objects.push(...structuredClone(s.objects)) },
});

const annotated = (part: 'monitor' | 'workload', key: string, value: string) =>
  meta(part, { annotations: { [key]: value } });

testRule('invalid-annotation', {
  warns: {
    'collectors that are not JSON': annotated('monitor', ANNOTATIONS.collectors, 'kube-prometheus'),
    'an unknown preset': annotated('monitor', ANNOTATIONS.collectors, '[{"preset":"other"}]'),
    'a null collector': annotated('monitor', ANNOTATIONS.collectors, '[null]'),
    'an unknown dialect': annotated('workload', ANNOTATIONS.dialect, 'other'),
    'a statement of the wrong shape': annotated('workload', ANNOTATIONS.dialect, '[{"dialect":"none","port":"80"}]'),
    'a suppression of no rule': annotated('workload', `${ANNOTATIONS.suppressPrefix}other`, 'because'),
    'a suppression with no reason': annotated('workload', `${ANNOTATIONS.suppressPrefix}loopback-bind`, ' '),
  },
  up: { 'a dialect by name': annotated('workload', ANNOTATIONS.dialect, 'kubebuilder') },
});
