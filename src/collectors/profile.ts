/** Describes a collector: what it reads, and what it may do. The constructs and the checker share these facts. */

import type { LabelSelector, Labels } from '../kube/core-shapes';
import type { Account } from '../kube/rbac';
import type { EndpointsRole } from '../prometheus/discovery';
import type { ClientTls, JobEndpoint, Located, LocatedJob, RuleList, ScrapeJob } from '../prometheus/job';
import type { Objection } from '../prometheus/objection';
import type { RelabelRule } from '../prometheus/relabel';
import { isOlder, type NameScheme, parseSize } from '../prometheus/values';
import type { Path } from '../util/path';

export interface CollectorProfile {
  /** How reports name the collector. */
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  /** The collector's pods run as this account, in the account's namespace. */
  readonly account: Account;
  /** Set if another program, such as a target allocator, finds its targets and reads its Secrets as this account. */
  readonly helperAccount?: Account;
  /** The objects that it selects, by the id of their kind. The constructs prefer the kinds that come first. */
  readonly reads: Readonly<Record<string, ObjectSelection>>;
  /** Which PrometheusRules it reads, if any. */
  readonly readsRules?: ObjectSelection;
  /** Which rule objects a separate ruler reads, in a stack that has one. */
  readonly rulerReads?: ObjectSelection;
  /** The kinds of rule object that it or its ruler reads, the preferred kind first. The default is PrometheusRule. */
  readonly ruleKinds?: readonly string[];
  /** Set if the stack reads no rule objects. The text tells the user where rules go instead. */
  readonly rulesElsewhere?: string;
  /** The labels that the constructs put on monitors and rules, so that it selects them. */
  readonly monitorLabels?: Labels;
  readonly ruleLabels?: Labels;
  /** The Grafana that is installed with it, if there is one. */
  readonly grafana?: StackGrafana;
  readonly settings: ScrapeSettings;
  readonly rights: CollectorRights;
  /** How it reads a job's Secrets. Absent if an operator reads them instead, which needs no further rights. */
  readonly secrets?: SecretAccess;
  /** How it reads the ConfigMaps that contain a job's CAs. Absent if an operator reads them instead. */
  readonly configMaps?: SecretAccess;
  readonly pods: CollectorPods;
  /** Whether the Prometheus operator puts all its jobs in one configuration, so that a bad job can stop the others. */
  readonly isOperated?: boolean;
  /** Whether it comes from the `custom` preset, so that its stack is not known. */
  readonly isCustom?: boolean;
}

export interface StackGrafana {
  /** Without a sidecar, Grafana loads only the dashboards that its own pods mount. */
  readonly sidecar?: DashboardSidecar;
  /** The uid of the data source that has the collector's series. */
  readonly datasource?: string;
}

/** Which ConfigMaps kiwigrid/k8s-sidecar copies into a Grafana's folder of dashboards. */
export interface DashboardSidecar {
  readonly label: string;
  /** If this is absent, the label may have any value. */
  readonly value?: string;
  /** If this is absent, the sidecar looks in every namespace. */
  readonly namespaces?: readonly string[];
}

/** The label that the charts of all the stacks ask for. */
export const USUAL_SIDECAR = { label: 'grafana_dashboard', value: '1' } as const;

/** Which objects of one kind a collector reads. */
export interface ObjectSelection {
  /** Without this selector, the collector reads no object of the kind. */
  readonly objects?: LabelSelector;
  /** Without this selector, the collector looks in its own namespace. */
  readonly namespaces?: LabelSelector;
  /** Set if a preset cannot know whether the collector reads the kind. The text names the setting that turns it on. */
  readonly needs?: string;
  /** The collector's field with relabeling rules for every target of the kind. The checker does not apply those. */
  readonly unreadRules?: string;
  /** The names of the two selectors in the collector's settings. */
  readonly fields: { readonly objects: string; readonly namespaces: string };
}

