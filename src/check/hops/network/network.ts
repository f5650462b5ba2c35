import { place } from '../../../cluster/place';
import { type MaybeRemedy, risking } from '../../../cluster/remedy';
import { declaredPorts, podDeclares, type Workload } from '../../../cluster/workloads';
import type { LabelSelector, Labels } from '../../../kube/core-shapes';
import type { Party } from '../../../kube/network-policy';
import { GENERATED_POD_LABEL, NAMESPACE_NAME } from '../../../kube/well-known';
import { servesMetricsAlone } from '../../../pods/servers';
import { both, some } from '../../../util/maybe';
import { valueAt } from '../../../util/path';
import { asWarning, doubtedInPart, fail, type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import type { KnownCollector } from '../../scrape/collectors';
import { metadataOf, SHARD_LABEL, without } from '../../scrape/grants';
import { isDialling, type ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { reachesDns } from './egress';
import { istio } from './istio';
import { linkerd } from './linkerd';
import { type Mesh, MOST_POLICIES, meshPoliciesOf, type Passage, passageThrough, targetEnd } from './mesh';
import { type AppliedPolicies, partyOf, policiesOf } from './policies';
import type { Policy } from './policy';
import { RULES } from './rules';

/** Do the network policies at both ends, and the pod's mesh, let the scrape through? */
export function network(scrape: ScrapeContext, target: PodTarget): Passage {
  const { index, job, collector } = scrape;
  const { workload } = target.route;
  // Injection points the pod's annotations at the proxy, which is up whatever the policies and the program do.
  const merges = (mesh: Mesh) => mesh.mergesMetrics?.(workload) && mesh.hasProxy(targetEnd(index.cluster, workload));
  if (job.pods && MESHES.some(merges)) {
    const reason = `the mesh points the annotations of ${workload.id} at its proxy, which fetches the metrics itself`;
    return { outcome: unknown(reason), meshRole: 'fetches-metrics' };
  }
  const policies = policiesOf(index);
  const ingress = policies.on(workload, 'Ingress');
  const egress = collector ? policies.onCollector(collector) : [];
  const outcome = worst([
    ingress.length ? letThrough(scrape, target, ingress, collector && policies.collectorParty(collector)) : PASS,
    egress.length ? letThrough(scrape, target, egress, partyOf(index.cluster, workload)) : PASS,
    isDialling(scrape) ? reachesDns(scrape) : PASS,
  ]);
  if (leadsToProxy(scrape, target)) return { outcome, meshRole: 'is-target' };
  const passage = meshPassage(scrape, target);
  if (!passage) return { outcome };
  return { ...passage, outcome: worst([passage.isTunneled ? asWarning(outcome) : outcome, passage.outcome]) };
}

/** Whether the ingress policies on the target, or the egress policies on the collector, let the scrape through. */
function letThrough(scrape: ScrapeContext, target: PodTarget, applied: readonly AppliedPolicies[], farEnd?: Party) {
  const destination = { port: target.port, declared: declaredPorts(target.route.workload) };
  const covers = ({ group }: AppliedPolicies) => group.covers(destination, farEnd);
  const surelyCovers = (one: AppliedPolicies) => both(one.isSure, covers(one));
  const having = (...effects: Policy['effect'][]) =>
    applied.filter(({ group }) => effects.includes(group.first.effect));

  // No policy elsewhere can undo a denial.
  const denial = having('deny').find(surelyCovers);
  if (denial) return blocked(scrape, target, denial.group.first);
  const possibleDenial = having('deny').find((one) => surelyCovers(one) === undefined);
  const isolating = having('isolate');
  const isAllowed = some(having('isolate', 'allow'), surelyCovers);
  if (isAllowed || isolating.every(covers)) return possibleDenial ? undecided(scrape, possibleDenial) : PASS;

  const sure = isolating.find(({ isSure }) => isSure);
  if (isAllowed === undefined || !sure) return undecided(scrape, sure ?? (isolating[0] as AppliedPolicies));
  return blocked(scrape, target, sure.group.first);
}

function blocked({ index, collector }: ScrapeContext, { route: { workload }, port }: PodTarget, policy: Policy) {
  const { entry, direction, effect } = policy;
  const [from, to] = [collector?.id ?? 'any collector', workload.id];
  const field = direction.toLowerCase();
  if (effect === 'deny') {
    const message = `this policy denies traffic from ${from} to port ${port} of ${to}`;
    const fix = 'narrow the deny rule, because no allow rule can override it';
    const problem = RULES['network-policy-blocks'](message, fix);
    return fail(problem, place(entry, 'spec', `${field}Deny`));
  }
  const [isolated, lack, peers] =
    direction === 'Ingress'
      ? [to, `admits ${from} to port ${port}`, "from the collector's"]
      : [from, `lets the collector reach ${to} on port ${port}`, "to the target's"];
  const risk = `lets ${from} reach port ${port} of ${to}, which may serve more than metrics`;
  const remedy = collector && admitting(policy, collector, workload, port);
  const problem = RULES['network-policy-blocks'](
    `this policy isolates ${isolated}, and no rule in the input ${lack}`,
    `add an ${field} rule for TCP ${port} ${peers} namespace and pods`,
    risking(remedy, !servesMetricsAlone(index.containers, workload, port) && risk),
  );
  return doubtedInPart(index.cluster.isComplete, problem, place(entry, 'spec', field));
}

function undecided({ index, collector }: ScrapeContext, { group }: AppliedPolicies): Outcome {
  const reason = `whether ${group.first.entry.id} lets the scrape through depends on labels or addresses that are not in the input`;
  if (!collector) return unknown(reason, SETTLE.collector);
  if (index.cluster.isComplete) return unknown(reason);
  return unknown(reason, "add the collector's own object and its Namespace to the input");
}

/**
 * Adds a new policy, since a rule in the one that isolates the pods would open all the other pods that it selects.
 *
 * The new policy selects only pods that are isolated already, and so closes nothing.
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

/** How the pod's mesh treats the scrape, if a mesh affects it. */
function meshPassage(scrape: ScrapeContext, target: PodTarget): Passage | undefined {
  const { authentications, authorizations, servers } = meshPoliciesOf(scrape.index);
  const { workload } = target.route;
  if ([authentications, authorizations, servers].some((all) => (all.get(workload)?.length ?? 0) > MOST_POLICIES)) {
    return { outcome: unknown(`more than ${MOST_POLICIES} mesh policies select ${workload.id}`), meshRole: 'ends-tls' };
  }
  const passages = MESHES.map((mesh) => passageThrough(mesh, scrape, target)).filter((one) => !!one);
  return passages.find(({ outcome }) => outcome.status !== 'pass') ?? passages[0];
}

export const FOR_PROXY = unknown(
  "the scrape targets a service mesh's proxy, which is injected at admission, so no manifest describes it",
);

/** Whether `asked` names a proxy that one of the selected pods may get. No manifest shows that container. */
export function asksForProxy({ index, reach }: ScrapeContext, asked: string): boolean {
  const isAsked = ({ proxyNames, hasProxy }: Mesh) =>
    proxyNames.test(asked) && reach.workloads.some((one) => hasProxy(targetEnd(index.cluster, one)) !== false);
  return MESHES.some(isAsked);
}

/**
 * Whether a target's port is a proxy's. A port that a container declares counts only in a pod that is sure to get the
 * proxy.
 */
function leadsToProxy({ index }: ScrapeContext, { route: { workload }, port }: PodTarget): boolean {
  const isProxy = ({ proxyNames, hasProxy }: Mesh) =>
    proxyNames.test(`${port}`) && (hasProxy(targetEnd(index.cluster, workload)) ?? !podDeclares(workload, port));
  return MESHES.some(isProxy);
}
