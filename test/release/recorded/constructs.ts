import { App, Chart, Duration } from 'cdk8s';
import * as scrape from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'kserve', { namespace: 'kserve' });
const collectors = [scrape.Collector.kubePrometheus()];

const controller = new scrape.ControllerDeployment(chart, 'llmisvc', {
  metadata: { name: 'llmisvc-controller-manager' },
  container: { image: 'kserve/llmisvc-controller:v0.20.0', args: ['--leader-elect'] },
  healthProbes: {},
  metrics: { flags: scrape.MetricsFlags.kserveLlmisvc() },
});
new scrape.Scrape(chart, 'scrape', { target: controller, collectors, interval: Duration.minutes(1) });

const cache = controller.addEndpoint('cache', { port: 9090, path: '/cache/metrics' });

const service = new scrape.MetricsService(chart, 'cache-service', { target: cache, port: 80 });
new scrape.ServiceMonitor(chart, 'cache-monitor', {
  service,
  collectors,
  sampleLimit: 10_000,
  metricRelabelings: [{ action: scrape.RelabelAction.DROP, sourceLabels: ['__name__'], regex: 'go_.*' }],
});

new scrape.MetricsNetworkPolicy(chart, 'policy', { target: controller, collectors, otherPorts: scrape.OtherPorts.OPEN });
app.synth();

export { app };
