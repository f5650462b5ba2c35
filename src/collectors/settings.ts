/** What a collector does with the jobs that it selects. */

import type { EndpointsRole } from '../prometheus/discovery';
import type { ClientTls, JobEndpoint, RuleList, ScrapeJob } from '../prometheus/job';
import type { Located, LocatedEndpoint, LocatedJob } from '../prometheus/located-job';
import type { Objection } from '../prometheus/objection';
import type { NameScheme } from '../prometheus/relabel-defects';
import { parseSize } from '../prometheus/size';
import { isOlder } from '../prometheus/version';
import type { Path } from '../util/path';

export interface ScrapeSettings {
  /** Of its Prometheus. Absent for a current one. */
  readonly version?: string;
  /** For endpoints that set none. */
  readonly interval?: string;
  readonly timeout?: string;
  readonly role?: EndpointsRole;
  /** Labels that it copies from every pod. */
  readonly copiedPodLabels?: readonly string[];
  readonly limits?: Partial<Record<LimitName, CollectorLimit>>;
  /** All that it has. Absent where they are not known. */
  readonly scrapeClasses?: readonly ScrapeClass[];
  /** Whether a job may not name a file in its pod, such as its token. */
  readonly deniesFiles?: boolean;
  /** Whether it looks for a job's targets in the job's own namespace only. */
  readonly staysInNamespace?: boolean;
  readonly overridesHonorLabels?: boolean;
  /** The label that it overwrites with the job's namespace, and the jobs that it spares. */
  readonly enforcedNamespaceLabel?: string;
  readonly exemptJobs?: readonly JobName[];
  /** Whether a rule may write only the label names of Prometheus 2. */
  readonly writesLegacyNames?: boolean;
  /** Set where it reads the operator's monitors with code of its own. */
  readonly reader?: JobReader;
}

export const LIMIT_NAMES = [
  'targetLimit',
  'sampleLimit',
  'labelLimit',
  'labelNameLengthLimit',
  'labelValueLengthLimit',
  'bodySizeLimit',
] as const;
export type LimitName = (typeof LIMIT_NAMES)[number];

export interface CollectorLimit {
  /** For jobs that set none. */
  readonly usual?: LimitSetting;
  /** The most that any job gets. */
  readonly cap?: LimitSetting;
}

export interface LimitSetting {
  readonly value: number;
  readonly field: string;
  /** In the collector's object, if it has one. */
  readonly path?: Path;
}

/** A count, or a size in bytes. 0 is no limit. */
export function limitValue(given: number | string = 0): number {
  return typeof given === 'string' ? (parseSize(given) ?? 0) : given;
}

/** Defaults that a collector holds for the jobs that name them. */
export interface ScrapeClass extends Pick<JobEndpoint, 'tls' | 'credentials' | RuleList> {
  readonly name: string;
  readonly isDefault?: boolean;
  readonly attachesNodes?: boolean;
  /** Where it is in the collector's object, if that has one. */
  readonly location?: Located<RuleList | `tls.${keyof ClientTls}`>;
}

/** With no `name`, every job of that kind in the namespace. */
export interface JobName {
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
}

export interface JobReader {
  readonly name: string;
  /** Set where it turns each monitor into an object of the same name: that one's kind, by the monitor's. */
  readonly convertsTo?: Readonly<Record<string, string>>;
  /** The job without what the collector ignores. */
  asRead<Job extends LocatedJob>(job: Job): Job;
  /** Whether it ignores the setting at this path of an endpoint. */
  ignores?(endpoint: LocatedEndpoint, path: Path): boolean;
  /** What it rejects or misreads in a job as that was written. */
  objections(job: LocatedJob, settings?: ScrapeSettings): Objection[];
  /** An endpoint with the settings that the collector needs spelt out. The constructs write that. */
  spellOut?(endpoint: JobEndpoint): JobEndpoint;
}

export function scrapeClassOf(settings: ScrapeSettings | undefined, job: ScrapeJob): ScrapeClass | undefined {
  return settings?.scrapeClasses?.find((one) => (job.scrapeClass ? one.name === job.scrapeClass : one.isDefault));
}

export function nameSchemeOf({ version, writesLegacyNames }: ScrapeSettings = {}): NameScheme {
  if (isOlder(version, 3, 0)) return 'legacy';
  return writesLegacyNames ? 'legacy-targets' : 'any';
}

/** Whether a series loses its own `namespace` label even where the job honours labels. */
export function overwritesNamespace(settings: ScrapeSettings, job?: JobName): boolean {
  const isExempt = settings.exemptJobs?.some(
    ({ kind, namespace, name }) => kind === job?.kind && namespace === job.namespace && (!name || name === job.name),
  );
  return !!settings.overridesHonorLabels || (settings.enforcedNamespaceLabel === 'namespace' && !isExempt);
}
