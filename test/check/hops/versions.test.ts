import { expect, test } from 'vitest';
import { all, endpoint, plain, podMonitor, relabelings, spec } from '../support/changes';
import { check } from '../support/setup';
import { testRule } from '../support/test-rule';

const version = (value: string) => spec('prometheus', { version: value });
const sidecar = (s) => {
  s.pod.initContainers = [Object.assign(s.container, { restartPolicy: 'Always' })];
  s.pod.containers = [{ name: 'app' }];
};
const byContainer = all(plain, sidecar, endpoint({ port: undefined, targetPort: 'metrics' }));
const two = version('v2.55.1');

testRule('port-not-found', {
  down: {
    "a sidecar's port in Prometheus 2": [byContainer, two],
    'the same through EndpointSlices': [
      byContainer,
      two,
      spec('prometheus', { serviceDiscoveryRole: 'EndpointSlice' }),
      (s) => s.discoveryRole.rules.push({ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }),
    ],
    'an image of Prometheus 2': [byContainer, spec('prometheus', { image: 'prom/prometheus:v2.54.1' })],
    'a PodMonitor before 2.11': [podMonitor, sidecar, version('v2.10.0')],
  },
  up: {
    'Prometheus 3': [byContainer, version('v3.0.0')],
    "the Service's port": [sidecar, two],
    'a PodMonitor': [podMonitor, sidecar, two],
    'an ordinary container': [plain, endpoint({ port: undefined, targetPort: 'metrics' }), two],
  },
});

test('the finding names the sidecar, the version and both ways out', () => {
  expect(check(byContainer, two).findings).toMatchObject([
    {
      message:
        'only init container manager of Deployment/shop/cart declares port 8443, and Prometheus v2.55.1 does not discover the ports of init containers behind a Service',
      fix: 'run Prometheus 3.0 or later, or add that port to the Service and name it in the endpoint',
    },
  ]);
});

test.each([
  ['v2.55.1', 'unknown'],
  ['v3.0.0', 'pass'],
])("a rule on a sidecar's name behind a Service, in %s, is %s", (value, status) => {
  const rule = { action: 'keep', sourceLabels: ['__meta_kubernetes_pod_container_name'], regex: 'manager' };
  expect(check(sidecar, relabelings(rule), version(value)).scrapes[0].hops.relabel).toBe(status);
});
