import type { ApiObjectMetadata, Size } from 'cdk8s';
import type { Collector } from '../../collectors/stacks/collector';
import { JOB_SETTING_NAMES } from '../../prometheus/operator/settings';
import { PER_ENDPOINT_OPTIONS, type PerEndpointOptions } from './per-endpoint-options';

/** An exposition format. */
export enum ScrapeProtocol {
  /** Prometheus' protobuf format, which native histograms need. */
  PROMETHEUS_PROTO = 'PrometheusProto',
  /** OpenMetrics text, version 0.0.1. */
  OPEN_METRICS_TEXT_0_0_1 = 'OpenMetricsText0.0.1',
  /** OpenMetrics text, version 1.0.0. */
  OPEN_METRICS_TEXT_1_0_0 = 'OpenMetricsText1.0.0',
  /** Prometheus' classic text format, version 0.0.4. */
  PROMETHEUS_TEXT_0_0_4 = 'PrometheusText0.0.4',
  /** Prometheus' text format, version 1.0.0. */
  PROMETHEUS_TEXT_1_0_0 = 'PrometheusText1.0.0',
}

/** Where a monitor's selector is applied. */
export enum SelectorMechanism {
  /** In the collector, by relabeling. */
  RELABEL_CONFIG = 'RelabelConfig',
  /** In the API server, when the collector lists the pods or Services. */
  ROLE_SELECTOR = 'RoleSelector',
}

/** Which objects a collector reads to find a Service's pods. */
export enum ServiceDiscoveryRole {
  /** Endpoints objects. */
  ENDPOINTS = 'Endpoints',
  /** EndpointSlice objects. */
  ENDPOINT_SLICE = 'EndpointSlice',
}

/**
 * How a monitor scrapes. The port, path, scheme and TLS settings come from the target.
 *
 * The inherited `PerEndpointOptions` apply only to the first endpoint. The other options apply to all the endpoints.
 */
export interface ScrapeOptions extends PerEndpointOptions {
  /**
   * Whether to grant discovery rights to collectors that cannot yet list the target's pods and Services.
   *
   * For such a collector, `anyNamespace` throws until you set this. `true` then writes a ClusterRole that can read
   * every pod, and `false` writes nothing.
   *
   * @default - Roles are granted in the target's namespaces, and a ClusterRole to read nodes for `attachNodeMetadata`
   */
  readonly grantDiscovery?: boolean;

  /**
   * The reason to accept that the check cannot confirm these scrapes, such as "the platform team installs it".
   *
   * The scrapes stay `unknown`, but they are not printed, and they pass `FailOn.UNKNOWN`. Errors and warnings still
   * count.
   *
   * @default - each `unknown` scrape is printed, unless the only unknown is the target of `pods`, `services`,
   * `addresses` or `proberAddress`
   */
  readonly acceptUnknown?: string;

  /**
   * The `job` label of the series of every endpoint. It cannot be combined with `jobLabel`.
   *
   * It may not contain `$`, `{{` or `%{`, which collectors would expand. On Google it is also the PodMonitoring's name.
   * With annotations, it becomes a label of the annotated Service or pods.
   *
   * @default - the value of the label that `jobLabel` names, or else a job that the collector derives from object names
   */
  readonly job?: string;

  /**
   * The label whose value becomes `job`. It is a label of the Service, or for a PodMonitor, of the pod.
   *
   * @default - `job` is the Service's name, `<namespace>/<name>` of a PodMonitor, or the name of a PodMonitoring
   */
  readonly jobLabel?: string;

  /**
   * Labels of the Service to copy onto each series. It throws if the monitor does not select Services.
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
   * The name of the collector's scrape class to use.
   *
   * @default - the collector's default class, if it has one
   */
  readonly scrapeClass?: string;

  /**
   * The most samples that one scrape may return. A scrape with more fails. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly sampleLimit?: number;

  /**
   * The most targets that the monitor may have. With more, all their scrapes fail. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly targetLimit?: number;

  /**
   * The most labels that a sample may have. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly labelLimit?: number;

  /**
   * The greatest length of a label name. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly labelNameLengthLimit?: number;

  /**
   * The greatest length of a label value. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly labelValueLengthLimit?: number;

  /**
   * The most targets that the collector keeps in memory after relabeling has dropped them. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly keepDroppedTargets?: number;

  /**
   * The greatest uncompressed size of a response. It is rounded down to whole KiB, and 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly bodySizeLimit?: Size;

  /**
   * The exposition formats to ask for, in order of preference.
   *
   * @default - the collector's own setting
   */
  readonly scrapeProtocols?: ScrapeProtocol[];

  /**
   * The format to assume when a response has a missing or unknown `Content-Type`.
   *
   * @default - the collector's own setting
   */
  readonly fallbackScrapeProtocol?: ScrapeProtocol;

  /**
   * Whether native histograms are scraped.
   *
   * @default - the collector's own setting
   */
  readonly scrapeNativeHistograms?: boolean;

  /**
   * Whether the classic form of a native histogram is scraped too.
   *
   * @default - the collector's own setting
   */
  readonly scrapeClassicHistograms?: boolean;

  /**
   * Whether classic histograms are stored as native histograms with custom buckets.
   *
   * @default - the collector's own setting
   */
  readonly convertClassicHistogramsToNHCB?: boolean;

  /**
   * The most buckets that a native histogram may have. Buckets are merged to fit. 0 means no limit.
   *
   * @default - the collector's own setting
   */
  readonly nativeHistogramBucketLimit?: number;

  /**
   * The smallest growth factor from one bucket of a native histogram to the next, such as 1.1. Finer buckets are
   * merged.
   *
   * @default - the collector's own setting
   */
  readonly nativeHistogramMinBucketFactor?: number;

  /**
   * Whether the collector or the API server applies the monitor's selector.
   *
   * @default SelectorMechanism.RELABEL_CONFIG
   */
  readonly selectorMechanism?: SelectorMechanism;

  /**
   * Which objects the collector reads to find a Service's pods. It throws if the monitor does not select Services.
   *
   * @default - the collector's own setting
   */
  readonly serviceDiscoveryRole?: ServiceDiscoveryRole;
}

/** The properties that every monitor has. */
export interface MonitorProps extends ScrapeOptions {
  /**
   * The collectors that should select the monitor. The monitor gets the labels that each of them selects by.
   *
   * @default - the collectors of `ScrapeDefaults`; with none, the check cannot tell whether anything selects the
   * monitor, and a `MetricsProbe` throws
   */
  readonly collectors?: Collector[];

  /**
   * The monitor's metadata.
   *
   * The monitor may be in another namespace than its target. It then reads its credentials and CA from that namespace.
   *
   * @default - in the target's namespace, and named after the Service, or `<workload>-metrics` if there is no Service
   */
  readonly metadata?: ApiObjectMetadata;
}

export const WHOLE_MONITOR_OPTIONS = [
  ...Object.values(JOB_SETTING_NAMES),
  ...(['collectors', 'grantDiscovery', 'acceptUnknown', 'bodySizeLimit', 'nativeHistogramMinBucketFactor'] as const),
  ...(['job', 'attachNodeMetadata', 'selectorMechanism', 'serviceDiscoveryRole'] as const),
];

export const SCRAPE_OPTIONS = [...PER_ENDPOINT_OPTIONS, ...WHOLE_MONITOR_OPTIONS];
