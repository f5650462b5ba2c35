import { ApiObject, type App, Chart, type ChartProps, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { Collector, MetricsProbe, MetricsRules, Scrape, ScrapeAlerts, ScrapeDefaults } from 'cdk8s-scrape';
import type { Construct } from 'constructs';
import { addNamespace } from '../namespace';

const BLACKBOX_CONFIG = `modules:
  http_2xx:
    prober: http
    timeout: 5s
`;

/**
 * All the monitoring of a small platform: its own workloads, an operator's database, a NAS and two sites. Each scrape
 * is one statement, and takes its collectors and interval from `ScrapeDefaults`.
 *
 * To run, it also needs CloudNativePG, the Prometheus operator's CRDs, and node_exporter on the NAS.
 */
export class PlatformChart extends Chart {
  constructor(scope: Construct, id: string, props: ChartProps = {}) {
    super(scope, id, { namespace: 'platform', ...props });
    addNamespace(this);
    this.addWorkloads();
    this.addDatabase();
    const prober = this.addBlackboxExporter();

    // This scrapes the API, the node exporter and the blackbox exporter. The web app shows no metrics.
    Scrape.all(this);

    // The operator makes these pods, so only their labels are known.
    new Scrape(this, 'db-scrape', { pods: { labels: { 'cnpg.io/cluster': 'db' } }, portName: 'metrics', job: 'db' });

    const nas = new Scrape(this, 'nas', {
      addresses: ['nas.example.com:9100'],
      job: 'nas',
      monitorMetadata: { name: 'nas' },
    });

    const sites = new MetricsProbe(this, 'sites', {
      metadata: { name: 'sites' },
      prober,
      targets: ['https://example.com', 'https://docs.example.com'],
      module: 'http_2xx',
      job: 'sites',
    });
    new ScrapeAlerts(this, 'sites-alerts', { monitor: sites });

    this.addRules(nas.monitor.seriesSelector);
  }

  private addWorkloads(): void {
    new kplus.Deployment(this, 'web', {
      metadata: { name: 'web' },
      containers: [{ image: 'example/web:v1', ports: [{ name: 'http', number: 8080 }] }],
    });
    const ports = [
      { name: 'http', number: 8080 },
      { name: 'metrics', number: 9090 },
    ];
    new kplus.Deployment(this, 'api', { metadata: { name: 'api' }, containers: [{ image: 'example/api:v1', ports }] });
    new kplus.DaemonSet(this, 'node', {
      metadata: { name: 'node' },
      containers: [{ image: 'prom/node-exporter:v1.9.1', portNumber: 9100, securityContext: { user: 65534 } }],
    });
  }

  private addDatabase(): void {
    new ApiObject(this, 'db', {
      apiVersion: 'postgresql.cnpg.io/v1',
      kind: 'Cluster',
      metadata: { name: 'db' },
      spec: { instances: 2, storage: { size: '10Gi' } },
    });
  }

  private addBlackboxExporter(): kplus.Service {
    const config = new kplus.ConfigMap(this, 'blackbox-config', {
      metadata: { name: 'blackbox' },
      data: { 'config.yml': BLACKBOX_CONFIG },
    });
    const container = {
      image: 'prom/blackbox-exporter:v0.27.0',
      args: ['--config.file=/config/config.yml'],
      ports: [{ name: 'http', number: 9115 }],
      volumeMounts: [{ path: '/config', volume: kplus.Volume.fromConfigMap(this, 'blackbox-volume', config) }],
      securityContext: { user: 65534 },
    };
    const exporter = new kplus.Deployment(this, 'blackbox', {
      metadata: { name: 'blackbox' },
      containers: [container],
    });
    return exporter.exposeViaService({ name: 'blackbox' });
  }

  private addRules(ofNas: string): void {
    const free = {
      record: 'nas:filesystem_free:ratio',
      expr: `node_filesystem_avail_bytes{${ofNas}} / node_filesystem_size_bytes{${ofNas}}`,
    };
    const full = {
      alert: 'NasAlmostFull',
      expr: `${free.record} < 0.1`,
      duration: Duration.minutes(15),
      labels: { severity: 'warning' },
      annotations: { summary: '{{ $labels.mountpoint }} of the NAS has {{ $value | humanizePercentage }} left.' },
    };
    const lagging = {
      alert: 'DatabaseReplicaLagging',
      expr: 'cnpg_pg_replication_lag{job="db"} > 300',
      duration: Duration.minutes(5),
      labels: { severity: 'critical' },
      annotations: { summary: '{{ $labels.pod }} is {{ $value | humanizeDuration }} behind the primary.' },
    };
    new MetricsRules(this, 'rules', {
      metadata: { name: 'platform' },
      groups: [
        { name: 'disks', rules: [free, full] },
        { name: 'database', rules: [lagging] },
      ],
    });
  }
}

export function build(app: App): void {
  ScrapeDefaults.of(app).configure({
    collectors: [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })],
    interval: Duration.minutes(1),
  });
  new PlatformChart(app, 'platform');
}
