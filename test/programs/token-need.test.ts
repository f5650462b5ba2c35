import { expect, test } from 'vitest';
import { tokenNeed } from '../../src/programs/dialect';
import { programNamed } from '../../src/programs/known/catalogue';

test.each<[string, boolean, string[], string]>([
  ['kubebuilder', false, [], 'certain'],
  ['kubebuilder', true, ['kubeconfig'], 'none'],
  ['kubebuilder', true, ['KUBECONFIG'], 'none'],
  ['kube-rbac-proxy', true, ['KUBECONFIG'], 'certain'],
  ['none', false, [], 'none'],
  ['none', true, [], 'certain'],
  ['kube-component', false, [], 'possible'],
  ['kube-component', true, ['authentication-kubeconfig'], 'possible'],
  ['kube-component', true, ['authentication-kubeconfig', 'authorization-kubeconfig'], 'none'],
])('%s, reviewing tokens: %s, given %j: the need is %s', (name, reviewsTokens, given, need) => {
  const lookup = (setting = '') => (given.includes(setting) ? '/kubeconfig' : undefined);
  expect(tokenNeed(programNamed(name).dialect, { reviewsTokens, flagValue: lookup, variable: lookup })).toBe(need);
});
