import { append, cached, gather } from '../../kube/collections';
import type { NetworkPolicySpec } from '../../kube/core-shapes';
import { both, type Maybe, sameNamespace } from '../../kube/maybe';
import { type Direction, isolates, mayReachApiServer, type Party } from '../../kube/network-policy';
import { meets, requirementsOf, selects } from '../../kube/selector';
import type { Cluster } from '../model/cluster';
import type { CollectorView } from '../model/collectors';
import type { Entry } from '../model/entry';
import type { Workload } from '../model/workloads';
import type { Discovery } from './routes';

/** A policy that selects a pod, or may. */
export interface Applied {
  readonly entry: Entry;
  readonly spec: NetworkPolicySpec;
  readonly isSure: Maybe;
}

/** Which NetworkPolicies isolate which pods. */
export class Policies {
  private readonly onWorkload = new Map<Workload, Applied[]>();
  private readonly onCollector = new Map<CollectorView, Applied[]>();
  private readonly egress: Entry<{ spec?: NetworkPolicySpec }>[];

  constructor(
    private readonly cluster: Cluster,
    { workloads }: Discovery,
  ) {
    const all = cluster.all('NetworkPolicy');
    this.egress = all.filter(({ body }) => isolates(body.spec ?? {}, 'Egress'));
    for (const entry of all) {
      const spec = entry.body.spec ?? {};
      const requirements = requirementsOf(spec.podSelector);
      const scopes = entry.namespace ? [workloads.in(entry.namespace), workloads.in('')] : [workloads.all];
      for (const workload of gather(scopes, (scope) => scope.candidates(requirements))) {
        const isSure =
          requirements.every((r) => meets(r, workload.labels)) && sameNamespace(entry.namespace, workload.namespace);
        // What a policy means for a pod on the host's network is left to the network plugin.
        if (isSure !== false)
          append(this.onWorkload, workload, { entry, spec, isSure: workload.spec.hostNetwork ? undefined : isSure });
      }
    }
  }

  isolating(workload: Workload, direction: Direction): Applied[] {
    return (this.onWorkload.get(workload) ?? []).filter(({ spec }) => isolates(spec, direction));
  }

  isolatingCollector(collector: CollectorView): Applied[] {
    return cached(this.onCollector, collector, () => {
      const { podLabels, hostNetwork } = this.collectorParty(collector);
      return this.egress.flatMap((entry) => {
        const spec = entry.body.spec ?? {};
        const isSure = both(selects(spec.podSelector, podLabels), sameNamespace(entry.namespace, collector.namespace));
        return isSure === false ? [] : [{ entry, spec, isSure: hostNetwork ? undefined : isSure }];
      });
    });
  }

  collectorParty({ namespace, podLabels, entry, spec }: CollectorView): Party {
    const known = this.cluster.namespaceLabels(namespace);
    const isPartial = known.isPartial || (!entry && !this.cluster.get('Namespace', '', namespace));
    return {
      namespace,
      namespaceLabels: { labels: known.labels, isPartial },
      podLabels: { labels: podLabels, isPartial: !entry },
      hostNetwork: spec.hostNetwork,
    };
  }

  workloadParty({ namespace, labels, spec }: Workload): Party {
    return {
      namespace,
      namespaceLabels: this.cluster.namespaceLabels(namespace),
      podLabels: { labels },
      hostNetwork: spec.hostNetwork,
    };
  }
}

/** The policy that seems to cut a pod off from the API server, given those that isolate its egress. */
export function cutsOffApiServer(policies: readonly Applied[]): Entry | undefined {
  return policies.some(({ spec }) => mayReachApiServer(spec))
    ? undefined
    : policies.find(({ isSure }) => isSure)?.entry;
}
