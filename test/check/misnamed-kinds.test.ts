import { expect, test } from 'vitest';
import { add, all, set } from './support/changes';
import { check, verdicts } from './support/setup';

test.each([
  ['workload', { kind: 'deployment' }, 'kind is deployment and must be Deployment'],
  ['service', { kind: 'SERVICE' }, 'kind is SERVICE and must be Service'],
  ['monitor', { kind: 'Servicemonitor' }, 'kind is Servicemonitor and must be ServiceMonitor'],
  ['workload', { apiVersion: 'v1' }, 'apiVersion is v1 and must name the group apps'],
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
