import { expect, test } from 'vitest';
import { add, all, endpoint, mount, operatorOf, plain, policy, relabelings, spec } from './support/changes';
import { outcomeOf } from './support/outcome';
import { check } from './support/setup';

const messages = (...changes) => check(...changes).findings.map(({ message }) => message);
const fixes = (...changes) => check(...changes).findings.map(({ fix }) => fix);

const RBAC = 'rbac.authorization.k8s.io';
const subject = (fields) => (s) => Object.assign(s.readerBinding.subjects[0], fields);
const roleGroup = (apiGroup) => (s) => Object.assign(s.readerBinding.roleRef, { apiGroup });
const admitting = (port) => policy('shop/open', { ingress: [{ ports: [port] }] });
const fileAt = (path) =>
  all(
    add('ConfigMap/shop/files', { data: { a: 'x' } }),
    mount('/files', { configMap: { name: 'files', items: [{ key: 'a', path }] } }),
  );
const VOLUME = 'spec.template.spec.volumes[0]';

test.each([
  ["spec.selector must have some of the template's labels under matchLabels", spec('workload', { selector: {} })],
  ['subjects[0].apiGroup must be left out for a ServiceAccount', subject({ apiGroup: RBAC })],
  ['subjects[0].kind is group and must be one of ServiceAccount, User, Group', subject({ kind: 'group' })],
  [`subjects[0].apiGroup is v1 and must be ${RBAC}`, subject({ kind: 'User', apiGroup: 'v1' })],
  [`roleRef.apiGroup is ${RBAC}/v1 and must be ${RBAC}`, roleGroup(`${RBAC}/v1`)],
  [`${VOLUME}.secret.secretName is required`, mount('/files', { secret: { name: 'files' } })],
  [`${VOLUME}.configMap.name is required`, mount('/files', { configMap: {} })],
  [`${VOLUME} must have only one source`, mount('/files', { emptyDir: {}, configMap: { name: 'files' } })],
  [`${VOLUME}.configMap.items[0].path must be a relative path with no '..'`, fileAt('/a')],
  ['spec.ingress[0].ports[0].protocol is tcp and must be one of TCP, UDP, SCTP', admitting({ protocol: 'tcp' })],
  [
    'spec.ingress[0].ports[0].endPort must not be less than port, and port must be a number',
    admitting({ port: 'metrics', endPort: 9000 }),
  ],
])('%s', (defect, change) => {
  expect(messages(change)).toContainEqual(expect.stringContaining(`${defect}, so the API server refuses the object`));
});

test.each([
  ['the groups that are defaults', all(subject({ apiGroup: '' }), roleGroup(''))],
  ["the role's own group", roleGroup(RBAC)],
  ['a file in a folder of its volume', fileAt('in/a..b')],
  ['a range of ports', admitting({ port: 8443, endPort: 8443 })],
])('no object is refused for %s', (_, change) => {
  expect(outcomeOf(change)).toBe('up');
});

const legacy = spec('prometheus', { nameValidationScheme: 'Legacy' });
const dashedLabel = relabelings({ targetLabel: 'a-b', replacement: 'x' });
const dashedMap = relabelings({ action: 'labelmap', regex: '__meta_kubernetes_pod_label_(.+)', replacement: 'a-$1' });

test.each([
  ['v3.5.0', 'a dashed label, with legacy names', 'down series-name-invalid', [legacy, dashedLabel]],
  ['v3.7.0', 'a dashed label, with legacy names', 'down config-refused', [legacy, dashedLabel]],
  ['v3.5.0', 'a plain label, with legacy names', 'up', [legacy, relabelings({ targetLabel: 'a', replacement: 'x' })]],
  ['v3.1.0', 'a dashed label', 'up', [dashedLabel]],
  ['v3.1.0', 'a labelmap to dashed names', 'down config-refused', [dashedMap]],
  ['v3.2.0', 'a labelmap to dashed names', 'up', [dashedMap]],
])('for Prometheus %s, %s is %s', (version, _, outcome, changes) => {
  expect(outcomeOf(spec('prometheus', { version }), changes)).toBe(outcome);
});

test('scrapeNativeHistograms is sure to be taken only from operator 0.88 on', () => {
  const native = spec('monitor', { scrapeNativeHistograms: true });
  expect(outcomeOf(native)).toBe('unknown accept');
  expect(outcomeOf(native, operatorOf('v0.87.1'))).toBe('unknown accept');
  expect(outcomeOf(native, operatorOf('v0.88.0'))).toBe('up');
});

const loginVia = (proxyUrl) => {
  const stored = { name: 'login', key: 'id' };
  const oauth2 = { tokenUrl: 'https://login', clientId: { secret: stored }, clientSecret: stored, proxyUrl };
  return all(plain, add('Secret/shop/login', { stringData: { id: 'x' } }), endpoint({ oauth2 }));
};

test.each([
  ['http://proxy:port', 'down config-refused'],
  ['http://my proxy', 'down config-refused'],
  ['http://user:secret@proxy:3128/a:b', 'up'],
  ['http://[fd00::a]:3128', 'up'],
  ['http://proxy:$(PORT)', 'up'],
])('an OAuth2 login through %s is %s', (url, outcome) => {
  expect(outcomeOf(loginVia(url))).toBe(outcome);
});

test.each([
  [{ action: 'keep', sourceLabels: ['job'], regex: 'c' }, '; its regex must match the whole value'],
  [{ action: 'drop', sourceLabels: ['job'] }, ''],
  [{ targetLabel: '__scheme__', replacement: 'ftp' }, ' that writes this value'],
])('the advice for %j speaks of a regex only if one fails to match', (rule, hint) => {
  expect(fixes(relabelings(rule))).toEqual([`correct or remove the rule${hint}`]);
});

test('the advice for a jobLabel that names no label gives both ways out', () => {
  expect(fixes(spec('monitor', { jobLabel: 'carts' }))).toEqual([
    'set jobLabel to the key of a label that Service/shop/cart-metrics has, whose value becomes job; or set job in a relabeling with targetLabel: job',
  ]);
});

test('the advice for rules that are not selected names their kind', () => {
  const picky = spec('prometheus', { ruleSelector: { matchLabels: { team: 'a' } }, ruleNamespaceSelector: {} });
  expect(fixes(picky, add('PrometheusRule/shop/alerts', { spec: {} }))).toEqual([
    'give the PrometheusRule labels that match team=a, or change ruleSelector',
  ]);
});
