/** One scrape as the hops see it, with the settings that it takes from its scrape class or its collector. */

import type { Reach } from '../../cluster/discovery';
import { endpointPlace, type InputJob } from '../../cluster/jobs';
import type { Place } from '../../cluster/place';
import type { Route } from '../../cluster/routes';
import { type ScrapeClass, scrapeClassOf } from '../../collectors/profile';
import { vmRuleKind } from '../../kinds/victoria-metrics/kinds';
import type { EndpointsRole } from '../../prometheus/discovery';
import {
  type ClientTls,
  fileOf,
  type LocatedEndpoint,
  pathTo,
  type RuleList,
  type TLS_SOURCES,
} from '../../prometheus/job';
import type { RelabelRule } from '../../prometheus/relabel';
import { DEFAULT_INTERVAL, DEFAULT_TIMEOUT, parseDuration } from '../../prometheus/values';
import { gather, memoized } from '../../util/collections';
import { SOME_NAME } from '../../util/placeholder';
import type { ClusterIndex } from './cluster-index';
import { collectorPlace, type KnownCollector } from './collectors';

/** One endpoint of one job, as one collector reads it: everything that the hops need. */
export interface ScrapeContext {
  readonly index: ClusterIndex;
  /** The job as the collector reads it. */
  readonly job: InputJob;
  readonly writtenJob: InputJob;
  readonly endpoint: LocatedEndpoint;
  /** All the collectors that select the job, or may. */
  readonly readers: readonly KnownCollector[];
  /** Absent if no known collector selects the job. */
  readonly collector?: KnownCollector;
  readonly scrapeClass?: ScrapeClass;
  /** Whether the job names a scrape class whose contents we cannot see. */
  readonly hasUnseenClass: boolean;
  readonly reach: Reach;
  readonly routes: readonly Route[];
  /** Set while one target of a job that lists them is followed. */
  readonly dialled?: Dialled;
}

/** The address that a collector connects to, where that is not a pod's IP address from discovery. */
export interface Dialled {
  readonly address: string;
  readonly host: string;
  readonly port: number;
  /** Where the address comes from. It `isEditable` if it is written there literally, and not made by a rule or a URL. */
  readonly at: Place;
  readonly isEditable: boolean;
}

export type DiallingScrape = ScrapeContext & { readonly dialled: Dialled };

export function isDialling(scrape: ScrapeContext): scrape is DiallingScrape {
  return !!scrape.dialled;
}

export function isReadByVmagent({ job, collector }: ScrapeContext): boolean {
  return !!collector?.settings.reader?.convertsTo || job.kind.group === vmRuleKind.group;
}

export function scrapesOf(index: ClusterIndex, written: InputJob): ScrapeContext[] {
  const readers = index.collectors.readersOf(written);
  const reachOf = memoized((staysInNamespace: boolean) => index.discovery.reachOf(written, staysInNamespace));
  const readings = (readers.length ? readers : [undefined]).map((collector) => {
    const job = asReadBy(collector, written);
    const scrapeClass = scrapeClassOf(collector?.settings, job);
    const reach = reachOf(collector?.settings.staysInNamespace ?? false);
    return { job, collector, scrapeClass, reach };
  });
  return gather(written.endpoints, ({ position }) =>
    readings.map(({ job, collector, scrapeClass, reach }) => ({
      index,
      job,
      writtenJob: written,
      endpoint: job.endpoints[position] as LocatedEndpoint,
      readers,
      collector,
      scrapeClass,
      hasUnseenClass: !!job.scrapeClass && !scrapeClass,
      reach,
      routes: reach.routes[position] ?? [],
    })),
  );
}

export function asReadBy(collector: KnownCollector | undefined, job: InputJob): InputJob {
  return job.kind.asRead?.(job, collector?.settings) ?? job;
}

/** The rules of a list in the order in which they run: the collector's, the scrape class's, and the endpoint's. */
export function rulesIn(scrape: ScrapeContext, list: RuleList): readonly RelabelRule[] {
  const { endpoint, scrapeClass } = scrape;
  return [...rulesOfCollector(scrape, list), ...(scrapeClass?.[list] ?? []), ...(endpoint[list] ?? [])];
}

function rulesOfCollector({ collector }: ScrapeContext, list: RuleList): readonly RelabelRule[] {
  return (list === 'seriesRules' && collector?.settings.seriesRules?.rules) || [];
}

/** Where the rule at this position of `rulesIn` is written. */
export function rulePlace(scrape: ScrapeContext, list: RuleList, inAll: number): Place {
  const { collector, scrapeClass } = scrape;
  const position = inAll - rulesOfCollector(scrape, list).length;
  const forAll = position < 0 && collector?.settings.seriesRules;
  if (forAll) return collectorPlace(collector, [...forAll.path, inAll]) ?? endpointPlace(scrape);
  const inEndpoint = position - (scrapeClass?.[list]?.length ?? 0);
  if (inEndpoint >= 0) return endpointPlace(scrape, list, inEndpoint);
  const inClass = scrapeClass?.location && [...pathTo(scrapeClass.location, list), position];
  return collectorPlace(collector, inClass) ?? endpointPlace(scrape);
}

export function attachesNodes({ job, scrapeClass }: ScrapeContext): boolean {
  return !!(job.discovery.attachesNodes ?? scrapeClass?.attachesNodes);
}

export function discoveryRoleOf({ job: { discovery }, collector }: ScrapeContext): EndpointsRole | 'pod' {
  return discovery.via === 'pods' ? 'pod' : (discovery.role ?? collector?.settings.role ?? 'endpoints');
}

/** A scrape class's TLS settings apply whole if the endpoint has none. Otherwise they only fill in files. */
export function clientTlsOf({ endpoint: { tls }, scrapeClass }: ScrapeContext): ClientTls {
  const inherited = scrapeClass?.tls;
  if (!inherited || !tls) return tls ?? inherited ?? {};
  const ownOrFile = (field: (typeof TLS_SOURCES)[number]) =>
    tls[field] ?? (fileOf(inherited[field]) ? inherited[field] : undefined);
  return { ...tls, ca: ownOrFile('ca'), certificate: ownOrFile('certificate'), key: ownOrFile('key') };
}

export function timingOf({ endpoint, collector }: ScrapeContext) {
  const interval = endpoint.interval || (collector ? collector.settings.interval || DEFAULT_INTERVAL : SOME_NAME);
  const usual = collector?.settings.timeout || DEFAULT_TIMEOUT;
  const shorter = (parseDuration(interval) ?? 0) < (parseDuration(usual) ?? 0) ? interval : usual;
  return {
    __scrape_interval__: interval,
    __scrape_timeout__: endpoint.timeout || (collector ? shorter : SOME_NAME),
  };
}

export function schemeOf({ endpoint }: ScrapeContext): string {
  return endpoint.scheme ?? 'http';
}

export function metricsPathOf({ endpoint }: ScrapeContext): string {
  return endpoint.path || '/metrics';
}
