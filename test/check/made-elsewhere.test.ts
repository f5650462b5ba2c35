import { expect, test } from 'vitest';
import { meta, noToken, partial, spec, without } from './support/changes';
import { outcomeOf } from './support/outcome';

const selecting = (matchLabels, namespace) => [
  noToken,
  without('service', 'workload'),
  spec('monitor', { selector: { matchLabels }, namespaceSelector: { matchNames: [namespace] } }),
];
const serviceFor = (selector, namespace) => [
  noToken,
  without('workload'),
  meta('service', { namespace }),
  spec('service', { selector }),
  spec('monitor', { namespaceSelector: { any: true } }),
];
const resource =
  (name, apiVersion = 'example.com/v1') =>
  (s) =>
    Object.assign(s.add(`Broker/shop/${name}`), { apiVersion });

test.each([
  ['the control plane', 'unknown match', serviceFor({ component: 'etcd' }, 'kube-system')],
  ['those labels in another namespace', 'down service-without-pods', serviceFor({ component: 'etcd' }, 'shop')],
  ['the kubelets', 'unknown match', selecting({ 'k8s-app': 'kubelet' }, 'kube-system')],
  [
    'a Service beside a custom resource of that name',
    'unknown match',
    [...selecting({ app: 'box' }, 'shop'), resource('box')],
  ],
  ['pods beside one', 'unknown match', [...serviceFor({ app: 'box' }, 'shop'), resource('box')]],
  [
    'a Service beside one of another name',
    'down selector-mismatch',
    [...selecting({ app: 'box' }, 'shop'), resource('crate')],
  ],
  [
    'a Service beside a built-in object',
    'down selector-mismatch',
    [...selecting({ app: 'box' }, 'shop'), resource('box', 'policy/v1')],
  ],
  [
    'a near miss beside one',
    'down selector-mismatch',
    [meta('service', { labels: { scrape: 'carts' } }), resource('watcher')],
  ],
  [
    'a Service that is missing beside its pods',
    'unknown selector-mismatch unscraped-workload',
    [partial, without('service'), spec('monitor', { selector: { matchLabels: { app: 'cart' } } }), resource('cart')],
  ],
])('%s: %s', (_, expected, changes) => {
  expect(outcomeOf(changes)).toBe(expected);
});
