import type { Container } from '../../kube/core-shapes';
import { isRecord } from '../../util/collections';
import { conform, type Shaped } from '../../util/shape';
import { parseYaml } from '../../util/yaml';
import { place } from '../model/place';
import type { Process, Setting } from './process';

const shape = {
  apiVersion: 'string',
  metrics: { bindAddress: 'string', certDir: 'string' },
  metricsListenAddress: 'string',
  metricsBindAddress: 'string',
  health: { healthProbeBindAddress: 'string' },
  webhook: { port: 'integer', certDir: 'string' },
  visibilityServer: { bindPort: 'integer' },
  pprofBindAddress: 'string',
  internalCertManagement: { enable: 'boolean' },
  featureGates: { '*': 'any' },
} as const;

export interface ConfigFile extends Shaped<typeof shape> {
  /** The metrics address that it gives. */
  readonly address?: Setting;
}

/** Whether it is the config file of Kueue itself, and not of JobSet or LeaderWorkerSet. */
export function isKueues(config: ConfigFile | undefined): boolean {
  return !!config?.apiVersion?.startsWith('config.kueue.');
}

/** False only where `configFileOf` would find nothing, and far cheaper to ask. */
export function mayHaveConfigFile({ volumeMounts, command = [], args = [] }: Container): boolean {
  return !!volumeMounts && [...command, ...args].some((word) => word.includes('-config'));
}

/** The file that `--config` names, if a ConfigMap in the input supplies it and it is YAML. */
export function configFileOf(process: Process): ConfigFile | undefined {
  const flag = process.flag('config') ?? process.flag('config-file');
  const file = flag?.value ? process.file(flag.value) : undefined;
  if (file?.kind !== 'stored' || file.isSecret) return undefined;
  let document: unknown;
  try {
    [document] = parseYaml(file.store.text(file.key) ?? '');
  } catch {
    return undefined;
  }
  if (!isRecord(document)) return undefined;

  const config = conform(document, shape).value;
  const { metrics, metricsListenAddress, metricsBindAddress } = config;
  const [name, value] =
    Object.entries({ 'metrics.bindAddress': metrics?.bindAddress, metricsListenAddress, metricsBindAddress }).find(
      ([, v]) => v,
    ) ?? [];
  const entry = process.cluster.get('ConfigMap', file.store.namespace, file.store.id.split('/').at(-1) ?? '');
  return {
    ...config,
    address: name && value && entry ? { name, value, at: place(entry, 'data', file.key) } : undefined,
  };
}
