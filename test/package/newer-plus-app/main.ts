/** The uses that do not compile where the peer is the real cdk8s-plus-28. */
import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { Collector, ControllerDeployment, MetricsCaBundle, MetricsTls, Scrape } from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'app', { namespace: 'web' });
const settings = new kplus.ConfigMap(chart, 'settings');
const controller = new ControllerDeployment(chart, 'controller', {
  metadata: { name: 'controller' },
  container: {
    image: 'example.com/controller:v1',
    ports: [{ name: 'health', number: 8081 }],
    liveness: kplus.Probe.fromHttpGet('/healthz', { port: 8081 }),
    envFrom: [kplus.Env.fromConfigMap(settings)],
    lifecycle: { preStop: kplus.Handler.fromCommand(['sleep', '1']) },
  },
  volumes: [kplus.Volume.fromEmptyDir(chart, 'spare', 'spare')],
  strategy: kplus.DeploymentStrategy.recreate(),
  enableServiceLinks: false,
  metrics: { tls: MetricsTls.certManager() },
});
controller.container.mount('/cache', kplus.Volume.fromEmptyDir(chart, 'cache', 'cache'));
controller.scheduling.tolerate(kplus.Node.tainted(kplus.NodeTaintQuery.exists('spot')));
const { service } = new Scrape(chart, 'scrape', { target: controller, collectors: [Collector.kubePrometheus()] });

const deployment: kplus.Deployment = controller;
new kplus.Service(chart, 'health', { selector: deployment, ports: [{ port: 8081 }] });
const client = new kplus.Pod(chart, 'client').addContainer({ image: 'example.com/client:v1' });
if (service) client.mount('/ca', new MetricsCaBundle(chart, 'ca', { service }));
app.synth();
