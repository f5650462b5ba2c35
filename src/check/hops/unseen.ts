/** In a live cluster, objects that could not be read are never treated as absent. */

import type { Workload } from '../../cluster/workloads';
import { COLLECTOR_KIND_NAMES } from '../../collectors/objects/catalogue';
import { own, unique } from '../../util/collections';
import { type Outcome, SETTLE, unseen } from '../results/outcome';
import type { Hop } from '../results/report';
import type { ScrapeContext } from '../scrape/scrape-context';

const RIGHTS = ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'];
const STORES = ['Secret', 'ConfigMap'];
const TARGETS = ['Service', 'Pod', 'Deployment', 'StatefulSet', 'DaemonSet'];
const POLICIES = [
  ...['NetworkPolicy', 'CiliumNetworkPolicy', 'CiliumClusterwideNetworkPolicy'],
  ...['PeerAuthentication', 'AuthorizationPolicy', 'Server'],
];

/** For each rule that reports a missing object, the kinds that must all have been read for that to be certain. */
const DEPENDS_ON: Readonly<Record<string, readonly string[]>> = {
  'secret-forbidden': RIGHTS,
  'discovery-forbidden': RIGHTS,
  'watch-forbidden': RIGHTS,
  'review-forbidden': RIGHTS,
  'reader-forbidden': RIGHTS,
  'selector-mismatch': TARGETS,
  'namespace-mismatch': TARGETS,
  'service-without-pods': [...TARGETS, 'Endpoints', 'EndpointSlice'],
  'port-not-found': TARGETS,
  'certificate-not-issued': ['Secret', 'Issuer', 'ClusterIssuer'],
  'pod-security': ['MutatingWebhookConfiguration'],
};

/** The same outcome about `workloads`, or `unknown` if an object that could not be read may change it. */
export function unlessUnseen(
  scrape: ScrapeContext,
  outcome: Outcome,
  hop?: Hop,
  workloads = scrape.reach.workloads,
): Outcome {
  const { cluster } = scrape.index;
  if (!cluster.live || !cluster.isComplete) return outcome;
  const [kinds, namespaces] = groundsOf(scrape, outcome, workloads, hop);
  const hidden = kinds.filter((kind) => namespaces.some((namespace) => !cluster.holdsAll([kind], namespace)));
  const objects = hidden.length
    ? `the ${hidden.join(', ')} objects`
    : outcome.settle === SETTLE.complete && 'some objects';
  return objects ? { ...unseen(objects), assumptions: outcome.assumptions, meantFor: outcome.meantFor } : outcome;
}

type Grounds = [kinds: readonly string[], namespaces: readonly (string | undefined)[]];

/** The kinds and namespaces that an outcome depends on. An undefined namespace means all namespaces. */
function groundsOf(
  { job, collector, reach }: ScrapeContext,
  { problem, settle }: Outcome,
  workloads: readonly Workload[],
  hop?: Hop,
): Grounds {
  const ofCollector = collector ? [collector.account.namespace] : [];
  const ofPods = unique(workloads.map(({ namespace }) => namespace));
  if (hop === 'network') return [POLICIES, [...ofCollector, ...ofPods]];
  if (hop === 'select' && collector && !collector.entry)
    return [COLLECTOR_KIND_NAMES.filter((kind) => kind === collector.kind), ofCollector];
  if (hop === 'accept' && settle === SETTLE.complete) return [STORES, [job.source.namespace, ...ofCollector]];
  if (problem?.rule.id === 'collector-not-managed') return [['Deployment'], [undefined]];
  const kinds = own(DEPENDS_ON, problem?.rule.id ?? '') ?? [];
  if (kinds.includes('Service'))
    return [job.discovery.via === 'probes' ? [...kinds, 'Ingress'] : kinds, reach.namespaces ?? [undefined]];
  return [kinds, [job.source.namespace, ...ofPods]];
}
