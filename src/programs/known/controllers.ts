/** Widely used controllers that have no dialect. Each is from the file that declares its flags. */

import { booleanSwitch, type Given, offSwitch, type Program, type Server } from '../program';

const controller = (name: string, images: string[], server: Server): Program => ({
  name,
  images,
  servers: [server],
});

/** cert-manager/cert-manager. The controller, the webhook and the CA injector are alike in this. */
const certManager: Program = {
  ...controller(
    'cert-manager',
    ['cert-manager', 'cert-manager-controller', 'cert-manager-webhook', 'cert-manager-cainjector', 'cainjector'],
    {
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
    },
  ),
  configFile: { path: ['--config'] },
};

const ARGO_CD_PORTS = {
  'application-controller': 8082,
  server: 8083,
  'repo-server': 8084,
  'commit-server': 8087,
  notifications: 9001,
};

/** argoproj/argo-cd. One image holds all its programs. */
function argoCdServers({ words }: Given): Server[] {
  const runs = (program: string) => words.some((word) => word.endsWith(`argocd-${program}`));
  if (runs('applicationset-controller')) return [{ address: ['--metrics-addr'], defaultAddress: ':8080' }];
  return Object.entries(ARGO_CD_PORTS)
    .filter(([program]) => runs(program))
    .map(([, port]) => ({ host: ['--metrics-address'], port: ['--metrics-port'], defaultAddress: `:${port}` }));
}

const AUTOSCALER_PORTS = {
  'cluster-autoscaler': 8085,
  'vpa-recommender': 8942,
  'vpa-updater': 8943,
  'vpa-admission-controller': 8944,
};
const FLUX = ['source', 'kustomize', 'helm', 'notification', 'image-reflector', 'image-automation'];
const KYVERNO = ['kyverno', 'background-controller', 'cleanup-controller', 'reports-controller'];

export const CONTROLLERS: readonly Program[] = [
  certManager,
  { name: 'Argo CD', images: ['argocd', 'argo-cd'], servers: argoCdServers },
  // argoproj/argo-workflows. Its releases differ in whether HTTPS is the default.
  {
    ...controller('Argo Workflows', ['argoproj/workflow-controller', 'argo-workflow-controller'], {
      port: ['metricsConfig.port'],
      defaultAddress: ':9090',
      path: ['metricsConfig.path'],
      tls: ['metricsConfig.secure'],
      mayHaveOtherGuards: true,
    }),
    configFile: { configMap: { name: ['--configmap'], key: 'config' }, isNeeded: true },
    mayHaveOtherServers: true,
  },
  // fluxcd/source-controller, and the controllers beside it.
  controller(
    'a Flux controller',
    FLUX.flatMap((part) => [`fluxcd/${part}-controller`, `fluxcd-${part}-controller`]),
    { address: ['--metrics-addr', '$METRICS_ADDR'], defaultAddress: ':8080', hasMetricsAlone: true },
  ),
  // kedacore/keda.
  controller('KEDA', ['keda', 'keda-admission-webhooks'], {
    address: ['--metrics-bind-address'],
    defaultAddress: ':8080',
    switches: [booleanSwitch(['--enable-prometheus-metrics'], 'on')],
    hasMetricsAlone: true,
  }),
  controller("KEDA's adapter", ['keda-metrics-apiserver'], { port: ['--port'], defaultAddress: ':8080' }),
  // kubernetes/ingress-nginx. The path answers even where the series of NGINX are off.
  controller(
    'ingress-nginx',
    ['ingress-nginx/controller', 'ingress-nginx/controller-chroot', 'nginx-ingress-controller'],
    {
      host: ['--healthz-host'],
      port: ['--healthz-port'],
      defaultAddress: ':10254',
    },
  ),
  // crossplane/crossplane.
  controller('Crossplane', ['crossplane'], { port: ['--metrics-port', '$METRICS_PORT'], defaultAddress: ':8080' }),
  // kyverno/kyverno.
  {
    name: 'Kyverno',
    images: KYVERNO.map((part) => `kyverno/${part}`),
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
      { address: ['--controllerRuntimeMetricsAddress'] },
    ],
  },
  // cloudnative-pg/cloudnative-pg.
  controller('CloudNativePG', ['cloudnative-pg'], {
    address: ['--metrics-bind-address'],
    defaultAddress: ':8080',
    tls: ['$METRICS_CERT_DIR'],
    hasMetricsAlone: true,
  }),
  // kubernetes-sigs/external-dns.
  controller('external-dns', ['external-dns'], {
    address: ['--metrics-address', '$EXTERNAL_DNS_METRICS_ADDRESS'],
    defaultAddress: ':7979',
    hasMetricsAlone: true,
  }),
  // kubernetes-sigs/karpenter.
  controller('Karpenter', ['karpenter/controller'], {
    port: ['--metrics-port', '$METRICS_PORT'],
    defaultAddress: ':8080',
  }),
  // kubernetes-sigs/aws-load-balancer-controller.
  controller('the AWS Load Balancer Controller', ['aws-load-balancer-controller'], {
    address: ['--metrics-bind-addr'],
    defaultAddress: ':8080',
    hasMetricsAlone: true,
  }),
  // metallb/metallb. Its newest releases serve HTTPS and review tokens, and no flag tells them from the others.
  controller('MetalLB', ['metallb/controller', 'metallb/speaker', 'metallb-controller', 'metallb-speaker'], {
    port: ['--port'],
    defaultAddress: ':9120',
    mayHaveOtherGuards: true,
  }),
  // kubernetes/autoscaler.
  ...Object.entries(AUTOSCALER_PORTS).map(([name, port]) =>
    controller(name, [name], { address: ['--address'], defaultAddress: `:${port}` }),
  ),
  // bitnami-labs/sealed-secrets. Releases before 0.24.5 serve them on the main port.
  controller('sealed-secrets', ['sealed-secrets-controller'], {
    address: ['--listen-metrics-addr'],
    defaultAddress: ':8081',
    hasMetricsAlone: true,
  }),
  // vmware-tanzu/velero.
  controller('Velero', ['velero'], { address: ['--metrics-address'], defaultAddress: ':8085', hasMetricsAlone: true }),
  // istio/istio, pilot/cmd/pilot-discovery.
  controller('istiod', ['istio/pilot'], { address: ['--monitoringAddr'], defaultAddress: ':15014' }),
  // kubernetes/node-problem-detector.
  controller('node-problem-detector', ['node-problem-detector'], {
    host: ['--prometheus-address'],
    port: ['--prometheus-port'],
    defaultAddress: '127.0.0.1:20257',
    loopbackFix: 'pass --prometheus-address=0.0.0.0',
  }),
  // aws/amazon-vpc-cni-k8s, cmd/aws-k8s-agent.
  controller('the Amazon VPC CNI', ['amazon-k8s-cni'], {
    defaultAddress: ':61678',
    switches: [offSwitch(['$DISABLE_METRICS'])],
  }),
  // longhorn/longhorn-manager, app/daemon.go.
  controller('Longhorn', ['longhorn-manager'], { defaultAddress: ':9500' }),
  // stakater/Reloader.
  controller('Reloader', ['stakater/reloader'], { defaultAddress: ':9090' }),
];
