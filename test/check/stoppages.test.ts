/** One object that stops a whole collector. */
import { expect, test } from 'vitest';
import { Collector } from '../../src/collectors/stacks/collector';
import { TOKEN_FILE } from '../../src/kube/well-known';
import {
  add,
  all,
  collectors,
  endpoint,
  meta,
  partial,
  plain,
  relabelings,
  spec,
  tokenSecret,
} from './support/changes';
import { check, verdicts } from './support/setup';
import { testRule } from './support/test-rule';

const prometheus = (fields) => spec('prometheus', fields);
const classes = (...scrapeClasses) => prometheus({ scrapeClasses });
const classWithToken = classes({ name: 'a', default: true, authorization: { credentialsFile: TOKEN_FILE } });
const key = (name, key = 'k') => ({ name, key });
const secret = (id, text = 'v') => add(`Secret/${id}`, { stringData: { k: text } });
const basicAuth = { username: key('login'), password: key('login') };
const EQUAL = { action: 'keepequal', sourceLabels: ['pod'], targetLabel: 'pod' };
const two = prometheus({ version: 'v2.55.1' });

/** Someone else's monitor, which has no target. */
const other =
  (fields, labels = {}) =>
  (s) => {
    const endpoints = [{ port: 'none', ...fields }];
    s.add('ServiceMonitor/far/other', { labels, spec: { selector: { matchLabels: { a: 'b' } }, endpoints } });
  };
const poison = other({ relabelings: [{ ...EQUAL, regex: '(.*)' }] });

testRule('config-refused', {
  down: {
    'a token file beside authorization': [tokenSecret, endpoint({ bearerTokenFile: TOKEN_FILE })],
    "a token file beside a scrape class's authorization": classWithToken,
    "basic auth beside a scrape class's authorization": [
      plain,
      secret('shop/login'),
      endpoint({ basicAuth }),
      classWithToken,
    ],
    'a port that is no regex': endpoint({ port: 'https(' }),
    'a targetPort that is no regex': endpoint({ port: undefined, targetPort: '*' }),
    'keepequal with the default regex written out': relabelings({ ...EQUAL, regex: '(.*)' }),
    'dropequal with it, for series': endpoint({
      metricRelabelings: [{ ...EQUAL, action: 'DropEqual', regex: '(.*)' }],
    }),
    'an empty source label': relabelings({ sourceLabels: [''], targetLabel: 'a' }),
    'a source label with dots, in Prometheus 2': [two, relabelings({ sourceLabels: ['a.b'], targetLabel: 'a' })],
    'a target label with dots, under legacy names': [
      prometheus({ nameValidationScheme: 'Legacy' }),
      relabelings({ targetLabel: 'a.b', replacement: 'c' }),
    ],
    'an empty name in targetLabels': spec('monitor', { targetLabels: [''] }),
    'a copied label that starts with a digit, in Prometheus 2': [two, spec('monitor', { podTargetLabels: ['3scale'] })],
    'an interval of 300 years': endpoint({ interval: '300y' }),
    'a size that only the CRD takes': spec('monitor', { bodySizeLimit: 'max 10MB' }),
    'only a format of Prometheus 3, in Prometheus 2': [
      two,
      spec('monitor', { scrapeProtocols: ['PrometheusText1.0.0'] }),
    ],
    "another monitor's fault": poison,
    "a scrape class's keepequal": classes({ name: 'unused', relabelings: [{ ...EQUAL, regex: '(.*)' }] }),
    "a remote write's rule": prometheus({ remoteWrite: [{ writeRelabelConfigs: [{ regex: '(' }] }] }),
    'two remote writes of one name': prometheus({ remoteWrite: [{ name: 'a' }, { name: 'a' }] }),
    'an external label with dots, in Prometheus 2': [two, prometheus({ externalLabels: { 'a.b': 'c' } })],
    'names that are both asked for and forbidden': prometheus({
      nameValidationScheme: 'Legacy',
      nameEscapingScheme: 'AllowUTF8',
    }),
  },
  up: {
    'a token file beside an empty bearerTokenSecret': endpoint({ bearerTokenSecret: { key: '' } }),
    "authorization in place of a scrape class's": [tokenSecret, classWithToken],
    'keepequal with no regex': relabelings(EQUAL),
    'dots in Prometheus 3': relabelings({ sourceLabels: ['a.b'], targetLabel: 'c.d' }),
    'remote writes with no names': prometheus({ remoteWrite: [{}, {}] }),
  },
});

