import { expect, test } from 'vitest';
import { all, env, meta, noToken, partial, plain, spec, without } from './support/changes';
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
const secretVariable = (name) =>
  all(noToken, plain, env({ name: 'A', valueFrom: { secretKeyRef: { name, key: 'a' } } }));
const oneTooMany = spec('monitor', { selector: { matchLabels: { scrape: 'cart', tier: 'db' } } });
const application = (namespace) => (s) =>
  Object.assign(s.add('Application/argocd/store'), {
    apiVersion: 'argoproj.io/v1alpha1',
    spec: { source: { repoURL: 'https://charts.example.com', chart: 'store' }, destination: { namespace } },
  });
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
    'a Service that is named after one',
    'unknown match',
    [...selecting({ app: 'box-broker-metrics' }, 'shop'), resource('box')],
  ],
  [
    'a near miss that lacks the name of one',
    'unknown unscraped-workload',
    [
      meta('service', { labels: { scrape: 'cart', app: 'web' } }),
      spec('monitor', { selector: { matchLabels: { scrape: 'cart', app: 'box' } } }),
      resource('box'),
    ],
  ],
  [
    'a Service in another namespace, beside one',
    'unknown unscraped-workload',
    [noToken, meta('service', { namespace: 'other' }), resource('cart')],
  ],
  ['a label too many, beside a release', 'unknown selector-mismatch', [oneTooMany, application('shop')]],
  ['beside a release for another namespace', 'down selector-mismatch', [oneTooMany, application('other')]],
  [
    'a typo beside a release',
    'down selector-mismatch',
    [meta('service', { labels: { scrape: 'carts' } }), application('shop')],
  ],
  [
    'a Service in another namespace, beside a release',
    'unknown namespace-mismatch unscraped-workload',
    [noToken, meta('service', { namespace: 'other' }), application('shop')],
  ],
  ['a Secret beside a release', 'up', [secretVariable('crate-app'), application('shop')]],
  ['a Secret that is named after one', 'unknown listen', [secretVariable('box-app'), resource('box')]],
  [
    'the Secret of an ExternalSecret',
    'unknown listen',
    [
      secretVariable('login'),
      (s) =>
        Object.assign(s.add('ExternalSecret/shop/db'), {
          apiVersion: 'external-secrets.io/v1',
          spec: { target: { name: 'login' } },
        }),
    ],
  ],
  ['a Secret of another name', 'down pod-cannot-start', [secretVariable('crate-app'), resource('box')]],
  [
    'a Service that is missing beside its pods',
    'unknown selector-mismatch unscraped-workload',
    [partial, without('service'), spec('monitor', { selector: { matchLabels: { app: 'cart' } } }), resource('cart')],
  ],
])('%s: %s', (_, expected, changes) => {
  expect(outcomeOf(changes)).toBe(expected);
});
