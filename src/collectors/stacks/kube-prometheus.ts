import { operatedPrometheus, readingMonitors } from '../operated';
import type { Preset } from '../preset';

/** Options for `Collector.kubePrometheus`. */
export interface KubePrometheusOptions {
  /**
   * The namespace that kube-prometheus is installed in.
   *
   * @default 'monitoring'
   */
  readonly namespace?: string;
}

/** prometheus-operator/kube-prometheus, manifests/. */
export const kubePrometheus: Preset = {
  name: 'kube-prometheus',
  optional: ['namespace'],
  build: ({ namespace = 'monitoring' }) => ({
    ...operatedPrometheus(namespace, 'k8s', 'prometheus-k8s', 'kube-prometheus'),
    ...readingMonitors({}),
    grafana: {},
    settings: { role: 'endpointslice' },
    rights: {
      discovers: ['default', 'kube-system', namespace],
      lacksEndpoints: true,
      paths: ['/metrics', '/metrics/slis'],
    },
  }),
};
