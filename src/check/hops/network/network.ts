import { place } from '../../../cluster/place';
import { risking } from '../../../cluster/remedy';
import { declaredPorts } from '../../../cluster/workloads';
import type { Party } from '../../../kube/network-policy';
import { both, some } from '../../../util/maybe';
import { doubtedInPart, fail, type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import { admitting } from '../../scrape/grants';
import type { PodTarget, ScrapeContext } from '../../scrape/scrape-context';
import { servesMetricsAlone } from '../listen/opening';
import type { Applied } from './policies';
import type { Policy } from './policy';
import { networkPolicyBlocks } from './rules';

/** Do the network policies at both ends let it through? */
export function network(scrape: ScrapeContext, target: PodTarget): Outcome {
  const {
    index: { policies },
    collector,
  } = scrape;
  const { workload } = target.route;
  const ingress = policies.on(workload, 'Ingress');
  const egress = collector ? policies.onCollector(collector) : [];
  return worst([
    ingress.length ? letThrough(scrape, target, ingress, collector && policies.collectorParty(collector)) : PASS,
    egress.length ? letThrough(scrape, target, egress, policies.workloadParty(workload)) : PASS,
  ]);
}

/** `applied` holds the policies on one end, all for one direction. */
function letThrough(scrape: ScrapeContext, target: PodTarget, applied: readonly Applied[], farEnd?: Party): Outcome {
  const { route, port } = target;
  const destination = { port, declared: declaredPorts(route.workload) };
  const covers = ({ group }: Applied) => group.covers(destination, farEnd);
  const surelyCovers = (one: Applied) => both(one.isSure, covers(one));
  const having = (...effects: Policy['effect'][]) =>
    applied.filter(({ group }) => effects.includes(group.first.effect));
  const blocked = ({ group: { first } }: Applied) => {
    const { entry, direction, effect } = first;
    const collector = scrape.collector?.id ?? 'any collector';
    const values = { direction, isDenied: effect === 'deny', collector, workload: route.workload.id, port };
    const at = place(entry, 'spec', direction.toLowerCase() + (values.isDenied ? 'Deny' : ''));
    const remedy = !values.isDenied && scrape.collector && admitting(first, scrape.collector, route.workload, port);
    const risk =
      !servesMetricsAlone(scrape.index, route.workload, port) &&
      `lets ${collector} reach port ${port} of ${route.workload.id}, which may serve more than metrics`;
    return [networkPolicyBlocks(values, risking(remedy, risk)), at] as const;
  };

  // No policy elsewhere can undo a denial.
  const denial = having('deny').find(surelyCovers);
  if (denial) return fail(...blocked(denial));
  const possibleDenial = having('deny').find((one) => surelyCovers(one) === undefined);
  const isolating = having('isolate');
  const isAllowed = some(having('isolate', 'allow'), surelyCovers);
  if (isAllowed || isolating.every(covers)) return possibleDenial ? undecided(scrape, possibleDenial) : PASS;

  const sure = isolating.find(({ isSure }) => isSure);
  if (isAllowed === undefined || !sure) return undecided(scrape, sure ?? (isolating[0] as Applied));
  return doubtedInPart(scrape.index.cluster.isComplete, ...blocked(sure));
}

function undecided({ index, collector }: ScrapeContext, { group }: Applied): Outcome {
  const reason = `whether ${group.first.entry.id} lets the scrape through depends on labels or addresses that the input lacks`;
  if (!collector) return unknown(reason, SETTLE.collector);
  return unknown(
    reason,
    index.cluster.isComplete ? undefined : "add the collector's Namespace and own object to the input",
  );
}
