/** What the collectors that the Prometheus operator runs have in common. */

import type { LabelSelector, Labels } from '../kube/core-shapes';
import type { ObjectSelection } from './profile';

/** The labels that the operator gives the pods of a Prometheus, PrometheusAgent, Alertmanager or ThanosRuler. */
export function operatorPodLabels(kind: string, name: string): Labels {
  const app = kind.replace(/\B[A-Z]/, '-$&').toLowerCase();
  return {
    'app.kubernetes.io/name': app,
    'app.kubernetes.io/instance': name,
    'app.kubernetes.io/managed-by': 'prometheus-operator',
    ...(kind !== 'PrometheusAgent' && { [app]: name }),
    ...(kind.startsWith('Prometheus') && { 'operator.prometheus.io/name': name, 'operator.prometheus.io/shard': '0' }),
  };
}

/** The selection that the fields `<prefix>Selector` and `<prefix>NamespaceSelector` of a collector's object make. */
export function selection(prefix: string, objects?: LabelSelector, namespaces?: LabelSelector): ObjectSelection {
  return { objects, namespaces, fields: { objects: `${prefix}Selector`, namespaces: `${prefix}NamespaceSelector` } };
}

/** The part of a profile that selects the operator's two kinds of monitor, and its rules. */
export function readingMonitors(monitors: LabelSelector, namespaces: LabelSelector = {}, rules = monitors) {
  return {
    reads: {
      ServiceMonitor: selection('serviceMonitor', monitors, namespaces),
      PodMonitor: selection('podMonitor', monitors, namespaces),
    },
    readsRules: selection('rule', rules, namespaces),
  };
}

/** The part of a profile that says who a Prometheus is. kube-prometheus and its forks label the pods with `stack`. */
export function operatedPrometheus(namespace: string, name: string, accountName: string, stack?: string) {
  const ofStack = stack && { 'app.kubernetes.io/component': 'prometheus', 'app.kubernetes.io/part-of': stack };
  const pods = {
    // These are the fewest labels that tell the pods of one Prometheus from all others.
    labels: { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/instance': name },
    otherLabels: { ...operatorPodLabels('Prometheus', name), ...ofStack },
  };
  return { kind: 'Prometheus', name, account: { namespace, name: accountName }, pods, isOperated: true };
}
