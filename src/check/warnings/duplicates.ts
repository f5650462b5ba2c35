/** Warns where one collector stores the same series twice. */
import type { Entry } from '../../cluster/entry';
import { endpointPlace } from '../../cluster/jobs';
import { LabelIndex, requirementsOf } from '../../kube/selector';
import { append, cached, gather, unique } from '../../util/collections';
import { type Followed, hasFailed } from '../hops/follow';
import { earlierOverlaps, selectionOf } from '../hops/relabel/series';
import { rule, type Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import type { ScrapeContext } from '../scrape/scrape-context';
import { seriesLabels, type Target } from '../scrape/target';

export const duplicateScrape = rule(
  'duplicate-scrape',
  undefined,
  'One collector stores the same series twice: through two monitors, endpoints or Services, or once for each container. Each monitor gets one finding at most.',
  (v: {
    collector: string;
    target: string;
    others: number;
    first: string;
    second: string;
    isPerContainer: boolean;
  }) => [
    `${v.collector} stores the series of ${v.target} twice: through ${v.first} and through ${v.second}${v.others ? `; so it does for ${v.others} more of this monitor's targets` : ''}`,
    v.isPerContainer
      ? "name one container's port in the endpoint, or keep one container by relabeling"
      : 'remove one, narrow its selector, or give each a collector of its own',
  ],
);

/** One scrape of one target. */
interface Visit
  extends Pick<ScrapeContext, 'job' | 'endpoint' | 'readers' | 'collector'>,
    Pick<Target, 'port' | 'path'> {
  readonly position: number;
  readonly service?: string;
  /** Set where one endpoint reaches the same URL of a pod as several targets. */
  readonly container?: string;
}

/** The visits of one job to one target, grouped so that no collector has to go through those of all the others. */
interface JobVisits extends Pick<ScrapeContext, 'job'> {
  /** Each collector that reads the job, by id, with its visits. */
  readonly byCollector: ReadonlyMap<string, Visit[]>;
  /** One for each way in which the job reaches the target. */
  readonly distinct: Visit[];
}

/** The targets that one monitor scrapes a second time, which all go into one warning. */
interface Repeats {
  readonly collector?: KnownCollector;
  readonly first: Visit;
  readonly second: Visit;
  readonly targets: Set<string>;
  readonly scrapes: Set<number>;
}

export class Duplicates {
  private readonly byWorkload = new Map<string, Visit[]>();
  private readonly repeats = new Map<Entry, Repeats>();

  constructor(private readonly index: ClusterIndex) {}

  ofScrape({ scrape, targets }: Followed, position: number): undefined {
    const { job, endpoint, readers, collector } = scrape;
    const reached = targets
      .filter(({ steps }) => !hasFailed(steps) && steps[0]?.[1].status === 'pass')
      .map(({ target }) => target);
    const containers = containersOfSameUrl(scrape, reached);
    for (const target of reached) {
      const { discovered, port, path } = target;
      const [service, container] = [discovered.service?.id, containers.get(target)];
      const visit = { job, endpoint, readers, collector, port, path, position, service, container };
      append(this.byWorkload, discovered.workload.id, visit);
    }
  }

  atEnd(): Warning[] {
    for (const [workload, all] of this.byWorkload) {
      if (all.length < 2) continue;
      const byTarget = new Map<string, Visit[]>();
      for (const visit of all) append(byTarget, `${workload} port ${visit.port} ${visit.path}`, visit);
      for (const [target, visits] of byTarget) this.compare(target, visits);
    }
    return [...this.repeats.values()].map(({ collector, first, second, targets, scrapes }) => {
      const [target = ''] = targets;
      const problem = duplicateScrape({
        collector: collector?.id ?? 'a collector that selects both',
        target,
        others: targets.size - 1,
        first: via(first),
        second: via(second),
        isPerContainer: first.position === second.position && first.service === second.service,
      });
      return { problem, at: endpointPlace(second), scrapes: [...scrapes] };
    });
  }

  private compare(target: string, visits: readonly Visit[]): void {
    const byLabels = new LabelIndex(groupByJob(visits), ({ job }) => job.source.labels);
    // With no collector known, one may read all the kinds of an API group, and none reads those of another.
    const byCollector = new Map<KnownCollector | string, Visit[]>();
    for (const visit of visits) append(byCollector, visit.collector ?? visit.job.kind.group, visit);

    for (const own of byCollector.values()) {
      const collector = own[0]?.collector;
      const others = collector && byCollector.size > 1 ? this.alsoSeenBy(collector, byLabels) : [];
      const inOrder = [...own, ...others]
        .filter((visit) => !this.isConverted(visit, collector))
        .sort((a, b) => a.position - b.position);
      const seen = distinctWays(inOrder);
      for (const [i, j] of earlierOverlaps(seen.map(({ endpoint }) => selectionOf(endpoint))).entries()) {
        if (j === undefined) continue;
        const [first, second] = [seen[j], seen[i]] as [Visit, Visit];
        const fresh = (): Repeats => ({ collector, first, second, targets: new Set(), scrapes: new Set() });
        const { targets, scrapes } = cached(this.repeats, second.job.source, fresh);
        targets.add(target);
        scrapes.add(first.position).add(second.position);
      }
    }
  }

  /** Whether the collector converts the monitor into an object that is in the input too, so that the two are one job. */
  private isConverted({ job: { kind, source } }: Visit, collector: KnownCollector | undefined): boolean {
    const copy = collector?.settings.reader?.convertsTo?.[kind.id];
    return !!copy && this.index.cluster.has(copy, source.namespace, source.name);
  }

  /** A collector that one monitor declares also picks up any other monitor that its selectors match. */
  private alsoSeenBy(collector: KnownCollector, byLabels: LabelIndex<JobVisits>): Visit[] {
    const candidates = gather(
      Object.values(collector.reads),
      ({ objects }) => objects && byLabels.candidates(requirementsOf(objects)),
    );
    return gather(
      unique(candidates),
      ({ job, byCollector, distinct }) =>
        byCollector.get(collector.id) ?? (this.index.collectors.selects(collector, job) ? distinct : []),
    );
  }
}

function groupByJob(visits: readonly Visit[]): JobVisits[] {
  const byJob = new Map<string, Visit[]>();
  for (const visit of visits) append(byJob, `${visit.job.kind.id} ${visit.job.source.id}`, visit);
  return [...byJob.values()].map((own) => {
    const { job, readers } = own[0] as Visit;
    const byCollector = new Map(readers.map(({ id }) => [id, [] as Visit[]]));
    for (const visit of own) if (visit.collector) append(byCollector, visit.collector.id, visit);
    return { job, byCollector, distinct: distinctWays(own) };
  });
}

function distinctWays(visits: readonly Visit[]): Visit[] {
  return [...new Map(visits.map((visit) => [via(visit), visit])).values()];
}

/** The container of each target that shares its URL with another. Prometheus merges those unless their labels differ. */
function containersOfSameUrl(scrape: ScrapeContext, targets: readonly Target[]): Map<Target, string> {
  const containers = new Map<Target, string>();
  if (targets.length < 2) return containers;
  const byUrl = new Map<string, Target[]>();
  for (const target of targets) {
    const { discovered: route, port, path } = target;
    const { id, podName, pods } = route.workload;
    // A live pod is the same pod as its template.
    if (pods) append(byUrl, `${id} ${podName} ${route.service?.id} ${port} ${path}`, target);
  }
  for (const same of byUrl.values()) {
    if (same.length < 2) continue;
    const distinct = new Map(same.map((target) => [JSON.stringify([...seriesLabels(scrape, target)]), target]));
    if (distinct.size < 2) continue;
    for (const target of same) containers.set(target, target.discovered.container?.name ?? '');
  }
  return containers;
}

function via({ job, endpoint, service, container }: Visit): string {
  return `${job.source.id}[${endpoint.position}]${service ? ` by ${service}` : ''}${container ? ` for container ${container}` : ''}`;
}
