import { SCRAPE_KINDS } from '../kinds/catalogue';
import type { ScrapeKind } from '../kinds/interfaces/scrape-kind';
import type { Labels, Service } from '../kube/core-shapes';
import { type Requirement, requirementsOf } from '../kube/selector';
import { type EndpointField, type JobField, type LocatedEndpoint, type LocatedJob, pathTo } from '../prometheus/job';
import { append, cached, gather } from '../util/collections';
import type { Path } from '../util/path';
import type { Cluster } from './cluster';
import { type Entry, NO_LABELS } from './entry';
import { type Place, place } from './place';
import type { Workload } from './workloads';

/** A job that an object of the input asks for. */
export interface InputJob extends LocatedJob {
  readonly source: Entry;
  readonly kind: ScrapeKind;
  /** The requirements of its selector. */
  readonly requirements: readonly Requirement[];
  /** For a job that is stored in its target, and so has no selector: those pods, or that Service. */
  readonly pods?: readonly Workload[];
  readonly service?: Entry<Service>;
}

/**
 * All the jobs of the input, with those in annotations whether or not a collector reads them. An object that has jobs
 * in `earlier` is not read again.
 */
export function jobsOf(
  cluster: Cluster,
  workloads: readonly Workload[],
  earlier: readonly InputJob[] = [],
): InputJob[] {
  return gather(SCRAPE_KINDS, (kind) => {
    if (kind.storedIn === 'object') return jobsInObjects(cluster, kind, earlier);
    if (kind.via === 'pods') return jobsOnPods(kind, workloads);
    return gather(cluster.all('Service'), (service) =>
      jobsInAnnotations(kind, service, service.annotations, []).map((job) => ({ ...job, service })),
    );
  });
}

function jobsInObjects(cluster: Cluster, kind: ScrapeKind, allEarlier: readonly InputJob[]): InputJob[] {
  const earlier = allEarlier.filter((job) => job.kind === kind);
  if (earlier.length && cluster.isUnchanged(kind.id)) return earlier;
  const alreadyRead = new Map<Entry, InputJob[]>();
  for (const job of earlier) append(alreadyRead, job.source, job);
  return gather(cluster.ofKind(kind.id), (source) => alreadyRead.get(source) ?? jobsInObject(kind, source));
}

function jobsInObject(kind: ScrapeKind, source: Entry): InputJob[] {
  return kind.read(source).map((job) => ({
    kind,
    requirements: requirementsOf(job.discovery.selector),
    ...job,
    source,
    // A refused object is reported as down even if none of its endpoints could be read.
    endpoints: source.defects.length && !job.endpoints.length ? [blankEndpointOf(job)] : job.endpoints,
  }));
}

/** A workload's pods make one job. The template's annotations win, since a webhook may rewrite those of live pods. */
function jobsOnPods(kind: ScrapeKind, workloads: readonly Workload[]): InputJob[] {
  const byOwner = new Map<Entry, InputJob & { pods: Workload[] }>();
  for (const workload of workloads) {
    const { entry, annotations, specPath } = workload;
    const [job] = jobsInAnnotations(kind, entry, annotations, specPath.slice(0, -1));
    if (job) cached(byOwner, entry, () => ({ ...job, pods: [] })).pods.push(workload);
  }
  return [...byOwner.values()];
}

/** `path` leads, in `source`, to the part whose metadata has the annotations. */
function jobsInAnnotations(kind: ScrapeKind, source: Entry, annotations: Labels, path: Path): InputJob[] {
  if (annotations === NO_LABELS) return [];
  return kind.read({ namespace: source.namespace, name: source.name, body: { spec: annotations } }).map((job) => {
    const at = [...path, 'metadata', 'annotations'];
    return { ...job, kind, source, at, requirements: [], endpoints: job.endpoints.map((one) => ({ ...one, at })) };
  });
}

function blankEndpointOf(job: LocatedJob): LocatedEndpoint {
  return { position: 0, references: [], at: [...pathTo(job, 'endpoints'), 0], pathOf: () => [] };
}

export function jobPlace(job: InputJob, field: JobField, ...within: Path): Place {
  return place(job.source, ...pathTo(job, field), ...within);
}

export function endpointPlace(
  { job, endpoint }: { job: InputJob; endpoint: LocatedEndpoint },
  field?: EndpointField,
  ...within: Path
): Place {
  return place(job.source, ...(field ? pathTo(endpoint, field) : endpoint.at), ...within);
}

/** Whether the job finds its targets by a selector, and is not stored in them. */
export function hasSelector({ pods, service }: InputJob): boolean {
  return !pods && !service;
}
