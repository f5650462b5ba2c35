import { expect, test } from 'vitest';
import { add, collectors, endpoint, podMonitor, relabelings, spec, tokenSecret, without } from '../support/changes';
import { check, verdicts } from '../support/setup';
import { onVictoria, VICTORIA, vmAgent, vmServiceScrape } from '../support/stacks';
import { testRule } from '../support/test-rule';

const rule = (fields) => endpoint({ relabelConfigs: [fields] });
const converted = collectors(VICTORIA);
const on = (examples) =>
  Object.fromEntries(Object.entries(examples).map(([name, change]) => [name, [onVictoria, change].flat()]));
const byAgent = (fields) => [vmServiceScrape, vmAgent(fields)];
const podScrape = (s) => {
  Object.assign(s.monitor, {
    kind: 'VMPodScrape',
    spec: { selector: { matchLabels: { app: 'cart' } }, podMetricsEndpoints: [s.endpoint] },
  });
  s.endpoint.port = 'metrics';
};

testRule('monitor-not-selected', {
  down: {
    'an agent with no selector': byAgent({}),
    "a selector alone looks in the agent's namespace": byAgent({ serviceScrapeSelector: {} }),
    'a selector narrows selectAllByDefault': byAgent({
      selectAllByDefault: true,
      serviceScrapeSelector: { matchLabels: { team: 'a' } },
      serviceScrapeNamespaceSelector: {},
    }),
    'a DaemonSet reads no VMServiceScrape': byAgent({ selectAllByDefault: true, daemonSetMode: true }),
    'an agent that only ingests': byAgent({ selectAllByDefault: true, ingestOnlyMode: true }),
    'a Prometheus': vmServiceScrape,
  },
  unknown: {
    'relabeling for every target': byAgent({
      selectAllByDefault: true,
      globalScrapeRelabelConfigs: [{ action: 'drop' }],
    }),
  },
  up: {
    'the preset': onVictoria,
    "a VMPodScrape with the agent's own token": [onVictoria, podScrape],
    selectAllByDefault: byAgent(),
    'a namespace selector alone': byAgent({ serviceScrapeNamespaceSelector: {} }),
    'a converted ServiceMonitor': vmAgent(),
    'a converted PodMonitor': [podMonitor, vmAgent()],
  },
});

testRule('discovery-forbidden', {
  down: {
    'an account that the operator does not make': [
      ...byAgent({ selectAllByDefault: true, serviceAccountName: 'prometheus' }),
      without('discoveryBinding'),
    ],
  },
  up: { 'one with rights of its own': byAgent({ selectAllByDefault: true, serviceAccountName: 'prometheus' }) },
});

testRule('endpoint-skipped', {
  down: on({
    'two kinds of credentials': [tokenSecret, endpoint({ bearerTokenFile: '/token' })],
    'keep with no source': rule({ action: 'keep', regex: 'a' }),
    'an action that does not exist': rule({ action: 'rename' }),
    'a bad regex in a list': rule({ action: 'drop', source_labels: ['a'], regex: ['a', '('] }),
  }),
  up: on({
    'labeldrop with fields that Prometheus refuses': rule({ action: 'labeldrop', regex: 'a', sourceLabels: ['b'] }),
  }),
});

test('a skipped endpoint harms no other', () => {
  const bad = (s) => s.monitor.spec.endpoints.push({ ...s.endpoint, relabelConfigs: [{ action: 'keep' }] });
  expect(verdicts(check(onVictoria, bad))).toEqual(['up', 'down']);
});

testRule('relabel-drops-target', {
  down: on({
    'a list of regexes that misses': rule({ action: 'keep', source_labels: ['namespace'], regex: ['a', 'b'] }),
  }),
  unknown: on({
    'a condition': rule({ action: 'drop', if: '{namespace="a"}' }),
    'an action of its own': rule({ action: 'keep_if_equal', source_labels: ['a', 'b'] }),
  }),
  up: on({
    'a list of regexes that matches': rule({ action: 'keep', source_labels: ['namespace'], regex: ['a', 'shop'] }),
    'an action of its own on series': endpoint({ metricRelabelConfigs: [{ action: 'drop_metrics', regex: 'go_.*' }] }),
    'labels of EndpointSlices': [
      spec('monitor', { discoveryRole: 'endpointslices' }),
      rule({ action: 'keep', sourceLabels: ['__meta_kubernetes_endpointslice_port_name'], regex: 'https' }),
    ],
  }),
});

testRule('setting-misread', {
  warns: {
    'a timeout that is cut': [onVictoria, endpoint({ scrapeTimeout: '25s' })],
    'a limit that conversion drops': [converted, spec('monitor', { labelLimit: 1 })],
    'a rule that conversion drops': [converted, relabelings({ action: 'drop' })],
  },
  up: {
    'a limit that it keeps': [converted, spec('monitor', { sampleLimit: 5000 })],
    'a usual value': [converted, endpoint({ enableHttp2: true })],
  },
});

