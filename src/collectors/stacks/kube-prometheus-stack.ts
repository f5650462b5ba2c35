import { operatedPrometheus, readingMonitors } from '../operated';
import { helmFullName, type Preset } from '../preset';
import { USUAL_SIDECAR } from '../profile';

/** Options for `Collector.kubePrometheusStack`. */
export interface KubePrometheusStackOptions {
  /** The name of the Helm release. Prometheus selects monitors and rules whose `release` label has this value. */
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
   * The name of Prometheus's ServiceAccount, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;
}

/** prometheus-community/helm-charts, charts/kube-prometheus-stack. */
export const kubePrometheusStack: Preset = {
  name: 'kube-prometheus-stack',
  required: ['release', 'namespace'],
  optional: ['name', 'serviceAccountName'],
  build({ release = '', namespace = '', ...overrides }) {
    const derived = `${helmFullName(release, 'kube-prometheus-stack', 26)}-prometheus`;
    const { name = derived, serviceAccountName = derived } = overrides;
    return {
      ...operatedPrometheus(namespace, name, serviceAccountName),
      ...readingMonitors({ matchLabels: { release } }),
      grafana: { sidecar: USUAL_SIDECAR, datasource: 'prometheus' },
      settings: {},
      rights: { discovers: true, listsNodes: true, paths: ['/metrics', '/metrics/cadvisor'] },
    };
  },
};

/** rancher/ob-team-charts, charts/rancher-monitoring: kube-prometheus-stack, which selects every monitor and rule. */
export const rancher: Preset = {
  name: 'rancher',
  build() {
    const name = 'rancher-monitoring-prometheus';
    const installed = { release: 'rancher-monitoring', namespace: 'cattle-monitoring-system', name };
    const stack = kubePrometheusStack.build({ ...installed, serviceAccountName: name });
    const { reads, readsRules } = readingMonitors({});
    return {
      ...stack,
      reads: { ...stack.reads, ServiceMonitor: reads.ServiceMonitor, PodMonitor: reads.PodMonitor },
      readsRules,
      grafana: { ...stack.grafana, sidecar: { ...USUAL_SIDECAR, namespaces: ['cattle-dashboards'] } },
    };
  },
};
