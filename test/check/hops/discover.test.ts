import { expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import {
  all,
  bind,
  chartOnly,
  collectors,
  partial,
  plain,
  podMonitor,
  policy,
  set,
  spec,
  without,
} from '../support/changes';
import { type Change, check, type Loose, subject } from '../support/setup';
import { testRule } from '../support/test-rule';

const rule =
  (fields: Loose): Change =>
  (s) =>
    Object.assign(s.discoveryRole.rules[0], fields);
const grantIn = (namespace: string, account = subject('monitoring', 'prometheus')) =>
  all(without('discoveryBinding'), bind(`RoleBinding/${namespace}/discovery`, 'discovery', account));
const slices = spec('prometheus', { serviceDiscoveryRole: 'EndpointSlice' });
const kubePrometheus = collectors(Collector.kubePrometheus());

testRule('discovery-forbidden', {
  down: {
    'no binding': without('discoveryBinding'),
    'a grant in another namespace': grantIn('monitoring'),
    'a namespaced grant for any namespace': [grantIn('shop'), spec('monitor', { namespaceSelector: { any: true } })],
    'no right to pods': rule({ resources: ['services', 'endpoints'] }),
    'get and watch only, before 3.10': [rule({ verbs: ['get', 'watch'] }), spec('prometheus', { version: 'v3.9.1' })],
    'named objects only': rule({ resourceNames: ['cart-metrics'] }),
    'no right to EndpointSlices': slices,
    'a monitor that asks for EndpointSlices': spec('monitor', { serviceDiscoveryRole: 'EndpointSlice' }),
    'node metadata with no right to nodes': spec('monitor', { attachMetadata: { node: true } }),
    'a Prometheus that runs as default': spec('prometheus', { serviceAccountName: undefined }),
  },
  unknown: {
    'no collector': chartOnly,
    'a grant that may be elsewhere': [partial, without('discoveryBinding')],
    'a namespace that kube-prometheus does not cover': kubePrometheus,
    'another API server': spec('prometheus', { apiserverConfig: { host: 'other' } }),
    'egress that leaves out the API server': policy('monitoring/egress', {
      egress: [{ to: [{ namespaceSelector: {} }] }],
    }),
  },
  up: {
    "a grant in the target's namespace": grantIn('shop'),
    'a listed namespace with no grant and no target': [
      plain,
      grantIn('shop'),
      spec('monitor', { namespaceSelector: { matchNames: ['shop', 'other'] } }),
    ],
    'pods alone, for a PodMonitor': [podMonitor, rule({ resources: ['pods'] })],
    'the built-in role view': [slices, set('discoveryBinding', { roleRef: { kind: 'ClusterRole', name: 'view' } })],
    'a monitor that asks for Endpoints': [slices, spec('monitor', { serviceDiscoveryRole: 'Endpoints' })],
    'a grant for kube-prometheus': [
      kubePrometheus,
      bind('RoleBinding/shop/discovery', 'view', subject('monitoring', 'prometheus-k8s')),
    ],
  },
});

testRule('watch-forbidden', {
  warns: { 'list without watch': rule({ verbs: ['get', 'list'] }) },
  up: { 'every verb': rule({ verbs: ['*'] }) },
});

test('a collector that may only list still scrapes', () => {
  expect(check(rule({ verbs: ['list'] })).scrapes[0].verdict).toBe('up');
});

testRule('collector-token-missing', {
  down: {
    'automount off': spec('prometheus', { automountServiceAccountToken: false }),
    'no ServiceAccount': without('collectorAccount'),
  },
  unknown: {
    'a mount of its own': spec('prometheus', {
      automountServiceAccountToken: false,
      volumeMounts: [{ mountPath: '/var/run/secrets' }],
    }),
  },
  up: {
    'automount off on the account, which the operator overrides': set('collectorAccount', {
      automountServiceAccountToken: false,
    }),
    'a ServiceAccount that may be elsewhere': [partial, without('collectorAccount')],
  },
});

test('watch without list is only a warning, as a current Prometheus may need no more', () => {
  const report = check(rule({ verbs: ['get', 'watch'] }));
  expect(report.scrapes[0].verdict).toBe('unknown');
  expect(report.findings).toMatchObject([{ rule: 'discovery-forbidden', severity: 'warning' }]);
});
