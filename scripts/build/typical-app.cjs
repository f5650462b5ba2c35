// An ordinary app whose check passes. The build runs it to learn which of the library's functions every user needs.
// usage: typical-app.cjs LIBRARY
const { App, Chart, Duration } = require('cdk8s');
const { Deployment, Probe } = require('cdk8s-plus-28');

const { Collector, ControllerDeployment, Scrape, ScrapeCredentials } = require(process.argv[2]);

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
const labels = { 'app.kubernetes.io/part-of': 'widget' };

const controller = new ControllerDeployment(chart, 'controller', {
  metadata: { name: 'widget', labels },
  container: {
    image: 'example/widget:v1',
    args: ['--leader-elect'],
    liveness: Probe.fromHttpGet('/healthz', { port: 8081 }),
  },
});
new Scrape(chart, 'scrape', {
  target: controller,
  collectors,
  credentials: ScrapeCredentials.collectorToken(),
  interval: Duration.seconds(30),
  monitorMetadata: { labels },
});

const web = new Deployment(chart, 'web', { containers: [{ image: 'example/web:v1', portNumber: 8080 }] });
new Scrape(chart, 'web-scrape', { workload: web, port: 8080, collectors });
app.synthYaml();
