import type { Endpoint, ScrapeClass } from '../prometheus/operator/shapes';
import { gather, memoized } from '../util/collections';
import type { ClusterIndex } from './cluster-index';
import { asAlloyReads } from './collection/alloy';
import type { Audience, CollectorView } from './collection/audience';
import type { Reach, Route } from './discovery/routes';
import { type Monitor, withSpec } from './model/monitors';
import type { Outcome } from './outcome';

/** One monitor, as one collector reads it. */
export interface Pairing {
  readonly world: ClusterIndex;
  readonly monitor: Monitor;
  readonly collector?: CollectorView;
  readonly scrapeClass?: ScrapeClass;
  /** Whether the monitor names a scrape class whose contents we cannot see. */
  readonly hasUnseenClass: boolean;
}

/** One endpoint of a pairing: everything that the hops read. */
export interface Scrape extends Pairing {
  readonly endpoint: Endpoint;
  readonly index: number;
  readonly audience: Audience;
  readonly reach: Reach;
  readonly routes: readonly Route[];
  readonly assumptions: Set<string>;
  /** What each collector makes of the whole monitor, shared by its endpoints. */
  readonly acceptance: Map<CollectorView | undefined, Outcome>;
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

export function pairingOf(world: ClusterIndex, written: Monitor, collector?: CollectorView): Pairing {
  const monitor = collector?.isAlloy ? withSpec(written.entry, asAlloyReads(written.spec)) : written;
  const named = monitor.spec.scrapeClass;
  const scrapeClass = collector?.spec.scrapeClasses?.find((one) => (named ? one.name === named : one.default));
  return { world, monitor, collector, scrapeClass, hasUnseenClass: !!named && !scrapeClass };
}

export function scrapesOf(world: ClusterIndex, written: Monitor): Scrape[] {
  const audience = world.collectors.audienceOf(written);
  const collectors = audience.collectors.length ? audience.collectors : [undefined];
  const pairings = collectors.map((collector) => pairingOf(world, written, collector));
  const acceptance: Scrape['acceptance'] = new Map();
  const reachOf = memoized((ownNamespaceOnly: boolean) => world.discovery.reachOf(written, ownNamespaceOnly));
  return gather(written.endpoints.keys(), (index) =>
    pairings.map(({ monitor, collector, scrapeClass, hasUnseenClass }) => {
      const reach = reachOf(collector?.spec.ignoreNamespaceSelectors ?? false);
      return {
        world,
        monitor,
        endpoint: monitor.endpoints[index] as Endpoint,
        index,
        audience,
        collector,
        scrapeClass,
        hasUnseenClass,
        reach,
        routes: reach.routes[index] ?? [],
        assumptions: new Set<string>(),
        acceptance,
      };
    }),
  );
}
