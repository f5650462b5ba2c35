import { App, Chart } from 'cdk8s';
import { Collector, ControllerDeployment, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const controller = new ControllerDeployment(chart, 'controller', {
  metadata: { name: 'widget' },
  container: { image: 'example/widget:v1' }, // kubebuilder's flags, HTTPS with a token
});
new Scrape(chart, 'scrape', {
  target: controller,
  collectors: [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })],
});
app.synth();

export { app };
