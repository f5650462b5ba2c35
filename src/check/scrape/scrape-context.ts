import type { InputJob } from '../../cluster/jobs';
import type { Reach, Route } from '../../cluster/routes';
import { type ScrapeClass, scrapeClassOf } from '../../collectors/profile';
import type { LocatedEndpoint } from '../../prometheus/job';
import { gather, memoized } from '../../util/collections';
import { type Acceptance, acceptanceOf, asReadBy } from '../hops/accept/acceptance';
import type { Audience } from './audience';
import type { ClusterIndex } from './cluster-index';
import type { KnownCollector } from './known-collector';

/** One endpoint of one job, as one collector reads it: everything that the hops need. */
export interface ScrapeContext {
  readonly index: ClusterIndex;
  readonly job: InputJob;
  readonly endpoint: LocatedEndpoint;
  readonly audience: Audience;
  /** Absent if no known collector selects the job. */
  readonly collector?: KnownCollector;
  readonly acceptance: Acceptance;
  readonly scrapeClass?: ScrapeClass;
  /** Whether the job names a scrape class whose contents we cannot see. */
  readonly hasUnseenClass: boolean;
  readonly reach: Reach;
  readonly routes: readonly Route[];
}

/** A route after relabeling. */
export interface Target {
  readonly route: Route;
  /** Undefined when relabeling gives one that cannot be known. */
  readonly port?: number;
  readonly scheme: string;
  readonly path: string;
  /** The path as it is asked for, if a server must redirect that to `path`. */
  readonly rawPath?: string;
  /** Absent where no rule has changed them. */
  readonly labels?: ReadonlyMap<string, string>;
}

/** A target whose URL is known and leads to its own pod. */
export interface PodTarget extends Target {
  readonly port: number;
}

export function scrapesOf(index: ClusterIndex, written: InputJob): ScrapeContext[] {
  const audience = index.collectors.audienceOf(written);
  const reachOf = memoized((staysInNamespace: boolean) => index.discovery.reachOf(written, staysInNamespace));
  const readings = (audience.collectors.length ? audience.collectors : [undefined]).map((collector) => {
    const job = asReadBy(collector, written);
    const scrapeClass = scrapeClassOf(collector?.settings, job);
    const acceptance = acceptanceOf(index.stores, written, collector);
    const reach = reachOf(collector?.settings.staysInNamespace ?? false);
    return { job, collector, acceptance, scrapeClass, reach };
  });
  return gather(written.endpoints, ({ position }) =>
    readings.map(({ job, collector, acceptance, scrapeClass, reach }) => ({
      index,
      job,
      endpoint: job.endpoints[position] as LocatedEndpoint,
      audience,
      collector,
      acceptance,
      scrapeClass,
      hasUnseenClass: !!job.scrapeClass && !scrapeClass,
      reach,
      routes: reach.routes[position] ?? [],
    })),
  );
}
