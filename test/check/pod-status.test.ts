import { expect, test } from 'vitest';
import { all, app, proxy } from './support/changes';
import { check } from './support/setup';
import { testRule } from './support/test-rule';

const RUNNING = { running: {} };
const waiting = (reason) => ({ waiting: { reason } });

/** A pod of the Deployment, with the state of each container by its name. */
const livePod =
  (states, status = {}) =>
  (s) => {
    const containerStatuses = Object.entries(states).map(([name, state]) => ({ name, state, ready: false }));
    const pod = s.add(`Pod/shop/cart-1-${s.objects.length}`, {
      labels: { app: 'cart', 'pod-template-hash': '1' },
      spec: s.pod,
      status: { phase: 'Running', podIP: '10.0.0.1', containerStatuses, ...status },
    });
    pod.metadata.ownerReferences = [{ kind: 'ReplicaSet', name: 'cart-1', controller: true }];
  };
const unscheduled = livePod({}, { phase: 'Pending', podIP: undefined });
const sidecar = (s) => s.pod.containers.push({ name: 'logs' });
const undeclared = all(app(8080, { ports: [] }), sidecar);

testRule('pod-not-running', {
  down: {
    'a crash loop': livePod({ manager: waiting('CrashLoopBackOff') }),
    'an image that cannot be pulled': livePod({ manager: waiting('ImagePullBackOff') }, { phase: 'Pending' }),
    'a container that was killed': livePod({ manager: { terminated: { reason: 'OOMKilled' } } }),
    'a pending pod whose container has no state yet': livePod({ manager: {} }, { phase: 'Pending' }),
    'a pod that is not scheduled': unscheduled,
    'one replica, after one that runs': [
      livePod({ manager: RUNNING }),
      livePod({ manager: waiting('CrashLoopBackOff') }),
    ],
    'the server behind a proxy': [proxy(), livePod({ proxy: RUNNING, manager: waiting('CrashLoopBackOff') })],
    'the proxy': [proxy(), livePod({ proxy: waiting('CrashLoopBackOff'), manager: RUNNING })],
    'every container that could answer': [
      undeclared,
      livePod({ app: waiting('ErrImagePull'), logs: waiting('ErrImagePull') }),
    ],
  },
  warns: {
    'one of the containers that could answer': [
      undeclared,
      livePod({ app: RUNNING, logs: waiting('CrashLoopBackOff') }),
    ],
  },
  unknown: { 'a node that does not report': livePod({ manager: RUNNING }, { phase: 'Unknown' }) },
  up: {
    'a pod that runs and is not ready': livePod({ manager: RUNNING }),
    'a crash loop of another container': [sidecar, livePod({ manager: RUNNING, logs: waiting('CrashLoopBackOff') })],
    'a pod with no address, beside one that runs': [unscheduled, livePod({ manager: RUNNING })],
    'an init container that has finished': livePod(
      { manager: RUNNING },
      { initContainerStatuses: [{ name: 'migrate', state: { terminated: { reason: 'Completed' } } }] },
    ),
  },
});

test('the finding names the pod and its state', () => {
  expect(check(unscheduled).findings).toMatchObject([
    { object: expect.stringMatching(/^Pod\/shop\/cart-1-/), message: 'the pod is not running: its state is Pending' },
  ]);
});
