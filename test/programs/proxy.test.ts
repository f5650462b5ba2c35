import { expect, test } from 'vitest';
import { proxy } from '../check/support/changes';
import { check, errors } from '../check/support/setup';

const crashLoopBehindProxy = (s) => {
  const containerStatuses = [
    { name: 'proxy', state: { running: {} } },
    { name: 'manager', state: { waiting: { reason: 'CrashLoopBackOff' } } },
  ];
  const pod = s.add('Pod/shop/cart-1-a', {
    labels: { app: 'cart', 'pod-template-hash': '1' },
    spec: s.pod,
    status: { phase: 'Running', podIP: '10.0.0.1', containerStatuses },
  });
  pod.metadata.ownerReferences = [{ kind: 'ReplicaSet', name: 'cart-1', controller: true }];
};

test('a crash loop behind a proxy fails the scrape, also where the monitor states what the pod serves', () => {
  const statements = [{ workload: 'Deployment/cart', port: 8443, path: '/metrics', mode: 'token' }];
  const stated = (s) => {
    s.monitor.metadata.annotations = { 'cdk8s-scrape/serves': JSON.stringify(statements) };
  };
  expect(errors(check(proxy(), crashLoopBehindProxy, stated))).toEqual(['pod-not-running']);
});
