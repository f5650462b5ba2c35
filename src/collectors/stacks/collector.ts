import { isRecord } from '../../util/collections';
import type { Descriptor } from '../preset';
import type { CollectorProfile } from '../profile';
import type { AlloyOptions } from './alloy';
import type { AzureManagedOptions } from './azure-managed';
import { buildProfile } from './catalogue';
import type { CustomCollectorOptions } from './custom';
import type { GoogleManagedOptions } from './google-managed';
import type { KubePrometheusOptions } from './kube-prometheus';
import type { KubePrometheusStackOptions } from './kube-prometheus-stack';
import type { OpenTelemetryOptions } from './open-telemetry';
import type { PrometheusChartOptions } from './prometheus-chart';
import type { VictoriaMetricsOptions } from './victoria-metrics';

/**
 * A Prometheus, or another program that reads monitors and scrapes their targets.
 *
 * The constructs use it to choose a monitor's kind and labels, to grant the rights that a scrape needs, and to throw
 * on settings that the collector would reject. It creates no objects. Each monitor records its collectors in an
 * annotation, so the checker knows them too.
 *
 * Each factory describes a default installation, and throws if an option is missing or not valid. Use
 * `Collector.custom` for a Prometheus that differs in a way that the options do not cover.
 */
export class Collector {
  /**
   * The Prometheus of the kube-prometheus manifests.
   *
   * It selects every monitor and rule. It may discover targets only in `default`, `kube-system` and its own namespace,
   * so a monitor for any other namespace comes with a Role.
   */
  static kubePrometheus(options: KubePrometheusOptions = {}): Collector {
    return new Collector({ preset: 'kube-prometheus', ...options });
  }

  /**
   * The Prometheus of the kube-prometheus-stack Helm chart.
   *
   * It selects the monitors and rules that have the label `release: <release>`, in any namespace.
   */
  static kubePrometheusStack(options: KubePrometheusStackOptions): Collector {
    return new Collector({ preset: 'kube-prometheus-stack', ...options });
  }

  /**
   * OpenShift's platform Prometheus, in `openshift-monitoring`.
   *
   * The monitor's namespace needs the label `openshift.io/cluster-monitoring: "true"`. The constructs do not set that
   * label, because Red Hat reserves it for core and certified components. This collector reads no ScrapeConfigs.
   */
  static openShiftPlatform(): Collector {
    return new Collector({ preset: 'openshift-platform' });
  }

  /**
   * OpenShift's Prometheus for user workloads, which a cluster admin must turn on.
   *
   * It rejects a monitor that names a file, such as a token file, and looks for targets only in the monitor's own
   * namespace. It overwrites the `namespace` label of every series, so `TenantMonitor` cannot use it. It reads no
   * ScrapeConfigs.
   */
  static openShiftUserWorkload(): Collector {
    return new Collector({ preset: 'openshift-user-workload' });
  }

  /**
   * The Prometheus of Rancher's monitoring chart, in `cattle-monitoring-system`.
   *
   * It selects every monitor and rule. Probes and ScrapeConfigs get the label `release: rancher-monitoring`.
   */
  static rancher(): Collector {
    return new Collector({ preset: 'rancher' });
  }

  /**
   * Grafana Alloy from its Helm chart, configured with the `prometheus.operator` components.
   *
   * Alloy reads monitors with its own code. The constructs throw on a setting that Alloy would reject or ignore, such
   * as `scrapeClass`.
   */
  static alloy(options: AlloyOptions): Collector {
    return new Collector({ preset: 'alloy', ...options });
  }

  /**
   * An OpenTelemetry Collector whose target allocator reads the Prometheus operator's monitors.
   *
   * The allocator is assumed to have the rights that the opentelemetry-kube-stack chart grants. A monitor with
   * credentials in a Secret needs `allocatorMtls`. This collector evaluates no rules.
   */
  static openTelemetry(options: OpenTelemetryOptions): Collector {
    return new Collector({ preset: 'open-telemetry', ...options });
  }

  /**
   * The vmagent of the victoria-metrics-k8s-stack Helm chart.
   *
   * The constructs write VictoriaMetrics' own kinds, such as VMServiceScrape and VMRule. If another collector needs the
   * Prometheus operator's kinds, they write only those, and VictoriaMetrics' operator converts them.
   */
  static victoriaMetrics(options: VictoriaMetricsOptions): Collector {
    return new Collector({ preset: 'victoria-metrics', ...options });
  }

  /**
   * Google Cloud Managed Service for Prometheus, on GKE.
   *
   * The constructs write PodMonitoring and Rules objects. This collector scrapes only pods in the monitor's namespace,
   * cannot send its own token, and supports neither target relabeling nor `honorLabels`.
   */
  static googleManaged(options: GoogleManagedOptions = {}): Collector {
    return new Collector({ preset: 'google-managed', ...options });
  }

  /**
   * Azure Monitor managed service for Prometheus, on AKS.
   *
   * The constructs write ServiceMonitors and PodMonitors in the API group `azmonitoring.coreos.com`. A monitor that
   * names a Secret needs `allowSecretAccess`. This collector reads no rules from Kubernetes objects.
   */
  static azureManaged(options: AzureManagedOptions = {}): Collector {
    return new Collector({ preset: 'azure-managed', ...options });
  }

  /**
   * The server of the prometheus Helm chart, which runs without an operator.
   *
   * The constructs write `prometheus.io/*` annotations, which describe one endpoint, over plain HTTP and without
   * credentials. The chart's jobs set the interval and the relabeling. This collector reads no rule objects.
   */
  static prometheusChart(options: PrometheusChartOptions): Collector {
    return new Collector({ preset: 'prometheus-chart', ...options });
  }

  /** Any other Prometheus that the Prometheus operator runs, or a collector that reads monitors in the same way. */
  static custom(options: CustomCollectorOptions): Collector {
    return new Collector({ preset: 'custom', ...options });
  }

  /** The collector's name in reports, such as `Prometheus/monitoring/k8s`. */
  readonly id: string;
  /** The namespace of the collector's pods. */
  readonly namespace: string;
  /** The name of the ServiceAccount that the collector's pods run as. */
  readonly serviceAccountName: string;
  /** The labels that a monitor needs for the collector to select it. The constructs add them. */
  readonly monitorLabels: Record<string, string>;

  /** @internal */
  readonly _descriptor: Descriptor;

  /** @internal */
  readonly _profile: CollectorProfile;

  private constructor(descriptor: Descriptor) {
    this._profile = buildProfile(descriptor);
    const { id, account, monitorLabels } = this._profile;
    this._descriptor = JSON.parse(JSON.stringify(descriptor));
    this.id = id;
    this.namespace = account.namespace;
    this.serviceAccountName = account.name;
    this.monitorLabels = { ...monitorLabels };
  }
}

export function isCollector(value: unknown): value is Collector {
  return isRecord(value) && isRecord(value._profile);
}

export function profileOfCollector({ _profile }: Collector): CollectorProfile {
  return _profile;
}
