import type { ApiObjectMetadata, Size } from 'cdk8s';
import type { Collector } from '../../collectors/stacks/collector';
import { JOB_SETTING_NAMES } from '../../prometheus/operator/settings';
import { PER_ENDPOINT_OPTIONS, type PerEndpointOptions } from './per-endpoint-options';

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

/**
 * How a monitor scrapes. The port, path, scheme and TLS come from the target.
 *
 * The options of an endpoint are for the first one alone, and the others are for all.
 */
export interface ScrapeOptions extends PerEndpointOptions {
  /**
   * Whether to let collectors that cannot yet list the target's pods and Services do so.
   *
   * @default - true, but a right for the whole cluster is granted only if this is set
   */
  readonly grantDiscovery?: boolean;

  /**
   * Why it is fine that the check cannot follow these scrapes to their end, such as "the platform team installs it".
   *
   * They stay `unknown`, but are not printed and pass `FailOn.UNKNOWN`. Errors and warnings count as before.
   *
   * @default - each `unknown` scrape is printed, unless all that is unknown is the target of `pods`, `services`,
   * `addresses` or `proberAddress`
   */
  readonly acceptUnknown?: string;

  /**
   * The `job` label of the series of every endpoint.
   *
   * @default - the value of `jobLabel`, or else the job that the collector derives from the objects' names
   */
  readonly job?: string;

  /**
   * The label whose value becomes `job`: of the Service, or for a PodMonitor, of the pod.
   *
   * @default - `job` is the Service's name, `<namespace>/<name>` of a PodMonitor, or the name of a PodMonitoring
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

/** What every monitor takes. */
export interface MonitorProps extends ScrapeOptions {
  /**
   * The collectors that should select the monitor. It gets the labels of all.
   *
   * @default - those of `ScrapeDefaults`; with none, the check cannot tell whether anything scrapes it
   */
  readonly collectors?: Collector[];

  /**
   * The monitor's metadata. It may be in another namespace than its target.
   *
   * @default - beside the target, named as the Service, or `<workload>-metrics` with none
   */
  readonly metadata?: ApiObjectMetadata;
}

export const WHOLE_MONITOR_OPTIONS = [
  ...Object.values(JOB_SETTING_NAMES),
  ...(['collectors', 'grantDiscovery', 'acceptUnknown', 'bodySizeLimit', 'nativeHistogramMinBucketFactor'] as const),
  ...(['job', 'attachNodeMetadata', 'selectorMechanism', 'serviceDiscoveryRole'] as const),
];

export const SCRAPE_OPTIONS = [...PER_ENDPOINT_OPTIONS, ...WHOLE_MONITOR_OPTIONS];
