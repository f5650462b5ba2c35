import { isLoopback } from '../../kube/address';
import type { Findings } from '../findings';
import type { Followed } from '../follow';
import { mayHaveConfigFile } from '../process/config-file';
import { managesCertificates, missingWebhookCertificate } from '../process/kueue';
import { rules } from '../rules';
import type { World } from '../world';

/** A monitor that fails early still shows which workloads somebody means to scrape. */
export function noteIntent({ scrape: { world, reach, routes }, targets }: Followed): void {
  for (const { id } of targets.length ? routes.map(({ workload }) => workload) : reach.workloads)
    world.intended.add(id);
}

/** Warns of workloads that serve metrics to nobody, and of a Kueue that cannot start its webhook. */
export function warnOfWorkloads(world: World, findings: Findings): void {
  const { discovery, intended, programs } = world;
  for (const service of discovery.services.all.items) {
    if (intended.has(service.id)) for (const { id } of discovery.podsOf(service).workloads) intended.add(id);
  }
  for (const workload of world.workloads) {
    for (const { process, config } of workload.containers.some(mayHaveConfigFile) ? programs.of(workload) : []) {
      const directory = missingWebhookCertificate(process, config);
      if (!directory) continue;
      const problem = rules.webhookCertificateMissing({ directory, isManaged: managesCertificates(config) });
      findings.add('warning', problem, process.place('volumeMounts'));
    }
    if (intended.has(workload.id) || workload.isScaledToZero) continue;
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
