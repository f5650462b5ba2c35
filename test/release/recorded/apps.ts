import { App, Chart, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { Collector, MetricsFlags, MetricsService, MetricsTarget, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'shop', { namespace: 'shop' });
const collectors = [Collector.kubePrometheus()];

const workload = new kplus.Deployment(chart, 'web', {
  metadata: { name: 'web' },
  containers: [
    { image: 'example/web:v1', ports: [{ name: 'http', number: 8080 }] },
    { name: 'exporter', image: 'example/exporter:v1', ports: [{ name: 'metrics', number: 9113 }] },
  ],
});
const scrape = new Scrape(chart, 'scrape', { workload, collectors });

scrape.addEndpoint({ portName: 'http', path: '/actuator/prometheus', interval: Duration.minutes(1) });

const ingress = MetricsService.fromLabels(chart, 'ingress', {
  namespace: 'ingress-nginx',
  labels: { 'app.kubernetes.io/name': 'ingress-nginx' },
  portName: 'metrics',
});
new Scrape(chart, 'ingress-scrape', { service: ingress, collectors, acceptUnknown: 'the platform team installs it' });

const database = MetricsTarget.fromAttributes(chart, 'database', {
  namespace: 'data',
  podLabels: { app: 'postgres' },
  metrics: { flags: MetricsFlags.none(), port: 9187 },
});
const service = MetricsService.fromAttributes(chart, 'database-service', {
  target: database,
  name: 'postgres',
  labels: { app: 'postgres' },
  portName: 'exporter',
});
new Scrape(chart, 'database-scrape', { service, collectors, acceptUnknown: 'the database team runs it' });
app.synth();

export { app };
