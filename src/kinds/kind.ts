import type { ScrapeSettings } from '../collectors/settings';
import type { JobDiscovery, ScrapeJob } from '../prometheus/job';
import type { JobSource, LocatedEndpoint, LocatedJob } from '../prometheus/located-job';
import type { Objection } from '../prometheus/objection';
import type { MapShape } from '../util/shape';

/** One kind of object that asks for scrapes. */
export interface ScrapeKind {
  /** Starts the id of each object, and names the kind in a collector's `reads`. It has the group if another has the name. */
  readonly id: string;
  readonly group: string;
  readonly kind: string;
  /** Every field that the API server takes. */
  readonly shape: MapShape;
  readonly via: JobDiscovery['via'];
  /** Whether an endpoint can name a file in the collector's pod, such as its token. */
  readonly namesFiles: boolean;
  /** Whether a cloud provider runs its collector, so that no object of a cluster describes that. */
  readonly hasManagedCollector?: boolean;

  /** The body is what `conform` makes of the object. */
  read(source: JobSource): LocatedJob[];
  write(job: ScrapeJob): JobManifest;
  /** What a collector with these settings would refuse or misread. With none, what any would. */
  accept(job: LocatedJob, settings?: ScrapeSettings): Objection[];
  /** Whether the job would stop every scrape of some collector. Absent for a kind whose jobs never do. */
  mayStopCollector?(job: LocatedJob): boolean;
  /** The labels that a target gets before the endpoint's own rules, `job` among them. */
  targetLabels(job: LocatedJob, endpoint: LocatedEndpoint, target: DiscoveredTarget): Map<string, string>;
}

/** An object without its metadata. */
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
  labelOf(key: string): string | undefined;
}
