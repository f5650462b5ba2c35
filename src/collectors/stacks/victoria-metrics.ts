/** VictoriaMetrics/helm-charts, charts/victoria-metrics-k8s-stack; VictoriaMetrics/operator, factory/vmagent. */

import type { Preset } from '../preset';
import { helmFullName } from '../preset';
import { type CollectorProfile, EVERY_OBJECT, type ObjectSelection } from '../profile';
import { convertingReader } from './victoria-metrics-reader';

/** Options for `Collector.victoriaMetrics`. */
export interface VictoriaMetricsOptions {
  /** The name of the Helm release of victoria-metrics-k8s-stack. */
  readonly release: string;

  /** The namespace of the Helm release. */
  readonly namespace: string;

  /**
   * The name of the VMAgent object, if the chart's values override it.
   *
   * @default - derived from the release, as the chart does
   */
  readonly name?: string;

  /**
   * The ServiceAccount of vmagent, if the chart's values override it.
   *
   * @default - `vmagent-<name>`
   */
  readonly serviceAccountName?: string;
}

export const victoriaMetrics: Preset = {
  name: 'victoria-metrics',
  required: ['release', 'namespace'],
  optional: ['name', 'serviceAccountName'],
  build({ release = '', namespace = '', name, serviceAccountName }) {
    const agent = vmAgent(
      namespace,
      name ?? helmFullName(release, 'victoria-metrics-k8s-stack', 63),
      serviceAccountName,
    );
    return {
      ...agent,
      reads: readingScrapes(EVERY_OBJECT, EVERY_OBJECT),
      rulerReads: EVERY_OBJECT,
      ruleKinds: ['VMRule', 'PrometheusRule'],
      settings: { ...agent.settings, interval: '20s' },
    };
  },
};

/** What the operator makes of any VMAgent. */
export function vmAgent(namespace: string, name: string, accountName?: string): Omit<CollectorProfile, 'id' | 'reads'> {
  return {
    kind: 'VMAgent',
    name,
    account: { namespace, name: accountName || `vmagent-${name}` },
    settings: { reader: convertingReader },
    rights: { discovers: true, listsNodes: true, paths: ['/metrics', '/metrics/resources', '/metrics/slis'] },
    pods: {
      labels: { 'app.kubernetes.io/name': 'vmagent', 'app.kubernetes.io/instance': name },
      otherLabels: { 'app.kubernetes.io/component': 'monitoring', 'managed-by': 'vm-operator' },
    },
  };
}

/** A converted monitor keeps its labels, so the same selectors decide on it. */
export function readingScrapes(services: ObjectSelection, pods: ObjectSelection): CollectorProfile['reads'] {
  return { VMServiceScrape: services, VMPodScrape: pods, ServiceMonitor: services, PodMonitor: pods };
}
