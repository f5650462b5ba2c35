import { ApiObject, App, Chart } from 'cdk8s';
import { Collector, ControllerDeployment, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
new ApiObject(chart, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'widget-system' } });
const target = new ControllerDeployment(chart, 'controller', {
  metadata: { name: 'widget' },
  container: { image: 'example/widget:v1' },
});
const agent = Collector.custom({
  namespace: 'observability',
  serviceAccountName: 'agent',
  monitorLabels: { team: 'platform' },
  podLabels: { app: 'agent' },
});
new Scrape(chart, 'scrape', { target, collectors: [Collector.openShiftUserWorkload(), agent] });
app.synth();

export { app };
