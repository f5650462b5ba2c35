import { append, unique } from '../../kube/collections';
import type { Findings } from '../findings';
import { type Followed, hasFailed } from '../follow';
import type { CollectorView } from '../model/collectors';
import { endpointPlace } from '../model/monitors';
import { rules } from '../rules';
import type { Scrape, Target } from '../scrape';
import type { World } from '../world';
import { overlap, selectionOf } from './series-filters';

/** One scrape of one target. */
interface Visit extends Pick<Scrape, 'monitor' | 'endpoint' | 'index' | 'collector'>, Pick<Target, 'port' | 'path'> {
  readonly position: number;
  readonly service?: string;
}

/** Warns where one collector stores the same series twice. */
export class Duplicates {
  private readonly byWorkload = new Map<string, Visit[]>();

  constructor(private readonly world: World) {}

  note({ scrape: { monitor, endpoint, index, collector }, targets }: Followed, position: number): void {
    for (const { target, steps } of targets) {
      if (hasFailed(steps) || steps[0]?.[1].status !== 'pass') continue;
      const { route, port, path } = target;
      const service = route.service?.id;
      append(this.byWorkload, route.workload.id, {
        monitor,
        endpoint,
        index,
        collector,
        port,
        path,
        position,
        service,
      });
    }
  }

  warn(findings: Findings): void {
    for (const [workload, all] of this.byWorkload) {
      if (all.length < 2) continue;
      const byTarget = new Map<string, Visit[]>();
      for (const visit of all) append(byTarget, `${workload} port ${visit.port} ${visit.path}`, visit);
      for (const [target, visits] of byTarget) this.warnOfTarget(target, visits, findings);
    }
  }

  private warnOfTarget(target: string, visits: readonly Visit[], findings: Findings): void {
    for (const collector of unique(visits.map((visit) => visit.collector))) {
      const byWay = new Map(
        visits.filter((visit) => this.isSeenBy(collector, visit)).map((visit) => [via(visit), visit]),
      );
      const seen = [...byWay.values()].map((visit) => ({ ...visit, selection: selectionOf(visit.endpoint) }));
      for (const [i, second] of seen.entries()) {
        const first = seen.find((other, j) => j < i && overlap(other.selection, second.selection));
        if (!first) continue;
        const problem = rules.duplicateScrape({
          collector: collector?.id ?? 'a collector that selects both',
          target,
          first: via(first),
          second: via(second),
        });
        findings.add('warning', problem, endpointPlace(second.monitor, second.index), [
          first.position,
          second.position,
        ]);
      }
    }
  }

  /** A collector that one monitor declares also picks up any other monitor that its selectors match. */
  private isSeenBy(collector: CollectorView | undefined, visit: Visit): boolean {
    const { collectors } = this.world;
    if (visit.collector?.id === collector?.id) return true;
    return (
      !!collector &&
      collectors.selects(collector, visit.monitor) === true &&
      !collectors.audienceOf(visit.monitor).collectors.some(({ id }) => id === collector.id)
    );
  }
}

function via({ monitor, index, service }: Visit): string {
  return `${monitor.entry.id}[${index}]${service ? ` by ${service}` : ''}`;
}
