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
app.synth();

export { app };
