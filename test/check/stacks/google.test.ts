import { describe, expect, test } from 'vitest';
import { Collector } from '../../../src/collectors/stacks/collector';
import { collectors, endpoint, meta, policy, relabelings, set, spec } from '../support/changes';
import { check, errors, verdicts } from '../support/setup';
import { complete, GOOGLE, GOOGLE_ACCOUNT, inSecret, onGoogle, podMonitoring, secretRole } from '../support/stacks';
import { testRule } from '../support/test-rule';

const seriesRule = (rule) => endpoint({ metricRelabeling: [rule] });
const second = (fields) => (s) => s.monitor.spec.endpoints.push({ ...structuredClone(s.endpoint), ...fields });
const dropNames = (regex) => seriesRule({ action: 'drop', sourceLabels: ['__name__'], regex });
const clusterWide = (s) => Object.assign(s.monitor, { kind: 'ClusterPodMonitoring' });
const token = (more) => endpoint({ authorization: { credentials: inSecret('token', 'token', more) } });
const on = (examples) =>
  Object.fromEntries(Object.entries(examples).map(([name, change]) => [name, [onGoogle, change].flat()]));

describe('the admission policy on ports', () => {
  testRule('invalid-monitor', {
    down: on({ 'one port with two paths': second({ path: '/other' }) }),
    silent: on({ 'a port by its name and by its number': second({ port: 8443 }) }),
  });
});

describe('the admission policy on regexes', () => {
  testRule('invalid-monitor', {
    down: on({
      'a regex that matches everything': dropNames('.*'),
      'a part of a protected name': dropNames('name'),
      'one of several choices': dropNames('go_.*|id'),
      'an empty regex': dropNames(''),
      'no valid regex': dropNames('('),
    }),
    up: on({ 'a prefix': dropNames('go_.*'), 'an anchored word': dropNames('^name$') }),
  });
});

testRule('invalid-monitor', {
  down: on({
    'no interval': endpoint({ interval: undefined }),
    'no endpoint': spec('monitor', { endpoints: [] }),
    'eleven endpoints': Array.from({ length: 10 }, (_, i) => second({ port: 9000 + i })),
    'a timeout above the interval': endpoint({ timeout: '31s' }),
    "a Secret's namespace, even its own": token({ namespace: 'shop' }),
    'two kinds of credentials': endpoint({ basicAuth: { username: 'a', password: inSecret('token', 'token') } }),
    'a certificate with no key': endpoint({ tls: { cert: inSecret('token', 'ca.crt') } }),
    labelmap: seriesRule({ action: 'labelmap', regex: 'x_(.+)' }),
    'writing job': seriesRule({ targetLabel: 'job', replacement: 'a' }),
    "a pod's label copied to namespace": spec('monitor', {
      targetLabels: { fromPod: [{ from: 'a', to: 'namespace' }] },
    }),
  }),
  up: on({
    'as it is': [],
    'in a whole cluster': complete,
    'a timeout as long as the interval': endpoint({ timeout: '30s' }),
  }),
});

testRule('invalid-endpoint', {
  down: on({
    lowercase: seriesRule({ action: 'lowercase', sourceLabels: ['a'], targetLabel: 'b' }),
    'a fraction of a second': endpoint({ interval: '1.5s' }),
    'dropping job': seriesRule({ action: 'labeldrop', regex: 'job' }),
  }),
  up: on({ 'dropping another label': seriesRule({ action: 'labeldrop', regex: 'pod' }) }),
});

testRule('unknown-field', {
  down: on({ relabelings: relabelings({ targetLabel: 'a' }), honorLabels: endpoint({ honorLabels: true }) }),
  up: on({ limits: spec('monitor', { limits: { samples: 5000 } }) }),
});

testRule('port-not-found', {
  down: on({ 'a number as text': endpoint({ port: '8443' }) }),
  up: on({ 'a number that no container declares': [endpoint({ port: 8443 }), set('container', { ports: [] })] }),
});

const withRole = (rule) => [podMonitoring, collectors(GOOGLE), secretRole(GOOGLE_ACCOUNT, rule)];

testRule('secret-forbidden', {
  down: {
    'no Role': [podMonitoring, collectors(GOOGLE), complete],
    'a Role for another Secret': [...withRole({ resourceNames: ['other'] }), complete],
    'get alone': [...withRole({ verbs: ['get'] }), complete],
    "Autopilot's collector": [onGoogle, collectors(Collector.googleManaged({ autopilot: true })), complete],
  },
  warns: { 'no Role beside the Secret, in a part of a cluster': [podMonitoring, collectors(GOOGLE)] },
  up: { 'a Role for all Secrets': withRole({ resourceNames: undefined }) },
});

testRule('reference-missing', {
  down: on({ "the cluster's kind looks in default": [clusterWide, complete] }),
  up: on({ "the cluster's kind with the Secret's namespace": [clusterWide, token({ namespace: 'shop' })] }),
});

testRule('limit-too-low', {
  down: on({ 'too few labels for those that Google adds': spec('monitor', { limits: { labels: 8 } }) }),
  up: on({ enough: spec('monitor', { limits: { labels: 30 } }) }),
});

test('a missing Secret takes down only the endpoint that names it', () => {
  const other = second({ port: 8443, authorization: { credentials: inSecret('absent', 'token') } });
  expect(verdicts(check(onGoogle, complete, other))).toEqual(['up', 'down']);
});

test('the report names both kinds', () => {
  const ids = [check(onGoogle), check(onGoogle, clusterWide)].map(({ scrapes }) => scrapes[0].monitor);
  expect(ids).toEqual(['PodMonitoring/shop/watcher', 'ClusterPodMonitoring/watcher']);
});

test('pods in another namespace get advice that a PodMonitoring can follow', () => {
  const { findings } = check(onGoogle, endpoint({ authorization: undefined }), meta('monitor', { namespace: 'other' }));
  expect(findings[0]).toMatchObject({ rule: 'namespace-mismatch', fix: "put the monitor in the pods' namespace" });
});

test("a policy must admit Google's own pods", () => {
  const from = (namespace) =>
    policy('shop/only', {
      ingress: [{ from: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } }] }],
    });
  expect([
    verdicts(check(onGoogle, complete, from('gmp-system'))),
    errors(check(onGoogle, complete, from('monitoring'))),
  ]).toEqual([['up'], ['network-policy-blocks']]);
});
