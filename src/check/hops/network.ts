import type { Direction, Party } from '../../kube/network-policy';
import { both, some } from '../../util/maybe';
import { place } from '../model/place';
import { declaredPorts } from '../model/workloads';
import type { Applied } from '../network/policies';
import { fail, type Outcome, PASS, SETTLE, suspect, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { PodTarget, Scrape } from '../scrape-context';

/** Do the NetworkPolicies at both ends let it through? */
export function network({ world, collector }: Scrape, { route: { workload }, port }: PodTarget): Outcome {
  const { policies, cluster } = world;

  function passes(direction: Direction, isolating: readonly Applied[], farEnd: () => Party | undefined): Outcome {
    if (!isolating[0]) return PASS;
    const [destination, party] = [{ port, declared: declaredPorts(workload) }, farEnd()];
    const lets = ({ group }: Applied) => group.rules.admits(destination, party);
    const isAllowed = some(isolating, (applied) => both(applied.isSure, lets(applied)));
    if (isAllowed || isolating.every(lets)) return PASS;

    const entry = (isolating.find(({ isSure }) => isSure) ?? isolating[0]).group.first;
    if (isAllowed === undefined || !isolating.some(({ isSure }) => isSure)) {
      const settle = collector
        ? cluster.isComplete
          ? undefined
          : "add the collector's Namespace and Prometheus to the input"
        : SETTLE.collector;
      return unknown(
        `whether ${entry.id} lets the scrape through depends on labels or addresses that the input lacks`,
        settle,
      );
    }
    const problem = rules.networkPolicyBlocks({
      direction,
      collector: collector?.id ?? 'any collector',
      workload: workload.id,
      port,
    });
    const at = place(entry, 'spec', direction.toLowerCase());
    return cluster.isComplete ? fail(problem, at) : suspect(problem, at, SETTLE.complete);
  }

  return worst([
    passes('Ingress', policies.isolating(workload, 'Ingress'), () => collector && policies.collectorParty(collector)),
    passes('Egress', collector ? policies.isolatingCollector(collector) : [], () => policies.workloadParty(workload)),
  ]);
}
