import type { Party } from '../../kube/network-policy';
import { both, some } from '../../util/maybe';
import { place } from '../model/place';
import { declaredPorts } from '../model/workloads';
import type { Applied } from '../network/policies';
import type { Outcome } from '../outcome';
import { doubtedInPart, PASS, SETTLE, unknown, worst } from '../outcome';
import { rules } from '../rules';
import type { PodTarget, ScrapeContext } from '../scrape-context';

/** Do the NetworkPolicies at both ends let it through? */
export function network(scrape: ScrapeContext, target: PodTarget): Outcome {
  const {
    index: { policies },
    collector,
  } = scrape;
  const { workload } = target.route;
  const ingress = policies.isolating(workload, 'Ingress');
  const egress = collector ? policies.isolatingCollector(collector) : [];
  return worst([
    ingress.length ? letThrough(scrape, target, ingress, collector && policies.collectorParty(collector)) : PASS,
    egress.length ? letThrough(scrape, target, egress, policies.workloadParty(workload)) : PASS,
  ]);
}

/** `isolating` holds the policies on one end, all for one direction. */
function letThrough(scrape: ScrapeContext, target: PodTarget, isolating: readonly Applied[], farEnd?: Party): Outcome {
  const {
    index: { cluster },
    collector,
  } = scrape;
  const {
    route: { workload },
    port,
  } = target;
  const destination = { port, declared: declaredPorts(workload) };
  const admits = ({ group }: Applied) => group.admits(destination, farEnd);
  const isAllowed = some(isolating, (applied) => both(applied.isSure, admits(applied)));
  if (isAllowed || isolating.every(admits)) return PASS;

  const sure = isolating.find(({ isSure }) => isSure);
  const { first: entry, direction } = (sure ?? (isolating[0] as Applied)).group;
  if (isAllowed === undefined || !sure) {
    const reason = `whether ${entry.id} lets the scrape through depends on labels or addresses that the input lacks`;
    if (!collector) return unknown(reason, SETTLE.collector);
    return unknown(
      reason,
      cluster.isComplete ? undefined : "add the collector's Namespace and Prometheus to the input",
    );
  }
  const values = { direction, collector: collector?.id ?? 'any collector', workload: workload.id, port };
  const at = place(entry, 'spec', direction.toLowerCase());
  return doubtedInPart(cluster.isComplete, rules.networkPolicyBlocks(values), at);
}