testRule('limit-too-low', {
  down: on({ "an endpoint's own": [spec('monitor', { sampleLimit: 5000 }), endpoint({ sampleLimit: 2 })] }),
  up: on({
    'a size in bytes': endpoint({ max_scrape_size: '1000000' }),
    "an endpoint's own, above the job's": [spec('monitor', { sampleLimit: 2 }), endpoint({ sampleLimit: 5000 })],
  }),
});

testRule('file-access-denied', {
  down: {
    'an agent that denies files': byAgent({ selectAllByDefault: true, arbitraryFSAccessThroughSMs: { deny: true } }),
  },
  up: on({
    credentialsFile: (s) =>
      Object.assign(s.endpoint, {
        authorization: { credentialsFile: s.endpoint.bearerTokenFile },
        bearerTokenFile: undefined,
      }),
  }),
});

testRule('no-credentials', {
  down: on({ none: endpoint({ bearerTokenFile: undefined }) }),
  unknown: on({
    'a header': endpoint({ bearerTokenFile: undefined, vm_scrape_params: { headers: ['Authorization: Bearer x'] } }),
  }),
  up: on({ 'a Secret, with no Role': tokenSecret }),
});

testRule('port-not-found', {
  down: on({
    "a wrong name at the Service's address": [spec('monitor', { discoveryRole: 'service' }), endpoint({ port: 'web' })],
  }),
  unknown: on({ "the Service's address": spec('monitor', { discoveryRole: 'service' }) }),
  up: on({ endpoints: spec('monitor', { discoveryRole: 'endpoints' }) }),
});

const copyAs = (name) => (s) =>
  Object.assign(s.copy(s.monitor, name), { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor' });

testRule('duplicate-scrape', {
  warns: on({ 'a ServiceMonitor of another name': copyAs('other') }),
  up: on({ 'the ServiceMonitor that it was made from': copyAs('watcher') }),
});

test("a finding names the field as this kind spells it, at that field's place", () => {
  const [{ message }] = check(onVictoria, rule({ action: 'hashmod' })).findings;
  expect(message).toMatch(/^relabelConfigs\[0\]: /);
});

test.each([
  ['1.5m', 'up'],
  ['30', 'up'],
  ['half a minute', 'unknown'],
])('an interval of %s is %s', (interval, verdict) => {
  expect(verdicts(check(onVictoria, endpoint({ interval })))).toEqual([verdict]);
});

const single = (fields) => [
  vmServiceScrape,
  without('prometheus'),
  add('VMSingle/monitoring/main', { apiVersion: 'operator.victoriametrics.com/v1beta1', spec: fields }),
  (s) => s.readerBinding.subjects.push({ kind: 'ServiceAccount', namespace: 'monitoring', name: 'vmsingle-main' }),
];

testRule('monitor-not-selected', {
  down: { 'a VMSingle that only stores': single({ selectAllByDefault: true }) },
  up: { 'a VMSingle that scrapes': single({ selectAllByDefault: true, ingestOnlyMode: false }) },
});

const gone = { name: 'gone', key: 'k' };
const caTwice = endpoint({
  tlsConfig: {
    insecureSkipVerify: true,
    ca: { secret: gone },
    caFile: '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt',
  },
});

testRule('reference-missing', {
  down: {
    'a Secret with no file beside it': [
      ...byAgent(),
      endpoint({ bearerTokenFile: undefined, bearerTokenSecret: gone }),
    ],
  },
  up: {
    ...on({ 'a token file wins': endpoint({ bearerTokenSecret: gone }), 'a CA file wins': caTwice }),
    'a token file wins in a converted monitor': [vmAgent(), endpoint({ bearerTokenSecret: gone })],
    'a CA file wins there': [vmAgent(), caTwice],
  },
});

const forAllSeries = (...rules) => byAgent({ selectAllByDefault: true, globalScrapeMetricRelabelConfigs: rules });
const dropping = (regex) => ({ action: 'drop', source_labels: ['__name__'], regex });

testRule('no-series-kept', {
  warns: { "the agent's rule for all series": forAllSeries(dropping('.*')) },
  up: { 'one that drops some': forAllSeries(dropping('go_.*')) },
});

test.each([
  ['VMAgent/monitoring/main', forAllSeries(dropping('go_.*'), dropping('.*'))],
  [
    'VMServiceScrape/shop/watcher',
    [...forAllSeries(dropping('go_.*')), endpoint({ metricRelabelConfigs: [dropping('.*')] })],
  ],
])('the rule that leaves no series is found in %s', (object, changes) => {
  expect(check(...changes).findings).toMatchObject([{ rule: 'no-series-kept', object }]);
});

test('a rule for all series that does not parse makes the scrape unknown', () => {
  expect(verdicts(check(...forAllSeries(dropping('('))))).toEqual(['unknown']);
  const beforeWriting = (regex) => byAgent({ selectAllByDefault: true, inlineRelabelConfig: [dropping(regex)] });
  expect(verdicts(check(...beforeWriting('(')))).toEqual(['unknown']);
  expect(verdicts(check(...beforeWriting('go_.*')))).toEqual(['up']);
});
