/** What the service meshes have in common, and which of their policies select which pods. */

import type { Cluster } from '../../../cluster/cluster';
import { matching } from '../../../cluster/discovery';
import type { Entry } from '../../../cluster/entry';
import type { BodyOf } from '../../../cluster/object-kinds';
import type { Workload } from '../../../cluster/workloads';
import type { LabelSelector } from '../../../kube/core-shapes';
import { type NamespacedIndex, requirementsOf } from '../../../kube/selector';
import { append, cached } from '../../../util/collections';
import type { Maybe } from '../../../util/maybe';
import type { Outcome, Problem } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { RULES } from './rules';

/** A service mesh, which puts a proxy in front of a pod. */
export interface Mesh {
  /** Matches the names and numbers of the proxy's container and ports, which are added at admission. */
  readonly proxyNames: RegExp;
  /** Whether the pod gets a proxy of this mesh. */
  covers(cluster: Cluster, workload: Workload): Maybe;
  /** Whether it points a covered pod's `prometheus.io` annotations at its proxy. */
  mergesMetrics?(workload: Workload): boolean;
  /** Gives undefined if the mesh does not affect the scrape. */
  admit(scrape: ScrapeContext, target: PodTarget): Passage | undefined;
}

/** What becomes of a scrape on its way to the program. */
export interface Passage {
  readonly outcome: Outcome;
  /**
   * What a mesh's proxy does with the scrape, beyond letting it through:
   *
   * - `ends-tls`: it may answer the TLS handshake, so the program's own scheme says nothing.
   * - `is-target`: the port is the proxy's own.
   * - `fetches-metrics`: it is scraped in place of the program, so no policy or setting of the program matters.
   */
  readonly meshRole?: 'ends-tls' | 'is-target' | 'fetches-metrics';
}

export function refusedBy(mesh: string, { route, port }: PodTarget, because: string, fix: string): Problem {
  return RULES['mesh-refuses'](`${mesh} refuses the scrape of ${route.workload.id} on port ${port}: ${because}`, fix);
}

/** Whether a list such as `80,9000-9100` has the port. */
export function listsPort(list: string | undefined, port: number): boolean {
  return !!list?.split(',').some((item) => {
    const [from = 0, to = from] = item.split('-').map(Number);
    return from <= port && port <= to;
  });
}

export type PeerAuthentication = Entry<BodyOf<'PeerAuthentication'>>;
export type AuthorizationPolicy = Entry<BodyOf<'AuthorizationPolicy'>>;

/** Where Istio's policies for the whole mesh go, unless the installation says otherwise. */
export const ROOT_NAMESPACE = 'istio-system';

/** Past this many policies of one kind on a pod, not all are kept, so that time grows no faster than the input. */
export const MOST_POLICIES = 100;

/** The policies of Istio and Linkerd that select each workload. */
export const meshPoliciesOf = perIndex(({ cluster, discovery: { workloads } }) => {
  const selectorOf = ({ body }: PeerAuthentication | AuthorizationPolicy) => body.spec?.selector;
  // A policy with a target is for a gateway or a waypoint, which a scrape of a pod's address does not pass.
  const forPods = cluster
    .all('AuthorizationPolicy')
    .filter(({ body }) => !body.spec?.targetRef && !body.spec?.targetRefs);
  const servers = cluster.all('Server').filter(({ body }) => body.spec?.podSelector);
  const ofLinkerd = cluster.all('ServerAuthorization', 'AuthorizationPolicy.policy.linkerd.io');
  return {
    authentications: byWorkload(workloads, cluster.all('PeerAuthentication'), selectorOf, ROOT_NAMESPACE),
    authorizations: byWorkload(workloads, forPods, selectorOf, ROOT_NAMESPACE),
    servers: byWorkload(workloads, servers, ({ body }) => body.spec?.podSelector),
    /** The namespaces in which Linkerd authorizes some client. */
    authorizingNamespaces: new Set(ofLinkerd.map(({ namespace }) => namespace)),
  };
});

/** A policy selects among the pods of its own namespace, and one in `rootNamespace` among all pods. */
function byWorkload<T extends Entry>(
  workloads: NamespacedIndex<Workload>,
  entries: readonly T[],
  selectorOf: (entry: T) => LabelSelector | undefined,
  rootNamespace?: string,
): ReadonlyMap<Workload, readonly T[]> {
  const alike = new Map<string, T[]>();
  for (const entry of entries) append(alike, JSON.stringify([entry.namespace, selectorOf(entry)]), entry);
  const selected = new Map<Workload, T[]>();
  for (const group of alike.values()) {
    const [first] = group as [T];
    const requirements = requirementsOf(selectorOf(first));
    const scope = first.namespace === rootNamespace ? workloads.all : workloads.in(first.namespace);
    const kept = group.slice(0, MOST_POLICIES + 1);
    for (const workload of matching(scope, requirements)) cached(selected, workload, (): T[] => []).push(...kept);
  }
  return selected;
}
