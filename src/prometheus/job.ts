/** What to scrape and how, in no vendor's terms. A setting that Prometheus has too keeps Prometheus's name. */

import type { LabelSelector, Labels, StoreKind } from '../kube/core-shapes';
import { type Path, showPath, valueAt } from '../util/path';
import type { EndpointsRole } from './discovery';
import type { RelabelRule } from './relabel';

export interface ScrapeJob extends Partial<Record<CountField, number>> {
  readonly discovery: JobDiscovery;
  readonly endpoints: readonly JobEndpoint[];
  /** The value of `job`, for a kind that lists its targets. */
  readonly jobName?: string;
  /** The label whose value becomes `job`. It is the Service's label, or the pod's if the job selects pods. */
  readonly jobFromLabel?: string;
  /** Labels that are copied onto each series. */
  readonly copiedServiceLabels?: string[];
  readonly copiedPodLabels?: string[];
  /** The name of a set of defaults that the collector defines. */
  readonly scrapeClass?: string;
  readonly bodySizeLimit?: string;
  readonly scrapeProtocols?: string[];
  readonly fallbackScrapeProtocol?: string;
  readonly scrapeNativeHistograms?: boolean;
  readonly alwaysScrapeClassicHistograms?: boolean;
  readonly convertClassicHistograms?: boolean;
  readonly nativeHistogramMinBucketFactor?: string | number;
}

/** The kinds of object whose pods a job can select. */
export type Selected = 'services' | 'pods';
/** What a job can list in place of selecting pods: addresses to scrape, or targets for a prober to call. */
export type Listed = 'addresses' | 'probes';

export function isListed(via: Selected | Listed): via is Listed {
  return via === 'addresses' || via === 'probes';
}

/** How the targets are found. */
export interface JobDiscovery {
  readonly via: Selected | Listed;
  /** A job of probes that has a selector probes the Ingresses that it selects. */
  readonly selector?: LabelSelector;
  /** The namespaces to look in. Absent or empty means the job's own namespace. */
  readonly namespaces?: 'all' | string[];
  /** Whether the API server applies the selector. Otherwise relabeling does, which is looser. */
  readonly isSelectedByApi?: boolean;
  /** The resource that is read to find a Service's pods. If it is absent, the collector chooses. */
  readonly role?: EndpointsRole;
  /** Whether discovery adds the labels of a pod's node. */
  readonly attachesNodes?: boolean;
  /** Whether a Service's own address is scraped, and not those of its pods. */
  readonly isAtServiceAddress?: boolean;
}

/** The limits that some kinds set on each endpoint. They override the job's limits. */
export type EndpointLimits = Pick<ScrapeJob, 'sampleLimit' | 'bodySizeLimit'>;

export interface JobEndpoint extends Partial<Record<RuleList, RelabelRule[]>>, EndpointLimits {
  /** If the endpoint names no port, every port is scraped. */
  readonly port?: PortChoice;
  /** What a job of addresses scrapes, or what a job of probes has its prober call. */
  readonly targetGroups?: readonly TargetGroup[];
  /** The prober's host and optional port. The endpoint's other settings describe the request to the prober. */
  readonly prober?: string;
  /** The prober's parameter `module`. It wins over one in `params`. */
  readonly module?: string;
  readonly path?: string;
  /** `http` or `https`, in lower case. */
  readonly scheme?: string;
  readonly params?: Record<string, string[]>;
  readonly interval?: string;
  readonly timeout?: string;
  readonly credentials?: Credentials;
  readonly tls?: ClientTls;
  readonly honorLabels?: boolean;
  readonly honorTimestamps?: boolean;
  readonly trackTimestampsStaleness?: boolean;
  readonly skipsFinishedPods?: boolean;
  readonly followRedirects?: boolean;
  readonly enableHttp2?: boolean;
  readonly proxyUrl?: string;
  readonly noProxy?: string;
  readonly proxyFromEnvironment?: boolean;
}

/** Targets that a job lists, and the labels that their series get. */
export interface TargetGroup {
  readonly targets: readonly string[];
  readonly labels?: Labels;
}

/** One of these is set. A name is read as a regex. */
export interface PortChoice {
  /** The name of a Service's port. */
  readonly service?: string;
  /** The name or number of a port that a container declares. */
  readonly container?: string | number;
  /** A port on the pod's address, whether or not a container declares it. */
  readonly number?: number;
}

