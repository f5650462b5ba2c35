/** Controllers that are built on controller-runtime, and set up its metrics server with flags. */

import type { Dialect, OtherServer } from '../dialect';
import { speaking } from '../program';

export const WEBHOOK_CERT_DIR = '/tmp/k8s-webhook-server/serving-certs';

/** kubernetes-sigs/controller-runtime, pkg/metrics/server. */
const controllerRuntimeServer = {
  emptyAddress: ':8080',
  metricsServer: 'dedicated',
  redirects: true,
  hasGoMetrics: true,
  signsByDefault: true,
  clientCaFlag: 'client-ca-file',
} satisfies Partial<Dialect>;

/** What all the managers that started from kubebuilder's scaffold have in common. */
export const controllerRuntimeManager = {
  ...controllerRuntimeServer,
  modes: ['token', 'plain'],
  parser: 'go',
  booleanFlags: ['leader-elect', 'enable-leader-election', 'enable-http2', 'zap-devel'],
  defaultCertDir: '/tmp/k8s-metrics-server/serving-certs',
  needsApiServer: true,
  kubeconfigVariable: 'KUBECONFIG',
} satisfies Partial<Dialect>;

const healthServer = (flag: string, port = 8081): OtherServer => ({ serves: 'health probes', flag, address: port });
const webhookServer: OtherServer = { serves: 'webhooks', flag: 'webhook-port', address: 9443 };

/** kubernetes-sigs/kubebuilder, cmd/main.go of a scaffold from 4.1 on. */
export const kubebuilder = speaking({
  ...controllerRuntimeManager,
  name: 'kubebuilder',
  recognisedBy: {
    rank: 3,
    allFlags: ['metrics-bind-address'],
    // The certificate flags came in kubebuilder 4.4, well after HTTPS became the default.
    anyFlag: ['metrics-secure', 'metrics-cert-path', 'webhook-cert-path'],
  },
  // A project that moves the scaffold off its HTTPS port has often changed its default mode too.
  lookalikes: { mayHaveSubcommands: true, defaultModePort: 8443 },
  conventions: {
    containerName: 'manager',
    command: '/manager',
    flag: /^(metrics-(bind-address|secure|cert-\w+)|health-probe-bind-address|webhook-cert-path|leader-elect|zap-.*)$/,
    foreignFlag: /^(metrics-addr|secure-port|diagnostics-address)$/,
  },
  flags: {
    address: 'metrics-bind-address',
    secure: 'metrics-secure',
    certDir: 'metrics-cert-path',
    certName: 'metrics-cert-name',
    keyName: 'metrics-cert-key',
    health: 'health-probe-bind-address',
    reviewKubeconfig: 'kubeconfig',
  },
  defaultAddress: '0',
  certMountPath: '/tmp/k8s-metrics-server/metrics-certs',
  otherServers: [healthServer('health-probe-bind-address'), { ...webhookServer, shownBy: 'webhook-cert-path' }],
});

/** kserve/kserve, cmd/llmisvc/main.go. */
export const kserveLlmisvc = speaking({
  ...controllerRuntimeManager,
  name: 'kserve-llmisvc',
  images: ['llmisvc-controller'],
  recognisedBy: { rank: 6, allFlags: ['metrics-addr', 'metrics-secure'] },
  lookalikes: { mayReadPastWords: true },
  flags: {
    address: 'metrics-addr',
    secure: 'metrics-secure',
    health: 'health-probe-addr',
    reviewKubeconfig: 'kubeconfig',
  },
  defaultAddress: ':8443',
  paths: ['/metrics'],
  refusedFlags: ['metrics-bind-address', 'metrics-cert-path', 'health-probe-bind-address'],
  otherServers: [healthServer('health-probe-addr'), webhookServer],
  assumedNeeds: `its CRDs, and a webhook certificate in ${WEBHOOK_CERT_DIR}`,
});

/** external-secrets/external-secrets, cmd/controller/root.go. */
const externalSecrets = speaking({
  ...controllerRuntimeManager,
  name: 'external-secrets',
  images: ['external-secrets'],
  modes: ['plain', 'tls', 'token'],
  recognisedBy: {
    rank: 4,
    allFlags: ['metrics-addr', 'metrics-secure'],
    anyFlag: ['metrics-auth', 'metrics-cert-dir', 'metrics-key-name'],
  },
  flags: {
    address: 'metrics-addr',
    secure: 'metrics-secure',
    auth: 'metrics-auth',
    certDir: 'metrics-cert-dir',
    certName: 'metrics-cert-name',
    keyName: 'metrics-key-name',
  },
  parser: 'pflag',
  defaultAddress: ':8080',
  signsWhenMissing: true,
});

/** open-telemetry/opentelemetry-operator, internal/config. */
const openTelemetryOperator = speaking({
  ...controllerRuntimeManager,
  name: 'opentelemetry-operator',
  images: ['opentelemetry-operator'],
  recognisedBy: { rank: 5, allFlags: ['metrics-addr', 'metrics-tls-cert-file', 'metrics-tls-key-file'] },
  flags: {
    address: 'metrics-addr',
    secure: 'metrics-secure',
    certFile: 'metrics-tls-cert-file',
    keyFile: 'metrics-tls-key-file',
  },
  parser: 'pflag',
  readsVariables: true,
  defaultAddress: ':8443',
  signsWhenMissing: true,
  otherServers: [healthServer('health-probe-addr')],
});

/** kubernetes-sigs/cluster-api, util/flags/manager.go. */
const clusterApi = speaking({
  ...controllerRuntimeManager,
  name: 'cluster-api',
  images: ['cluster-api-controller'],
  recognisedBy: { rank: 7, allFlags: ['diagnostics-address'] },
  flags: { address: 'diagnostics-address', insecure: 'insecure-diagnostics' },
  parser: 'pflag',
  defaultAddress: ':8443',
  otherServers: [healthServer('health-addr', 9440), webhookServer],
});

/** The managers for which `MetricsFlags` has no factory. */
export const OTHER_MANAGERS = [externalSecrets, openTelemetryOperator, clusterApi];

const COMPONENTS = ['controller-manager', 'agent', 'scheduler', 'descheduler', 'scheduler-estimator', 'webhook'];

/** karmada-io/karmada, the options of each component under cmd/. Its flags are too common to recognise it by. */
export const karmada = speaking({
  ...controllerRuntimeServer,
  name: 'karmada',
  images: COMPONENTS.map((component) => `karmada-${component}`),
  modes: ['plain'],
  flags: { address: 'metrics-bind-address', health: 'health-probe-bind-address' },
  parser: 'pflag',
  booleanFlags: ['leader-elect', 'enable-pprof', 'enable-scheduler-estimator', 'enable-taint-manager'],
  defaultAddress: ':8080',
  paths: ['/metrics'],
  refusesWords: true,
  readinessPath: '/healthz',
  assumedNeeds: 'a runAsUser wherever runAsNonRoot is set, because its image names no user',
});
