/** A job's settings, with what it takes from its scrape class or its collector. */

import { endpointPlace } from '../../cluster/jobs';
import type { Place } from '../../cluster/place';
import type { EndpointsRole } from '../../prometheus/discovery';
import { type ClientTls, fileOf, pathTo, type RuleList, type TLS_SOURCES } from '../../prometheus/job';
import type { RelabelRule } from '../../prometheus/relabel';
import { type Outcome, unknown } from '../results/outcome';
import { collectorPlace } from './known-collector';
import type { ScrapeContext } from './scrape-context';

export function rulesIn({ endpoint, scrapeClass }: ScrapeContext, list: RuleList): readonly RelabelRule[] {
  return [...(scrapeClass?.[list] ?? []), ...(endpoint[list] ?? [])];
}

/** Where the rule at this position of `rulesIn` stands. */
export function rulePlace(scrape: ScrapeContext, list: RuleList, position: number): Place {
  const { collector, scrapeClass } = scrape;
  const own = position - (scrapeClass?.[list]?.length ?? 0);
  if (own >= 0) return endpointPlace(scrape, list, own);
  const inClass = scrapeClass?.location && [...pathTo(scrapeClass.location, list), position];
  return collectorPlace(collector, inClass) ?? endpointPlace(scrape);
}

export function attachesNodes({ job, scrapeClass }: ScrapeContext): boolean {
  return !!(job.discovery.attachesNodes ?? scrapeClass?.attachesNodes);
}

export function discoveryRoleOf({ job: { discovery }, collector }: ScrapeContext): EndpointsRole | 'pod' {
  return discovery.via === 'pods' ? 'pod' : (discovery.role ?? collector?.settings.role ?? 'endpoints');
}

/** A class's settings apply whole if the endpoint has none; otherwise they only fill in files. */
export function clientTlsOf({ endpoint: { tls }, scrapeClass }: ScrapeContext): ClientTls {
  const inherited = scrapeClass?.tls;
  if (!inherited || !tls) return tls ?? inherited ?? {};
  const ownOrFile = (field: (typeof TLS_SOURCES)[number]) =>
    tls[field] ?? (fileOf(inherited[field]) ? inherited[field] : undefined);
  return { ...tls, ca: ownOrFile('ca'), certificate: ownOrFile('certificate'), key: ownOrFile('key') };
}

/** The operator loads a scrape class's Secrets from the collector's namespace, and looks them up in the job's. */
export function classReferenceDoubt({ job, collector, scrapeClass }: ScrapeContext): Outcome | undefined {
  if (job.source.namespace === collector?.account.namespace) return undefined;
  return unknown(
    `scrape class "${scrapeClass?.name}" refers to a Secret or ConfigMap, which the operator may not find for a monitor in another namespace`,
    "mount it in the collector's pods, and name the file in the class",
  );
}
