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

/** The operator's kinds that ask for scrapes, each with the prefix of the fields that select it. */
const PREFIXES = {
  ServiceMonitor: 'serviceMonitor',
  PodMonitor: 'podMonitor',
  Probe: 'probe',
  ScrapeConfig: 'scrapeConfig',
} as const;
export type SelectorPrefix = (typeof PREFIXES)[keyof typeof PREFIXES];

export function readingEachKind(selectionOf: (prefix: SelectorPrefix) => ObjectSelection) {
  const entries = Object.entries(PREFIXES).map(([kind, prefix]) => [kind, selectionOf(prefix)]);
  return Object.fromEntries(entries) as Record<keyof typeof PREFIXES, ObjectSelection>;
}

/** The `reads` of a preset that cannot know whether Probes and ScrapeConfigs are turned on. */
export function readingIfTurnedOn(labels: Labels, needs: Partial<Record<SelectorPrefix, string>>) {
  return readingEachKind((prefix) => ({ ...selection(prefix, { matchLabels: labels }, {}), needs: needs[prefix] }));
}

/** The `reads` and `readsRules` of a collector that uses one selector for all of the operator's kinds of scrape. */
export function readingMonitors(monitors: LabelSelector, namespaces: LabelSelector = {}, rules = monitors) {
  return {
    reads: readingEachKind((prefix) => selection(prefix, monitors, namespaces)),
    readsRules: selection('rule', rules, namespaces),
  };
}

/** The name, account and pod labels of a Prometheus. kube-prometheus and its forks label the pods with `stack`. */
export function operatedPrometheus(namespace: string, name: string, accountName: string, stack?: string) {
  const ofStack = stack && { 'app.kubernetes.io/component': 'prometheus', 'app.kubernetes.io/part-of': stack };
  const pods = {
    // These are the fewest labels that select only this Prometheus's pods.
    labels: { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/instance': name },
    otherLabels: { ...operatorPodLabels('Prometheus', name), ...ofStack },
  };
  return { kind: 'Prometheus', name, account: { namespace, name: accountName }, pods, isOperated: true };
}
