import { type App, Chart, type ChartProps } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  ControllerAlerts,
  ControllerDashboard,
  ControllerDeployment,
  Grafana,
  MetricsFlags,
  MetricsService,
  Scrape,
  ScrapeAlerts,
  TenantMonitor,
} from 'cdk8s-scrape';
import type { Construct } from 'constructs';
import { addNamespace } from '../namespace';

export interface KueueProps extends ChartProps {
  /** Namespaces that each get a monitor and a collector of their own. */
  readonly tenants: string[];
}

/** The admins' collector, which stores every series. */
export const ADMINS = Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' });

/** A tenant's collector holds a token that reads all tenants, so admins run it, outside the tenant's namespace. */
export function collectorOf(tenant: string): Collector {
  return Collector.custom({
    namespace: 'tenant-monitoring',
    serviceAccountName: `prometheus-${tenant}`,
    monitorLabels: { tenant },
  });
}

/** A tenant's Grafana queries that collector alone, and its sidecar loads the ConfigMaps with the tenant's name. */
function grafanaOf(tenant: string): Grafana {
  return Grafana.sidecar({ label: 'tenant_dashboard', labelValue: tenant });
}

/**
 * Kueue's manager.
 *
 * To run, it also needs the Prometheus operator's CRDs, and from Kueue's own manifests:
 * - its CRDs, and the bindings of its ServiceAccount to the manager's, the leader election and the Secret roles;
 * - the binding to extension-apiserver-authentication-reader in kube-system, which its visibility server needs;
 * - the Service kueue-webhook-service, both webhook configurations and the empty Secret kueue-webhook-server-cert.
 */
export class KueueChart extends Chart {
  constructor(scope: Construct, id: string, props: KueueProps) {
    super(scope, id, { namespace: 'kueue-system', ...props });
    addNamespace(this);
    const config = {
      leaderElection: { leaderElect: true, resourceName: 'c1f6bfd2.kueue.x-k8s.io' },
      integrations: { frameworks: ['batch/job'] },
      featureGates: { LocalQueueMetrics: true },
      metrics: { enableClusterQueueResources: true, localQueueMetrics: { enable: true } },
    };
    const target = new ControllerDeployment(this, 'manager', {
      metadata: { name: 'kueue-controller-manager' },
      container: { image: 'kueue/kueue:v0.17.0', command: ['/manager'], args: ['--zap-log-level=2'] },
      healthProbes: {},
      metrics: { flags: MetricsFlags.kueue({ config }) },
    });
    const service = new MetricsService(this, 'metrics', { target });
    const { monitor } = new Scrape(this, 'scrape', { service, collectors: [ADMINS] });
    new ScrapeAlerts(this, 'alerts', { monitor, severity: 'critical' });
    new ControllerAlerts(this, 'controller-alerts', { monitor });
    new ControllerDashboard(this, 'dashboard', { monitor });

    for (const tenant of props.tenants) {
      const collector = collectorOf(tenant);
      const monitor = new TenantMonitor(this, tenant, { service, namespaces: [tenant], collectors: [collector] });
      monitor.grantRead(kplus.Group.fromName(this, `${tenant}-users`, tenant));
      new ScrapeAlerts(this, `${tenant}-alerts`, { monitor });
      new ControllerDashboard(this, `${tenant}-dashboard`, { monitor, grafana: grafanaOf(tenant) });
    }
  }
}

export function build(app: App): void {
  new KueueChart(app, 'kueue', { tenants: ['team-a', 'team-b'] });
}
