import { App, Chart } from 'cdk8s';
import { Deployment } from 'cdk8s-plus-28'; // or any other version
import { Collector, ControllerDeployment, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];

// A controller gets kubebuilder's flags, HTTPS with a token, and the RBAC for that.
const controller = new ControllerDeployment(chart, 'controller', {
  metadata: { name: 'widget' },
  container: { image: 'example/widget:v1' },
});
new Scrape(chart, 'scrape', { target: controller, collectors });

// An ordinary app stays as it is.
const web = new Deployment(chart, 'web', { containers: [{ image: 'example/web:v1', portNumber: 8080 }] });
new Scrape(chart, 'web-scrape', { workload: web, collectors });
app.synth();

export { app };
