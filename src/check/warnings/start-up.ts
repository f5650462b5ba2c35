import type { Workload } from '../../cluster/workloads';
import { mayHaveConfigFile } from '../../pods/config-files';
import type { ContainerReading, ContainerReadings } from '../../pods/container-readings';
import { lacksWebhookPair } from '../../pods/key-pairs';
import type { Warning } from '../results/outcome';
import { webhookCertificateMissing } from './rules';

/** Warns of programs that may not start, whether or not anything scrapes them. */
export function startUpWarnings(workloads: readonly Workload[], readings: ContainerReadings): Warning[] {
  return workloads
    .filter(({ containers }) => containers.some(mayHaveConfigFile))
    .flatMap((workload) => readings.of(workload))
    .flatMap(webhookWarnings);
}

function webhookWarnings({ process, config }: ContainerReading): Warning[] {
  const needs = config?.owner?.configFile?.startUpNeeds?.(config.content, (name) => process.flag(name)?.value);
  const pair = needs?.webhookPair;
  if (!pair?.directory || !lacksWebhookPair(process, pair)) return [];
  const problem = webhookCertificateMissing({ directory: pair.directory, isManaged: pair.isManaged });
  return [{ problem, at: process.place('volumeMounts') }];
}
