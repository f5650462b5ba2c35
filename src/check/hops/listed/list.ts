/** The targets that a job lists, or the Ingresses that it probes. */

import { matching } from '../../../cluster/discovery';
import { endpointPlace, jobPlace } from '../../../cluster/jobs';
import type { Place } from '../../../cluster/place';
import { below } from '../../../cluster/remedy';
import type { ListedTarget } from '../../../kinds/interfaces/scrape-kind';
import { NamespacedIndex, showRequirements } from '../../../kube/selector';
import { gather } from '../../../util/collections';
import { valueAt } from '../../../util/path';
import { SOME_NAME } from '../../../util/placeholder';
import { doubtedInPart, type Outcome, PASS, unknown } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { UNPLACED } from '../match/match';
import { RULES } from '../match/rules';

/** All Ingresses send the scrape to the same prober, so one target represents them all. */
const ANY_INGRESS = { address: SOME_NAME, labels: { namespace: SOME_NAME, ingress: SOME_NAME } };

export function listedIn(scrape: ScrapeContext): (ListedTarget & { at: Place })[] {
  const { job, endpoint } = scrape;
  if (job.discovery.selector) return [{ ...ANY_INGRESS, at: jobPlace(job, 'selector') }];
  return gather(endpoint.targetGroups ?? [], ({ targets, labels }, group) =>
    targets.map((address, i) => {
      return { address, labels, group, at: below(endpointPlace(scrape), ...(endpoint.pathOfTarget?.(group, i) ?? [])) };
    }),
  );
}

/** The part of the hop `match` that all targets share. The hop `accept` reports an empty list. */
export function hasTargets(scrape: ScrapeContext): Outcome | undefined {
  if (scrape.job.discovery.selector) return selectsIngress(scrape);
  return scrape.endpoint.targetGroups?.some(({ targets }) => targets.length) ? PASS : undefined;
}

/** Discovery makes a target of each rule of an Ingress, and none of its default backend. */
const ingressesOf = perIndex(
  ({ cluster }) =>
    new NamespacedIndex(cluster.all('Ingress').filter(({ body }) => valueAt(body, ['spec', 'rules', 0]))),
);

function selectsIngress({ index, job, reach: { namespaces } }: ScrapeContext): Outcome {
  const ingresses = ingressesOf(index);
  const scopesOf = (some?: readonly string[]) => some?.map((one) => ingresses.in(one)) ?? [ingresses.all];
  const isIn = (some?: readonly string[]) => scopesOf(some).some((scope) => matching(scope, job.requirements).length);
  if (isIn(namespaces)) return PASS;
  // Many dumps of a cluster leave Ingresses out.
  if (!ingresses.all.items.length)
    return unknown('the input has no Ingress with a rule', 'add the Ingresses to the input');
  if (isIn(namespaces?.includes('') ? undefined : [''])) return UNPLACED;
  const where = namespaces?.map((one) => one || 'its own namespace').join(', ') ?? 'any namespace';
  const message = `selector ${showRequirements(job.requirements)} matches no Ingress in ${where}`;
  const problem = RULES['selector-mismatch'](message, 'correct the selector or the namespaceSelector');
  return doubtedInPart(index.cluster.isComplete, problem, jobPlace(job, 'selector'));
}
