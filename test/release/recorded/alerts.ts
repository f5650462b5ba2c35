import { App, Chart, Duration } from 'cdk8s';
import { Deployment } from 'cdk8s-plus-28';
import { Collector, MetricsRules, Scrape, ScrapeAlerts } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'shop', { namespace: 'shop' });
const containers = [{ image: 'example/web:v1', portNumber: 8080 }];
const workload = new Deployment(chart, 'web', { metadata: { name: 'web' }, containers });
const { monitor } = new Scrape(chart, 'scrape', { workload, collectors: [Collector.kubePrometheus()] });

new ScrapeAlerts(chart, 'alerts', { monitor, duration: Duration.minutes(10), severity: 'critical' });

new MetricsRules(chart, 'rules', {
  monitor,
  rules: [
    { record: 'shop:orders:rate5m', expr: `sum(rate(orders_total{${monitor.seriesSelector}}[5m]))` },
    { alert: 'NoOrders', expr: 'shop:orders:rate5m == 0', duration: Duration.hours(1), labels: { severity: 'warning' } },
  ],
});
app.synth();

export { app };
