import { type App, Chart, type ChartProps, Duration, Size } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  Collector,
  ControllerAlerts,
  ControllerDashboard,
  ControllerDeployment,
  MetricsFlags,
  MetricsReaderRBAC,
  MetricsService,
  ScrapeCredentials,
  ServiceMonitor,
} from 'cdk8s-scrape';
import type { Construct } from 'constructs';
import { Certificate, Issuer } from '../../imports/cert-manager.io';
import { addNamespace } from '../namespace';

/** The metrics options of the upstream chart, and two that it lacks: alerts and a dashboard. */
export interface LlmisvcProps extends ChartProps {
  /** HTTPS with a token, or plain HTTP. @default true */
  readonly secure?: boolean;
  /** Whether to make a ServiceMonitor. @default false */
  readonly monitor?: boolean;
  /** Whether the monitor comes with alerts. @default false */
  readonly alerts?: boolean;
  /** Whether the monitor comes with a dashboard. @default false */
  readonly dashboard?: boolean;
  /** How often the collectors scrape. @default - a minute */
  readonly interval?: Duration;
  /** The monitor's labels. @default - only those that the collectors need */
  readonly monitorLabels?: Record<string, string>;
  /** Who may read the metrics, besides the collectors. @default - nobody */
  readonly readerSubjects?: kplus.ISubject[];
  /** The collectors that should scrape. @default - none, so the check cannot tell whether anything scrapes */
  readonly collectors?: Collector[];
}

const NAME = 'llmisvc-controller-manager';
const WEBHOOK_SECRET = 'llmisvc-webhook-server-cert';
const WEBHOOK_PORT = 9443;
const SELECTOR = {
  'app.kubernetes.io/instance': 'kserve-llmisvc',
  'app.kubernetes.io/name': NAME,
  'control-plane': NAME,
  'controller-tools.k8s.io': '1.0',
};

/**
 * KServe's llmisvc controller.
 *
 * To run, it also needs cert-manager, the Prometheus operator's CRDs, and from KServe's own manifests: both llmisvc
 * CRDs, the manager's ClusterRole and its binding, the webhook configurations and the ConfigMap inferenceservice-config.
 */
export class LlmisvcChart extends Chart {
  readonly controller: ControllerDeployment;

  constructor(scope: Construct, id: string, props: LlmisvcProps = {}) {
    super(scope, id, { namespace: 'kserve', labels: { 'app.kubernetes.io/component': 'controller' }, ...props });
    const { secure = true, interval = Duration.minutes(1), collectors } = props;
    addNamespace(this);
    this.controller = this.addController(secure);
    this.addLeaderElection();
    this.addWebhook();

    const target = this.controller;
    const service = new MetricsService(this, 'metrics', {
      target,
      portName: 'https',
      metadata: { name: `${NAME}-service` },
    });
    if (secure) {
      const metadata = { name: `${NAME}-metrics-reader` };
      new MetricsReaderRBAC(this, 'reader', { target, collectors, subjects: props.readerSubjects, metadata });
    }
    if (props.monitor) {
      const metadata = { name: NAME, labels: props.monitorLabels };
      // KServe's chart has the collector send its own token, though the server is not verified.
      const credentials = secure ? ScrapeCredentials.collectorToken() : undefined;
      const monitor = new ServiceMonitor(this, 'monitor', { service, collectors, credentials, interval, metadata });
      if (props.alerts) new ControllerAlerts(this, 'alerts', { monitor });
      if (props.dashboard) new ControllerDashboard(this, 'dashboard', { monitor });
    }
  }

  private addController(secure: boolean): ControllerDeployment {
    const probe = (path: string, period: number) =>
      kplus.Probe.fromHttpGet(path, {
        port: 8081,
        initialDelaySeconds: Duration.seconds(30),
        periodSeconds: Duration.seconds(period),
        timeoutSeconds: Duration.seconds(5),
        failureThreshold: 5,
      });
    const [cpu, memory] = [kplus.Cpu.millis(100), Size.mebibytes(300)];
    const controller = new ControllerDeployment(this, 'controller', {
      metadata: { name: NAME, labels: SELECTOR },
      selectorLabels: SELECTOR,
      podMetadata: { labels: this.labels, annotations: { 'kubectl.kubernetes.io/default-container': 'manager' } },
      strategy: kplus.DeploymentStrategy.rollingUpdate({
        maxSurge: kplus.PercentOrAbsolute.absolute(1),
        maxUnavailable: kplus.PercentOrAbsolute.absolute(0),
      }),
      terminationGracePeriod: Duration.seconds(10),
      container: {
        image: 'kserve/llmisvc-controller:v0.20.0',
        imagePullPolicy: kplus.ImagePullPolicy.ALWAYS,
        command: ['/manager'],
        args: ['--leader-elect'],
        envVariables: { POD_NAMESPACE: kplus.EnvValue.fromFieldRef(kplus.EnvFieldPaths.POD_NAMESPACE) },
        ports: [{ name: 'webhook-server', number: WEBHOOK_PORT }],
        liveness: probe('/healthz', 10),
        readiness: probe('/readyz', 5),
        resources: { cpu: { request: cpu, limit: cpu }, memory: { request: memory, limit: memory } },
        securityContext: { user: 1000 },
      },
      metrics: { flags: MetricsFlags.kserveLlmisvc(), secure },
    });
    const secret = kplus.Secret.fromSecretName(this, 'webhook-secret', WEBHOOK_SECRET);
    const volume = kplus.Volume.fromSecret(this, 'webhook-volume', secret, { name: 'cert' });
    controller.container.mount('/tmp/k8s-webhook-server/serving-certs', volume, { readOnly: true });
    return controller;
  }

  private addLeaderElection(): void {
    const role = new kplus.Role(this, 'leader-election', { metadata: { name: 'llmisvc-leader-election-role' } });
    role.allow(['create', 'get', 'list', 'update'], kplus.ApiResource.LEASES);
    const metadata = { name: 'llmisvc-leader-election-rolebinding' };
    new kplus.RoleBinding(this, 'leader-election-binding', { metadata, role }).addSubjects(this.controller);
  }

  /** This Service has the labels and port name of the metrics Service, and the monitor still selects only that one. */
  private addWebhook(): void {
    const service = new kplus.Service(this, 'webhook', {
      metadata: { name: 'llmisvc-webhook-server-service' },
      selector: this.controller,
      ports: [{ name: 'https', port: 443, targetPort: WEBHOOK_PORT }],
    });
    const issuer = new Issuer(this, 'issuer', { metadata: { name: 'selfsigned-issuer' }, spec: { selfSigned: {} } });
    new Certificate(this, 'webhook-certificate', {
      metadata: { name: 'llmisvc-serving-cert' },
      spec: {
        dnsNames: [`${service.name}.${this.namespace}.svc`],
        issuerRef: { kind: issuer.kind, name: issuer.name },
        secretName: WEBHOOK_SECRET,
      },
    });
  }
}

export function build(app: App): void {
  const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
  new LlmisvcChart(app, 'kserve-llmisvc', { monitor: true, alerts: true, dashboard: true, collectors });
}
