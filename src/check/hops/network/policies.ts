/** Which network policies, of Kubernetes and of Cilium, select which pods. */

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
import { type KnownLabels, requirementsOf, selects } from '../../../kube/selector';
import { append, gather, memoized } from '../../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../../util/maybe';
import { type ClusterIndex, perIndex } from '../../scrape/cluster-index';
import type { KnownCollector } from '../../scrape/collectors';
import { fromCiliumPolicy, fromNetworkPolicy, type Policy } from './policy';

const CILIUM_KINDS = ['CiliumNetworkPolicy', 'CiliumClusterwideNetworkPolicy'] as const;

/** So few peers are cheaper to test one by one than to index. */
const FEW_PEERS = 8;

/** The policies of one namespace that do the same to the same pods, in one direction. Their rules add up. */
class PolicyGroup {
  readonly first: Policy;
  readonly mayReachApiServer: boolean;
  private readonly rules: readonly TrafficRule[];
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

  /** Whether the policies apply in a namespace. */
  appliesIn(namespace: string, labels: KnownLabels): Maybe {
    const { entry, namespaceSelector, isInDoubt } = this.first;
    const applies = namespaceSelector ? selects(namespaceSelector, labels) : sameNamespace(entry.namespace, namespace);
    return both(applies, isInDoubt ? undefined : true);
  }
}

/** Policies that select a pod, or may. */
export interface AppliedPolicies {
  readonly group: PolicyGroup;
  readonly isSure: Maybe;
}

export const policiesOf = perIndex((index) => new Policies(index));

class Policies {
  constructor(private readonly index: ClusterIndex) {}

  on(workload: Workload, direction: Direction): AppliedPolicies[] {
    const { all, byNamespace } = groupsOf(this.index);
    // The trial of a fix asks about few namespaces, so each is worked out apart, where no policy can cross between them.
    const groups = workload.namespace && !byNamespace.has('') ? byNamespace.get(workload.namespace) : all;
    const applied = groups && this.byWorkload(groups).get(workload);
    return applied?.filter(({ group }) => group.first.direction === direction) ?? [];
  }

  private readonly byWorkload = memoized((groups: readonly PolicyGroup[]) => {
    const { cluster, discovery } = this.index;
    const byWorkload = new Map<Workload, AppliedPolicies[]>();
    for (const group of groups) {
      const { entry, podSelector } = group.first;
      const { workloads } = discovery;
      const requirements = requirementsOf(podSelector);
      const scopes = entry.namespace ? [workloads.in(entry.namespace), workloads.in('')] : [workloads.all];
      for (const workload of gather(scopes, (scope) => matching(scope, requirements))) {
        const isSure = group.appliesIn(workload.namespace, cluster.namespaceLabels(workload.namespace));
        if (isSure === false) continue;
        // What a policy means for a pod on the host's network is left to the network plugin.
        append(byWorkload, workload, { group, isSure: workload.spec.hostNetwork ? undefined : isSure });
      }
    }
    return byWorkload;
  }, Infinity);

  /** The policies on the collector's egress. */
  readonly onCollector = memoized((collector: KnownCollector): AppliedPolicies[] => {
    const { namespace, namespaceLabels, podLabels, hostNetwork } = this.collectorParty(collector);
    const { egress } = groupsOf(this.index);
    const nearby = gather(namespace ? [namespace, ''] : [...egress.keys()], (key) => egress.get(key));
    return nearby.flatMap((group) => {
      const isSure = both(selects(group.first.podSelector, podLabels), group.appliesIn(namespace, namespaceLabels));
      return isSure === false ? [] : [{ group, isSure: hostNetwork ? undefined : isSure }];
    });
  }, Infinity);

  readonly collectorParty = memoized((collector: KnownCollector): Party => {
    const { pods, entry } = collector;
    const { namespace } = collector.account;
    const known = this.index.cluster.namespaceLabels(namespace);
    const isPartial = known.isPartial || (!entry && !this.index.cluster.get('Namespace', '', namespace));
    return {
      namespace,
      namespaceLabels: { labels: { ...pods.namespaceLabels, ...known.labels }, isPartial },
      podLabels: { labels: { ...pods.otherLabels, ...pods.labels }, isPartial: !entry },
      hostNetwork: pods.hostNetwork,
    };
  });

  workloadParty({ namespace, labels, spec }: Workload): Party {
    return {
      namespace,
      namespaceLabels: this.index.cluster.namespaceLabels(namespace),
      podLabels: { labels },
      hostNetwork: spec.hostNetwork,
    };
  }
}

interface Groups {
  readonly all: readonly PolicyGroup[];
  readonly byNamespace: ReadonlyMap<string, PolicyGroup[]>;
  /** The groups for egress, by namespace. */
  readonly egress: ReadonlyMap<string, PolicyGroup[]>;
}

const groupsOf = perIndex(({ cluster, earlier }): Groups => {
  if (earlier && cluster.isUnchanged('NetworkPolicy', ...CILIUM_KINDS)) return groupsOf(earlier);
  const policies = [
    ...gather(cluster.all('NetworkPolicy'), fromNetworkPolicy),
    ...gather(cluster.all(...CILIUM_KINDS), fromCiliumPolicy),
  ];
  const alike = new Map<string, Policy[]>();
  for (const policy of policies) {
    const { entry, direction, effect, podSelector, namespaceSelector, isInDoubt } = policy;
    append(
      alike,
      JSON.stringify([entry.namespace, direction, effect, podSelector, namespaceSelector, isInDoubt]),
      policy,
    );
  }
  const groups = {
    all: [...alike.values()].map((one) => new PolicyGroup(one)),
    byNamespace: new Map(),
    egress: new Map(),
  };
  for (const group of groups.all) {
    const { entry, direction } = group.first;
    append(groups.byNamespace, entry.namespace, group);
    if (direction === 'Egress') append(groups.egress, entry.namespace, group);
  }
  return groups;
});

/** The policy that seems to cut a pod off from the API server, among those on its egress. */
export function cutsOffApiServer(applied: readonly AppliedPolicies[]): Entry | undefined {
  if (applied.some(({ group }) => group.mayReachApiServer)) return undefined;
  return applied.find(({ group, isSure }) => isSure && group.first.effect === 'isolate')?.group.first.entry;
}