/** The rights that a collector's own installation grants it. */
export interface CollectorRights {
  /** Where the collector may list targets: everywhere, or in these namespaces. */
  readonly discovers: true | readonly string[];
  /** Whether that right covers EndpointSlices and not Endpoints. */
  readonly lacksEndpoints?: boolean;
  /** Whether that right leaves out Ingresses, which a probe may select. */
  readonly lacksIngresses?: boolean;
  readonly listsNodes?: boolean;
  /** The non-resource URLs that the collector may get. */
  readonly paths: readonly string[];
}

/** How a collector reads the Secrets or ConfigMaps that a job names. */
export interface SecretAccess {
  /** The verbs that it needs on those objects. */
  readonly verbs: readonly string[];
  /** Whether it asks for every Secret of the namespace, so that a grant by name is not enough. */
  readonly readsAll?: boolean;
  /** Whether its installation can be assumed to grant those verbs. */
  readonly isGranted?: boolean;
  /** A further step that an admin is assumed to have taken for the namespace. */
  assumption?(namespace: string): string;
  /** Set if it caches Secrets, and refreshes only those in `watched` namespaces. `fix` says how to watch another. */
  readonly caching?: { readonly watched: readonly string[]; readonly isSure: boolean; fix(namespace: string): string };
  /** Set if the constructs must throw on a monitor that names a Secret. `wayOut` tells the user what to change. */
  readonly obstacle?: { readonly text: string; readonly wayOut: string; readonly sparesCertificates?: boolean };
  /** Set if a Secret's values may be replaced by a mask on their way to the scraper. */
  readonly masking?: { readonly isSure: boolean; readonly text: string; readonly fix: string };
}

interface CollectorPods {
  /** The labels by which our NetworkPolicies admit the pods. */
  readonly labels: Labels;
  /** Further labels of the pods and of their namespace, by which the user's policies may select them. */
  readonly otherLabels?: Labels;
  readonly namespaceLabels?: Labels;
  readonly annotations?: Labels;
  readonly hostNetwork?: boolean;
  /** The files in the pods that hold the OpenShift service CA. */
  readonly serviceCaFiles?: readonly string[];
}

export const EVERY_OBJECT: ObjectSelection = {
  objects: {},
  namespaces: {},
  fields: { objects: 'selector', namespaces: 'namespace selector' },
};

/** The rights that most installations grant their collector. */
export const CLUSTER_RIGHTS: CollectorRights = { discovers: true, listsNodes: true, paths: ['/metrics'] };

/** How a target allocator reads a ConfigMap: prometheus-operator/prometheus-operator, pkg/assets/store.go. */
export const GETS_BY_NAME: SecretAccess = { verbs: ['get'] };

export const NO_RIGHTS: CollectorRights = { discovers: [], paths: [] };

/** Whether the collector's own installation lets it list targets in a namespace. Undefined means every namespace. */
export function discoversIn({ discovers }: CollectorRights, namespace: string | undefined): boolean {
  return discovers === true || (namespace !== undefined && discovers.includes(namespace));
}

/** The account that lists a collector's targets and reads its Secrets. */
export function apiAccountOf({ account, helperAccount }: CollectorProfile): Account {
  return helperAccount ?? account;
}

export function ruleKindsOf({ ruleKinds = ['PrometheusRule'] }: CollectorProfile): readonly string[] {
  return ruleKinds;
}

