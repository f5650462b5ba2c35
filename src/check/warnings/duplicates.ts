/** Warns where one collector stores the same series twice. */

import type { Entry } from '../../cluster/entry';
import { endpointPlace } from '../../cluster/jobs';
import { splitHostPort } from '../../kube/address';
import { LabelIndex, requirementsOf } from '../../kube/selector';
import { isListed } from '../../prometheus/job';
import { append, gather, unique } from '../../util/collections';
import { earlierOverlaps, seriesKeptBy } from '../hops/relabel/series';
import { hasFailed, type Step, type Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import type { ScrapeContext } from '../scrape/scrape-context';
import { type AnyTarget, seriesLabels, type Target } from '../scrape/target';
import { RULES, type WarningCheck } from './rules';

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
  /** One visit for each endpoint, Service and container through which the job reaches the target. */
  readonly distinct: Visit[];
}

/** A visit to a target whose series a collector already stores through an earlier visit. */
interface Repeat {
  readonly collector?: KnownCollector;
  readonly target: string;
  readonly first: Visit;
  readonly second: Visit;
}

export function duplicateScrapes(index: ClusterIndex): WarningCheck {
  const byWorkload = new Map<string, Visit[]>();
  return {
    ofScrape({ scrape, targets, addresses }, position): undefined {
      const { job, endpoint, readers, collector } = scrape;
      const visit = ({ port, path }: AnyTarget, service?: string, container?: string) => {
        return { job, endpoint, readers, collector, port, path, position, service, container };
      };
      const isReached = ({ target, steps }: { target: AnyTarget; steps: readonly Step[] }) =>
        !hasFailed(steps) &&
        steps.find(([hop]) => hop === 'relabel')?.[1].status === 'pass' &&
        !(isListed(job.discovery.via) && isOneOfMany(target));
      const reached = targets.filter(isReached).map(({ target }) => target);
      const containers = containersOfSameUrl(scrape, reached);
      for (const target of reached) {
        const { service, workload } = target.discovered;
        append(byWorkload, workload.id, visit(target, service?.id, containers.get(target)));
      }
      for (const { address, target } of addresses.filter(isReached)) {
        append(byWorkload, splitHostPort(address)?.host ?? address, visit(target));
      }
    },

    atEnd() {
      const byTarget = new Map<string, Visit[]>();
      for (const [workload, visits] of byWorkload) {
        if (visits.length < 2) continue;
        for (const visit of visits) append(byTarget, `${workload} port ${visit.port} ${visit.path}`, visit);
      }
      const byMonitor = new Map<Entry, Repeat[]>();
      for (const [target, visits] of byTarget) {
        for (const repeat of repeatsAmong(index, target, visits)) append(byMonitor, repeat.second.job.source, repeat);
      }
      return [...byMonitor.values()].map(warningOf);
    },
  };
}

/** Listed targets at one URL may differ in their parameters, as a prober's do, or each name another pod of a workload. */
function isOneOfMany({ discovered, labels = new Map() }: AnyTarget): boolean {
  return (!!discovered && !discovered.servicePort) || [...labels.keys()].some((name) => name.startsWith('__param_'));
}

/** All the targets that one monitor scrapes a second time go into one warning. */
function warningOf(repeats: readonly Repeat[]): Warning {
  const { collector, target, first, second } = repeats[0] as Repeat;
  const others = new Set(repeats.map((one) => one.target)).size - 1;
  const more = others ? `; the same goes for ${others} more of this monitor's targets` : '';
  const isPerContainer = first.position === second.position && first.service === second.service;
  const problem = RULES['duplicate-scrape'](
    `${collector?.id ?? 'a collector that selects both'} stores the series of ${target} twice: through ${showVisit(first)} and through ${showVisit(second)}${more}`,
    isPerContainer
      ? "name one container's port in the endpoint, or keep one container by relabeling"
      : 'remove one of the two scrapes, narrow its selector, or give each scrape a collector of its own',
  );
  const scrapes = gather(repeats, (one) => [one.first.position, one.second.position]);
  return { problem, at: endpointPlace(second), scrapes };
}

function* repeatsAmong(index: ClusterIndex, target: string, visits: readonly Visit[]): Generator<Repeat> {
  const byLabels = new LabelIndex(groupByJob(visits), ({ job }) => job.source.labels);
  // Where no collector is known, the kinds of one API group are assumed to share a collector.
  const byCollector = new Map<KnownCollector | string, Visit[]>();
  for (const visit of visits) append(byCollector, visit.collector ?? visit.job.kind.group, visit);

  for (const own of byCollector.values()) {
    const collector = own[0]?.collector;
    const others = collector && byCollector.size > 1 ? alsoSeenBy(index, collector, byLabels) : [];
    const inOrder = [...own, ...others]
      .filter((visit) => !isConverted(index, visit, collector))
      .sort((a, b) => a.position - b.position);
    const seen = distinctVisits(inOrder);
    for (const [i, j] of earlierOverlaps(seen.map(({ endpoint }) => seriesKeptBy(endpoint))).entries()) {
      if (j !== undefined) yield { collector, target, first: seen[j] as Visit, second: seen[i] as Visit };
    }
  }
}

/** Whether the collector converts the monitor into an object that is in the input too, so that the two are one job. */
function isConverted({ cluster }: ClusterIndex, { job: { kind, source } }: Visit, collector?: KnownCollector): boolean {
  const copy = collector?.settings.reader?.convertsTo?.[kind.id];
  return !!copy && cluster.has(copy, source.namespace, source.name);
}

/** A collector that only one monitor's annotation names still scrapes every other monitor that it selects. */
function alsoSeenBy({ collectors }: ClusterIndex, collector: KnownCollector, byLabels: LabelIndex<JobVisits>): Visit[] {
  const candidates = gather(
    Object.values(collector.reads),
    ({ objects }) => objects && byLabels.candidates(requirementsOf(objects)),
  );
  return gather(
    unique(candidates),
    ({ job, byCollector, distinct }) =>
      byCollector.get(collector.id) ?? (collectors.selects(collector, job) ? distinct : []),
  );
}

function groupByJob(visits: readonly Visit[]): JobVisits[] {
  const byJob = new Map<string, Visit[]>();
  for (const visit of visits) append(byJob, `${visit.job.kind.id} ${visit.job.source.id}`, visit);
  return [...byJob.values()].map((own) => {
    const { job, readers } = own[0] as Visit;
    const byCollector = new Map(readers.map(({ id }) => [id, [] as Visit[]]));
    for (const visit of own) if (visit.collector) append(byCollector, visit.collector.id, visit);
    return { job, byCollector, distinct: distinctVisits(own) };
  });
}

function distinctVisits(visits: readonly Visit[]): Visit[] {
  return [...new Map(visits.map((visit) => [showVisit(visit), visit])).values()];
}

/** The container of each target that shares its URL with another. Prometheus merges those unless their labels differ. */
function containersOfSameUrl(scrape: ScrapeContext, targets: readonly Target[]): Map<Target, string> {
  const containers = new Map<Target, string>();
  if (targets.length < 2) return containers;
  const byUrl = new Map<string, Target[]>();
  for (const target of targets) {
    const { discovered: route, port, path } = target;
    const { id, podName, pods } = route.workload;
    // A live pod is left out, because its template already represents it.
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

function showVisit({ job, endpoint, service, container }: Visit): string {
  return `${job.source.id}[${endpoint.position}]${service ? ` by ${service}` : ''}${container ? ` for container ${container}` : ''}`;
}
