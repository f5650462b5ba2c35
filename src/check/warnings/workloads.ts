import { isLoopback } from '../../kube/address';
import type { ClusterIndex } from '../cluster-index';
import type { Followed } from '../follow';
import type { Findings } from '../report/findings';
import { rules } from '../rules';

/** A monitor that fails early still shows which workloads somebody means to scrape. */
export function noteIntent({ scrape: { world, reach, routes }, targets }: Followed): void {
  for (const { id } of targets.length ? routes.map(({ workload }) => workload) : reach.workloads)
    world.intended.add(id);
}

/** Warns of workloads that serve metrics to nobody. */
export function warnOfWorkloads(world: ClusterIndex, findings: Findings): void {
  const { discovery, intended, programs } = world;
  for (const service of discovery.services.all.items) {
    if (intended.has(service.id)) for (const { id } of discovery.podsOf(service).workloads) intended.add(id);
  }
  for (const workload of world.workloads) {
    if (intended.has(workload.id) || workload.isScaledToZero) continue;
    const listeners = programs
      .of(workload)
      .flatMap((program) => program.listeners.filter(({ certainty }) => certainty !== 'hint'));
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
