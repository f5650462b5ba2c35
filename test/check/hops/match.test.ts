import { expect, test } from 'vitest';
import { ANNOTATIONS } from '../../../src/kube/own-keys';
import {
  add,
  all,
  endpoint,
  env,
  meta,
  partial,
  plain,
  podMonitor,
  set,
  spec,
  without,
  workloadKind,
} from '../support/changes';
import { type Change, check, type Loose, subject, verdicts } from '../support/setup';
import { testRule } from '../support/test-rule';

const selects = (matchLabels: Loose) => spec('monitor', { selector: { matchLabels } });
const expression = (key: string, operator: string, values?: string[]) =>
  spec('monitor', { selector: { matchExpressions: [{ key, operator, values }] } });
const labels = (values: Loose) => meta('service', { labels: values });
const external = { annotations: { [ANNOTATIONS.external]: 'true' } };
const otherMonitor: Change = (s) => s.copy(s.monitor, 'other');

testRule('selector-mismatch', {
  down: {
    'anything, in a whole cluster': selects({ team: 'search' }),
    NotIn: expression('scrape', 'NotIn', ['cart']),
    DoesNotExist: expression('scrape', 'DoesNotExist'),
    'an empty value for an absent label': selects({ team: '' }),
    "near miss: the pods' labels": [partial, selects({ app: 'cart' })],
    "near miss: the Deployment's labels": [
      partial,
      podMonitor,
      meta('workload', { labels: { tier: 'web' } }),
      selects({ tier: 'web' }),
    ],
    'near miss: the same name': [partial, meta('monitor', { name: 'cart-metrics' }), selects({ team: 'search' })],
    'near miss: a misspelt value': [partial, selects({ scrape: 'catr' })],
    'near miss: a misspelt key': [partial, selects({ Scrape: 'cart' })],
    'near miss: one label too many': [partial, selects({ scrape: 'cart', team: 'search' })],
  },
  warns: {
    'nothing like it': [partial, selects({ team: 'search' })],
    'no Service at all': [partial, without('service')],
    'two labels too many': [partial, selects({ scrape: 'cart', team: 'search', tier: 'web' })],
    'another number': [partial, labels({ scrape: 'cart1' }), selects({ scrape: 'cart2' })],
    'a like Service that lacks the port': [partial, selects({ app: 'cart' }), endpoint({ port: 'web' })],
    'a like Service that another monitor scrapes': [partial, otherMonitor, selects({ app: 'cart' })],
  },
  unknown: {
    'a target that someone else deploys': [partial, without('service'), meta('monitor', external)],
    'the API server': [
      selects({ component: 'apiserver' }),
      spec('monitor', { namespaceSelector: { matchNames: ['default'] } }),
    ],
    "an Alertmanager's pods": [podMonitor, add('Alertmanager/shop/main'), selects({ alertmanager: 'main' })],
  },
  up: {
    'an empty selector': selects({}),
    In: expression('scrape', 'In', ['till', 'cart']),
    'NotIn on an absent label': expression('team', 'NotIn', ['search']),
    'a dot, which the operator leaves as a wildcard': selects({ scrape: 'c.rt' }),
    'a key that the operator sanitises alike': [labels({ 'a.b/c': 'cart' }), selects({ 'a-b/c': 'cart' })],
  },
});

test('RoleSelector takes a dot literally', () => {
  expect(verdicts(check(selects({ scrape: 'c.rt' }), spec('monitor', { selectorMechanism: 'RoleSelector' })))).toEqual([
    'down',
  ]);
});

test('a miss shows the nearest Service and its labels', () => {
  expect(check(selects({ app: 'cart' })).findings).toMatchObject([
    {
      message:
        'selector app=cart matches no Service in shop; the nearest is Service/shop/cart-metrics, which has scrape=cart',
      fix: expect.stringContaining("the Service's own labels"),
    },
  ]);
});

const central = meta('monitor', { namespace: 'monitoring' });
const looksIn = (namespaceSelector: Loose) => spec('monitor', { namespaceSelector });
const ignoring = spec('prometheus', { ignoreNamespaceSelectors: true });

testRule('namespace-mismatch', {
  down: {
    'a central monitor with no namespaceSelector': [partial, central],
    'an empty namespaceSelector': [central, looksIn({})],
    'a list that leaves out its own namespace': looksIn({ matchNames: ['search'] }),
    'a collector that ignores the selector': [central, looksIn({ any: true }), ignoring],
  },
  unknown: { 'a monitor with no namespace': meta('monitor', { namespace: undefined }) },
  silent: { 'a Service that its own monitor scrapes': [partial, otherMonitor, central] },
  up: {
    any: [plain, central, looksIn({ any: true, matchNames: ['search'] })],
    'a list': [plain, central, looksIn({ matchNames: ['search', 'shop'] })],
    'an ignored selector that was wrong': [looksIn({ matchNames: ['search'] }), ignoring],
  },
});

const serves = (selector: Loose) => spec('service', { selector });

