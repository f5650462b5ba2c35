import { LabelIndex } from '../../kube/label-index';
import { requirementsOf } from '../../kube/selector';
import { append, cached, unique } from '../../util/collections';
import type { ClusterIndex } from '../cluster-index';
import { type CollectorView, selectorsOf } from '../collection/audience';
import { type Followed, hasFailed } from '../follow';
import type { Entry } from '../model/entry';
import { endpointPlace } from '../model/monitors';
import { earlierOverlaps, selectionOf } from '../relabeling/series-filters';
import { seriesLabels } from '../relabeling/target-labels';
import type { Findings } from '../report/findings';
import { rules } from '../rules';
import type { Scrape, Target } from '../scrape-context';

/** One scrape of one target. */
interface Visit extends Pick<Scrape, 'monitor' | 'endpoint' | 'index' | 'collector'>, Pick<Target, 'port' | 'path'> {
  readonly position: number;
  readonly service?: string;
  /** Set where one endpoint reaches the same URL of a pod as several targets. */
  readonly container?: string;
}

/** All that one monitor scrapes a second time. */
interface Repeats {
  readonly collector?: CollectorView;
  readonly first: Visit;
  readonly second: Visit;
  readonly targets: Set<string>;
  readonly scrapes: Set<number>;
}

/** Warns where one collector stores the same series twice, once for each monitor. */
export class Duplicates {
  private readonly byWorkload = new Map<string, Visit[]>();
  private readonly repeats = new Map<Entry, Repeats>();

  constructor(private readonly world: ClusterIndex) {}

  note({ scrape, targets }: Followed, position: number): void {
    const { monitor, endpoint, index, collector } = scrape;
    const reached = targets
      .filter(({ steps }) => !hasFailed(steps) && steps[0]?.[1].status === 'pass')
      .map(({ target }) => target);
    const twins = twinsAmong(scrape, reached);
    for (const target of reached) {
      const { route, port, path } = target;
      const [service, container] = [route.service?.id, twins.get(target)];
      const visit = { monitor, endpoint, index, collector, port, path, position, service, container };
      append(this.byWorkload, route.workload.id, visit);
    }
  }

  warn(findings: Findings): void {
    for (const [workload, all] of this.byWorkload) {
      if (all.length < 2) continue;
      const byTarget = new Map<string, Visit[]>();
      for (const visit of all) append(byTarget, `${workload} port ${visit.port} ${visit.path}`, visit);
      for (const [target, visits] of byTarget) this.compare(target, visits);
    }
    for (const { collector, first, second, targets, scrapes } of this.repeats.values()) {
      const [target = ''] = targets;
      const problem = rules.duplicateScrape({
        collector: collector?.id ?? 'a collector that selects both',
        target,
        others: targets.size - 1,
        first: via(first),
        second: via(second),
        isPerContainer: first.position === second.position && first.service === second.service,
      });
      findings.add('warning', problem, endpointPlace(second.monitor, second.index), [...scrapes]);
    }
  }

  private compare(target: string, visits: readonly Visit[]): void {
    const index = new LabelIndex(visits, ({ monitor }) => monitor.entry.labels);
    const byCollector = new Map<CollectorView | undefined, Visit[]>();
    for (const visit of visits) append(byCollector, visit.collector, visit);

    for (const [collector, own] of byCollector) {
      const others = collector && byCollector.size > 1 ? this.alsoSeenBy(collector, index) : [];
      const inOrder = [...own, ...others].sort((a, b) => a.position - b.position);
      const seen = [...new Map(inOrder.map((visit) => [via(visit), visit])).values()];
      for (const [i, j] of earlierOverlaps(seen.map(({ endpoint }) => selectionOf(endpoint))).entries()) {
        if (j === undefined) continue;
        const [first, second] = [seen[j], seen[i]] as [Visit, Visit];
        const fresh = (): Repeats => ({ collector, first, second, targets: new Set(), scrapes: new Set() });
        const { targets, scrapes } = cached(this.repeats, second.monitor.entry, fresh);
        targets.add(target);
        scrapes.add(first.position).add(second.position);
      }
    }
  }

  /** A collector that one monitor declares also picks up any other monitor that its selectors match. */
  private alsoSeenBy(collector: CollectorView, index: LabelIndex<Visit>): Visit[] {
    const { collectors } = this.world;
    const selectors = (['ServiceMonitor', 'PodMonitor'] as const).map(
      (kind) => selectorsOf(collector, { kind }).selector,
    );
    const candidates = selectors.flatMap((selector) => (selector ? index.candidates(requirementsOf(selector)) : []));
    return unique(candidates).filter(
      ({ monitor, collector: theirs }) =>
        theirs?.id === collector.id ||
        (collectors.selects(collector, monitor) === true &&
          !collectors.audienceOf(monitor).collectors.some(({ id }) => id === collector.id)),
    );
  }
}

/** The targets that share a URL and differ in labels, which keeps Prometheus from merging them, with what tells each apart. */
function twinsAmong(scrape: Scrape, targets: readonly Target[]): Map<Target, string> {
  const twins = new Map<Target, string>();
  if (targets.length < 2) return twins;
  const byUrl = new Map<string, Target[]>();
  for (const target of targets) {
    const { route, port, path } = target;
    const { id, podName, pods } = route.workload;
    // A live pod is the same pod as its template.
    if (pods) append(byUrl, `${id} ${podName} ${route.service?.id} ${port} ${path}`, target);
  }
  for (const same of byUrl.values()) {
    if (same.length < 2) continue;
    const distinct = new Map(same.map((target) => [JSON.stringify([...seriesLabels(scrape, target)]), target]));
    if (distinct.size < 2) continue;
    for (const target of same) twins.set(target, target.route.container?.name ?? '');
  }
  return twins;
}

function via({ monitor, index, service, container }: Visit): string {
  return `${monitor.entry.id}[${index}]${service ? ` by ${service}` : ''}${container ? ` for container ${container}` : ''}`;
}
