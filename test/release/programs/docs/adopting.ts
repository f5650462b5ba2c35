import { App, Chart, Helm } from 'cdk8s';
import { Collector, MetricsFlags, MetricsService, MetricsTarget, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget');
const collectors = [Collector.kubePrometheus()];

const helm = new Helm(chart, 'helm', { chart: './chart', releaseName: 'widget', namespace: 'widget-system' });
const target = MetricsTarget.adopt(chart, 'target', {
  workload: helm,
  namespace: 'widget-system',
  metrics: { flags: MetricsFlags.kubebuilder() },
});
const service = MetricsService.adopt(chart, 'service', { service: helm, target });
new Scrape(chart, 'scrape', { service, collectors });

const database = MetricsTarget.fromAttributes(chart, 'database', {
  namespace: 'data',
  podLabels: { app: 'postgres' },
  metrics: { flags: MetricsFlags.none(), port: 9187 },
});
const theirs = MetricsService.fromAttributes(chart, 'database-service', {
  target: database,
  name: 'postgres',
  labels: { app: 'postgres' },
  portName: 'exporter',
});
new Scrape(chart, 'database-scrape', { service: theirs, collectors });
app.synth();

export { app };