test.each([
  [
    'it is not selected',
    [
      poison,
      meta('monitor', { labels: { a: 'b' } }),
      prometheus({ serviceMonitorSelector: { matchLabels: { a: 'b' } } }),
    ],
  ],
  ['the operator rejects it first', [other({ relabelings: [{ ...EQUAL, regex: '(.*)' }, { action: 'hashmod' }] })]],
  ['the collector is Alloy', [poison, plain, collectors(Collector.alloy({ namespace: 'alloy' }))]],
])('a faulty monitor harms no other where %s', (_, changes) => {
  expect(verdicts(check(...changes))).toEqual(['up', 'down']);
});

test('a faulty monitor is one finding, on that monitor, for every scrape of the collector', () => {
  expect(check(poison).findings).toMatchObject([{ object: 'ServiceMonitor/far/other', scrapes: [0, 1] }]);
});

const rule = (length) => add(`PrometheusRule/shop/${'a'.repeat(length - 'shop'.length)}`);
const selectsRules = prometheus({ ruleSelector: {}, ruleNamespaceSelector: {} });
const additional = prometheus({ additionalScrapeConfigs: key('extra') });

testRule('reconciliation-fails', {
  down: {
    'a rule whose namespace and name have 211 characters': [selectsRules, rule(211)],
    'such a rule under a preset': [rule(211), collectors(Collector.kubePrometheus())],
    'a CA whose name is too long for the operator': [
      add(`Secret/shop/${'a'.repeat(245)}`, { stringData: { k: '' } }),
      endpoint({ tlsConfig: { insecureSkipVerify: true, ca: { secret: key('a'.repeat(245)) } } }),
    ],
    'a negative limit': spec('monitor', { sampleLimit: -1 }),
    'a timeout above the default interval': prometheus({ scrapeTimeout: '31s' }),
    'a version that is none': prometheus({ version: 'latest' }),
    'Prometheus 1': prometheus({ version: 'v1.8.2' }),
    'two default classes': classes({ name: 'a', default: true }, { name: 'b', default: true }),
    "a class's invalid rule": classes({ name: 'a', metricRelabelings: [{ action: 'hashmod' }] }),
    "a class's certificate with no key": classes({ name: 'a', tlsConfig: { certFile: '/a' } }),
    "a class's missing CA": classes({ name: 'a', tlsConfig: { ca: { configMap: key('ca') } } }),
    'a selector that does not parse': prometheus({
      probeSelector: { matchExpressions: [{ key: 'a', operator: 'in' }] },
    }),
    'no Secret for additional configs': additional,
    'that Secret in another namespace': [additional, secret('shop/extra')],
    'another key in it, in a part of a cluster': [
      partial,
      additional,
      add('Secret/monitoring/extra', { data: { a: '' } }),
    ],
    'a map where a list belongs': [additional, secret('monitoring/extra', 'scrape_configs:\n- job_name: a\n')],
    "no Secret for a remote write's password": prometheus({ remoteWrite: [{ basicAuth }] }),
    "no Secret for an Alertmanager's token": prometheus({
      alerting: { alertmanagers: [{ authorization: { credentials: key('login') } }] },
    }),
    'two ways to log in': [secret('monitoring/login'), prometheus({ remoteRead: [{ basicAuth, authorization: {} }] })],
    'no governing Service': prometheus({ serviceName: 'absent' }),
  },
  warns: {
    'a long rule that may be selected': [
      partial,
      prometheus({ ruleSelector: {}, ruleNamespaceSelector: { matchLabels: { a: 'b' } } }),
      add(`PrometheusRule/far/${'a'.repeat(220)}`),
    ],
  },
  unknown: { 'no Secret in a part of a cluster': [partial, additional] },
  up: {
    'a rule with 210': [selectsRules, rule(210)],
    'a long rule that only a ruler selects': [rule(211), add('ThanosRuler/shop/r', { spec: { ruleSelector: {} } })],
    'a timeout within the interval': prometheus({ scrapeTimeout: '31s', scrapeInterval: '1m' }),
    'a short version': prometheus({ version: '3.7' }),
    'an optional Secret': prometheus({ additionalScrapeConfigs: { ...key('extra'), optional: true } }),
    'a list of jobs': [additional, secret('monitoring/extra', '- job_name: a\n')],
    'a password that is there': [secret('monitoring/login'), prometheus({ remoteWrite: [{ basicAuth }] })],
  },
});

