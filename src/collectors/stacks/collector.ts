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

  /** Rancher's monitoring chart. It selects every monitor and rule. */
  static rancher(): Collector {
    return new Collector({ preset: 'rancher' });
  }

  /** Grafana Alloy from its Helm chart, with the `prometheus.operator` components. */
  static alloy(options: AlloyOptions): Collector {
    return new Collector({ preset: 'alloy', ...options });
  }

  /** An OpenTelemetry Collector whose target allocator reads the Prometheus operator's monitors. It takes no rules. */
  static openTelemetry(options: OpenTelemetryOptions): Collector {
    return new Collector({ preset: 'open-telemetry', ...options });
  }

  /** The victoria-metrics-k8s-stack Helm chart. It reads kinds of its own, and converts the Prometheus operator's. */
  static victoriaMetrics(options: VictoriaMetricsOptions): Collector {
    return new Collector({ preset: 'victoria-metrics', ...options });
  }

  /** Google Cloud's Managed Service for Prometheus on GKE. It reads PodMonitoring and Rules. */
  static googleManaged(options: GoogleManagedOptions = {}): Collector {
    return new Collector({ preset: 'google-managed', ...options });
  }

  /** Azure Monitor's managed Prometheus on AKS. It reads monitors of an API group of its own, and no rules. */
  static azureManaged(options: AzureManagedOptions = {}): Collector {
    return new Collector({ preset: 'azure-managed', ...options });
  }

  /** The prometheus Helm chart, with no operator. It reads `prometheus.io/*` annotations, and scrapes plain HTTP. */
  static prometheusChart(options: PrometheusChartOptions): Collector {
    return new Collector({ preset: 'prometheus-chart', ...options });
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
