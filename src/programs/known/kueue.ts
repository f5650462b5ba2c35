/** Kueue, and JobSet and LeaderWorkerSet, which read their metrics settings from the same keys of a config file. */

import { parseBool } from '../../kube/flags';
import { isRecord } from '../../util/collections';
import { conform, type Shaped } from '../../util/shape';
import { type Config, configValue, mergeConfig, withConfigValue } from '../config-files';
import type { FlagValue, OtherServer, ServerPair, StartUpNeeds } from '../dialect';
import { speaking } from '../program';
import { controllerRuntimeManager, WEBHOOK_CERT_DIR } from './controller-runtime';

const API_VERSION_PREFIX = 'config.kueue.';
const METRICS_CERT_DIR = '/etc/kueue/metrics/certs';
const GATES_FLAG = 'feature-gates';
const MANAGEMENT_KEY = 'internalCertManagement.enable';
const QUEUE_METRICS_KEY = 'metrics.localQueueMetrics';

/** kubernetes-sigs/kueue, cmd/kueue/main.go and pkg/visibility. */
export const kueue = speaking({
  ...controllerRuntimeManager,
  name: 'kueue',
  modes: ['token'],
  recognisedBy: { rank: 1, apiVersion: /^config\.(kueue|jobset|lws)\.x-k8s\.io\// },
  flags: { config: 'config', reviewKubeconfig: 'kubeconfig' },
  configFile: {
    addressKey: 'metrics.bindAddress',
    // Kueue's relatives have this flag and this key, and Kueue has neither.
    overridingFlag: 'metrics-bind-address',
    certDirKey: 'metrics.certDir',
    ownApiVersionPrefix: API_VERSION_PREFIX,
    otherServers,
    startUpNeeds,
    template: {
      title: 'Kueue',
      mountPath: '/controller_manager_config.yaml',
      volumeName: 'manager-config',
      header: { apiVersion: `${API_VERSION_PREFIX}x-k8s.io/v1beta2`, kind: 'Configuration' },
      healthKey: 'health.healthProbeBindAddress',
      refusal: managementRefusal,
      complete: withImpliedSettings,
    },
  },
  defaultAddress: ':8443',
  paths: ['/metrics'],
  exportsNamespace: true,
  certMountPath: METRICS_CERT_DIR,
  refusedFlags: ['metrics-bind-address', 'metrics-secure', 'health-probe-bind-address', 'leader-elect'],
  assumedNeeds: 'its CRDs, its webhook configurations and the RBAC rules from its own manifests',
});

const configuration = {
  apiVersion: 'string',
  health: { healthProbeBindAddress: 'string' },
  webhook: { port: 'integer', certDir: 'string' },
  visibilityServer: { bindPort: 'integer' },
  pprofBindAddress: 'string',
  internalCertManagement: { enable: 'boolean', webhookSecretName: 'string' },
  featureGates: { '*': 'any' },
} as const;

type Configuration = Shaped<typeof configuration>;

function otherServers(file: Config, flag: FlagValue): OtherServer[] {
  const config = conform(file, configuration).value;
  const { apiVersion, health, webhook, visibilityServer } = config;
  const hasVisibility = apiVersion?.startsWith(API_VERSION_PREFIX) && servesVisibility(config, flag);
  const visibility = flag('visibility-server-port') ?? visibilityServer?.bindPort ?? 8082;
  return [
    { serves: 'health probes', address: flag('health-probe-bind-address') ?? health?.healthProbeBindAddress ?? 8081 },
    { serves: 'webhooks', address: webhook?.port ?? 9443 },
    { serves: 'profiles', address: config.pprofBindAddress },
    { serves: 'the visibility server', address: hasVisibility ? visibility : undefined },
  ];
}

function servesVisibility({ featureGates }: Configuration, flag: FlagValue): boolean {
  const byFlag = /(?:^|,)\s*VisibilityOnDemand\s*=\s*(\w+)/.exec(flag(GATES_FLAG) ?? '')?.[1];
  return (byFlag ? parseBool(byFlag) : featureGates?.VisibilityOnDemand) !== false;
}

const GATE_CONFLICT = {
  flag: GATES_FLAG,
  text: 'feature gates are set both by flag and in the config file',
  fix: 'keep them in one place',
};

/** Kueue serves no metrics until its webhooks and its visibility server have key pairs too. */
function startUpNeeds(file: Config, flag: FlagValue): StartUpNeeds {
  const config = conform(file, configuration).value;
  const { enable: isManaged = true, webhookSecretName } = config.internalCertManagement ?? {};
  return {
    requiredCertDir: isManaged ? undefined : METRICS_CERT_DIR,
    conflict: flag(GATES_FLAG) && config.featureGates ? GATE_CONFLICT : undefined,
    webhookPair: {
      directory: config.webhook?.certDir ?? WEBHOOK_CERT_DIR,
      isManaged,
      volumeName: 'kueue-webhook-certs',
      secretName: webhookSecretName ?? 'kueue-webhook-server-cert',
    },
    serverPair: servesVisibility(config, flag) ? visibilityPair(config, isManaged) : undefined,
  };
}

function visibilityPair({ apiVersion }: Configuration, isManaged: boolean): ServerPair {
  return {
    directory: '/visibility',
    isManaged,
    volumeName: 'kueue-visibility',
    file: 'apiserver.crt',
    server: 'visibility server',
    howToTurnOff: 'turn the feature gate VisibilityOnDemand off',
    // The first API version also fits releases that used another directory, or had no such server.
    mayBeUnneeded: !!apiVersion?.endsWith('/v1beta1'),
  };
}

/** Kueue reads a mounted metrics certificate exactly when its own certificate management is off. */
function managementRefusal(given: Config, hasCertificate: boolean): string | undefined {
  if (configValue(given, MANAGEMENT_KEY) !== hasCertificate) return undefined;
  return hasCertificate
    ? `config.${MANAGEMENT_KEY} is true, so Kueue would ignore tls; remove one of them`
    : `config.${MANAGEMENT_KEY} is false, so Kueue exits without a metrics certificate; set tls, such as MetricsTls.certManager()`;
}

function withImpliedSettings(config: Config, given: Config, hasCertificate: boolean): Config {
  const completed = isRecord(configValue(given, QUEUE_METRICS_KEY)) ? withQueueMetricsOn(config) : config;
  return hasCertificate ? withConfigValue(completed, MANAGEMENT_KEY, false) : completed;
}

/** If the block for the LocalQueue series only narrows them and has no `enable`, Kueue turns those series off. */
function withQueueMetricsOn(config: Config): Config {
  const metrics = config.metrics as { localQueueMetrics: Config };
  const localQueueMetrics = mergeConfig({ enable: true }, metrics.localQueueMetrics);
  return { ...config, metrics: { ...metrics, localQueueMetrics } };
}