export type Credentials =
  /** `scheme` is the word before the token, by default Bearer. */
  | { readonly type: 'token'; readonly scheme?: string; readonly source?: ValueSource }
  /** `nameAsText` is the user's name or the client's id itself, for a kind that cannot read it from a Secret. */
  | {
      readonly type: 'basic';
      readonly username?: StoredValue;
      readonly nameAsText?: string;
      readonly password: StoredValue;
    }
  | {
      readonly type: 'oauth2';
      readonly tokenUrl?: string;
      readonly clientId?: StoredValue;
      readonly nameAsText?: string;
      readonly secret: StoredValue;
      readonly scopes?: string[];
      readonly endpointParams?: Record<string, string>;
    }
  /** The job gives a whole Authorization header as text. */
  | { readonly type: 'header' };

export interface ClientTls {
  readonly ca?: ValueSource;
  readonly certificate?: ValueSource;
  readonly key?: ValueSource;
  readonly serverName?: string;
  readonly insecureSkipVerify?: boolean;
  /** A version of TLS, such as `TLS12`. */
  readonly minVersion?: string;
  readonly maxVersion?: string;
}

/** A key of a Secret or ConfigMap. */
export interface StoredValue {
  readonly store: StoreKind;
  /** If it is absent, the value is in the job's namespace. */
  readonly namespace?: string;
  readonly name: string;
  readonly key: string;
}

/** A stored value, or a file in the collector's pod. */
export type ValueSource = StoredValue | { readonly file: string };

/** The settings that hold a count. A job, a monitor and our options all use the same names for them. */
export const COUNTS_BY_NAME = {
  sampleLimit: 'sampleLimit',
  targetLimit: 'targetLimit',
  labelLimit: 'labelLimit',
  labelNameLengthLimit: 'labelNameLengthLimit',
  labelValueLengthLimit: 'labelValueLengthLimit',
  keepDroppedTargets: 'keepDroppedTargets',
  nativeHistogramBucketLimit: 'nativeHistogramBucketLimit',
} as const;
export const COUNT_FIELDS = Object.values(COUNTS_BY_NAME);
type CountField = keyof typeof COUNTS_BY_NAME;

/** Rules for a target's labels before the scrape, and for each series after it. */
export const RULE_LISTS = ['targetRules', 'seriesRules'] as const;
export type RuleList = (typeof RULE_LISTS)[number];

export const TLS_SOURCES = ['ca', 'certificate', 'key'] as const;

export function fileOf(source: ValueSource | undefined): string | undefined {
  return source && 'file' in source ? source.file : undefined;
}

export function portAskedFor({ port }: JobEndpoint): string | number | undefined {
  return port?.service ?? port?.container ?? port?.number;
}

/** A part of an object, such as an endpoint, that knows where its settings are. `at` is the path of the part. */
export interface Located<Field extends string> {
  readonly at: Path;
  /** Where a setting is, or would be, counting from `at`. */
  pathOf(field: Field): Path;
}

export type JobField =
  Exclude<keyof ScrapeJob, 'discovery'> | Exclude<keyof JobDiscovery, 'via' | 'isAtServiceAddress'>;
export type EndpointField = keyof JobEndpoint | `tls.${keyof ClientTls}` | 'proxyHeaders';

/** An object that asks for scrapes. Only its kind looks into the body. */
export interface JobSource {
  /** Empty if the object states no namespace. */
  readonly namespace: string;
  readonly name: string;
  readonly body: unknown;
}

/** Returns a part of a job's object, such as the spec or an endpoint, with the kind's own field names. */
export function asWritten<Part>({ body }: JobSource, at: Path = ['spec']): Part {
  return (valueAt(body, at) ?? {}) as Part;
}

/** A job that was read from an object, and knows the path of each of its settings there. */
export interface LocatedJob extends ScrapeJob, Located<JobField> {
  readonly source: JobSource;
  readonly endpoints: readonly LocatedEndpoint[];
}

export interface LocatedEndpoint extends JobEndpoint, Located<EndpointField> {
  readonly position: number;
  /** Every stored value that must exist beside the job, whether or not a scrape uses it. */
  readonly references: readonly Reference[];
  /** If the endpoint gives several kinds of credentials, the field of the second kind. */
  readonly secondCredentials?: string;
  /** Where a target of `targetGroups` is, counting from `at`. */
  pathOfTarget?(group: number, position: number): Path;
}

/** A place where an object names a stored value. */
export interface Reference extends StoredValue {
  /** The path of the reference, counting from the part of the object that holds it. */
  readonly path: Path;
  readonly isCertificate?: boolean;
  /** The private key that the certificate must pair with. */
  readonly pairedKey?: StoredValue;
  /** Whether the value is first read at a scrape, so that its absence harms no other endpoint. */
  readonly isReadAtScrape?: boolean;
}

export function pathTo<Field extends string>(part: Located<Field>, field: NoInfer<Field>): Path {
  return [...part.at, ...part.pathOf(field)];
}

/** What the object's own kind calls a setting. */
export function fieldName<Field extends string>(part: Located<Field>, field: NoInfer<Field>): string {
  return showPath(part.pathOf(field));
}