test('a Secret that the collector mounts and a whole cluster lacks keeps its pods from starting', () => {
  const mounts = prometheus({ secrets: ['absent'] });
  expect(check(mounts).findings).toMatchObject([{ rule: 'pod-cannot-start', object: 'Prometheus/monitoring/main' }]);
  expect(verdicts(check(mounts, partial))).toEqual(['up']);
});

const operatorNamed = (name, container) =>
  add(`Deployment/monitoring/${name}`, { spec: { template: { spec: { containers: [container] } } } });
const operator = (...flags) => operatorNamed('operator', { args: ['--prometheus-config-reloader=a', ...flags] });

testRule('namespace-not-watched', {
  down: {
    'an allow list': operator('--namespaces=monitoring,other'),
    'a deny list': operator('--deny-namespaces', 'shop'),
    'a list for instances too': operator('--prometheus-instance-namespaces=monitoring', '--namespaces=other'),
    'its own namespace, from a variable': operatorNamed('operator', {
      image: 'example/prometheus-operator:v1',
      args: ['--namespaces=$(OWN)'],
      env: [{ name: 'OWN', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } }],
    }),
    "a preset's operator": [operator('--namespaces=monitoring'), collectors(Collector.kubePrometheus())],
  },
  unknown: {
    'a list from a Secret': operatorNamed('operator', {
      args: ['--kubelet-service=a/b', '--namespaces=monitoring,$(MORE)'],
      env: [{ name: 'MORE', valueFrom: { secretKeyRef: key('more') } }],
    }),
  },
  up: {
    'no list': operator(),
    'the flag twice': operator('--namespaces=shop', '--namespaces=monitoring'),
    'a second operator for other namespaces': [
      operator(),
      operatorNamed('second', { args: ['--kubelet-service=a/b', '--namespaces=other'] }),
    ],
    'some other program with such a flag': operatorNamed('exporter', { args: ['--namespaces=monitoring'] }),
  },
});

testRule('collector-not-managed', {
  down: {
    'its namespace is left out': operator('--namespaces=shop'),
    'another controller id': operator('--controller-id=a'),
    'an instance selector': operator('--prometheus-instance-selector=team=a'),
  },
  warns: { 'a part of a cluster, which may have another': [partial, operator('--namespaces=shop')] },
  up: {
    'a selector and an id that fit': [
      operator('--controller-id=a', '--prometheus-instance-selector=team=a,env!=dev'),
      meta('prometheus', { labels: { team: 'a' }, annotations: { 'operator.prometheus.io/controller-id': 'a' } }),
    ],
  },
});

const stack = (release, namespace) =>
  all(partial, meta('monitor', { labels: { release } }), (s) => {
    s.options.collectors = [Collector.kubePrometheusStack({ release, namespace })];
    s.prometheus.metadata.name = 'kps-kube-prometheus-stack-prometheus';
    s.prometheus.spec.serviceMonitorSelector = { matchLabels: { release: 'kps' } };
  });

testRule('collector-not-found', {
  warns: { 'another release': stack('typo', 'monitoring'), 'another namespace': stack('typo', 'elsewhere') },
  up: { 'the same': stack('kps', 'monitoring') },
  silent: {
    'a custom collector beside a Prometheus': (s) => {
      s.options.collectors = [Collector.custom({ namespace: 'monitoring', serviceAccountName: 'second' })];
      s.options.complete = false;
    },
  },
});
