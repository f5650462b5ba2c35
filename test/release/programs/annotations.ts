/** What the examples and samples leave out of the annotations: the other dialects and presets, and every rule id. */
import { ApiObject, App, Chart } from 'cdk8s';
import { Collector, ControllerDeployment, MetricsFlags, Scrape, ScrapeCheck } from 'cdk8s-scrape';

const RULES = [
  'broken-upstream', 'collector-file-missing', 'collector-token-missing', 'config-refused', 'conflicting-objects',
  'discovery-forbidden', 'duplicate-scrape', 'file-access-denied', 'flags-not-parsed', 'invalid-annotation',
  'invalid-certificate', 'invalid-endpoint', 'invalid-monitor', 'invalid-object', 'invalid-relabeling',
  'limit-too-low', 'loopback-bind', 'metrics-disabled', 'monitor-not-selected', 'namespace-mismatch',
  'namespace-overwritten', 'network-policy-blocks', 'no-credentials', 'no-monitors', 'no-replicas',
  'operator-dependent', 'pod-cannot-start', 'port-not-found', 'process-exits', 'reader-forbidden',
  'reference-missing', 'relabel-drops-target', 'review-forbidden', 'scheme-mismatch', 'selector-mismatch',
  'service-without-pods', 'target-port-not-found', 'tenant-token', 'timeout-exceeds-interval', 'tls-name-mismatch',
  'tls-untrusted', 'token-not-mounted', 'unknown-field', 'unknown-scrape-class', 'unscraped-workload',
  'watch-forbidden', 'webhook-certificate-missing', 'wrong-path', 'wrong-port',
];

export const app = new App();
const chart = new Chart(app, 'widget', { namespace: 'widget-system' });
const metadata = { name: 'widget-system', labels: { 'openshift.io/cluster-monitoring': 'true' } };
new ApiObject(chart, 'namespace', { apiVersion: 'v1', kind: 'Namespace', metadata });
const container = { image: 'example/widget:v1' };

const custom = new ControllerDeployment(chart, 'custom', {
  metadata: { name: 'custom' },
  container,
  metrics: { flags: MetricsFlags.custom({ address: '--listen' }), secure: false },
});
const alloy = Collector.alloy({ namespace: 'observability', monitorLabels: { team: 'web' } });
new Scrape(chart, 'custom-scrape', { target: custom, collectors: [alloy, Collector.openShiftPlatform()] });

const proxied = new ControllerDeployment(chart, 'proxied', {
  metadata: { name: 'proxied' },
  container,
  metrics: { flags: MetricsFlags.kubeRbacProxy({ image: 'example/kube-rbac-proxy:v1' }) },
});
new Scrape(chart, 'proxied-scrape', { target: proxied, collectors: [Collector.kubePrometheus()] });

for (const rule of RULES) ScrapeCheck.of(app).suppress(custom, rule, 'accepted');
