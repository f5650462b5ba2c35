import type { Workload } from '../model/workloads';
import type { Warning } from '../outcome';
import { rules } from '../rules';
import { mayHaveConfigFile } from './config-file';
import type { ContainerReading, ContainerReadings } from './container-readings';
import { lacksWebhookPair } from './key-pairs';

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
  const problem = rules.webhookCertificateMissing({ directory: pair.directory, isManaged: pair.isManaged });
  return [{ problem, at: process.place('volumeMounts') }];
}
