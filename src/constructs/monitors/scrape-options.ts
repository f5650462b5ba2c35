import type { Duration, Size } from 'cdk8s';
import type { Collector } from '../../collectors/collector';
import type { ScrapeCredentials } from '../access/scrape-credentials';

/** What a relabeling does. */
export enum RelabelAction {
  REPLACE = 'replace',
  KEEP = 'keep',
  DROP = 'drop',
  KEEP_EQUAL = 'keepequal',
  DROP_EQUAL = 'dropequal',
  HASH_MOD = 'hashmod',
  LABEL_MAP = 'labelmap',
  LABEL_DROP = 'labeldrop',
  LABEL_KEEP = 'labelkeep',
  LOWERCASE = 'lowercase',
  UPPERCASE = 'uppercase',
}

/** An exposition format. */
export enum ScrapeProtocol {
  PROMETHEUS_PROTO = 'PrometheusProto',
  OPEN_METRICS_TEXT_0_0_1 = 'OpenMetricsText0.0.1',
  OPEN_METRICS_TEXT_1_0_0 = 'OpenMetricsText1.0.0',
  PROMETHEUS_TEXT_0_0_4 = 'PrometheusText0.0.4',
  PROMETHEUS_TEXT_1_0_0 = 'PrometheusText1.0.0',
}

/** Where a monitor's selector is applied. */
export enum SelectorMechanism {
  /** In the collector, by relabeling. */
  RELABEL_CONFIG = 'RelabelConfig',
  /** In the API server, when the collector lists. */
  ROLE_SELECTOR = 'RoleSelector',
}

/** Which objects a collector reads to find a Service's pods. */
export enum ServiceDiscoveryRole {
  ENDPOINTS = 'Endpoints',
  ENDPOINT_SLICE = 'EndpointSlice',
}

/** One rule of Prometheus relabeling. */
export interface Relabeling {
  /**
   * What it does.
   *
   * @default RelabelAction.REPLACE
   */
  readonly action?: RelabelAction;

  /**
   * The labels whose values it joins and matches.
   *
   * @default - none
   */
  readonly sourceLabels?: string[];

  /**
   * What joins them.
   *
   * @default ';'
   */
  readonly separator?: string;

  /**
   * An RE2 expression, which must match the whole value.
   *
   * @default '(.*)'
   */
  readonly regex?: string;

  /**
   * The label that it writes or compares with.
   *
   * @default - none
   */
  readonly targetLabel?: string;

  /**
   * What it writes, with `$1` for a group.
   *
   * @default '$1'
   */
  readonly replacement?: string;

  /**
   * The divisor for `HASH_MOD`.
   *
   * @default - none
   */
  readonly modulus?: number;
}

/** How a monitor scrapes. The port, path, scheme and TLS come from the target. */
export interface ScrapeOptions {
  /**
   * The collectors that should select the monitor. It gets the labels of all.
   *
   * @default - none, so the check cannot tell whether anything scrapes it
   */
  readonly collectors?: Collector[];

  /**
   * The token to send.
   *
   * @default - with token auth, the collector's own; where it cannot send that, `Scrape` makes a dedicated one
   */
  readonly credentials?: ScrapeCredentials;

  /**
   * Whether to let collectors that cannot yet list the target's pods and Services do so.
   *
   * @default true
   */
  readonly grantDiscovery?: boolean;

  /**
   * How often the collector scrapes.
   *
   * @default - the collector's own interval
   */
  readonly interval?: Duration;

  /**
   * How long a scrape may take; at most the interval.
   *
   * @default - the collector's own timeout
   */
  readonly timeout?: Duration;

  /**
   * Whether a series' own labels win over the target's.
   *
   * @default - false; true for Kueue, whose series have a `namespace` of their own
   */
  readonly honorLabels?: boolean;

  /**
   * Whether the timestamps that the target exposes are kept.
   *
   * @default true
   */
  readonly honorTimestamps?: boolean;

  /**
   * Whether series with their own timestamps go stale as others do.
   *
   * @default false
   */
  readonly trackTimestampsStaleness?: boolean;

  /**
   * Rules for the target's labels, before the scrape.
   *
   * @default - none
   */
  readonly relabelings?: Relabeling[];

