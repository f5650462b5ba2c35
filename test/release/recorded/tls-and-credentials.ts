import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import * as scrape from 'cdk8s-scrape';

const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const target = new scrape.ControllerDeployment(chart, 'controller', {
  metadata: { name: 'widget' },
  container: { image: 'example/widget:v1' },
  metrics: { tls: scrape.MetricsTls.certManager() },
});
const service = new scrape.MetricsService(chart, 'service', { target });

const bundle = new scrape.MetricsCaBundle(chart, 'ca', { service });
const client = new kplus.Pod(chart, 'client').addContainer({
  image: 'example/client:v1',
  args: [service.baseUrl, `--ca=/etc/ca/${bundle.key}`],
});
client.mount('/etc/ca', bundle);

const reader = new scrape.MetricsReaderRBAC(chart, 'reader', { target });
const collectors = [scrape.Collector.kubePrometheus()];
new scrape.Scrape(chart, 'scrape', { service, collectors, credentials: reader.dedicatedToken() });

const workload = new kplus.Deployment(chart, 'web', { containers: [{ image: 'example/web:v1', portNumber: 8080 }] });
const credentials = scrape.ScrapeCredentials.basicAuth({ name: 'web-login' }, { allowPlainHttp: true });
new scrape.Scrape(chart, 'web-scrape', { workload, collectors, credentials, acceptUnknown: 'the vault fills web-login' });
app.synth();

export { app };
