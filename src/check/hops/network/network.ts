import { place } from '../../../cluster/place';
import { type MaybeRemedy, risking } from '../../../cluster/remedy';
import { declaredPorts, podDeclares, type Workload } from '../../../cluster/workloads';
import type { LabelSelector, Labels } from '../../../kube/core-shapes';
import type { Party } from '../../../kube/network-policy';
import { GENERATED_POD_LABEL, NAMESPACE_NAME } from '../../../kube/well-known';
import { servesMetricsAlone } from '../../../pods/servers';
import { both, some } from '../../../util/maybe';
import { valueAt } from '../../../util/path';
import { doubtedInPart, fail, type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import { metadataOf, SHARD_LABEL, without } from '../../scrape/grants';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { istio } from './istio';
import { linkerd } from './linkerd';
import { type Mesh, MOST_POLICIES, meshPoliciesOf, type Passage } from './mesh';
import { type AppliedPolicies, policiesOf } from './policies';
import type { Policy } from './policy';
import { networkPolicyBlocks } from './rules';

/**
 * What a mesh's proxy does with a scrape, beyond letting it through:
 *
 * - `ends-tls`: it may answer the TLS handshake, so the program's own scheme says nothing.
 * - `is-target`: the port is the proxy's own.
 * - `fetches-metrics`: it is scraped in place of the program, whatever the policies and the program do.
 */
export type MeshRole = 'ends-tls' | 'is-target' | 'fetches-metrics';

/** Do the network policies at both ends, and the pod's mesh, let the scrape through? */
export function network(scrape: ScrapeContext, target: PodTarget): { outcome: Outcome; meshRole?: MeshRole } {
  const merged = mergedByProxy(scrape, target);
  if (merged) return { outcome: merged, meshRole: 'fetches-metrics' };
  const outcome = underPolicies(scrape, target);
  if (leadsToProxy(scrape, target)) return { outcome, meshRole: 'is-target' };
  const passage = meshPassage(scrape, target);
  if (!passage) return { outcome };
  return { outcome: worst([outcome, passage.outcome]), meshRole: passage.endsTls ? 'ends-tls' : undefined };
}

function underPolicies(scrape: ScrapeContext, target: PodTarget): Outcome {
  const { collector } = scrape;
  const policies = policiesOf(scrape.index);
  const { workload } = target.route;
  const ingress = policies.on(workload, 'Ingress');
  const egress = collector ? policies.onCollector(collector) : [];
  return worst([
    ingress.length ? letThrough(scrape, target, ingress, collector && policies.collectorParty(collector)) : PASS,
    egress.length ? letThrough(scrape, target, egress, policies.workloadParty(workload)) : PASS,
  ]);
}

/** `applied` holds the policies on one end, all for one direction. */
function letThrough(
  scrape: ScrapeContext,
  target: PodTarget,
  applied: readonly AppliedPolicies[],
  farEnd?: Party,
): Outcome {
  const { route, port } = target;
  const destination = { port, declared: declaredPorts(route.workload) };
  const covers = ({ group }: AppliedPolicies) => group.covers(destination, farEnd);
  const surelyCovers = (one: AppliedPolicies) => both(one.isSure, covers(one));
  const having = (...effects: Policy['effect'][]) =>
    applied.filter(({ group }) => effects.includes(group.first.effect));
  const blocked = ({ group: { first } }: AppliedPolicies) => {
    const { entry, direction, effect } = first;
    const collector = scrape.collector?.id ?? 'any collector';
    const values = { direction, isDenied: effect === 'deny', collector, workload: route.workload.id, port };
    const at = place(entry, 'spec', direction.toLowerCase() + (values.isDenied ? 'Deny' : ''));
    const remedy = !values.isDenied && scrape.collector && admitting(first, scrape.collector, route.workload, port);
    const risk =
      !servesMetricsAlone(scrape.index.containers, route.workload, port) &&
      `lets ${collector} reach port ${port} of ${route.workload.id}, which may serve more than metrics`;
    return [networkPolicyBlocks(values, risking(remedy, risk)), at] as const;
  };

  // No policy elsewhere can undo a denial.
  const denial = having('deny').find(surelyCovers);
  if (denial) return fail(...blocked(denial));
  const possibleDenial = having('deny').find((one) => surelyCovers(one) === undefined);
  const isolating = having('isolate');
  const isAllowed = some(having('isolate', 'allow'), surelyCovers);
  if (isAllowed || isolating.every(covers)) return possibleDenial ? undecided(scrape, possibleDenial) : PASS;

  const sure = isolating.find(({ isSure }) => isSure);
  if (isAllowed === undefined || !sure) return undecided(scrape, sure ?? (isolating[0] as AppliedPolicies));
  return doubtedInPart(scrape.index.cluster.isComplete, ...blocked(sure));
}

function undecided({ index, collector }: ScrapeContext, { group }: AppliedPolicies): Outcome {
  const reason = `whether ${group.first.entry.id} lets the scrape through depends on labels or addresses that the input lacks`;
  if (!collector) return unknown(reason, SETTLE.collector);
  return unknown(
    reason,
    index.cluster.isComplete ? undefined : "add the collector's Namespace and own object to the input",
  );
}

/**
 * Adds a new policy, since a rule in the one that isolates the pods would open all the other pods that it selects.
 *
 * It selects no pod that is not isolated already, and so closes nothing.
 */
function admitting(isolating: Policy, collector: KnownCollector, workload: Workload, port: number): MaybeRemedy {
  const { entry, direction, podSelector } = isolating;
  const scraper = { namespace: collector.account.namespace, labels: without(collector.pods.labels, SHARD_LABEL) };
  const scraped = { namespace: workload.namespace, labels: lastingLabelsOf(workload) };
  const [near, far] = direction === 'Ingress' ? [scraped, scraper] : [scraper, scraped];
  const isNamed = [near, far].every(({ labels }) => Object.keys(labels).length) && far.namespace;
  if (entry.kind !== 'NetworkPolicy' || !isNamed) return false;

  const peer = {
    namespaceSelector: { matchLabels: { [NAMESPACE_NAME]: far.namespace } },
    podSelector: { matchLabels: far.labels },
  };
  const rule = { [direction === 'Ingress' ? 'from' : 'to']: [peer], ports: [{ protocol: 'TCP', port }] };
  const spec = {
    podSelector: { ...podSelector, matchLabels: { ...podSelector?.matchLabels, ...near.labels } },
    policyTypes: [direction],
    [direction.toLowerCase()]: [rule],
  };
  const metadata = metadataOf(workload.entry.name, 'scrape', entry.namespace, spec);
  return {
    text: `add a NetworkPolicy with an ${direction.toLowerCase()} rule that lets ${collector.id} reach TCP ${port} of ${workload.id}`,
    edits: [],
    creates: [{ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec }],
    isHarmless: true,
  };
}

/** The labels by which the workload selects its pods, since the others may change with each release. */
function lastingLabelsOf({ entry, labels }: Workload): Labels {
  const { matchLabels = {} } = (valueAt(entry.body, ['spec', 'selector']) ?? {}) as LabelSelector;
  if (Object.keys(matchLabels).length) return matchLabels;
  return without(labels, GENERATED_POD_LABEL);
}

const MESHES: readonly Mesh[] = [istio, linkerd];

/** What the pod's mesh makes of the scrape, if it has a say. */
function meshPassage(scrape: ScrapeContext, target: PodTarget): Passage | undefined {
  const { authentications, authorizations, servers } = meshPoliciesOf(scrape.index);
  const { workload } = target.route;
  if ([authentications, authorizations, servers].some((all) => (all.get(workload)?.length ?? 0) > MOST_POLICIES)) {
    return { outcome: unknown(`more than ${MOST_POLICIES} mesh policies select ${workload.id}`), endsTls: true };
  }
  return MESHES.map((mesh) => mesh.admit(scrape, target)).find(Boolean);
}

export const FOR_PROXY = unknown("the scrape is for a mesh's proxy, which is added at admission");

/** Gives `unknown` where `asked` names a proxy that one of the pods may get. No manifest shows that container. */
export function asksForProxy(
  { index }: ScrapeContext,
  asked: string,
  workloads: readonly Workload[],
): Outcome | undefined {
  const isAsked = ({ proxyNames, covers }: Mesh) =>
    proxyNames.test(asked) && workloads.some((workload) => covers(index.cluster, workload) !== false);
  return MESHES.some(isAsked) ? FOR_PROXY : undefined;
}

/**
 * Whether a target's port is a proxy's. A port that a container declares counts only in a pod that is sure to get the
 * proxy.
 */
function leadsToProxy({ index }: ScrapeContext, { route: { workload }, port }: PodTarget): boolean {
  const isProxy = ({ proxyNames, covers }: Mesh) =>
    proxyNames.test(`${port}`) && (covers(index.cluster, workload) ?? !podDeclares(workload, port));
  return MESHES.some(isProxy);
}

/**
 * Gives `unknown` for annotations that injection rewrites. That scrape is up whatever the policies and the program do.
 */
function mergedByProxy({ index, job }: ScrapeContext, { route: { workload } }: PodTarget): Outcome | undefined {
  if (!job.pods || !MESHES.some((mesh) => mesh.mergesMetrics?.(workload) && mesh.covers(index.cluster, workload)))
    return undefined;
  return unknown(`the mesh points the annotations of ${workload.id} at its proxy, which fetches the metrics itself`);
}
