// Calls Testing.synth on each chart of one app, as a snapshot test of each does.
// usage, after a build: charts.cjs on|off CHARTS
const { Chart, Testing } = require('cdk8s');
const { Collector, ControllerDeployment, Scrape, ScrapeCheck } = require('../lib');

const [mode, size] = process.argv.slice(2);
const app = Testing.app();
const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
const charts = Array.from({ length: Number(size) }, (_, i) => {
  const chart = new Chart(app, `chart-${i}`, { namespace: `team-${i}` });
  const container = { image: 'example/widget:v1' };
  const target = new ControllerDeployment(chart, 'controller', { metadata: { name: 'widget' }, container });
  new Scrape(chart, 'scrape', { target, collectors });
  return chart;
});
ScrapeCheck.of(app).configure({ enabled: mode === 'on' });
for (const chart of charts) Testing.synth(chart);