testRule('service-without-pods', {
  down: {
    'no workload, in a whole cluster': without('workload'),
    'pods in another namespace': meta('workload', { namespace: 'search' }),
    'near miss: a misspelt value': [partial, serves({ app: 'carts' })],
    'near miss: one label too many': [partial, serves({ app: 'cart', tier: 'web' })],
    'no selector': serves(undefined),
    ExternalName: spec('service', { type: 'ExternalName' }),
    "only a Helm test's pod": [workloadKind('Pod'), meta('workload', { annotations: { 'helm.sh/hook': 'test' } })],
    'only a pod that has ended': [workloadKind('Pod'), set('workload', { status: { phase: 'Succeeded' } })],
  },
  warns: { 'no workload, in a chart': [partial, without('workload')] },
  unknown: {
    'Endpoints written out': [serves(undefined), add('Endpoints/shop/cart-metrics')],
    'an EndpointSlice written out': [
      serves(undefined),
      add('EndpointSlice/shop/one', { labels: { 'kubernetes.io/service-name': 'cart-metrics' } }),
    ],
    'pods that someone else deploys': [partial, without('workload'), meta('service', external)],
  },
  up: {
    'an empty Service beside a working one': (s) =>
      Object.assign(s.copy(s.service, 'old').spec, { selector: { app: 'old' } }),
    'a headless Service': spec('service', { clusterIP: 'None' }),
    "one of a StatefulSet's pods": [
      workloadKind('StatefulSet'),
      serves({ 'statefulset.kubernetes.io/pod-name': 'cart-0' }),
    ],
  },
});

test.each([
  'StatefulSet',
  'DaemonSet',
  'ReplicaSet',
  'ReplicationController',
  'Job',
  'CronJob',
  'Rollout',
  'DeploymentConfig',
  'Pod',
])('a %s is a target', (kind) => {
  expect(check(workloadKind(kind)).scrapes).toMatchObject([
    { verdict: 'up', targets: [{ workload: `${kind}/shop/cart` }] },
  ]);
});

test('a Job that shares the labels is a target only if it declares the port', () => {
  const job = (ports: Loose[]) =>
    all(
      set('servicePort', { targetPort: 8443 }),
      add('Job/shop/migrate', {
        spec: { template: { metadata: { labels: { app: 'cart' } }, spec: { containers: [{ name: 'job', ports }] } } },
      }),
    );
  expect(check(job([])).scrapes).toMatchObject([{ verdict: 'up', targets: [{ workload: 'Deployment/shop/cart' }] }]);
  expect(check(job([{ containerPort: 8443 }])).scrapes).toMatchObject([{ verdict: 'unknown', targets: [{}, {}] }]);
});

const urls = { nonResourceURLs: ['/metrics'], verbs: ['get'] };
const ingress = (rule: Loose) => add('NetworkPolicy/shop/in', { spec: { podSelector: {}, ingress: [rule] } });

testRule('invalid-object', {
  down: {
    'a variable that is a number': env({ name: 'PORT', value: 8443 }),
    'a quoted targetPort': set('servicePort', { targetPort: '8443' }),
    'a port name of 16 characters': (s) => s.container.ports.push({ name: 'a'.repeat(16), containerPort: 1 }),
    'a container port name used twice': (s) => s.container.ports.push({ name: 'metrics', containerPort: 1 }),
    'a second Service port with no name': (s) => s.service.spec.ports.push({ port: 80 }),
    'a Service port name used twice': (s) => s.service.spec.ports.push({ name: 'https', port: 80 }),
    'a selector that misses the template': spec('workload', { selector: { matchLabels: { app: 'till' } } }),
    'a mount of no volume': set('container', { volumeMounts: [{ name: 'certs', mountPath: '/certs' }] }),
  },
  warns: {
    'a Service that no scrape leads to': add('Service/shop/other', { spec: { ports: [{ port: 0 }] } }),
    'URLs in a Role': add('Role/shop/reader', { rules: [urls] }),
    'URLs and resources in one rule': add('ClusterRole/both', { rules: [{ ...urls, resources: ['pods'] }] }),
    'a rule with no apiGroups': add('ClusterRole/pods', { rules: [{ resources: ['pods'], verbs: ['get'] }] }),
    'a cluster-wide subject with no namespace': [plain, (s) => s.readerBinding.subjects.push(subject('', 'other'))],
    'a quoted port in a policy, which then isolates nothing': ingress({ ports: [{ port: '9443' }] }),
    'an empty peer': ingress({ from: [{}] }),
  },
  up: {
    "a mount of a StatefulSet's claim": [
      workloadKind('StatefulSet'),
      spec('workload', { volumeClaimTemplates: [{ metadata: { name: 'data' } }] }),
      set('container', { volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
    ],
    'a Service of another API group': add('Service/shop/other', { apiVersion: 'serving.knative.dev/v1', spec: 1 }),
  },
});

testRule('no-replicas', {
  warns: { 'scaled to zero': spec('workload', { replicas: 0 }) },
  up: {
    'a broken workload at zero beside a working one': (s) => {
      const { spec: old } = s.copy(s.workload, 'old');
      old.replicas = 0;
      old.template.spec.containers[0].args = ['--metrics-bind-address=0'];
    },
  },
});
