import { checkManifests } from 'cdk8s-scrape';
import { beforeAll, expect, test } from 'vitest';
import { build } from '../../../examples/kueue/app';
import { idOf } from '../cluster/api';
import { useCluster } from '../cluster/cluster';
import { expectUp } from '../cluster/scrapes';
import { until } from '../cluster/until';
import { barePrometheus, KUBE_PROMETHEUS_STACK, namespaceNamed } from '../fixtures/collectors';
import { synth } from '../fixtures/synth';
import { QUEUE_NAMESPACES } from '../programs/series.mjs';
import { selectedBy } from '../stand-ins/selection';
import { statusFor } from '../stand-ins/service-client';

const TENANTS = ['team-a', 'team-b'];
const ADMINS = 'Prometheus/monitoring/kps-kube-prometheus-stack-prometheus';
const collectorOf = (tenant) => `Prometheus/tenant-monitoring/prometheus-${tenant}`;

const cluster = useCluster();
const example = synth(build);
const objects = [
  ...KUBE_PROMETHEUS_STACK,
  ...TENANTS.flatMap((tenant) => [
    namespaceNamed(tenant),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: tenant, name: 'user' } },
    ...barePrometheus({
      namespace: 'tenant-monitoring',
      serviceAccountName: `prometheus-${tenant}`,
      monitorLabels: { tenant },
    }),
  ]),
  ...example,
];
const all = (wanted) => objects.filter(({ kind }) => kind === wanted);

beforeAll(async () => {
  cluster.apply(objects);
  await cluster.settle();
  await expectUp(cluster, checkManifests(objects, { complete: true }));
});

/** What a collector holds, less the series that Prometheus adds about each scrape. */
const stored = (collector) =>
  until(async () => {
    const series = await cluster.prometheus(collector).query('{__name__=~".+", __name__!~"up|scrape_.*"}');
    expect(series).not.toEqual([]);
    return series;
  });

test("the admins' Prometheus holds every namespace's queues", async () => {
  const queues = (await stored(ADMINS)).filter(({ __name__ }) => __name__ === 'kueue_local_queue_pending_workloads');
  expect(queues.map((labels) => labels.exported_namespace ?? labels.namespace).sort()).toEqual(QUEUE_NAMESPACES);
});

test.each(TENANTS)("%s's Prometheus holds its own series only", async (tenant) => {
  const series = await stored(collectorOf(tenant));
  expect(series.map(({ __name__, namespace }) => `${namespace} ${__name__}`).sort()).toEqual([
    `${tenant} kueue_local_queue_admitted_workloads_total`,
    `${tenant} kueue_local_queue_pending_workloads`,
  ]);
});

test.each(TENANTS)("%s's token gets 403 from the endpoint that its collector reads", async (tenant) => {
  const [{ metadata }] = all('Service');
  const monitor = all('ServiceMonitor').find((one) => one.metadata.labels.tenant === tenant);
  const statusOf = (token) => statusFor(cluster.api, metadata.namespace, metadata.name, token);
  expect(await statusOf(await cluster.api.tokenSentBy(monitor))).toBe(200);
  expect(await statusOf(await cluster.api.token(tenant, 'user'))).toBe(403);
});

test("a tenant's group may read its own monitor and no other", () => {
  const read = ({ metadata }) =>
    cluster.kubectl([
      'get',
      '--as=ann',
      '--as-group=team-a',
      '-n',
      metadata.namespace,
      'servicemonitor',
      metadata.name,
    ]);
  const own = all('ServiceMonitor').find(({ metadata }) => metadata.labels.tenant === 'team-a');
  const others = all('ServiceMonitor').filter((monitor) => monitor !== own);
  expect(read(own)).toContain('team-a');
  expect(others).toHaveLength(2);
  for (const monitor of others) expect(() => read(monitor)).toThrow(/Forbidden/);
});

/** Waits until, of the alerts that each Prometheus selects, the condition holds for those with such a name alone. */
function expectAlerts(name) {
  return until(async () => {
    for (const prometheus of all('Prometheus')) {
      const rules = selectedBy(prometheus, 'PrometheusRule', 'rule', objects).flatMap(({ spec }) =>
        spec.groups.flatMap((group) => group.rules),
      );
      expect(rules).toHaveLength(idOf(prometheus) === ADMINS ? 8 : 2);
      for (const { alert, expr } of rules) {
        const holds = (await cluster.prometheus(idOf(prometheus)).query(expr)).length > 0;
        expect(holds, `${alert} in ${idOf(prometheus)}`).toBe(!!name?.test(alert));
      }
    }
  });
}

// Last, because it takes the manager away.
test('each collector alerts when the scrape fails, and when the target is gone', async () => {
  await expectAlerts(undefined);

  const reviewers = example.filter(({ rules }) => rules?.some((rule) => rule.resources?.includes('tokenreviews')));
  for (const role of reviewers) await cluster.api.delete('clusterroles', role);
  await expectAlerts(/Down/);

  await cluster.api.patch('deployments', all('Deployment')[0], { spec: { replicas: 0 } });
  await cluster.rollOut();
  await expectAlerts(/Absent/);
});
