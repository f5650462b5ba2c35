import { expect, test } from 'vitest';
import { endpoint, partial, podMonitor, set, spec } from '../support/changes';
import { type Change, check, type Loose } from '../support/setup';
import { testRule } from '../support/test-rule';

const choose = (fields: Loose) => endpoint({ port: undefined, ...fields });
const undeclared = set('container', { ports: [] });
const numeric = set('servicePort', { targetPort: 8443 });
const anywhere: Change = (s) => Object.assign(s.monitor.spec, { namespaceSelector: { any: true } });

testRule('port-not-found', {
  down: {
    "the container port's name": [partial, endpoint({ port: 'metrics' })],
    "the Service port's number": endpoint({ port: '443' }),
    'a prefix of the name': endpoint({ port: 'http' }),
    'an unnamed Service port': set('servicePort', { name: undefined }),
    "targetPort with the Service port's name": choose({ targetPort: 'https' }),
    "targetPort with the Service port's number": choose({ targetPort: 443 }),
    'targetPort as a quoted number': choose({ targetPort: '8443' }),
    'targetPort with an undeclared number': [undeclared, numeric, choose({ targetPort: 8443 })],
    'a wrong port beside a right targetPort': endpoint({ port: 'web', targetPort: 8443 }),
    'a headless Service with no ports': [spec('service', { clusterIP: 'None', ports: [] }), choose({})],
    'a PodMonitor with an undeclared name': [podMonitor, undeclared],
    'a PodMonitor with an undeclared number': [podMonitor, undeclared, choose({ portNumber: 8443 })],
  },
  warns: {
    'a selector that names no label value': [partial, spec('monitor', { selector: {} }), endpoint({ port: 'web' })],
    'any namespace, where another monitor scrapes what it catches': [
      partial,
      (s) => s.copy(s.monitor, 'other'),
      anywhere,
      endpoint({ port: 'web' }),
    ],
  },
  up: {
    'a regex': endpoint({ port: 'https?' }),
    'targetPort by name': choose({ targetPort: 'metrics' }),
    'targetPort by number': choose({ targetPort: 8443 }),
    'a declared port that the Service leaves out': [
      set('servicePort', { targetPort: 9443 }),
      choose({ targetPort: 8443 }),
    ],
    'no port, where there is one': choose({}),
    'a second Service that lacks the port': (s) =>
      Object.assign(s.copy(s.service, 'hooks').spec, { ports: [{ name: 'hooks', port: 9443 }] }),
    portNumber: [podMonitor, choose({ portNumber: 8443 })],
    'port before portNumber': [podMonitor, endpoint({ portNumber: 1 })],
  },
});

test('the finding lists the ports that exist', () => {
  expect(check(endpoint({ port: 'metrics' })).findings).toMatchObject([
    {
      message: expect.stringContaining('Service/shop/cart-metrics has https (443)'),
      fix: expect.stringContaining('set port: https'),
    },
  ]);
});

testRule('target-port-not-found', {
  down: {
    'another name': set('servicePort', { targetPort: 'web' }),
    'no declared ports': [partial, undeclared],
    'a UDP port': (s) => Object.assign(s.container.ports[0], { protocol: 'UDP' }),
    'no endpoints, so no other port is found either': [
      set('servicePort', { targetPort: 'web' }),
      choose({ targetPort: 8443 }),
    ],
  },
  up: {
    'an undeclared number': [undeclared, numeric],
    'no targetPort': set('servicePort', { port: 8443, targetPort: undefined }),
    'a native sidecar': (s) =>
      Object.assign(s.pod, {
        containers: [{ name: 'app' }],
        initContainers: [{ ...s.container, restartPolicy: 'Always' }],
      }),
  },
});
