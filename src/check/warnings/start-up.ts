/** Warns of programs that may not start, whether or not anything scrapes them. */

import { mayHaveConfigFile } from '../../pods/config-files';
import type { ContainerReading } from '../../pods/container-readings';
import { lacksWebhookPair } from '../../pods/key-pairs';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import { RULES } from './rules';

export function startUpWarnings({ workloads, containers: readings }: ClusterIndex): Warning[] {
  return workloads
    .filter(({ containers }) => containers.some(mayHaveConfigFile))
    .flatMap((workload) => readings.of(workload))
    .flatMap(webhookWarnings);
}

function webhookWarnings({ process, config }: ContainerReading): Warning[] {
  const needs = config?.owner?.configFile?.startUpNeeds?.(config.content, (name) => process.flag(name)?.value);
  const pair = needs?.webhookPair;
  if (!pair?.directory || !lacksWebhookPair(process, pair)) return [];
  const problem = pair.isManaged
    ? RULES['webhook-certificate-missing'](
        `the manager waits for its webhook certificate to appear in ${pair.directory}, and no Secret is mounted there`,
        'mount the Secret that internalCertManagement fills',
      )
    : RULES['webhook-certificate-missing'](
        `internalCertManagement is off, so the manager also needs a webhook certificate, and none is mounted at ${pair.directory}`,
        'mount a certificate there; the manager exits without one',
      );
  return [{ problem, at: process.place('volumeMounts') }];
}
