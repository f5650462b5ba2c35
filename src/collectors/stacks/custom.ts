import { operatedPrometheus, readingMonitors } from '../operated';
import type { Preset } from '../preset';
import { NO_RIGHTS } from '../profile';

/** Options for `Collector.custom`. */
export interface CustomCollectorOptions {
  /** The namespace of its pods. */
  readonly namespace: string;

  /** The ServiceAccount that it discovers and scrapes as. */
  readonly serviceAccountName: string;

  /**
   * The name of its Prometheus object.
   *
   * @default - the ServiceAccount's name
   */
  readonly name?: string;

  /**
   * The labels that it selects monitors by, in any namespace.
   *
   * @default - it selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * The labels that it selects PrometheusRules by.
   *
   * @default - the same as `monitorLabels`
   */
  readonly ruleLabels?: Record<string, string>;

  /**
   * Labels of its pods, for NetworkPolicies.
   *
   * @default - policies admit its whole namespace
   */
  readonly podLabels?: Record<string, string>;

  /**
   * Whether a monitor may name files in its pod, such as its token.
   *
   * @default true
   */
  readonly allowFileAccess?: boolean;

  /**
   * Whether it may already list and watch targets in every namespace.
   *
   * @default false - monitors grant it that in their target's namespace
   */
  readonly clusterWideDiscovery?: boolean;

  /**
   * Whether it looks for a monitor's targets in the monitor's own namespace only.
   *
   * @default false
   */
  readonly ignoreNamespaceSelectors?: boolean;

  /**
   * Whether it turns `honorLabels` off on every monitor.
   *
   * @default false
   */
  readonly overrideHonorLabels?: boolean;

  /**
   * The label that it overwrites with the monitor's namespace.
   *
   * @default - none
   */
  readonly enforcedNamespaceLabel?: string;

  /**
   * Its interval for monitors that set none, as Prometheus writes it.
   *
   * @default '30s'
   */
  readonly scrapeInterval?: string;

  /**
   * The names of its scrape classes.
   *
   * @default - a scrape that names a class is `unknown`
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
