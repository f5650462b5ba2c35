import type { Workload } from '../model/workloads';
import type { Warning } from '../outcome';
import { rules } from '../rules';
import { mayHaveConfigFile } from './config-file';
import type { ContainerReadings } from './container-readings';
import { managesCertificates, missingWebhookCertificate } from './kueue';

/** Warns of programs that may not start, whether or not anything scrapes them. */
export function startUpWarnings(workloads: readonly Workload[], readings: ContainerReadings): Warning[] {
  return workloads
    .filter(({ containers }) => containers.some(mayHaveConfigFile))
    .flatMap((workload) => readings.of(workload))
    .flatMap(({ process, config }) => {
      const directory = missingWebhookCertificate(process, config);
      if (!directory) return [];
      const problem = rules.webhookCertificateMissing({ directory, isManaged: managesCertificates(config) });
      return { problem, at: process.place('volumeMounts') };
    });
}
