import { isLoopback } from '../../kube/address';
import { KUEUE } from '../../profiles/dialects';
import type { Findings } from '../findings';
import { rules } from '../rules';
import type { World } from '../world';

/** Warns of workloads that serve metrics to nobody, and of a Kueue that cannot start its webhook. */
export function warnOfWorkloads(world: World, findings: Findings): void {
  const { discovery, intended, programs } = world;
  for (const service of discovery.services.all.items) {
    if (intended.has(service.id)) for (const { id } of discovery.podsOf(service).workloads) intended.add(id);
  }
  for (const workload of world.workloads) {
    for (const { process, config } of programs.of(workload)) {
      const needsCertificate =
        config?.apiVersion?.startsWith('config.kueue.') && config.internalCertManagement?.enable === false;
      if (needsCertificate && process.file(`${KUEUE.webhookCertDir}/tls.crt`).kind === 'unmounted') {
        findings.add(
          'warning',
          rules.webhookCertificateMissing({ directory: KUEUE.webhookCertDir }),
          process.place('volumeMounts'),
        );
      }
    }
    if (discovery.isClaimed(workload.id) || intended.has(workload.id) || workload.isScaledToZero) continue;
    const listeners = programs
      .of(workload)
      .flatMap((program) => program.listeners.filter(({ claim }) => claim !== 'hint'));
    const listener = listeners.find(({ host }) => !isLoopback(host)) ?? listeners[0];
    if (!listener) continue;
    const { process, port, setting } = listener;
    findings.add(
      'warning',
      rules.unscrapedWorkload({ container: process.name, port, setting: setting.name }),
      process.place(),
    );
  }
}
