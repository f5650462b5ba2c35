import type { LabelSelector, NetworkPolicySpec } from '../../kube/core-shapes';
import type { Destination, TrafficRule } from '../../kube/network-policy';
import { admits, type Direction, isolates, mayReachApiServer, type Party, rulesOf } from '../../kube/network-policy';
import { meetsAll, requirementsOf, selects } from '../../kube/selector';
import { TrafficRuleIndex } from '../../kube/traffic-rule-index';
import { append, cached, gather, memoized } from '../../util/collections';
import { both, type Maybe, sameNamespace, some } from '../../util/maybe';
import type { KnownCollector } from '../collection/known-collector';
import type { Discovery } from '../discovery/routes';
import type { Cluster } from '../model/cluster';
import type { Entry } from '../model/entry';
import type { Workload } from '../model/workloads';

type Policy = Entry<{ spec?: NetworkPolicySpec }>;

/** So few rules are cheaper to test one by one than to index. */
const FEW_RULES = 8;

/** The policies of one namespace that isolate the same pods in one direction. Their rules add up. */
export class PolicyGroup {
  readonly first: Policy;
  readonly podSelector?: LabelSelector;
  readonly mayReachApiServer: boolean;
  private readonly rules: readonly TrafficRule[];
  private index?: TrafficRuleIndex;

  constructor(
    readonly policies: readonly Policy[],
    readonly direction: Direction,
  ) {
    this.first = policies[0] as Policy;
    this.podSelector = this.first.body.spec?.podSelector;
    this.mayReachApiServer = direction === 'Egress' && policies.some(({ body }) => mayReachApiServer(body.spec ?? {}));
    this.rules = gather(policies, ({ body }) => rulesOf(body.spec ?? {}, direction));
  }

  admits(to: Destination, party: Party | undefined): Maybe {
    const { namespace } = this.first;
    if (this.rules.length <= FEW_RULES) return some(this.rules, (rule) => admits(rule, namespace, to, party));
    this.index ??= new TrafficRuleIndex(this.rules, namespace);
    return this.index.admits(to, party);
  }
}

/** Policies that select a pod, or may. */
export interface Applied {
  readonly group: PolicyGroup;
  readonly isSure: Maybe;
}

/** Which NetworkPolicies isolate which pods. */
export class Policies {
  private readonly onWorkload = new Map<Workload, Applied[]>();
  private readonly onCollector = new Map<KnownCollector, Applied[]>();
  private readonly egress = new Map<string, PolicyGroup[]>();

  constructor(
    private readonly cluster: Cluster,
    { workloads }: Discovery,
  ) {
    for (const group of groupsOf(cluster.all('NetworkPolicy'))) {
      const { namespace } = group.first;
      if (group.direction === 'Egress') append(this.egress, namespace, group);
      const requirements = requirementsOf(group.podSelector);
      const scopes = namespace ? [workloads.in(namespace), workloads.in('')] : [workloads.all];
      for (const workload of gather(scopes, (scope) => scope.candidates(requirements))) {
        const isSure = meetsAll(requirements, workload.labels) && sameNamespace(namespace, workload.namespace);
        // What a policy means for a pod on the host's network is left to the network plugin.
        if (isSure === false) continue;
        append(this.onWorkload, workload, { group, isSure: workload.spec.hostNetwork ? undefined : isSure });
      }
    }
  }

  isolating(workload: Workload, direction: Direction): Applied[] {
    return (this.onWorkload.get(workload) ?? []).filter(({ group }) => group.direction === direction);
  }

  isolatingCollector(collector: KnownCollector): Applied[] {
    return cached(this.onCollector, collector, () => {
      const { namespace, podLabels, hostNetwork } = this.collectorParty(collector);
      const nearby = gather(namespace ? [namespace, ''] : [...this.egress.keys()], (key) => this.egress.get(key));
      return nearby.flatMap((group) => {
        const isSure = both(selects(group.podSelector, podLabels), sameNamespace(group.first.namespace, namespace));
        return isSure === false ? [] : [{ group, isSure: hostNetwork ? undefined : isSure }];
      });
    });
  }

  readonly collectorParty = memoized((collector: KnownCollector): Party => {
    const {
      account: { namespace },
      pods,
      entry,
    } = collector;
    const known = this.cluster.namespaceLabels(namespace);
    const isPartial = known.isPartial || (!entry && !this.cluster.get('Namespace', '', namespace));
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
      namespaceLabels: this.cluster.namespaceLabels(namespace),
      podLabels: { labels },
      hostNetwork: spec.hostNetwork,
    };
  }
}

function groupsOf(all: readonly Policy[]): PolicyGroup[] {
  return gather(['Ingress', 'Egress'] as const, (direction) => {
    const alike = new Map<string, Policy[]>();
    for (const policy of all) {
      const spec = policy.body.spec ?? {};
      if (isolates(spec, direction)) append(alike, policy.namespace + JSON.stringify(spec.podSelector), policy);
    }
    return [...alike.values()].map((policies) => new PolicyGroup(policies, direction));
  });
}

/** The policy that seems to cut a pod off from the API server, given those that isolate its egress. */
export function cutsOffApiServer(applied: readonly Applied[]): Entry | undefined {
  if (applied.some(({ group }) => group.mayReachApiServer)) return undefined;
  return applied.find(({ isSure }) => isSure)?.group.first;
}
