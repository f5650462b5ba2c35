/** Google's PodMonitoring, ClusterPodMonitoring and Rules: GoogleCloudPlatform/prometheus-engine, pkg/operator/apis. */

import { asWritten, type LocatedEndpoint, type LocatedJob, portAskedFor } from '../../prometheus/job';
import { selectorsIn } from '../../prometheus/promql';
import { SOME_NAME } from '../../util/placeholder';
import type { RuleKind, WrittenRule } from '../interfaces/rule-kind';
import { customResource, type DiscoveredTarget, namespacedName, type ScrapeKind } from '../interfaces/scrape-kind';
import { type GoogleSpec, readMonitoring, specShape, writeMonitoring } from './fields';
import { objectionsToMonitoring } from './objections';

const GROUP = 'monitoring.googleapis.com';

const WAYS_OUT: ScrapeKind['waysOut'] = {
  targetRules: 'Google has no target relabeling, so use metricRelabelings or podTargetLabels',
  honorLabels: "remove the option, and query a series' own labels with the prefix exported_",
  jobFromLabel: "Google uses the monitor's name as job, so set the name in monitorMetadata",
  namespaces: "put the monitor in the pods' namespace",
  skipsFinishedPods: 'Google applies this setting to the whole monitor, so give every endpoint the same value',
  credentials:
    'Google accepts a username or a client id only as plain text, so pass username or clientId to ScrapeCredentials',
  'tls.ca': 'Google reads a CA only from a Secret, so use MetricsTls.certManager, or pass a ca that is in a Secret',
};

function monitoringKind(kind: string, isClusterScoped: boolean): ScrapeKind {
  return {
    ...customResource(GROUP, kind, ['v1', 'v1alpha1'], specShape(isClusterScoped), writeMonitoring),
    isClusterScoped,
    via: 'pods',
    namesFiles: false,
    choosesPortBy: 'either',
    hasManagedCollector: true,
    limitsEndpoints: true,
    waysOut: WAYS_OUT,
    read: (source) => [readMonitoring(source, isClusterScoped)],
    accept: (job) => objectionsToMonitoring(job, isClusterScoped),
    scrapePool: (job, endpoint) =>
      `${kind}/${isClusterScoped ? job.source.name : namespacedName(job)}/${portAskedFor(endpoint)}`,
    targetLabels,
  };
}

function targetLabels(job: LocatedJob, endpoint: LocatedEndpoint, target: DiscoveredTarget): Map<string, string> {
  const { metadata, fromPod = [] } = asWritten<GoogleSpec>(job.source).targetLabels ?? {};
  const ofPod = {
    pod: target.pod.name,
    container: endpoint.port?.container ? target.container : undefined,
    top_level_controller_name: SOME_NAME,
    top_level_controller_type: SOME_NAME,
  };
  const labels = [
    ...['project_id', 'location', 'cluster'].map((name) => [name, SOME_NAME]),
    ...Object.entries(ofPod).filter(([name]) => metadata?.includes(name) ?? true),
    ['namespace', target.namespace],
    ['job', job.source.name],
    ['instance', `${SOME_NAME}:${portAskedFor(endpoint)}`],
    ...fromPod.map(({ from = '', to = from }) => [to, target.pod.labelOf(from)]),
  ];
  return new Map(labels.filter(([, value]) => value) as [string, string][]);
}

export const googleKinds = [monitoringKind('PodMonitoring', false), monitoringKind('ClusterPodMonitoring', true)];

const SCOPE_LABELS = ['project_id', 'location', 'cluster', 'namespace'];

/** The limits come from monitoring/v1/rules_config.go. Only the constructs enforce them; the checker does not. */
export const googleRulesKind: RuleKind = {
  kind: 'Rules',
  group: GROUP,
  version: 'v1',
  plural: 'rules',
  staysInNamespace: true,
  refusalOf,
};

function refusalOf(rule: WrittenRule, namespace: string | undefined): string | undefined {
  const name = rule.alert ?? rule.record;
  if (rule.keep_firing_for)
    return `${name} has keepFiringFor, which Google's Rules do not support; remove keepFiringFor`;
  const label = SCOPE_LABELS.find((one) => rule.labels?.[one] !== undefined);
  if (label) return `${name} has the label ${label}, which Google's Rules set themselves; remove or rename the label`;
  const matchers = selectorsIn(rule.expr).flatMap((selector) => selector.filter(({ label }) => label === 'namespace'));
  const other = matchers.find(({ operator, value }) => operator !== '=' || value !== (namespace ?? value));
  if (!other) return undefined;
  return `${name} asks for namespace${other.operator}"${other.value}", but Google's Rules see only their own namespace; remove that matcher`;
}
