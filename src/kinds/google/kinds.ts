/** Google's PodMonitoring and ClusterPodMonitoring: GoogleCloudPlatform/prometheus-engine, pkg/operator/apis. */

import { portAskedFor } from '../../prometheus/job';
import type { LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { oneOf, required } from '../../util/constraints';
import { SOME_NAME } from '../../util/placeholder';
import type { DiscoveredTarget, ScrapeKind } from '../kind';
import { objectionsToMonitoring } from './accept';
import { readMonitoring } from './read';
import { specOf, specShape } from './shapes';
import { writeMonitoring } from './write';

const GROUP = 'monitoring.googleapis.com';

const WAYS_OUT: ScrapeKind['waysOut'] = {
  targetRules: 'Google has no target relabeling, so use metricRelabelings or podTargetLabels',
  honorLabels: "remove it, and query a series' own labels with exported_ in front",
  jobFromLabel: "job is the monitor's name, so set that in monitorMetadata",
  namespaces: "put the monitor in the pods' namespace",
  skipsFinishedPods: 'it holds for all the endpoints, so give each the same',
  credentials:
    "Google takes a user's name or a client's id only as text, so pass username or clientId to ScrapeCredentials",
  'tls.ca': 'Google reads a CA from a Secret alone, so use MetricsTls.certManager, or pass a ca that a Secret holds',
};

function monitoringKind(kind: string, isClusterScoped: boolean): ScrapeKind {
  return {
    id: kind,
    group: GROUP,
    kind,
    plural: `${kind.toLowerCase()}s`,
    isClusterScoped,
    shape: {
      apiVersion: oneOf(`${GROUP}/v1`, `${GROUP}/v1alpha1`),
      kind: 'string',
      metadata: 'ignored',
      status: 'ignored',
      spec: required(specShape(isClusterScoped)),
    },
    via: 'pods',
    namesFiles: false,
    storedIn: 'object',
    choosesPortBy: 'either',
    hasManagedCollector: true,
    limitsEndpoints: true,
    waysOut: WAYS_OUT,
    read: (source) => [readMonitoring(source, isClusterScoped)],
    write: (job) => ({ apiVersion: `${GROUP}/v1`, kind, spec: writeMonitoring(job) }),
    accept: (job) => objectionsToMonitoring(job, isClusterScoped),
    scrapePool: ({ source: { namespace, name } }, endpoint) =>
      `${kind}/${isClusterScoped ? '' : `${namespace}/`}${name}/${portAskedFor(endpoint)}`,
    targetLabels,
  };
}

function targetLabels(job: LocatedJob, endpoint: LocatedEndpoint, target: DiscoveredTarget): Map<string, string> {
  const { metadata, fromPod = [] } = specOf(job.source).targetLabels ?? {};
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
