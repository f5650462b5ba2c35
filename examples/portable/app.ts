import { type App, Chart } from 'cdk8s';
import {
  Collector,
  ControllerDeployment,
  MetricsNetworkPolicy,
  MetricsTls,
  OtherPorts,
  Scrape,
  ScrapeAlerts,
} from 'cdk8s-scrape';
import { addNamespace } from '../namespace';

interface Stack {
  readonly collector: Collector;
  /** Set if the stack reads no rules from Kubernetes objects. */
  readonly hasNoRules?: boolean;
  /** Set if the stack can neither send a token nor verify a certificate. */
  readonly isPlain?: boolean;
}

const monitoring = { release: 'obs', namespace: 'monitoring' };

/** The monitoring stacks that the users of one controller might run. */
export const STACKS: Record<string, Stack> = {
  'kube-prometheus-stack': { collector: Collector.kubePrometheusStack(monitoring) },
  rancher: { collector: Collector.rancher() },
  'victoria-metrics': { collector: Collector.victoriaMetrics(monitoring) },
  'google-managed': { collector: Collector.googleManaged() },
  // The CA is in a Secret, and Azure's collector can read it only with a Role on every Secret of the namespace.
  'azure-managed': { collector: Collector.azureManaged({ allowSecretAccess: true }), hasNoRules: true },
  'open-telemetry': { collector: Collector.openTelemetry({ name: 'obs', namespace: 'monitoring' }), hasNoRules: true },
  'prometheus-chart': { collector: Collector.prometheusChart(monitoring), hasNoRules: true, isPlain: true },
};

/** One controller, as it is shipped for one stack. */
export function buildFor(app: App, stack: string): void {
  const { collector, hasNoRules, isPlain } = STACKS[stack] as Stack;
  const chart = new Chart(app, `portable-${stack}`, { namespace: 'widget-system' });
  addNamespace(chart);
  const target = new ControllerDeployment(chart, 'controller', {
    metadata: { name: 'widget' },
    container: { image: 'example.com/controller:v1' },
    metrics: isPlain ? { secure: false } : { tls: MetricsTls.certManager() },
  });

  const collectors = [collector];
  const { monitor } = new Scrape(chart, 'scrape', { target, collectors });
  new MetricsNetworkPolicy(chart, 'policy', { target, collectors, otherPorts: OtherPorts.OPEN });
  if (!hasNoRules) new ScrapeAlerts(chart, 'alerts', { monitor });
}
