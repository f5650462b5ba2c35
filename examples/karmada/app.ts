import { join } from 'node:path';
import { type App, Chart, type ChartProps, Include } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  ControllerAlerts,
  ControllerDashboard,
  ControllerDeployment,
  Grafana,
  MetricsService,
  MetricsTarget,
} from 'cdk8s-scrape';
import type { Construct } from 'constructs';
import { addNamespace } from '../namespace';
import { type Component, scrapeKarmada } from './scrapes';

export interface KarmadaProps extends ChartProps {
  readonly collectors: Collector[];
}

/** kube-prometheus' Grafana loads only the dashboards that it mounts, so these go to the Grafana operator instead. */
const GRAFANA = Grafana.operator({
  namespace: 'monitoring',
  instanceLabels: { dashboards: 'grafana' },
  folder: 'Karmada',
});

const KUBECONFIG = '/etc/karmada/config/karmada.config';
const ARGS: Record<Component, string[]> = {
  'karmada-controller-manager': [`--kubeconfig=${KUBECONFIG}`],
  'karmada-scheduler': [`--kubeconfig=${KUBECONFIG}`],
  'karmada-agent': [`--karmada-kubeconfig=${KUBECONFIG}`, '--cluster-name=member1'],
  'karmada-search': [
    ...['kubeconfig', 'authentication-kubeconfig', 'authorization-kubeconfig'].map((flag) => `--${flag}=${KUBECONFIG}`),
    '--etcd-servers=https://etcd-client:2379',
    '--cert-dir=/tmp',
  ],
};

/**
 * Karmada's components as Deployments of our own.
 *
 * To run, they also need the CRDs of the Prometheus operator and of the Grafana operator, and:
 * - Karmada's API server with its CRDs, and the Secret karmada-config with a kubeconfig for it;
 * - for the agent, its own ClusterRole in the member cluster;
 * - for search, Karmada's etcd with the --etcd-* flags for its certificates, and the Secret with the scrape's token.
 */
export class KarmadaChart extends Chart {
  constructor(scope: Construct, id: string, props: KarmadaProps) {
    super(scope, id, { namespace: 'karmada-system', ...props });
    addNamespace(this);
    const secret = kplus.Secret.fromSecretName(this, 'config', 'karmada-config');
    const volume = kplus.Volume.fromSecret(this, 'config-volume', secret, { name: 'karmada-config' });
    // Search binds port 443 and writes its own certificate.
    const capabilities = { add: [kplus.Capability.NET_BIND_SERVICE] };
    const privileged = { ensureNonRoot: false, readOnlyRootFilesystem: false, capabilities };

    const scrapes = scrapeKarmada(
      this,
      {
        target: (name, metrics) =>
          new ControllerDeployment(this, name, {
            metadata: { name },
            selectorLabels: { app: name },
            container: {
              name,
              image: `karmada/${name}:v1.15.0`,
              command: [`/bin/${name}`],
              args: ARGS[name],
              volumeMounts: [{ path: '/etc/karmada/config', volume, readOnly: true }],
              securityContext: name === 'karmada-search' ? privileged : { user: 65532 },
            },
            metrics,
          }),
        searchService: (target) => new MetricsService(this, 'search', { target, metadata: { name: 'karmada-search' } }),
      },
      props.collectors,
    );
    for (const scrape of scrapes) {
      new ControllerAlerts(scrape, 'alerts', { monitor: scrape.monitor });
      new ControllerDashboard(scrape, 'dashboard', { monitor: scrape.monitor, grafana: GRAFANA });
    }
  }
}

/** The same scrapes on a rendered chart that names no port. A `Helm` construct works as the `Include` does. */
export class AdoptedKarmadaChart extends Chart {
  constructor(scope: Construct, id: string, props: KarmadaProps) {
    super(scope, id, { namespace: 'karmada-adopted', ...props });
    addNamespace(this);
    const chart = new Include(this, 'chart', { url: join(__dirname, 'rendered-chart.yaml') });
    scrapeKarmada(
      this,
      {
        target: (name, metrics) => MetricsTarget.adopt(this, name, { workload: chart, workloadName: name, metrics }),
        searchService: (target) => MetricsService.adopt(this, 'search', { service: chart, target }),
      },
      props.collectors,
    );
  }
}

export function build(app: App): void {
  const collectors = [Collector.kubePrometheus()];
  new KarmadaChart(app, 'karmada', { collectors });
  new AdoptedKarmadaChart(app, 'karmada-adopted', { collectors });
}
