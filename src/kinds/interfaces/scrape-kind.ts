import type { ScrapeSettings } from '../../collectors/profile';
import type { Labels } from '../../kube/core-shapes';
import type { JobDiscovery, JobSource, LocatedEndpoint, LocatedJob, ScrapeJob } from '../../prometheus/job';
import type { Setting } from '../../prometheus/lost-settings';
import type { Objection } from '../../prometheus/objection';
import type { MapShape } from '../../util/shape';

/** One kind of object that asks for scrapes. */
export interface ScrapeKind {
  /** Starts the id of each object, and names the kind in a collector's `reads`. It has the group if another has the name. */
  readonly id: string;
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly isClusterScoped?: boolean;
  /** Where a job is stored: in an object of this kind, or in the metadata of the Service or pods that it scrapes. */
  readonly storedIn: 'object' | 'target';
  /** Whether charts commonly carry its jobs beside their monitors, so that one counts only if a known collector reads it. */
  readonly countsOnlyIfRead?: boolean;
  /** Every field that the API server takes. */
  readonly shape: MapShape;
  readonly via: JobDiscovery['via'];
  /** Whether an endpoint can name a file in the collector's pod, such as its token. */
  readonly namesFiles: boolean;
  /** How an endpoint chooses a port. A number need not be one that a container declares. */
  readonly choosesPortBy: 'declaration' | 'number' | 'either';
  /** Whether its scrapes can send no credentials of any sort. */
  readonly isAnonymous?: boolean;
  /** Whether a cloud provider runs its collector, so that no object of a cluster describes that. */
  readonly hasManagedCollector?: boolean;
  /** Whether it limits how many endpoints a job has, or which go together. */
  readonly limitsEndpoints?: boolean;
  /**
   * Set for a kind that cannot hold every setting. For some of those, what to do instead.
   *
   * The constructs find what is lost by reading back what they write.
   */
  readonly waysOut?: Readonly<Partial<Record<Setting, string>>>;
  /** Whether all its jobs share one `job`, so that the labels of each Service or pod must tell them apart. */
  readonly sharesJob?: boolean;

  /** The body is what `conform` makes of the object. */
  read(source: JobSource): LocatedJob[];
  /** It leaves out what the kind cannot hold. */
  write(job: ScrapeJob): JobManifest;
  /** The job as a collector takes it, for a kind that several read with code of their own. */
  asRead?<Job extends LocatedJob>(job: Job, settings?: ScrapeSettings): Job;
  /** What a collector with these settings would refuse or misread. With none, what any would. */
  accept(job: LocatedJob, settings?: ScrapeSettings): Objection[];
  /** Whether the job would stop every scrape of some collector. Absent for a kind whose jobs never do. */
  mayStopCollector?(job: LocatedJob): boolean;
  /** The name under which the collector lists the endpoint's targets. */
  scrapePool(job: LocatedJob, endpoint: LocatedEndpoint): string;
  /** The labels that a target gets before the endpoint's own rules, `job` among them. */
  targetLabels(job: LocatedJob, endpoint: LocatedEndpoint, target: DiscoveredTarget): Map<string, string>;
}

/** An object without its metadata. For a kind that is stored in its target, `spec` holds the annotations. */
export interface JobManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly spec: object;
}

/** What discovery found. A value that is not known holds a placeholder. */
export interface DiscoveredTarget {
  readonly namespace: string;
  readonly pod: LabelledObject;
  readonly container?: string;
  readonly service?: LabelledObject;
  /** Labels that the collector copies from every pod. */
  readonly copiedPodLabels?: readonly string[];
}

export interface LabelledObject {
  readonly name: string;
  /** Those that are known. */
  readonly labels?: Labels;
  labelOf(key: string): string | undefined;
}

/** The kind as advice names it. */
export function showKind({ kind, group, storedIn, id }: ScrapeKind): string {
  return storedIn === 'object' ? `a ${kind} of ${group}` : id;
}