/** What a collector does with the jobs that it selects. */
export interface ScrapeSettings {
  /** The version of its Prometheus. If it is absent, a current version is assumed. */
  readonly version?: string;
  /** The version in the tag of its Prometheus's image, which decides what discovery finds. */
  readonly imageVersion?: string;
  /** The version of the Prometheus operator that reads its monitors. */
  readonly operatorVersion?: string;
  /** Whether a target allocator makes one configuration of all its jobs, so that a bad job can stop the others. */
  readonly hasAllocator?: boolean;
  /** Whether white space at the end of a Secret's value is cut off. */
  readonly trimsSecrets?: boolean;
  /** The rules that it applies to every series before a job's own, and their path in its object. */
  readonly seriesRules?: { readonly rules: readonly RelabelRule[]; readonly path: Path };
  /** The interval and timeout for endpoints that set none. */
  readonly interval?: string;
  readonly timeout?: string;
  readonly role?: EndpointsRole;
  /** Labels that it copies from every pod. */
  readonly copiedPodLabels?: readonly string[];
  readonly limits?: Partial<Record<LimitName, CollectorLimit>>;
  /** All of its scrape classes. The list is absent if they are not known. */
  readonly scrapeClasses?: readonly ScrapeClass[];
  /** Whether a job may not name a file in its pod, such as its token. */
  readonly deniesFiles?: boolean;
  /** Whether it looks for a job's targets in the job's own namespace only. */
  readonly staysInNamespace?: boolean;
  readonly overridesHonorLabels?: boolean;
  /** The label that it overwrites with the job's namespace, and the jobs that are exempt from that. */
  readonly enforcedNamespaceLabel?: string;
  readonly exemptJobs?: readonly JobName[];
  /** Whether it has `nameValidationScheme: Legacy`, and so accepts only the names that Prometheus 2 accepts. */
  readonly storesLegacyNames?: boolean;
  /** Set if it reads the operator's monitors with code of its own. */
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
  /** The limit for jobs that set none. */
  readonly usual?: LimitSetting;
  /** The highest limit that any job gets. */
  readonly cap?: LimitSetting;
}

export interface LimitSetting {
  readonly value: number;
  readonly field: string;
  /** The path of the field in the collector's object, if there is such an object. */
  readonly path?: Path;
}

/** A limit as a number: a count, or a size in bytes. 0 means that there is no limit. */
export function limitValue(given: number | string = 0): number {
  return typeof given === 'string' ? (parseSize(given) ?? 0) : given;
}

/** A named set of defaults on a collector, which a job chooses with `scrapeClass`. */
export interface ScrapeClass extends Pick<JobEndpoint, 'tls' | 'credentials' | RuleList> {
  readonly name: string;
  readonly isDefault?: boolean;
  readonly attachesNodes?: boolean;
  /** Where the class is in the collector's object, if there is such an object. */
  readonly location?: Located<RuleList | `tls.${keyof ClientTls}`>;
}

/** Names a job. Without `name`, it means every job of that kind in the namespace. */
interface JobName {
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
}

/** How a collector that does not use the operator's code reads the operator's monitors. */
export interface JobReader {
  /** Set if it converts each monitor into an object of the same name. This maps a monitor's kind to the new kind. */
  readonly convertsTo?: Readonly<Record<string, string>>;
  /** Whether each group of a ScrapeConfig's targets is a scrape pool of its own. */
  readonly poolsEachGroup?: boolean;
  /** The job without what the collector ignores. */
  asRead<Job extends LocatedJob>(job: Job): Job;
  /** What the collector rejects or misreads in the job as it was written. */
  objections(job: LocatedJob, settings?: ScrapeSettings): Objection[];
  /** Adds the settings for which the collector has no usable default, so that the constructs write them. */
  spellOut?(endpoint: JobEndpoint): JobEndpoint;
}

export function scrapeClassOf(settings: ScrapeSettings | undefined, job: ScrapeJob): ScrapeClass | undefined {
  return settings?.scrapeClasses?.find((one) => (job.scrapeClass ? one.name === job.scrapeClass : one.isDefault));
}

/** The label names that a rule may use. Before 3.7, the `Legacy` scheme applies to scraped series but not to rules. */
export function nameSchemeOf({ version, storesLegacyNames }: ScrapeSettings = {}): NameScheme {
  if (isOlder(version, 3, 0)) return 'legacy';
  return storesLegacyNames && !isOlder(version, 3, 7) ? 'legacy-targets' : 'any';
}

/** Whether a series loses its own `namespace` label even where the job honours labels. */
export function overwritesNamespace(settings: ScrapeSettings, job?: JobName): boolean {
  const isExempt = settings.exemptJobs?.some(
    ({ kind, namespace, name }) => kind === job?.kind && namespace === job.namespace && (!name || name === job.name),
  );
  return !!settings.overridesHonorLabels || (settings.enforcedNamespaceLabel === 'namespace' && !isExempt);
}
