/** Which network policies, of Kubernetes and of Cilium, select which pods. */

import type { Cluster } from '../../../cluster/cluster';
import { matching } from '../../../cluster/discovery';
import type { Entry } from '../../../cluster/entry';
import type { Workload } from '../../../cluster/workloads';
import {
  admits,
  type Destination,
  type Direction,
  type Party,
  type TrafficRule,
  TrafficRuleIndex,
} from '../../../kube/network-policy';
import { requirementsOf, selects } from '../../../kube/selector';
import { append, gather, memoized } from '../../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../../util/maybe';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { fromCiliumPolicy, fromNetworkPolicy, type Policy, underCilium } from './policy';

const CILIUM_KINDS = ['CiliumNetworkPolicy', 'CiliumClusterwideNetworkPolicy'] as const;

/** Up to this many peers, testing each one is cheaper than building an index. */
const FEW_PEERS = 8;

/** The policies of one namespace with the same pods, direction and effect. Their rules add up. */
class PolicyGroup {
  readonly first: Policy;
  readonly mayReachApiServer: boolean;
  readonly rules: readonly TrafficRule[];
  private readonly peerCount: number;
  private index?: TrafficRuleIndex;

  constructor(readonly policies: readonly Policy[]) {
    this.first = policies[0] as Policy;
    this.mayReachApiServer = policies.some(({ mayReachApiServer }) => mayReachApiServer);
    this.rules = gather(policies, ({ rules }) => rules);
    this.peerCount = this.rules.reduce((sum, { peers }) => sum + (peers?.length || 1), 0);
  }

  /** Whether one of the rules covers the connection. */
  covers(to: Destination, party: Party | undefined): Maybe {
    const { namespace } = this.first.entry;
    if (this.peerCount <= FEW_PEERS) return some(this.rules, (rule) => admits(rule, namespace, to, party));
    this.index ??= new TrafficRuleIndex(this.rules, namespace);
    return this.index.admits(to, party);
  }

  /** Gives undefined if the policies are sure not to apply to a pod. `isSelected` says whether its labels match. */
  appliedTo({ namespace, namespaceLabels, hostNetwork }: Party, isSelected: Maybe): AppliedPolicies | undefined {
    const { entry, namespaceSelector: selector, isInDoubt, isForNodes } = this.first;
    if (isForNodes && !hostNetwork) return undefined;
    const isInScope = selector ? selects(selector, namespaceLabels) : sameNamespace(entry.namespace, namespace);
    const isSure = both(isSelected, isInScope);
    // What a policy means for a pod on the host's network is left to the network plugin.
    return isSure === false ? undefined : { group: this, isSure: hostNetwork || isInDoubt ? undefined : isSure };
  }
}

/** Policies that select a pod, or may. */
export interface AppliedPolicies {
  readonly group: PolicyGroup;
  readonly isSure: Maybe;
}

export const policiesOf = perIndex((index) => {
  const { cluster } = index;
  const groups = groupsOf(index);
  const selectedBy = memoized((candidates: PolicyGroup[]) => byWorkload(index, candidates), Infinity);
  const collectorParty = memoized((collector: KnownCollector) => partyOfCollector(cluster, collector));

  const on = (workload: Workload, direction: Direction): readonly AppliedPolicies[] => {
    const { all, byNamespace } = groups[direction];
    // The trial of a fix asks about few namespaces, so each is worked out apart, unless a policy can cross between them.
    const candidates = workload.namespace && !byNamespace.has('') ? byNamespace.get(workload.namespace) : all;
    return (candidates && selectedBy(candidates).get(workload)) ?? [];
  };

  /** The policies on the collector's egress. */
  const onCollector = memoized((collector: KnownCollector): AppliedPolicies[] => {
    const party = collectorParty(collector);
    const { byNamespace } = groups.Egress;
    const namespaces = party.namespace ? [party.namespace, ''] : [...byNamespace.keys()];
    const nearby = gather(namespaces, (namespace) => byNamespace.get(namespace));
    return nearby.flatMap((group) => group.appliedTo(party, selects(group.first.podSelector, party.podLabels)) ?? []);
  }, Infinity);

  return { on, onCollector, collectorParty };
});

function byWorkload({ cluster, discovery: { workloads } }: ClusterIndex, groups: readonly PolicyGroup[]) {
  const selected = new Map<Workload, AppliedPolicies[]>();
  for (const group of groups) {
    const { entry, podSelector } = group.first;
    const requirements = requirementsOf(podSelector);
    const scopes = entry.namespace ? [workloads.in(entry.namespace), workloads.in('')] : [workloads.all];
    for (const workload of gather(scopes, (scope) => matching(scope, requirements))) {
      const applied = group.appliedTo(partyOf(cluster, workload), true);
      if (applied) append(selected, workload, applied);
    }
  }
  return selected;
}

export function partyOf(cluster: Cluster, { namespace, labels, spec: { hostNetwork } }: Workload): Party {
  return { namespace, namespaceLabels: cluster.namespaceLabels(namespace), podLabels: { labels }, hostNetwork };
}

function partyOfCollector(cluster: Cluster, { pods, entry, account: { namespace } }: KnownCollector): Party {
  const known = cluster.namespaceLabels(namespace);
  const isPartial = known.isPartial || (!entry && !cluster.get('Namespace', '', namespace));
  return {
    namespace,
    namespaceLabels: { labels: { ...pods.namespaceLabels, ...known.labels }, isPartial },
    podLabels: { labels: { ...pods.otherLabels, ...pods.labels }, isPartial: !entry },
    hostNetwork: pods.hostNetwork,
  };
}

const groupsOf = perIndex(({ cluster, earlier }): Record<Direction, ReturnType<typeof grouped>> => {
  if (earlier && cluster.isUnchanged('NetworkPolicy', ...CILIUM_KINDS)) return groupsOf(earlier);
  const ofCilium = gather(cluster.all(...CILIUM_KINDS), fromCiliumPolicy);
  const standard = gather(cluster.all('NetworkPolicy'), fromNetworkPolicy);
  const given = ofCilium.length ? [...standard.map(underCilium), ...ofCilium] : standard;
  const config = cluster.get('ConfigMap', 'kube-system', 'cilium-config')?.body.data ?? {};
  const isUnenforced = config['enable-policy'] === 'never' || config['policy-audit-mode'] === 'true';
  const policies = isUnenforced ? given.map((policy) => ({ ...policy, isInDoubt: true })) : given;
  return { Ingress: grouped(policies, 'Ingress'), Egress: grouped(policies, 'Egress') };
});

function grouped(policies: readonly Policy[], direction: Direction) {
  const alike = new Map<string, Policy[]>();
  for (const policy of policies.filter((one) => one.direction === direction)) {
    const { entry, effect, podSelector, namespaceSelector, isInDoubt, isForNodes } = policy;
    const key = JSON.stringify([entry.namespace, effect, podSelector, namespaceSelector, isInDoubt, isForNodes]);
    append(alike, key, policy);
  }
  const all = [...alike.values()].map((one) => new PolicyGroup(one));
  const byNamespace = new Map<string, PolicyGroup[]>();
  for (const group of all) append(byNamespace, group.first.entry.namespace, group);
  return { all, byNamespace };
}

/** The policy that seems to cut a pod off from the API server, among those on its egress. */
export function cutsOffApiServer(applied: readonly AppliedPolicies[]): Entry | undefined {
  if (applied.some(({ group }) => group.mayReachApiServer)) return undefined;
  return applied.find(({ group, isSure }) => isSure && group.first.effect === 'isolate')?.group.first.entry;
}
