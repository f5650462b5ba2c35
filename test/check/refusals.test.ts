import { expect, test } from 'vitest';
import { add, all, meta, mount, partial, set, spec, workloadKind } from './support/changes';
import { outcomeOf } from './support/outcome';
import {
  ABSENT_CLASSES,
  ALLOWED,
  enforce,
  FORBIDDEN,
  FORBIDDEN_BY_RELEASE,
  REFUSED,
  restricted,
  TAKEN,
} from './support/refusals';
import { check, errors, verdicts } from './support/setup';
import { testRule } from './support/test-rule';

const said = (...changes) => check(...changes).findings.map(({ severity, message, fix }) => [severity, message, fix]);

test.each(Object.entries(REFUSED))('%s', (defect, change) => {
  const report = check(change);
  expect(verdicts(report)).toEqual(['down']);
  expect(errors(report)).toEqual(['invalid-object']);
  expect(report.findings[0].message).toBe(`${defect}, so the API server refuses the object`);
});

test.each(Object.entries(TAKEN))('the API server takes %s', (_, change) => {
  const report = check(change);
  expect(report.findings.map(({ rule }) => rule)).not.toContain('invalid-object');
  expect(verdicts(report)).toEqual(['up']);
});

test('a binding with a malformed label grants nothing', () => {
  expect(outcomeOf(meta('readerBinding', { labels: { chart: 'cart-1.0+abc' } }))).toBe(
    'down reader-forbidden invalid-object',
  );
});

const VARIABLE = `\${VALUE}`;

test.each([
  ['a label of the pods', (s) => Object.assign(s.template.metadata.labels, { version: VARIABLE })],
  ['a label of a binding', meta('readerBinding', { labels: { version: VARIABLE } })],
  ["the workload's selector", spec('workload', { selector: { matchLabels: { app: VARIABLE } } })],
  ["a volume's name", all(mount('/tmp', {}), set('pod', { volumes: [{ name: VARIABLE }] }))],
  ['the type, beside a nodePort', all(spec('service', { type: VARIABLE }), set('servicePort', { nodePort: 30001 }))],
  ['the name of a class', set('pod', { priorityClassName: VARIABLE })],
  ['the level', enforce(VARIABLE)],
  ['a field that a level restricts', restricted(set('pod', { hostPID: VARIABLE }))],
])('a variable in %s gives no error', (_, change) => {
  const report = check(change);
  expect(errors(report)).toEqual([]);
  expect(verdicts(report)).not.toContain('down');
});

test.each(['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'])('a %s with no selector is in doubt', (kind) => {
  const changes = [workloadKind(kind), spec('workload', { selector: undefined })];
  expect(outcomeOf(...changes)).toBe('unknown invalid-object');
  expect(said(...changes)).toEqual([
    [
      'warning',
      'spec.selector is required, so the API server refuses the object unless a kustomization adds a selector',
      "put the template's labels under spec.selector.matchLabels, or check what its kustomization builds",
    ],
  ]);
});

test('a Job needs no selector', () => {
  expect(outcomeOf(workloadKind('Job'), spec('workload', { selector: undefined }))).toBe('up');
});

const nodePort = (port) => all(spec('service', { type: 'NodePort' }), set('servicePort', { nodePort: port }));
const PICK = 'remove nodePort, so that the cluster picks a free one';

test('a node port outside the default range is in doubt, unless a cluster has taken it', () => {
  expect(outcomeOf(nodePort(9090))).toBe('unknown invalid-object');
  expect(said(nodePort(9090))).toEqual([
    [
      'warning',
      'nodePort 9090 is outside 30000-32767, so an API server with the default range refuses the Service',
      PICK,
    ],
  ]);
  expect(outcomeOf(nodePort(9090), meta('service', { uid: '1' }))).toBe('up');
  expect(outcomeOf(nodePort(30000))).toBe('up');
  expect(outcomeOf(nodePort(70000))).toBe('down invalid-object');
});

test('a node port that two Services ask for is in doubt', () => {
  const rival = add('Service/till/web', { spec: { type: 'LoadBalancer', ports: [{ port: 80, nodePort: 30001 }] } });
  expect(said(nodePort(30001), rival)).toEqual([
    [
      'warning',
      'nodePort 30001 is also used by Service/till/web, so the API server refuses whichever Service comes second',
      PICK,
    ],
  ]);
  expect(outcomeOf(nodePort(30002), rival)).toBe('up');
});

const webhookFor = (resource) =>
  add('MutatingWebhookConfiguration/policies', {
    apiVersion: 'admissionregistration.k8s.io/v1',
    webhooks: [{ rules: [{ resources: [resource] }] }],
  });
const hasPods = set('workload', { status: { replicas: 1 } });

testRule('pod-security', {
  down: {
    ...FORBIDDEN,
    'a privileged container': [enforce('baseline'), set('container', { securityContext: { privileged: true } })],
    'a bare pod': [enforce('restricted'), workloadKind('Pod')],
    'beside a webhook for other objects': [enforce('restricted'), webhookFor('carts')],
    'a live Deployment with no pods': [enforce('restricted'), set('workload', { status: {} })],
  },
  warns: {
    ...FORBIDDEN_BY_RELEASE,
    'a part of a cluster': [enforce('restricted'), partial],
    'beside a webhook for pods': [enforce('restricted'), webhookFor('pods')],
  },
  up: {
    ...ALLOWED,
    'a Deployment whose pods were let in': [enforce('restricted'), hasPods],
    'a pod that runs': [enforce('restricted'), workloadKind('Pod'), set('workload', { status: { phase: 'Running' } })],
  },
});

test('one message lists all that a level asks for', () => {
  expect(said(enforce('restricted'), set('pod', { hostPID: true }))).toEqual([
    [
      'error',
      'Namespace/shop enforces the Pod Security level restricted, which refuses the pod: in the pod, hostPID must not be set; in container manager, securityContext.allowPrivilegeEscalation must be false, securityContext.runAsNonRoot must be true, securityContext.seccompProfile.type must be RuntimeDefault or Localhost, securityContext.capabilities.drop must list ALL',
      'correct those fields, or run the pod in a namespace with a lower level',
    ],
  ]);
});

test('a level that does not exist is named', () => {
  expect(said(enforce('Baseline'))).toEqual([
    [
      'error',
      'label pod-security.kubernetes.io/enforce is "Baseline", so the API server refuses the Namespace',
      'set the label to privileged, baseline or restricted',
    ],
  ]);
});

test.each(Object.entries(ABSENT_CLASSES))('only a whole cluster with no such pods lacks %s', (id, change) => {
  expect(said(change)).toEqual([
    ['error', `the pod needs ${id}, which nothing in the input creates`, 'create what is missing, or correct the name'],
  ]);
  expect(outcomeOf(change, hasPods)).toBe('up');
  const report = check(change, partial);
  expect(report.findings).toEqual([]);
  expect(JSON.stringify(report)).toContain(`${id} exists`);
});
