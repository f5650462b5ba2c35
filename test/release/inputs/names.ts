/** Writes the names and annotations that the manual's samples leave out: those of the other dialects and presets. */
import { ApiObject, App, Chart } from 'cdk8s';
import {
  Collector,
  ControllerDeployment,
  MetricsFlags,
  type MetricsOptions,
  MetricsTls,
  Scrape,
  ScrapeCredentials,
  ScrapeVia,
} from 'cdk8s-scrape';

export const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const metadata = { name: 'widget-system', labels: { 'openshift.io/cluster-monitoring': 'true' } };
new ApiObject(chart, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata });

const controller = (name: string, metrics: MetricsOptions) =>
  new ControllerDeployment(chart, name, { metadata: { name }, container: { image: 'example/widget:v1' }, metrics });
const namespace = 'observability';

new Scrape(chart, 'custom-scrape', {
  target: controller('custom', { flags: MetricsFlags.custom({ address: '--listen' }), secure: false }),
  collectors: [
    Collector.alloy({ namespace, monitorLabels: { team: 'web' } }),
    Collector.openShiftPlatform(),
    Collector.rancher(),
    Collector.openTelemetry({ name: 'otel', namespace }),
    Collector.azureManaged(),
    Collector.prometheusChart({ release: 'chart', namespace }),
  ],
});
new Scrape(chart, 'karmada-scrape', {
  target: controller('karmada', { flags: MetricsFlags.karmada() }),
  via: ScrapeVia.POD,
  collectors: [Collector.kubePrometheus(), Collector.victoriaMetrics({ release: 'vm', namespace })],
});
new Scrape(chart, 'proxied-scrape', {
  target: controller('proxied', { flags: MetricsFlags.kubeRbacProxy({ image: 'example/kube-rbac-proxy:v1' }) }),
  collectors: [Collector.kubePrometheus()],
  credentials: ScrapeCredentials.collectorToken(),
});
new Scrape(chart, 'component-scrape', {
  target: controller('component', { flags: MetricsFlags.kubeComponent(), tls: MetricsTls.openShiftServiceCa() }),
  collectors: [Collector.openShiftPlatform()],
});
