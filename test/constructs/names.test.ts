/** Users' clusters hold these names, labels and annotations. A change here breaks their next apply. */
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  MetricsFlags,
  MetricsNetworkPolicy,
  MetricsTarget,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeAlerts,
  ScrapeCheck,
  ScrapeVia,
  TenantMonitor,
} from 'cdk8s-scrape';
import { expect, test } from 'vitest';
import { add, controllerIn, foreignDeployment, newChart, synth, working } from './support';

const collectors = [Collector.kubePrometheus()];

test('of a controller with everything', () => {
  const metrics = { flags: MetricsFlags.kueue(), tls: MetricsTls.certManager() };
  const { chart, controller: target, scrape } = working({ metrics, scrape: { collectors } });
  new MetricsNetworkPolicy(chart, 'policy', { target, collectors, otherPorts: OtherPorts.OPEN });
  new ScrapeAlerts(chart, 'alerts', { monitor: scrape.monitor });
  const tenant = new TenantMonitor(chart, 'tenant', {
    service: scrape.service,
    namespaces: ['b', 'a'],
    credentials: scrape.reader.dedicatedToken(),
  });
  tenant.grantRead(kplus.Group.fromName(chart, 'group', 'a'));
  ScrapeCheck.of(chart).suppress(tenant, 'duplicate-scrape', 'why');

  const { ids, one } = synth(chart);
  expect(ids).toEqual([
    'Deployment/ops/ctl',
    'ServiceAccount/ops/ctl',
    'ConfigMap/ops/ctl-config',
    'ClusterRole/ops.ctl-metrics-auth',
    'ClusterRoleBinding/ops.ctl-metrics-auth',
    'Issuer/ops/ctl-metrics-selfsigned',
    'Certificate/ops/ctl-metrics-ca',
    'Issuer/ops/ctl-metrics-ca',
    'Certificate/ops/ctl-metrics',
    'ClusterRole/ops.ctl-metrics-reader',
    'ClusterRoleBinding/ops.ctl-metrics-reader',
    'ServiceAccount/ops/ctl-metrics-reader',
    'Secret/ops/ctl-metrics-reader-token',
    'Service/ops/ctl-metrics',
    'ServiceMonitor/ops/ctl-metrics',
    'Role/ops/ctl-metrics-service-discovery',
    'RoleBinding/ops/ctl-metrics-service-discovery',
    'NetworkPolicy/ops/ctl-metrics',
    'PrometheusRule/ops/ctl-metrics-alerts',
    'ServiceMonitor/ops/ctl-metrics-tenant-a.b',
    'Role/ops/ctl-metrics-tenant-a.b-viewer',
    'RoleBinding/ops/ctl-metrics-tenant-a.b-viewer',
  ]);
  const { metadata, spec } = one('Deployment');
  expect(metadata.annotations).toEqual({ 'cdk8s-scrape/dialect': '[{"dialect":"kueue","container":"manager"}]' });
  expect(spec.selector).toEqual({ matchLabels: { 'app.kubernetes.io/name': 'ctl' } });
  expect(Object.keys(spec.template.metadata.annotations)).toEqual(['cdk8s-scrape/config-hash']);
  expect(spec.template.spec.volumes).toEqual([
    { name: 'metrics-certs', secret: { secretName: 'ctl-metrics-tls' } },
    { name: 'manager-config', configMap: { name: 'ctl-config' } },
    { name: 'kueue-visibility', secret: { secretName: 'ctl-metrics-tls' } },
  ]);
  expect(one('Service').metadata.labels).toEqual({ 'cdk8s-scrape/service': 'ctl-metrics' });
  expect(one('ServiceMonitor', 'ctl-metrics').metadata.annotations).toEqual({
    'cdk8s-scrape/collectors': '[{"preset":"kube-prometheus"}]',
  });
  expect(one('ServiceMonitor', tenant.name)).toMatchObject({
    metadata: {
      labels: { 'cdk8s-scrape/tenant': 'a.b' },
      annotations: { 'suppress.cdk8s-scrape/duplicate-scrape': 'why' },
    },
    spec: { endpoints: [{ relabelings: [{ targetLabel: 'scrape_tenant', replacement: 'a.b' }] }] },
  });
});

test('of a PodMonitor in another namespace', () => {
  const metrics = { flags: MetricsFlags.kubeComponent(), tls: MetricsTls.openShiftServiceCa() };
  const options = { collectors, via: ScrapeVia.POD, monitorMetadata: { namespace: 'obs' }, attachNodeMetadata: true };
  const { chart, scrape } = working({ metrics, scrape: options });
  new ScrapeAlerts(chart, 'alerts', { monitor: scrape.monitor });
  expect(synth(chart).ids.slice(4)).toEqual([
    'RoleBinding/kube-system/ops.ctl-metrics-auth',
    'Service/ops/ctl-metrics',
    'ConfigMap/obs/ops.ctl-metrics-ca',
    'ClusterRole/ops.ctl-metrics-reader',
    'ServiceAccount/obs/ops.ctl-metrics-reader',
    'Secret/obs/ops.ctl-metrics-reader-token',
    'ClusterRoleBinding/ops.ctl-metrics-reader',
    'PodMonitor/obs/ops.ctl-metrics',
    'Role/ops/obs.ops.ctl-metrics-pod-discovery',
    'RoleBinding/ops/obs.ops.ctl-metrics-pod-discovery',
    'ClusterRole/obs.ops.ctl-metrics-pod-discovery',
    'ClusterRoleBinding/obs.ops.ctl-metrics-pod-discovery',
    'PrometheusRule/obs/ops.ctl-metrics-pod-alerts',
  ]);
});

test('on what others wrote or deploy', () => {
  const chart = newChart({});
  const metrics = { flags: MetricsFlags.custom({ port: 'p' }) };
  MetricsTarget.adopt(chart, 'adopted', { workload: add(chart, foreignDeployment()), namespace: 'ops', metrics });
  const target = MetricsTarget.fromAttributes(chart, 'far', {
    namespace: 'far',
    podLabels: { tier: 'db', app: 'shop' },
    metrics,
  });
  new Scrape(chart, 'scrape', { target, collectors });
  const { one } = synth(chart);
  expect(one('Deployment').metadata.annotations).toEqual({
    'cdk8s-scrape/namespace': 'ops',
    'cdk8s-scrape/dialect':
      '[{"dialect":"custom","container":"main","path":"/metrics","flags":{"port":"p"},"port":8080,"mode":"plain"}]',
  });
  expect(one('Service').metadata).toMatchObject({
    name: 'shop-db-metrics',
    annotations: { 'cdk8s-scrape/external': 'true' },
  });
});

test('long names are shortened, and stay apart', () => {
  const chart = newChart();
  for (const end of ['1', '2']) {
    const target = controllerIn(
      chart,
      { tls: MetricsTls.certManager() },
      { metadata: { name: 'a'.repeat(252) + end } },
      end,
    );
    new Scrape(chart, `scrape-${end}`, { target, collectors });
  }
  const { ids, all, verdicts } = synth(chart);
  expect([new Set(ids).size, verdicts]).toEqual([ids.length, ['up', 'up']]);
  expect(all('Service')[0].metadata.name).toBe(`${'a'.repeat(46)}-93c902e9-metrics`);
});
