/** Widely used controllers that have no dialect. The facts on each are from the file that declares its flags. */

import { flagOrVariable, type Given, offSwitch, onSwitch, type Program, program, type Server } from '../program';

const ARGO_CD_SERVERS: Readonly<Record<string, Server>> = {
  'application-controller': { defaultAddress: ':8082' },
  // server/server.go binds the metrics to the host of the API, whatever --metrics-address says.
  server: { defaultAddress: ':8083', host: ['--address', '$ARGOCD_SERVER_LISTEN_ADDRESS'] },
  'repo-server': { defaultAddress: ':8084', host: ['--metrics-address', '$ARGOCD_REPO_SERVER_METRICS_LISTEN_ADDRESS'] },
  'commit-server': {
    defaultAddress: ':8087',
    host: ['--metrics-address', '$ARGOCD_COMMIT_SERVER_METRICS_LISTEN_ADDRESS'],
  },
  notifications: { defaultAddress: ':9001' },
};

/** argoproj/argo-cd. One image holds all its programs. */
function argoCdServers({ words }: Given): Server[] {
  const runs = (program: string) => words.some((word) => word.endsWith(`argocd-${program}`));
  if (runs('applicationset-controller')) return [{ address: ['--metrics-addr'], defaultAddress: ':8080' }];
  return Object.entries(ARGO_CD_SERVERS)
    .filter(([program]) => runs(program))
    .map(([, server]) => ({ ...server, port: ['--metrics-port'] }));
}

/** argoproj/argo-workflows, config/controller.go. `metricsConfig` is a key of the ConfigMap, or a part of `config`. */
function argoWorkflowsServer(given: Given): Server {
  const setting = (key: string) => [`metricsConfig.${key}`, key];
  return {
    port: setting('port'),
    defaultAddress: ':9090',
    path: setting('path'),
    switches: [onSwitch(setting('enabled'), 'on')],
    tls: setting('secure'),
    isSecureByDefault: !given.isBefore('3.6'),
  };
}

/** metallb/metallb, controller/main.go and speaker/main.go. From 0.16 on, they serve HTTPS and review tokens. */
function metalLbServer(given: Given): Server {
  const server = { port: ['--port'], mayHaveOtherGuards: true };
  if (given.isBefore('0.16')) return { ...server, host: ['--host', '$METALLB_HOST'], defaultAddress: ':7472' };
  return { ...server, defaultAddress: ':9120', isSecureByDefault: true };
}

const AUTOSCALER_PORTS = {
  'cluster-autoscaler': 8085,
  'vpa-recommender': 8942,
  'vpa-updater': 8943,
  'vpa-admission-controller': 8944,
};
const CERT_MANAGER = ['controller', 'webhook', 'cainjector'].map((part) => `cert-manager-${part}`);
const INGRESS_NGINX = ['ingress-nginx/controller', 'ingress-nginx/controller-chroot', 'nginx-ingress-controller'];
const FLUX = ['source', 'kustomize', 'helm', 'notification', 'image-reflector', 'image-automation'];
const KYVERNO = [
  'kyverno/kyverno',
  ...['background', 'cleanup', 'reports'].map((part) => `kyverno/${part}-controller`),
];

