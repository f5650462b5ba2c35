import type { Construct } from 'constructs';
import { fileOrigin, type KeySource } from '../../kube/containers';
import { type Config, configDocuments } from '../../programs/config-files';
import { isRecord, own } from '../../util/collections';
import type { ResolvedFlags } from '../endpoints/endpoint-settings';
import { type ExistingObject, objectsIn } from '../objects/existing-object';
import { misuse } from '../props/misuse';
import { flagValue } from '../workloads/command-line';
import type { ContainerJson, WorkloadJson } from '../workloads/pod-json';

/** The config file that an adopted container reads, if ours is to replace it, so that none of its settings is lost. */
export function inheritedConfig(
  scope: Construct,
  workload: ExistingObject,
  { metadata, spec }: WorkloadJson,
  container: ContainerJson,
  flags: ResolvedFlags,
): Config | undefined {
  const { program } = flags;
  const path = program.configFile?.template && flagValue(container, program.flags.config);
  if (!path) return undefined;
  const keys = fileOrigin(container, spec.template.spec.volumes, path)?.keys ?? [];
  const text = keys
    .map((source) => textOf(scope, workload.holder.chart, metadata.namespace, source))
    .find((found) => found !== undefined);
  const config = configDocuments(text).find(isRecord);
  if (config || flags.config) return config;
  const call = flags.call.replace('()', '({ config })');
  throw misuse(
    scope,
    `container ${container.name} reads ${path}, which no ConfigMap in the chart gives as YAML, so its settings would be lost; pass them to MetricsFlags.${call}`,
  );
}

interface ConfigMapJson {
  metadata: { namespace?: string };
  data?: Record<string, string>;
}

/** A Secret is never read, since its values would be copied into a ConfigMap. */
function textOf(scope: Construct, chart: Construct, namespace: string | undefined, source: KeySource) {
  if (source.kind !== 'ConfigMap') return undefined;
  const configMap = objectsIn(scope, chart, ['ConfigMap'])
    .filter(({ name }) => name === source.name)
    .map((object) => object.read<ConfigMapJson>(scope))
    .find(({ metadata }) => metadata.namespace === namespace);
  return own(configMap?.data, source.key);
}
