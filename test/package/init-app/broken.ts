import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { Collector, MetricsRules, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'broken');
const workload = new kplus.Deployment(chart, 'exporter', {
  containers: [{ image: 'example.com/exporter:v1', portNumber: 9100, args: ['--web.listen-address=127.0.0.1:9100'] }],
});
const { monitor } = new Scrape(chart, 'scrape', { workload, collectors: [Collector.kubePrometheus()] });
new MetricsRules(chart, 'rules', { monitor, rules: [{ alert: 'Down', expr: `up{${monitor.seriesSelector}} == 0` }] });
app.synth();
