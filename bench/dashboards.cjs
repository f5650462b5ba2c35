// Prints the CPU seconds that it takes to build and synthesize controllers with alerts and a dashboard each.
// usage, after a build: dashboards.cjs CONTROLLERS
const { Chart, Testing } = require('cdk8s');
const { Collector, ControllerAlerts, ControllerDashboard, ControllerDeployment, Scrape } = require('../lib');

const before = process.cpuUsage();
const app = Testing.app();
const chart = new Chart(app, 'fleet', { namespace: 'fleet' });
const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
// With a rule that drops series, the check has to parse every query.
const metricRelabelings = [{ action: 'drop', sourceLabels: ['__name__'], regex: 'go_gc_.*' }];
for (let i = 0; i < Number(process.argv[2]); i++) {
  const name = `widget-${i}`;
  const target = new ControllerDeployment(chart, name, {
    metadata: { name },
    container: { image: 'example/widget:v1' },
  });
  const { monitor } = new Scrape(chart, `${name}-scrape`, { target, collectors, metricRelabelings });
  new ControllerAlerts(chart, `${name}-alerts`, { monitor });
  new ControllerDashboard(chart, `${name}-dashboard`, { monitor });
}
app.synthYaml();
const { user, system } = process.cpuUsage(before);
console.log((user + system) / 1e6);