export const CONTROLLERS: readonly Program[] = [
  // cert-manager/cert-manager. The controller, the webhook and the CA injector have the same settings for metrics.
  program('cert-manager', ['cert-manager', 'cainjector', ...CERT_MANAGER], {
    configFile: { path: ['--config'] },
    address: ['--metrics-listen-address', 'metricsListenAddress'],
    defaultAddress: ':9402',
    hasMetricsAlone: true,
    tls: [
      '--metrics-tls-cert-file',
      '--metrics-dynamic-serving-ca-secret-name',
      'metricsTLSConfig.filesystem.certFile',
      'metricsTLSConfig.dynamic.secretName',
    ],
    certificateFile: ['--metrics-tls-cert-file', 'metricsTLSConfig.filesystem.certFile'],
  }),
  program('Argo CD', ['argocd', 'argo-cd'], { servers: argoCdServers }),
  program('Argo Workflows', ['argoproj/workflow-controller', 'argo-workflow-controller'], {
    configFile: {
      configMap: {
        name: flagOrVariable('ARGO')('configmap'),
        defaultName: 'workflow-controller-configmap',
        keys: ['config', 'metricsConfig'],
      },
      isNeeded: true,
    },
    servers: (given) => [argoWorkflowsServer(given)],
    mayHaveOtherServers: true,
  }),
  // fluxcd/source-controller, and the controllers beside it.
  program(
    'a Flux controller',
    FLUX.flatMap((part) => [`fluxcd/${part}-controller`, `fluxcd-${part}-controller`]),
    { address: ['--metrics-addr', '$METRICS_ADDR'], defaultAddress: ':8080', hasMetricsAlone: true },
  ),
  // kedacore/keda.
  program('KEDA', ['keda', 'keda-admission-webhooks'], {
    address: ['--metrics-bind-address'],
    defaultAddress: ':8080',
    switches: [onSwitch(['--enable-prometheus-metrics'], 'on')],
    hasMetricsAlone: true,
  }),
  program("KEDA's adapter", ['keda-metrics-apiserver'], {
    port: ['--port'],
    defaultAddress: ':8080',
    mayHaveOtherServers: true,
  }),
  // kubernetes/ingress-nginx. /metrics answers even where the series about NGINX are turned off.
  program('ingress-nginx', INGRESS_NGINX, {
    host: ['--healthz-host'],
    port: ['--healthz-port'],
    defaultAddress: ':10254',
  }),
  // crossplane/crossplane.
  program('Crossplane', ['crossplane'], { port: ['--metrics-port', '$METRICS_PORT'], defaultAddress: ':8080' }),
  // kyverno/kyverno.
  program('Kyverno', KYVERNO, {
    servers: [
      {
        host: ['--metricsHost'],
        port: ['--metricsPort'],
        defaultAddress: ':8000',
        switches: [
          offSwitch(['--disableMetrics']),
          { names: ['--otelConfig'], on: /^prometheus$/, example: 'prometheus', byDefault: 'on' },
        ],
        tls: ['--metricsTLSSecretName'],
        hasMetricsAlone: true,
      },
      // cmd/kyverno/main.go. Only newer releases of two of the controllers have this server.
      {
        address: ['--controllerRuntimeMetricsAddress'],
        defaultAddress: ':8080',
        emptyAddress: ':8080',
        mayLackMetrics: true,
      },
    ],
  }),
  // cloudnative-pg/cloudnative-pg.
  program('CloudNativePG', ['cloudnative-pg'], {
    address: ['--metrics-bind-address'],
    defaultAddress: ':8080',
    tls: ['$METRICS_CERT_DIR'],
    hasMetricsAlone: true,
  }),
  // kubernetes-sigs/external-dns.
  program('external-dns', ['external-dns'], {
    address: ['--metrics-address', '$EXTERNAL_DNS_METRICS_ADDRESS'],
    defaultAddress: ':7979',
    hasMetricsAlone: true,
  }),
  // kubernetes-sigs/karpenter.
  program('Karpenter', ['karpenter/controller'], {
    port: ['--metrics-port', '$METRICS_PORT'],
    defaultAddress: ':8080',
  }),
  // kubernetes-sigs/aws-load-balancer-controller.
  program('the AWS Load Balancer Controller', ['aws-load-balancer-controller'], {
    address: ['--metrics-bind-addr'],
    defaultAddress: ':8080',
    hasMetricsAlone: true,
  }),
  program('MetalLB', ['metallb/controller', 'metallb/speaker', 'metallb-controller', 'metallb-speaker'], {
    servers: (given) => [metalLbServer(given)],
  }),
  // kubernetes/autoscaler.
  ...Object.entries(AUTOSCALER_PORTS).map(([name, port]) =>
    program(name, [name], { address: ['--address'], defaultAddress: `:${port}` }),
  ),
  // bitnami-labs/sealed-secrets. Releases before 0.24.5 serve the metrics on the main port.
  program('sealed-secrets', ['sealed-secrets-controller'], {
    address: flagOrVariable('SEALED_SECRETS')('listen-metrics-addr'),
    defaultAddress: ':8081',
    hasMetricsAlone: true,
  }),
  // vmware-tanzu/velero.
  program('Velero', ['velero'], { address: ['--metrics-address'], defaultAddress: ':8085', hasMetricsAlone: true }),
  // istio/istio, pilot/pkg/bootstrap/server.go. With an empty address, the metrics move to its main HTTP server.
  program('istiod', ['istio/pilot'], {
    address: ['--monitoringAddr'],
    defaultAddress: ':15014',
    emptyAddress: ':8080',
  }),
  // kubernetes/node-problem-detector.
  program('node-problem-detector', ['node-problem-detector'], {
    host: ['--prometheus-address'],
    port: ['--prometheus-port'],
    defaultAddress: '127.0.0.1:20257',
    loopbackFix: 'pass --prometheus-address=0.0.0.0',
  }),
  // aws/amazon-vpc-cni-k8s, cmd/aws-k8s-agent.
  program('the Amazon VPC CNI', ['amazon-k8s-cni'], {
    defaultAddress: ':61678',
    switches: [offSwitch(['$DISABLE_METRICS'])],
  }),
  // longhorn/longhorn-manager, app/daemon.go.
  program('Longhorn', ['longhorn-manager'], { defaultAddress: ':9500' }),
  // stakater/Reloader.
  program('Reloader', ['stakater/reloader'], { defaultAddress: ':9090' }),
];
