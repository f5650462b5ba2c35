import { helmFullName, type Preset } from '../preset';
import { CLUSTER_RIGHTS, EVERY_OBJECT } from '../profile';

/** Options for `Collector.prometheusChart`. */
export interface PrometheusChartOptions {
  /** The name of the Helm release. */
  readonly release: string;

  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the Prometheus server's ServiceAccount, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly serviceAccountName?: string;
}

/** prometheus-community/helm-charts, charts/prometheus. */
export const prometheusChart: Preset = {
  name: 'prometheus-chart',
  required: ['release', 'namespace'],
  optional: ['serviceAccountName'],
  build({ release = '', namespace = '', serviceAccountName }) {
    const name = `${helmFullName(release, 'prometheus', 63)}-server`.slice(0, 63).replace(/-$/, '');
    return {
      kind: 'PrometheusServer',
      name,
      account: { namespace, name: serviceAccountName ?? name },
      reads: {
        'prometheus.io annotations on a Service': EVERY_OBJECT,
        'prometheus.io annotations on pods': EVERY_OBJECT,
      },
      rulesElsewhere: "put the rules under serverFiles in the chart's values",
      settings: { role: 'endpointslice' },
      rights: CLUSTER_RIGHTS,
      pods: {
        labels: {
          'app.kubernetes.io/name': 'prometheus',
          'app.kubernetes.io/component': 'server',
          'app.kubernetes.io/instance': release,
        },
        otherLabels: { 'app.kubernetes.io/part-of': 'prometheus' },
      },
    };
  },
};
