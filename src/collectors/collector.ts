import { type CollectorProfile, collectorId, type Descriptor, profileOf } from './presets';

/** Options for `Collector.kubePrometheus`. */
export interface KubePrometheusOptions {
  /**
   * The namespace that it is installed in.
   *
   * @default 'monitoring'
   */
  readonly namespace?: string;
}

/** Options for `Collector.kubePrometheusStack`. */
export interface KubePrometheusStackOptions {
  /** The name of the Helm release. The chart selects monitors and rules labelled `release: <this>`. */
  readonly release: string;

  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the Prometheus object, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly name?: string;

  /**
   * The ServiceAccount of Prometheus, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;
}

/** Options for `Collector.alloy`. */
export interface AlloyOptions {
  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the Helm release.
   *
   * @default 'alloy'
   */
  readonly release?: string;

  /**
   * Alloy's ServiceAccount.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;

  /**
   * The labels that its `prometheus.operator` components select monitors by.
   *
   * @default - it selects every monitor
   */
  readonly monitorLabels?: Record<string, string>;

  /**
   * Whether `allow_arbitrary_file_access` is on, so that it can send its own token.
   *
   * @default false
   */
  readonly allowFileAccess?: boolean;
}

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

/** Something that scrapes: its identity, the monitors it selects, and what it refuses. */
export class Collector {
  /** The kube-prometheus manifests. It selects every monitor, but may discover in three namespaces only. */
  static kubePrometheus(options: KubePrometheusOptions = {}): Collector {
    return new Collector({ preset: 'kube-prometheus', ...options });
  }

  /** The kube-prometheus-stack Helm chart. */
  static kubePrometheusStack(options: KubePrometheusStackOptions): Collector {
    return new Collector({ preset: 'kube-prometheus-stack', ...options });
  }

  /** OpenShift's own monitoring. The monitor's namespace needs the label `openshift.io/cluster-monitoring: "true"`. */
  static openShiftPlatform(): Collector {
    return new Collector({ preset: 'openshift-platform' });
  }

  /** OpenShift's monitoring for user workloads. It refuses token files and overwrites the `namespace` label. */
  static openShiftUserWorkload(): Collector {
    return new Collector({ preset: 'openshift-user-workload' });
  }

  /** Grafana Alloy from its Helm chart, with the `prometheus.operator` components. */
  static alloy(options: AlloyOptions): Collector {
    return new Collector({ preset: 'alloy', ...options });
  }

  /** Any other collector that reads monitors as the Prometheus operator does. */
  static custom(options: CustomCollectorOptions): Collector {
    return new Collector({ preset: 'custom', ...options });
  }

  /** How reports name it, such as `Prometheus/monitoring/k8s`. */
  readonly id: string;
  /** The namespace of its pods. */
  readonly namespace: string;
  /** The ServiceAccount that it discovers and scrapes as. */
  readonly serviceAccountName: string;
  /** The labels that a monitor needs to be selected. */
  readonly monitorLabels: Record<string, string>;

  /** @internal */
  readonly _descriptor: Descriptor;
  /** @internal */
  readonly _profile: CollectorProfile;

  private constructor(descriptor: Descriptor) {
    this._profile = profileOf(descriptor);
    this._descriptor = JSON.parse(JSON.stringify(descriptor));
    this.id = collectorId(this._profile);
    this.namespace = this._profile.namespace;
    this.serviceAccountName = this._profile.spec.serviceAccountName ?? 'default';
    this.monitorLabels = { ...this._profile.monitorLabels };
  }
}
