import type { LabelSelector, Labels } from '../kube/core-shapes';
import type { Account } from '../kube/rbac';
import type { EndpointsRole } from '../prometheus/discovery';
import type { NameScheme } from '../prometheus/flaws';
import type {
  ClientTls,
  JobEndpoint,
  Located,
  LocatedEndpoint,
  LocatedJob,
  RuleList,
  ScrapeJob,
} from '../prometheus/job';
import type { Objection } from '../prometheus/objection';
import { isOlder, parseSize } from '../prometheus/values';
import type { Path } from '../util/path';

/** What a collector is, reads and may do. The constructs write from these facts, and the checker reads with them. */

export interface CollectorProfile {
  /** How reports name it. */
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  /** Its pods run as this account, in the account's namespace. */
  readonly account: Account;
  /** Set where another program, as this account, finds its targets and reads its Secrets. */
  readonly helperAccount?: Account;
  /** The kinds of job that it reads, by id, and which objects of each. The constructs prefer the earlier ones. */
  readonly reads: Readonly<Record<string, ObjectSelection>>;
  /** Which PrometheusRules it reads, if any. */
  readonly readsRules?: ObjectSelection;
  /** Which further ones another program of its stack evaluates on its series. */
  readonly rulerReads?: ObjectSelection;
  /**
   * The kinds that those two select, by id. The constructs prefer the earlier ones.
   *
   * @default - PrometheusRule
   */
  readonly ruleKinds?: readonly string[];
  /** For a stack that takes no rules from objects: where they go instead, as advice. */
  readonly rulesElsewhere?: string;
  /** The labels that the constructs put on monitors and rules, so that it selects them. */
  readonly monitorLabels?: Labels;
  readonly ruleLabels?: Labels;
  readonly settings: ScrapeSettings;
  readonly rights: CollectorRights;
  /** Absent where an operator reads a job's Secrets for it, and has the right to. */
  readonly secrets?: SecretAccess;
  /** The same for its ConfigMaps, which hold CAs. */
  readonly configMaps?: SecretAccess;
  readonly pods: CollectorPods;
  /** Whether the Prometheus operator writes its one configuration, so that a bad job can stop all the others. */
  readonly isOperated?: boolean;
  /** Whether the user described it, so that it stands for no known stack. */
  readonly isCustom?: boolean;
}

export interface ObjectSelection {
  /** With none, it selects nothing. */
  readonly objects?: LabelSelector;
  /** With none, it looks in its own namespace. */
  readonly namespaces?: LabelSelector;
  /** What its own settings call the two. */
  readonly fields: { readonly objects: string; readonly namespaces: string };
}

/** What its own installation grants it. */
export interface CollectorRights {
  /** Where it may list targets: everywhere, or in these namespaces. */
  readonly discovers: true | readonly string[];
  /** Whether that right covers EndpointSlices and not Endpoints. */
  readonly lacksEndpoints?: boolean;
  readonly listsNodes?: boolean;
  /** The URL paths that it may get. */
  readonly paths: readonly string[];
}

/** How a collector gets at the Secrets or ConfigMaps that a job names. */
export interface SecretAccess {
  /** What it must be allowed on them. */
  readonly verbs: readonly string[];
  /** Whether it asks for every Secret of the namespace, so that a grant by name is not enough. */
  readonly readsAll?: boolean;
  /** Whether its installation may be taken to grant that. */
  readonly isGranted?: boolean;
  /** What an admin must also have done for a namespace. */
  assumption?(namespace: string): string;
  /** Set where it reads a Secret once, unless that is in one of `watched`. `fix` says how to add a namespace to them. */
  readonly caching?: { readonly watched: readonly string[]; readonly isSure: boolean; fix(namespace: string): string };
  /** Set where the constructs may write no monitor that names a Secret, until the user takes the way out. */
  readonly obstacle?: { readonly text: string; readonly wayOut: string; readonly sparesCertificates?: boolean };
  /** Set where secret values may be blanked on their way to the scraper. */
  readonly masking?: { readonly isSure: boolean; readonly text: string; readonly fix: string };
}

export interface CollectorPods {
  /** The labels by which a NetworkPolicy of ours admits them. */
  readonly labels: Labels;
  /** Further labels of the pods and of their namespace, by which others' policies may select them. */
  readonly otherLabels?: Labels;
  readonly namespaceLabels?: Labels;
  readonly annotations?: Labels;
  readonly hostNetwork?: boolean;
  /** Files that they hold, with the OpenShift service CA in them. */
  readonly serviceCaFiles?: readonly string[];
}

export const EVERY_OBJECT: ObjectSelection = {
  objects: {},
  namespaces: {},
  fields: { objects: 'selector', namespaces: 'namespace selector' },
};

/** What most installations grant. */
export const CLUSTER_RIGHTS: CollectorRights = { discovers: true, listsNodes: true, paths: ['/metrics'] };

/** How a target allocator reads a ConfigMap. prometheus-operator/prometheus-operator, pkg/assets/store.go. */
export const GETS_BY_NAME: SecretAccess = { verbs: ['get'] };

export const NO_RIGHTS: CollectorRights = { discovers: [], paths: [] };

/** Whether the collector's own installation lets it list targets in a namespace, or with none, in all. */
export function discoversIn({ discovers }: CollectorRights, namespace: string | undefined): boolean {
  return discovers === true || (namespace !== undefined && discovers.includes(namespace));
}

/** The account that lists its targets and reads its Secrets. */
export function apiAccountOf({ account, helperAccount }: CollectorProfile): Account {
  return helperAccount ?? account;
}

export function ruleKindsOf({ ruleKinds = ['PrometheusRule'] }: CollectorProfile): readonly string[] {
  return ruleKinds;
}

/** What a collector does with the jobs that it selects. */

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
