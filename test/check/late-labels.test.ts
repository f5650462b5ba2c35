import { expect, test } from 'vitest';
import {
  add,
  all,
  bind,
  endpoint,
  plain,
  podMonitor,
  policy,
  relabelings,
  spec,
  workloadKind,
} from './support/changes';
import { outcomeOf } from './support/outcome';
import { check, subject } from './support/setup';

const CART = subject('shop', 'cart');
const right = (verb, binding = 'RoleBinding/shop/labels', account = CART) =>
  all(
    add('ClusterRole/labels', { rules: [{ apiGroups: [''], resources: ['pods'], verbs: [verb] }] }),
    bind(binding, 'labels', account),
  );
const patches = right('patch');
const selecting = (labels) => spec('service', { selector: { app: 'cart', ...labels } });
const leader = selecting({ 'cart-active': 'true' });
const labelled = (labels) => (s) => Object.assign(s.template.metadata.labels, labels);
const operator = subject('system', 'operator');
const allowing = (matchLabels) =>
  all(policy('shop/deny', {}), policy('shop/allow', { podSelector: { matchLabels }, ingress: [{}] }));
const keepsLeader = relabelings({
  action: 'keep',
  sourceLabels: ['__meta_kubernetes_pod_label_role'],
  regex: 'master',
});
const DOWN = 'down service-without-pods';

test.each([
  ['a leader that may patch pods', 'unknown match', [leader, patches]],
  ['one that may update them', 'unknown match', [leader, right('update')]],
  ['one with a ClusterRoleBinding', 'unknown match', [leader, right('patch', 'ClusterRoleBinding/labels')]],
  ['one with the role edit', 'unknown match', [leader, bind('RoleBinding/shop/edit', 'edit', CART)]],
  ['one that may only read them', DOWN, [leader, right('get')]],
  ['one that may patch them in another namespace', DOWN, [leader, right('patch', 'RoleBinding/other/labels')]],
  ['an operator that may patch them', 'unknown match', [leader, right('patch', 'ClusterRoleBinding/labels', operator)]],
  ['one that may do so in that namespace', 'unknown match', [leader, right('patch', undefined, operator)]],
  ['a Rollout', 'unknown match', [selecting({ role: 'stable' }), workloadKind('Rollout')]],
  [
    'a role that starts as another',
    'unknown match',
    [selecting({ role: 'master' }), labelled({ role: 'replica' }), patches],
  ],
  ['a misspelt role', DOWN, [selecting({ role: 'mastr' }), labelled({ role: 'master' }), patches]],
  ['a misspelt value', DOWN, [selecting({ app: 'carts' }), patches]],
  ['another value', DOWN, [selecting({ tier: 'web' }), labelled({ tier: 'cache' }), patches]],
  ['any other label that is absent', 'unknown service-without-pods', [selecting({ tier: 'web' }), patches]],
  ["a revision's hash", 'unknown match', [selecting({ 'controller-revision-hash': 'abc' }), workloadKind('DaemonSet')]],
  ["a rollout's hash", 'unknown match', [selecting({ 'rollouts-pod-template-hash': 'abc' })]],
  [
    "a StatefulSet's pod",
    'up',
    [selecting({ 'statefulset.kubernetes.io/pod-name': 'cart-0' }), workloadKind('StatefulSet')],
  ],
  ['that label on a Deployment', DOWN, [selecting({ 'statefulset.kubernetes.io/pod-name': 'cart-0' })]],
  [
    'a PodMonitor for the leader',
    'unknown match',
    [
      podMonitor,
      endpoint({ authorization: undefined }),
      spec('monitor', { selector: { matchLabels: { role: 'master' } } }),
      patches,
    ],
  ],
  [
    "the leader's Service beside one for all the pods",
    'up',
    [patches, (s) => Object.assign(s.copy(s.service, 'leader').spec.selector, { role: 'master' })],
  ],
  ['a policy that admits to the leader', 'unknown network', [allowing({ role: 'master' }), patches]],
  ['that policy, with no right', 'down network-policy-blocks', [allowing({ role: 'master' })]],
  ['a policy for other pods', 'down network-policy-blocks', [allowing({ app: 'db', role: 'master' }), patches]],
  ['a rule that keeps the leader', 'unknown relabel', [keepsLeader, patches]],
  ['that rule, with no right', 'down relabel-drops-target', [keepsLeader]],
])('%s: %s', (_, expected, changes) => {
  expect(outcomeOf(plain, changes)).toBe(expected);
});

test('the reason names the label, and who may set it', () => {
  expect(check(plain, leader, patches).scrapes[0].unknowns).toMatchObject([
    {
      reason:
        'selector app=cart, cart-active=true matches no pods, but ServiceAccount/shop/cart may set cart-active on the pods of Deployment/shop/cart at run time',
    },
  ]);
});

test('a label that may as well be forgotten gets a warning, and no patch', () => {
  expect(check(plain, selecting({ tier: 'web' }), patches).findings).toMatchObject([
    {
      severity: 'warning',
      fix: 'if nothing sets those labels at run time, correct the selector, or add the labels to the pod template',
      patches: [],
    },
  ]);
});
