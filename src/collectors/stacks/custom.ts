import { operatedPrometheus, readingMonitors } from '../operated';
import type { Preset } from '../preset';
import { NO_RIGHTS } from '../profile';

/** Options for `Collector.custom`. */
export interface CustomCollectorOptions {
  /** The namespace of the collector's pods. */
  readonly namespace: string;

  /** The name of the ServiceAccount that the collector's pods run as. */
  readonly serviceAccountName: string;

  /**
   * The name of the Prometheus object.
   *
   * @default - the ServiceAccount's name
   */
  readonly name?: string;

  /**
   * The labels by which the collector selects monitors, Probes and ScrapeConfigs, in any namespace.
   *
   * @default - the collector selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * The labels by which the collector selects PrometheusRules.
   *
   * @default - the same as `monitorLabels`
   */
  readonly ruleLabels?: Record<string, string>;

  /**
   * The labels of the collector's pods. A NetworkPolicy uses them to admit only those pods.
   *
   * @default - a NetworkPolicy admits every pod in the collector's namespace
   */
  readonly podLabels?: Record<string, string>;

  /**
   * Whether a monitor may name a file in the collector's pod, such as the collector's own token.
   *
   * Pass false if the Prometheus object sets `arbitraryFSAccessThroughSMs.deny`.
   *
   * @default true
   */
  readonly allowFileAccess?: boolean;

  /**
   * Whether the collector may already list and watch targets in every namespace.
   *
   * @default false - each monitor comes with a Role in its target's namespace
   */
  readonly clusterWideDiscovery?: boolean;

  /**
   * Whether the collector looks for a monitor's targets only in the monitor's own namespace.
   *
   * @default false
   */
  readonly ignoreNamespaceSelectors?: boolean;

  /**
   * Whether the collector turns `honorLabels` off on every monitor.
   *
   * @default false
   */
  readonly overrideHonorLabels?: boolean;

  /**
   * The label that the collector sets to the monitor's namespace, on every series.
   *
   * @default - no label is overwritten
   */
  readonly enforcedNamespaceLabel?: string;

  /**
   * The collector's interval for monitors that set none, as a Prometheus duration such as `1m`.
   *
   * @default '30s'
   */
  readonly scrapeInterval?: string;

  /**
   * The names of all the collector's scrape classes. A monitor that names any other class throws.
   *
   * @default - the verdict on a scrape that names a class is `unknown`
   */
  readonly scrapeClasses?: string[];
}

export const custom: Preset = {
  name: 'custom',
  required: ['namespace', 'serviceAccountName'],
  optional: [
    'name',
    'monitorLabels',
    'ruleLabels',
    'podLabels',
    'allowFileAccess',
    'clusterWideDiscovery',
    'ignoreNamespaceSelectors',
    'overrideHonorLabels',
    'enforcedNamespaceLabel',
    'scrapeInterval',
    'scrapeClasses',
  ],
  build(options) {
    const { namespace = '', serviceAccountName = '', monitorLabels = {}, ruleLabels = monitorLabels } = options;
    return {
      ...operatedPrometheus(namespace, options.name ?? serviceAccountName, serviceAccountName),
      ...readingMonitors({ matchLabels: monitorLabels }, {}, { matchLabels: ruleLabels }),
      settings: {
        interval: options.scrapeInterval,
        deniesFiles: options.allowFileAccess === false,
        staysInNamespace: options.ignoreNamespaceSelectors,
        overridesHonorLabels: options.overrideHonorLabels,
        enforcedNamespaceLabel: options.enforcedNamespaceLabel,
        scrapeClasses: options.scrapeClasses?.map((name) => ({ name })),
      },
      rights: { ...NO_RIGHTS, discovers: options.clusterWideDiscovery || [], lacksIngresses: true },
      pods: { labels: options.podLabels ?? {} },
      isCustom: true,
    };
  },
};
