import { expect, test } from 'vitest';
import { add, all, set } from './support/changes';
import { check, verdicts } from './support/setup';

test.each([
  ['workload', { kind: 'deployment' }, 'kind is deployment and must be Deployment'],
  ['service', { kind: 'SERVICE' }, 'kind is SERVICE and must be Service'],
  ['monitor', { kind: 'Servicemonitor' }, 'kind is Servicemonitor and must be ServiceMonitor'],
  ['workload', { apiVersion: 'v1' }, 'apiVersion is v1 and must be apps/v1'],
  ['workload', { apiVersion: 'apps/v1beta2' }, 'apiVersion is apps/v1beta2 and must be apps/v1'],
  ['workload', { apiVersion: undefined }, 'apiVersion is required'],
  ['workload', { kind: 'Deploymnet' }, 'kind is Deploymnet and must be Deployment'],
  ['workload', { metadata: { namespace: 'shop' } }, 'metadata.name is required'],
  ['service', { apiVersion: 'V1' }, 'apiVersion is V1 and must be v1'],
  ['service', { kind: 'Services' }, 'kind is Services and must be Service'],
  ['monitor', { kind: 'ServiceMoniter' }, 'kind is ServiceMoniter and must be ServiceMonitor'],
  ['monitor', { apiVersion: undefined }, 'apiVersion is required'],
  [
    'monitor',
    { apiVersion: 'monitoring.coreos.io/v1' },
    'apiVersion is monitoring.coreos.io/v1 and must name the group monitoring.coreos.com',
  ],
  ['readerBinding', { metadata: {} }, 'metadata.name is required'],
  ['readerRole', { apiVersion: 'rbac.authorization.k8s.io/v1beta1' }, 'and must be rbac.authorization.k8s.io/v1'],
  ['service', { apiVersion: 'apps/v1' }, 'apiVersion is apps/v1 and must be v1'],
  ['readerRole', { kind: 'Clusterrole' }, 'kind is Clusterrole and must be ClusterRole'],
])('a %s with %o is named as the cause', (part, fields, message) => {
  const report = check(set(part, fields));
  expect(verdicts(report)).toEqual(['down']);
  expect(report.findings.map((finding) => finding.message)).toContainEqual(expect.stringContaining(message));
});

test("another group's kind of the same name is passed over", () => {
  const knative = all(add('Service/shop/hello'), (s) =>
    Object.assign(s.objects.at(-1), { apiVersion: 'serving.knative.dev/v1' }),
  );
  expect(check(knative).findings).toEqual([]);
});

test.each([
  { kind: 'Deployment', replicas: 2 },
  { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } },
  { apiVersion: 'v1', kind: 'Event', metadata: { name: 'a' } },
  { apiVersion: 'monitoring.rhobs/v1', kind: 'ServiceMonitor', metadata: { name: 'a' } },
  { apiVersion: 'monitoring.coreos.com/v1alpha1', kind: 'AlertmanagerConfig', metadata: { name: 'a' } },
  { apiVersion: 'operator.victoriametrics.com/v1', kind: 'VLAgent', metadata: { name: 'a' } },
  { apiVersion: 'gateway.networking.k8s.io/v1beta1', kind: 'HTTPRoute', metadata: { name: 'a' } },
])('%o is no slip', (document) => {
  expect(check((s) => s.objects.push(document)).findings).toEqual([]);
});

const respelt = (field, key) => (s) => {
  s.workload[key] = s.workload[field];
  delete s.workload[field];
};

test.each([
  ['apiVersion', 'apiversion'],
  ['kind', 'Kind'],
])('%s spelt as %s is named as the cause', (field, key) => {
  const report = check(respelt(field, key));
  expect(verdicts(report)).toEqual(['down']);
  expect(report.findings.map(({ message }) => message)).toEqual([
    `${key} must be spelt ${field}, so the API server refuses the object`,
  ]);
});