  /**
   * Rules for each series, before it is stored.
   *
   * @default - none
   */
  readonly metricRelabelings?: Relabeling[];

  /**
   * The label whose value becomes `job`: of the Service, or for a PodMonitor, of the pod.
   *
   * @default - `job` is the Service's name, or `<namespace>/<name>` of a PodMonitor
   */
  readonly jobLabel?: string;

  /**
   * Labels of the Service to copy onto each series. A PodMonitor has none.
   *
   * @default - none
   */
  readonly targetLabels?: string[];

  /**
   * Labels of the pod to copy onto each series.
   *
   * @default - none
   */
  readonly podTargetLabels?: string[];

  /**
   * Whether relabelings can read the labels of the pod's node.
   *
   * @default false
   */
  readonly attachNodeMetadata?: boolean;

  /**
   * URL query parameters.
   *
   * @default - none
   */
  readonly params?: Record<string, string[]>;

  /**
   * The collector's scrape class to use.
   *
   * @default - its default class, if it has one
   */
  readonly scrapeClass?: string;

  /**
   * The most samples that one scrape may give. 0 is no limit, here and in the other limits.
   *
   * @default - the collector's
   */
  readonly sampleLimit?: number;

  /**
   * The most targets that the monitor may have.
   *
   * @default - the collector's
   */
  readonly targetLimit?: number;

  /**
   * The most labels that a sample may have.
   *
   * @default - the collector's
   */
  readonly labelLimit?: number;

  /**
   * The longest label name.
   *
   * @default - the collector's
   */
  readonly labelNameLengthLimit?: number;

  /**
   * The longest label value.
   *
   * @default - the collector's
   */
  readonly labelValueLengthLimit?: number;

  /**
   * How many dropped targets the collector remembers.
   *
   * @default - the collector's
   */
  readonly keepDroppedTargets?: number;

  /**
   * The largest response, uncompressed.
   *
   * @default - the collector's
   */
  readonly bodySizeLimit?: Size;

  /**
   * Whether pods that have finished are left out.
   *
   * @default true
   */
  readonly filterRunning?: boolean;

  /**
   * Whether a scrape follows redirects.
   *
   * @default true
   */
  readonly followRedirects?: boolean;

  /**
   * Whether a scrape may use HTTP/2.
   *
   * @default true
   */
  readonly enableHttp2?: boolean;

  /**
   * The proxy to scrape through.
   *
   * @default - none
   */
  readonly proxyUrl?: string;

  /**
   * Hosts that bypass `proxyUrl`, separated by commas.
   *
   * @default - none
   */
  readonly noProxy?: string;

  /**
   * Whether the collector's proxy variables apply.
   *
   * @default false
   */
  readonly proxyFromEnvironment?: boolean;

  /**
   * The formats to ask for, best first.
   *
   * @default - the collector's
   */
  readonly scrapeProtocols?: ScrapeProtocol[];

  /**
   * The format to assume when a response names none.
   *
   * @default - the collector's
   */
  readonly fallbackScrapeProtocol?: ScrapeProtocol;

  /**
   * Whether native histograms are scraped.
   *
   * @default - the collector's
   */
  readonly scrapeNativeHistograms?: boolean;

  /**
   * Whether the classic form of a native histogram is scraped too.
   *
   * @default - the collector's
   */
  readonly scrapeClassicHistograms?: boolean;

  /**
   * Whether classic histograms are stored as native ones with custom buckets.
   *
   * @default - the collector's
   */
  readonly convertClassicHistogramsToNHCB?: boolean;

  /**
   * The most buckets that a native histogram may have.
   *
   * @default - the collector's
   */
  readonly nativeHistogramBucketLimit?: number;

  /**
   * The least growth from one bucket of a native histogram to the next.
   *
   * @default - the collector's
   */
  readonly nativeHistogramMinBucketFactor?: number;

  /**
   * Where the selector is applied.
   *
   * @default SelectorMechanism.RELABEL_CONFIG
   */
  readonly selectorMechanism?: SelectorMechanism;

  /**
   * Which objects the collector reads to find the Service's pods. A PodMonitor has none.
   *
   * @default - the collector's
   */
  readonly serviceDiscoveryRole?: ServiceDiscoveryRole;
}
