import { expect, test } from 'vitest';
import {
  all,
  args,
  certificate,
  endpoint,
  meta,
  partial,
  plain,
  SERVER_NAME,
  set,
  spec,
  verified,
  without,
} from './support/changes';
import { check } from './support/setup';

const adviceOf = (...changes) => check(plain, ...changes).findings.map(({ message, fix }) => [message, fix]);

test('where the selector matches pods, the missing Service is named', () => {
  expect(
    adviceOf(partial, without('service'), spec('monitor', { selector: { matchLabels: { app: 'cart' } } }))[0],
  ).toEqual([
    'selector app=cart matches no Service in shop; it matches the pods of Deployment/shop/cart, but this kind of monitor finds pods only through a Service',
    'add a Service that selects those pods and has the labels app=cart, or use a monitor that selects pods, such as a PodMonitor',
  ]);
});

test("labels directly under a monitor's selector are sent to matchLabels", () => {
  expect(adviceOf(spec('monitor', { selector: { scrape: 'cart' } }))[0]).toEqual([
    'spec.selector.scrape is not a field of a ServiceMonitor, so strict validation refuses the monitor and lenient validation drops the field',
    'move the labels under spec.selector.matchLabels',
  ]);
});

test('a Service takes no matchLabels', () => {
  expect(adviceOf(spec('service', { selector: { matchLabels: { app: 'cart' } } }))[0]).toEqual([
    'spec.selector.matchLabels is a map, and must be a string, so the API server refuses the object',
    'move the labels out of matchLabels, and put them directly under spec.selector',
  ]);
});

const revision = (number) => ({ annotations: { 'deployment.kubernetes.io/revision': `${number}` } });
const ownedBy = (kind, name) => ({ ownerReferences: [{ kind, name, controller: true }] });

/** A running pod of the revision `number`, with some other arguments. */
const livePod = (number, ...words) =>
  all(meta('workload', revision(2)), (s) => {
    const name = `cart-r${number}`;
    const replicaSet = s.add(`ReplicaSet/shop/${name}`, { ...revision(number), spec: s.workload.spec });
    Object.assign(replicaSet.metadata, ownedBy('Deployment', 'cart'));
    const containers = [{ ...s.container, args: [...s.container.args, ...words] }];
    const pod = s.add(`Pod/shop/${name}-x`, {
      labels: { app: 'cart', 'pod-template-hash': `r${number}` },
      spec: { ...s.pod, containers },
    });
    Object.assign(pod.metadata, ownedBy('ReplicaSet', name));
  });
const SECURE = '--metrics-secure=true';
const MISMATCH = 'the scrape speaks HTTP, but container manager serves HTTPS on 8443';

test('a fault of old pods alone is put down to their ReplicaSet', () => {
  expect(adviceOf(livePod(1, SECURE), livePod(2))).toEqual([
    [
      `in the old ReplicaSet/shop/cart-r1, ${MISMATCH}`,
      'wait for the rollout of Deployment/shop/cart to finish; if it is stuck, find out why the new pods are not ready',
    ],
  ]);
});

test('a fault that the new pods have too is not', () => {
  expect(adviceOf(args('--metrics-bind-address=:8443', SECURE), livePod(1), livePod(2))).toEqual([
    [MISMATCH, 'set scheme: https'],
  ]);
});

test('where targets need different schemes, the fix says so', () => {
  const secure = (s) => s.copy(s.workload, 'other').spec.template.spec.containers[0].args.push(SECURE);
  expect(adviceOf(secure)).toEqual([
    [
      MISMATCH,
      'set scheme: https; other targets of ServiceMonitor/shop/watcher[0] need the present settings, so first give those targets a monitor of their own',
    ],
  ]);
});

test('a field that is absent is to be added', () => {
  const unnamed = all(set('servicePort', { name: undefined }), (s) =>
    s.service.spec.ports.push({ name: 'https', port: 1 }),
  );
  expect(adviceOf(unnamed)[0][1]).toBe('add spec.ports[0].name');
});

test.each([
  ['configMap', 'ConfigMap'],
  ['secret', 'Secret'],
])('a CA that is not in the input is named with its kind: %s', (field, kind) => {
  const trust = endpoint({
    tlsConfig: { ca: { [field]: { name: 'company', key: 'ca.crt' } }, serverName: SERVER_NAME },
  });
  const [{ unknowns }] = check(partial, verified, certificate('serving'), trust).scrapes;
  expect(unknowns.map(({ reason }) => reason)).toContain(`the CA is in ${kind} company, which is not in the input`);
});
