import { describe, expect, test } from 'vitest';
import type { Binding, Labels, PolicyRule, Role } from '../../src/kube/core-shapes';
import { Rbac, type Request } from '../../src/kube/rbac';

type Subject = NonNullable<Binding['subjects']>[number];

const ACCOUNT = { namespace: 'shop', name: 'cart' };
const ITSELF = { kind: 'ServiceAccount', ...ACCOUNT };
const PODS = { verb: 'list', resource: 'pods', namespace: 'shop' };
const METRICS = { verb: 'get', path: '/metrics' };
const LIST_PODS = { apiGroups: [''], resources: ['pods'], verbs: ['list'] };

const clusterRole = (name: string, body: Role, labels: Labels = {}) => ({
  kind: 'ClusterRole',
  namespace: '',
  name,
  labels,
  body,
});
const binding = (name: string, subject: Subject = ITSELF, namespace?: string, kind = 'ClusterRole') => ({
  kind: namespace === undefined ? 'ClusterRoleBinding' : 'RoleBinding',
  namespace: namespace ?? '',
  name,
  labels: {},
  body: { roleRef: { kind, name }, subjects: [subject] },
});

test.each<[PolicyRule, Request, boolean]>([
  [LIST_PODS, PODS, true],
  [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, PODS, true],
  [{ ...LIST_PODS, apiGroups: ['v1'] }, PODS, false],
  [{ ...LIST_PODS, resources: ['pod*', 'pods/*', 'Pods'] }, PODS, false],
  [{ ...LIST_PODS, resourceNames: ['*'] }, PODS, false],
  [{ ...LIST_PODS, resourceNames: [''] }, PODS, true],
  [{ ...LIST_PODS, verbs: ['LIST'] }, PODS, false],
  [{ nonResourceURLs: ['*'], verbs: ['*'] }, PODS, false],
  [{ nonResourceURLs: ['*'], verbs: ['*'] }, METRICS, true],
  [{ nonResourceURLs: ['/metrics*'], verbs: ['get'] }, METRICS, true],
  [{ nonResourceURLs: ['/metrics/*', '/*s', '/metric'], verbs: ['get'] }, METRICS, false],
  [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, METRICS, false],
])('the rule %j answers %j with %s', (rule, request, answer) => {
  expect(new Rbac([clusterRole('a', { rules: [rule] })], [binding('a')]).allows(ACCOUNT, request)).toBe(answer);
});

test.each<[Subject, boolean]>([
  [{ kind: 'User', name: 'system:serviceaccount:shop:cart' }, true],
  [{ kind: 'Group', name: 'system:serviceaccounts' }, true],
  [{ kind: 'Group', name: 'system:serviceaccounts:shop' }, true],
  [{ kind: 'Group', name: 'system:authenticated' }, true],
  [{ kind: 'Group', name: 'system:serviceaccounts:search' }, false],
  [{ kind: 'Group', name: 'system:serviceaccount:shop:cart' }, false],
  [{ kind: 'User', name: 'cart' }, false],
  [{ ...ITSELF, namespace: 'default' }, false],
  [{ ...ITSELF, namespace: undefined }, false],
])('the subject %j is the account: %s', (subject, answer) => {
  expect(new Rbac([], [binding('cluster-admin', subject)]).allows(ACCOUNT, METRICS)).toBe(answer);
});

describe('a RoleBinding', () => {
  test('applies to resources in its namespace only', () => {
    const rbac = new Rbac([], [binding('cluster-admin', { ...ITSELF, namespace: undefined }, 'shop')]);
    const requests = [PODS, { ...PODS, namespace: 'search' }, { ...PODS, namespace: undefined }, METRICS];
    expect(requests.map((request) => rbac.allows(ACCOUNT, request))).toEqual([true, false, false, false]);
  });

  test('finds a Role in its own namespace only', () => {
    const from = (namespace: string) =>
      new Rbac(
        [{ ...clusterRole('a', { rules: [LIST_PODS] }), kind: 'Role', namespace }],
        [binding('a', ITSELF, 'shop', 'Role')],
      ).allows(ACCOUNT, PODS);
    expect([from('shop'), from('search')]).toEqual([true, false]);
  });

  test('with no namespace may apply', () => {
    expect(new Rbac([], [binding('view', ITSELF, '')]).allows(ACCOUNT, PODS)).toBeUndefined();
  });
});

test('an account with no namespace may be the one that is bound', () => {
  const rbac = new Rbac([], [binding('view')]);
  expect(rbac.allows({ namespace: '', name: 'cart' }, PODS)).toBeUndefined();
  expect(rbac.allows({ namespace: '', name: 'till' }, PODS)).toBe(false);
});

describe('aggregation', () => {
  const gathers = (label: string, rules?: PolicyRule[]): Role => ({
    rules,
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: { [label]: 'true' } }] },
  });

  test('follows a chain, even one that loops', () => {
    const roles = [
      clusterRole('top', gathers('b'), { c: 'true' }),
      clusterRole('middle', gathers('c'), { b: 'true' }),
      clusterRole('leaf', { rules: [LIST_PODS] }, { c: 'true' }),
    ];
    expect(new Rbac(roles, [binding('top')]).allows(ACCOUNT, PODS)).toBe(true);
  });

  test("overwrites a role's own rules, unless it gathers none", () => {
    const top = clusterRole('top', gathers('b'));
    const middle = clusterRole('middle', gathers('c', [LIST_PODS]), { b: 'true' });
    const leaf = clusterRole('leaf', { rules: [{ ...LIST_PODS, verbs: ['get'] }] }, { c: 'true' });
    for (const name of ['top', 'middle']) {
      expect(new Rbac([top, middle, leaf], [binding(name)]).allows(ACCOUNT, PODS)).toBe(false);
      expect(new Rbac([top, middle], [binding(name)]).allows(ACCOUNT, PODS)).toBe(true);
    }
  });

  test.each(['view', 'edit', 'admin'])('reaches the built-in %s', (name) => {
    const reader = clusterRole(
      'a',
      { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] },
      { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' },
    );
    expect(new Rbac([], [binding(name)]).allows(ACCOUNT, METRICS)).toBe(false);
    expect(new Rbac([reader], [binding(name)]).allows(ACCOUNT, METRICS)).toBe(true);
  });
});

test('a role that is absent allows nothing, unless Kubernetes may provide it', () => {
  expect(new Rbac([], [binding('absent')]).allows(ACCOUNT, PODS)).toBe(false);
  expect(new Rbac([], [binding('system:absent')]).allows(ACCOUNT, PODS)).toBeUndefined();
});

test('an account with many bindings gets a separate answer to each request', () => {
  const rbac = new Rbac(
    [clusterRole('a', { rules: [LIST_PODS] })],
    [...'abcdefghij'].map((name) => binding(name)),
  );
  const requests = [PODS, { ...PODS, verb: 'watch' }, { ...PODS, group: 'metrics.k8s.io' }, METRICS];
  expect(requests.map((request) => rbac.allows(ACCOUNT, request))).toEqual([true, false, false, false]);
});
