import { App, Chart } from 'cdk8s';
import { Group } from 'cdk8s-plus-28';
import * as scrape from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'kueue', { namespace: 'kueue-system' });
const target = new scrape.ControllerDeployment(chart, 'manager', {
  metadata: { name: 'kueue-controller-manager' },
  container: { image: 'kueue/kueue:v0.17.0' },
  metrics: { flags: scrape.MetricsFlags.kueue({ config: { featureGates: { LocalQueueMetrics: true } } }) },
});
const service = new scrape.MetricsService(chart, 'metrics', { target });
const reader = new scrape.MetricsReaderRBAC(chart, 'reader', { target });

for (const tenant of ['team-a', 'team-b']) {
  const collector = scrape.Collector.custom({
    namespace: 'tenant-monitoring',
    serviceAccountName: `prometheus-${tenant}`,
    monitorLabels: { tenant },
  });
  reader.addCollectors(collector);
  const monitor = new scrape.TenantMonitor(chart, tenant, { service, namespaces: [tenant], collectors: [collector] });
  monitor.grantRead(Group.fromName(chart, `${tenant}-users`, tenant));
}
app.synth();

export { app };
