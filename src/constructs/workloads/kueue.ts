/** Kueue takes its metrics settings from a config file. */
import { posix } from 'node:path';
import { Yaml } from 'cdk8s';
import type { Construct } from 'constructs';
import { joinHostPort } from '../../kube/address';
import { ANNOTATIONS } from '../../kube/own-keys';
import { KUEUE, servesVisibility } from '../../programs/dialects';
import { isRecord } from '../../util/collections';
import { parseYaml } from '../../util/yaml';
import type { Settings } from '../endpoints/settings';
import { deriveName, digest } from '../objects/derived-names';
import { emit } from '../objects/emit';
import { type ExistingObject, objectsIn } from '../objects/existing-object';
import { misuse, show } from '../props/misuse';
import { secretNameOf } from '../tls/certificate';
import { flagValue } from './command-line';
import type { Plan, SpareMount } from './plan';
import type { ContainerJson, WorkloadJson } from './pod-json';

type Config = Record<string, unknown>;

export interface KueueInput {
  readonly name: string;
  readonly namespace?: string;
  readonly container: ContainerJson;
  /** What an adopted workload was configured with. */
  readonly inherited?: Config;
  readonly healthPort?: number;
}

const FILE = posix.basename(KUEUE.configPath);
const VOLUME = 'manager-config';

/** Makes the ConfigMap, and adds it to the plan. */
export function addKueueConfig(scope: Construct, plan: Plan, settings: Settings, input: KueueInput): void {
  const config = configOf(scope, settings, input);
  const text = Yaml.stringify(config);
  const name = deriveName(input.name, '-config');
  const metadata = { name, namespace: input.namespace };
  emit(scope, 'Config', { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [FILE]: text } });
  plan.volumes.push({ name: VOLUME, configMap: { name } });
  plan.containers[0].mounts.push({ name: VOLUME, mountPath: KUEUE.configPath, subPath: FILE, readOnly: true });
  plan.podAnnotations[ANNOTATIONS.configHash] = digest(text).slice(0, 16);
  plan.containers[0].spareMounts.push(...keyPairMounts(config, settings, input));
}

/** Kueue serves no metrics until its webhook and its visibility server have key pairs too. */
function* keyPairMounts(config: Config, { tls }: Settings, { name, container }: KueueInput): Generator<SpareMount> {
  const management = section(config, 'internalCertManagement');
  const isManaged = management.enable !== false;
  if (isManaged) {
    // Kueue fills this Secret once it runs, and then waits for the files.
    const secret = { secretName: String(management.webhookSecretName ?? KUEUE.webhookSecret), optional: true };
    const mountPath = String(section(config, 'webhook').certDir ?? KUEUE.webhookCertDir);
    yield { mountPath, volume: { name: 'kueue-webhook-certs', secret } };
  }
  if (!servesVisibility(flagValue(container, 'feature-gates'), config.featureGates)) return;
  const source = isManaged ? { emptyDir: {} } : tls && { secret: { secretName: secretNameOf(tls, name) } };
  if (source) yield { mountPath: KUEUE.visibilityDir, volume: { name: 'kueue-visibility', ...source } };
}

function section(from: Config, key: string): Config {
  return isRecord(from[key]) ? from[key] : {};
}

function configOf(scope: Construct, settings: Settings, { inherited = {}, healthPort }: KueueInput): Config {
  const given = settings.flags.config ?? {};
  const config = merge(merge({ apiVersion: KUEUE.apiVersion, kind: 'Configuration' }, inherited), given);
  if (!String(config.apiVersion).startsWith('config.kueue.')) {
    throw misuse(scope, `config.apiVersion ${show(config.apiVersion)} is not Kueue's; use ${KUEUE.apiVersion}`);
  }
  const own = (key: string, field: string, value: string, prop: string) => {
    const stated = section(given, key)[field];
    if (stated !== undefined && stated !== value) {
      throw misuse(
        scope,
        `config.${key}.${field} is ${show(stated)}, but ${prop} gives ${value}; remove it from config`,
      );
    }
    config[key] = { ...section(config, key), [field]: value };
  };
  own('metrics', 'bindAddress', joinHostPort(settings.host, settings.port), 'metrics');
  if (healthPort) own('health', 'healthProbeBindAddress', `:${healthPort}`, 'healthProbes');

  // Kueue reads a block that only narrows these series as switching them off.
  const metrics = section(config, 'metrics');
  if (isRecord(section(given, 'metrics').localQueueMetrics)) {
    metrics.localQueueMetrics = merge({ enable: true }, section(metrics, 'localQueueMetrics'));
  }

  const certificates = 'internalCertManagement';
  if (settings.tls) {
    if (section(given, certificates).enable === true) {
      throw misuse(scope, `config.${certificates}.enable is true, so Kueue would ignore tls; remove one of them`);
    }
    config[certificates] = { ...section(config, certificates), enable: false };
  } else if (section(given, certificates).enable === false) {
    throw misuse(
      scope,
      `config.${certificates}.enable is false, so Kueue exits without a metrics certificate; set tls, such as MetricsTls.certManager()`,
    );
  }
  return config;
}

function merge(base: Config, over: Config): Config {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const under = merged.get(key);
    if (value !== undefined) merged.set(key, isRecord(value) ? merge(isRecord(under) ? under : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

/** The file that an adopted Kueue reads, so that none of its settings is lost. */
export function inheritedConfig(
  scope: Construct,
  workload: ExistingObject,
  {
    metadata,
    spec: {
      template: { spec },
    },
  }: WorkloadJson,
  container: ContainerJson,
  { flags }: Settings,
): Config | undefined {
  const path = flagValue(container, flags.dialect.flags.config);
  if (!path) return undefined;
  const file = posix.resolve('/', path);
  const mount = container.volumeMounts?.find(({ mountPath }) =>
    [file, posix.dirname(file)].includes(posix.resolve('/', mountPath)),
  );
  const source = spec.volumes?.find(({ name }) => name === mount?.name)?.configMap;
  const inVolume = mount?.subPath ?? posix.basename(file);
  const key = source?.items?.find((item) => item.path === inVolume)?.key ?? inVolume;
  const configMap = objectsIn(scope, workload.holder.chart, ['ConfigMap'])
    .filter(({ name }) => name === source?.name)
    .map((one) => one.read<{ metadata: { namespace?: string }; data?: Record<string, string> }>(scope))
    .find((one) => one.metadata.namespace === metadata.namespace);
  const config = configMap && parse(configMap.data?.[key]);
  if (config || flags.config) return config;
  throw misuse(
    scope,
    `container ${container.name} reads ${path}, which no ConfigMap in the chart gives as YAML, so its settings would be lost; pass them to MetricsFlags.kueue({ config })`,
  );
}

function parse(text = ''): Config | undefined {
  try {
    return parseYaml(text).find(isRecord);
  } catch {
    return undefined;
  }
}
