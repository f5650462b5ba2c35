import { gather, memoized } from '../kube/collections';
import type { Endpoint, ScrapeClass } from '../kube/monitor-shapes';
import type { Audience, CollectorView } from './model/collectors';
import type { Monitor } from './model/monitors';
import type { Outcome } from './outcome';
import type { Reach, Route } from './resolve/routes';
import type { World } from './world';

/** One endpoint of one monitor, as seen by one collector: everything that the hops read. */
export interface Scrape {
  readonly world: World;
  readonly monitor: Monitor;
  readonly endpoint: Endpoint;
  readonly index: number;
  readonly audience: Audience;
  readonly collector?: CollectorView;
  readonly scrapeClass?: ScrapeClass;
  /** Whether the monitor names a scrape class whose contents we cannot see. */
  readonly hasUnseenClass: boolean;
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
}

/** A target whose URL is known and leads to its own pod. */
export interface PodTarget extends Target {
  readonly port: number;
}

export function scrapesOf(world: World, monitor: Monitor): Scrape[] {
  const audience = world.collectors.audienceOf(monitor);
  const collectors = audience.collectors.length ? audience.collectors : [undefined];
  const named = monitor.spec.scrapeClass;
  const acceptance: Scrape['acceptance'] = new Map();
  const reachOf = memoized((ownNamespaceOnly: boolean) => world.discovery.reachOf(monitor, ownNamespaceOnly));
  return gather(monitor.endpoints.entries(), ([index, endpoint]) =>
    collectors.map((collector) => {
      const reach = reachOf(collector?.spec.ignoreNamespaceSelectors ?? false);
      const scrapeClass = collector?.spec.scrapeClasses?.find((c) => (named ? c.name === named : c.default));
      return {
        world,
        monitor,
        endpoint,
        index,
        audience,
        collector,
        scrapeClass,
        hasUnseenClass: !!named && !scrapeClass,
        reach,
        routes: reach.routes[index] ?? [],
        assumptions: new Set<string>(),
        acceptance,
      };
    }),
  );
}
