import { App, Chart } from 'cdk8s';
import { Collector, ControllerDeployment, MetricsTls, Scrape, ScrapeAlerts } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const target = new ControllerDeployment(chart, 'controller', {
  metadata: { name: 'widget' },
  container: { image: 'example/widget:v1' },
  metrics: { tls: MetricsTls.certManager() },
});
const collectors = [Collector.googleManaged(), Collector.victoriaMetrics({ release: 'vm', namespace: 'monitoring' })];
const { monitors } = new Scrape(chart, 'scrape', { target, collectors });
for (const monitor of monitors) new ScrapeAlerts(chart, `alerts-${monitor.kind}`, { monitor });
app.synth();

export { app };
