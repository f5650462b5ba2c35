import type { ScrapeSettings } from '../../collectors/profile';
import type { Labels } from '../../kube/core-shapes';
import type { JobDiscovery, JobSource, LocatedEndpoint, LocatedJob, ScrapeJob } from '../../prometheus/job';
import type { Setting } from '../../prometheus/lost-settings';
import type { Objection } from '../../prometheus/objection';
import type { RelabelRule } from '../../prometheus/relabel';
import { SOME_NAME } from '../../util/placeholder';
import { type MapShape, oneOf, required, type Shape } from '../../util/shape';

/** One kind of object that asks for scrapes. This is all that the constructs and the checker know of it. */
export interface ScrapeKind {
  /** The kind's name in reports and in a collector's `reads`. It includes the group if two kinds share a name. */
  readonly id: string;
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly isClusterScoped?: boolean;
  /** Where a job is stored: in an object of this kind, or in the metadata of the Service or pods that it scrapes. */
  readonly storedIn: 'object' | 'target';
  /** Whether a job is ignored unless a known collector reads it. Charts often ship annotations as well as monitors. */
  readonly countsOnlyIfRead?: boolean;
  /** Every field that the API server accepts. */
  readonly shape: MapShape;
  readonly via: JobDiscovery['via'];
  /** Whether an endpoint can name a file in the collector's pod, such as its token. */
  readonly namesFiles: boolean;
  /** Whether an endpoint names a port that a Service or container declares, gives any number, or may do either. */
  readonly choosesPortBy: 'declaration' | 'number' | 'either';
  /** Whether its scrapes can send no credentials of any sort. */
  readonly isAnonymous?: boolean;
  /** Whether its collectors cut white space off the end of a Secret's value. */
  readonly trimsSecrets?: boolean;
  /** Whether a cloud provider runs its collector, so that no object in a cluster describes the collector. */
  readonly hasManagedCollector?: boolean;
  /** Whether it limits how many endpoints a job has, or which endpoints may share a job. */
  readonly limitsEndpoints?: boolean;
  /**
   * Set if the kind does not support every setting. It maps unsupported settings to advice on what to do instead.
   *
   * The constructs find the unsupported settings by reading back what they write.
   */
  readonly waysOut?: Readonly<Partial<Record<Setting, string>>>;
  /** Whether all its targets get the same `job` label, so that a query must select them by their other labels. */
  readonly sharesJob?: boolean;

  /** Returns the jobs in an object. The source's body is what `conform` makes of the object. */
  read(source: JobSource): LocatedJob[];
  /** The discovery that a job's object asks for, and that `read` leaves out. */
  unreadDiscovery?(job: LocatedJob): UnreadDiscovery[];
  /** The job's object, without metadata or unsupported settings. If `storedIn` is `target`, `spec` is annotations. */
  write(job: ScrapeJob): { readonly apiVersion: string; readonly kind: string; readonly spec: object };
  /** The job as one collector reads it. A kind needs this only if its collectors read it in different ways. */
  asRead?<Job extends LocatedJob>(job: Job, settings?: ScrapeSettings): Job;
  /** What a collector with these settings would refuse or misread. Without settings, what any collector would. */
  accept(job: LocatedJob, settings?: ScrapeSettings): Objection[];
  /** Whether the job could stop all the scrapes of some collector. Absent if no job of this kind can. */
  mayStopCollector?(job: LocatedJob): boolean;
  /** The name of the endpoint's scrape pool. It contains a placeholder if the object states no namespace. */
  scrapePool(job: LocatedJob, endpoint: LocatedEndpoint, settings?: ScrapeSettings): string;
  /**
   * The labels that a target gets before the endpoint's own rules, `job` among them.
   *
   * A kind that lists its targets gets a `ListedTarget`. It also returns `__address__`, and a probe's `__param_target`.
   */
  targetLabels(
    job: LocatedJob,
    endpoint: LocatedEndpoint,
    target: DiscoveredTarget | ListedTarget,
    settings?: ScrapeSettings,
  ): Map<string, string>;
  /** The rules that a collector with these settings runs after the endpoint's own, such as to call the prober. */
  lastRules?(job: LocatedJob, endpoint: LocatedEndpoint, settings?: ScrapeSettings): RelabelRule[];
}

/** One entry of a `TargetGroup`, with the group's labels. */
export interface ListedTarget {
  readonly address: string;
  readonly labels?: Labels;
  /** The position of the group. */
  readonly group?: number;
}

export interface UnreadDiscovery {
  /** How a message names it. */
  readonly name: string;
  /** Whether it asks Kubernetes for pods or Services to scrape. */
  readonly findsPods?: boolean;
}

/** A target as discovery found it. A value that is not known contains a placeholder. */
export interface DiscoveredTarget {
  readonly namespace: string;
  readonly pod: LabelledObject;
  readonly container?: string;
  readonly service?: LabelledObject;
  /** Labels that the collector copies from every pod. */
  readonly copiedPodLabels?: readonly string[];
}

interface LabelledObject {
  readonly name: string;
  /** The labels that are known. */
  readonly labels?: Labels;
  labelOf(key: string): string | undefined;
}

/** How a message names a kind. */
export function showKind({ kind, group, storedIn, id }: ScrapeKind): string {
  return storedIn === 'object' ? `a ${kind} of ${group}` : id;
}

/** The members that all kinds of custom resource share. Objects are written with the first of `versions`. */
export function customResource(group: string, kind: string, versions: string[], spec: Shape, writeSpec: SpecWriter) {
  const apiVersion = oneOf(...versions.map((version) => `${group}/${version}`));
  const shape = { apiVersion, kind: 'string', metadata: 'ignored', status: 'ignored', spec: required(spec) } as const;
  const write = (job: ScrapeJob) => ({ apiVersion: `${group}/${versions[0]}`, kind, spec: writeSpec(job) });
  return { id: kind, group, kind, plural: `${kind.toLowerCase()}s`, storedIn: 'object', shape, write } as const;
}

export type SpecWriter = (job: ScrapeJob) => object;

/** `<namespace>/<name>` of a job's object, as the names of scrape pools have it. */
export function namespacedName({ source }: LocatedJob): string {
  return `${source.namespace || SOME_NAME}/${source.name}`;
}
