import { append, unique } from '../../kube/collections';
import type { Findings } from '../findings';
import { type Followed, hasFailed } from '../follow';
import type { CollectorView } from '../model/collectors';
import { endpointPlace } from '../model/monitors';
import { rules } from '../rules';
import type { Scrape } from '../scrape';
import type { World } from '../world';
import { overlap } from './series-filters';

interface Visit {
  readonly scrape: Scrape;
  readonly position: number;
  readonly via: string;
}

/** Warns where one collector stores the same series twice. */
export function warnOfDuplicates(world: World, followed: readonly Followed[], findings: Findings): void {
  const byTarget = new Map<string, Visit[]>();
  for (const [position, { scrape, targets }] of followed.entries()) {
    for (const { target, steps } of targets) {
      if (hasFailed(steps) || steps[0]?.[1].status !== 'pass') continue;
      const { route, port, path } = target;
      const via = `${scrape.monitor.entry.id}[${scrape.index}]${route.service ? ` by ${route.service.id}` : ''}`;
      append(byTarget, `${route.workload.id} port ${port} ${path}`, { scrape, position, via });
    }
  }
  for (const [target, visits] of byTarget) {
    if (visits.length < 2) continue;
    for (const collector of unique(visits.map(({ scrape }) => scrape.collector))) {
      const seen = [
        ...new Map(
          visits.filter((visit) => isSeenBy(world, collector, visit.scrape)).map((visit) => [visit.via, visit]),
        ).values(),
      ];
      for (const [i, second] of seen.entries()) {
        const first = seen.find((other, j) => j < i && overlap(other.scrape.endpoint, second.scrape.endpoint));
        if (!first) continue;
        const problem = rules.duplicateScrape({
          collector: collector?.id ?? 'a collector that selects both',
          target,
          first: first.via,
          second: second.via,
        });
        findings.add('warning', problem, endpointPlace(second.scrape.monitor, second.scrape.index), [
          first.position,
          second.position,
        ]);
      }
    }
  }
}

/** A collector that one monitor declares also picks up any other monitor that its selectors match. */
function isSeenBy(world: World, collector: CollectorView | undefined, scrape: Scrape): boolean {
  if (scrape.collector?.id === collector?.id) return true;
  return (
    !!collector &&
    !scrape.audience.collectors.some(({ id }) => id === collector.id) &&
    world.collectors.selects(collector, scrape.monitor) === true
  );
}
