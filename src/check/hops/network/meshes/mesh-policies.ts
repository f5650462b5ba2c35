import type { Cluster } from '../../../../cluster/cluster';
import type { Entry } from '../../../../cluster/entry';
import type { BodyOf } from '../../../../cluster/object-kinds';
import type { Discovery } from '../../../../cluster/routes';
import type { Workload } from '../../../../cluster/workloads';
import type { LabelSelector } from '../../../../kube/core-shapes';
import { meetsAll, requirementsOf } from '../../../../kube/selector';
import { append, cached } from '../../../../util/collections';

export type PeerAuthentication = Entry<BodyOf<'PeerAuthentication'>>;
export type AuthorizationPolicy = Entry<BodyOf<'AuthorizationPolicy'>>;
type ByWorkload<T> = ReadonlyMap<Workload, readonly T[]>;

/** Where Istio's policies for the whole mesh go, unless the installation says otherwise. */
export const ROOT_NAMESPACE = 'istio-system';

/** Past this many of one kind on a pod, not all are kept, so that time grows no faster than the input. */
export const MOST_POLICIES = 100;

/** Which policies of Istio and Linkerd select which pods. */
export class MeshPolicies {
  readonly authentications: ByWorkload<PeerAuthentication>;
  readonly authorizations: ByWorkload<AuthorizationPolicy>;
  readonly servers: ByWorkload<Entry<BodyOf<'Server'>>>;
  /** The namespaces in which Linkerd authorizes some client. */
  readonly authorizingNamespaces: ReadonlySet<string>;

  constructor(
    cluster: Cluster,
    private readonly discovery: Discovery,
  ) {
    const selectorOf = ({ body }: PeerAuthentication | AuthorizationPolicy) => body.spec?.selector;
    // A policy with a target is for a gateway or a waypoint, which a scrape of a pod's address does not pass.
    const forPods = cluster
      .all('AuthorizationPolicy')
      .filter(({ body }) => !body.spec?.targetRef && !body.spec?.targetRefs);
    this.authentications = this.byWorkload(cluster.all('PeerAuthentication'), selectorOf, ROOT_NAMESPACE);
    this.authorizations = this.byWorkload(forPods, selectorOf, ROOT_NAMESPACE);
    const servers = cluster.all('Server').filter(({ body }) => body.spec?.podSelector);
    this.servers = this.byWorkload(servers, ({ body }) => body.spec?.podSelector);
    const authorizations = cluster.all('ServerAuthorization', 'AuthorizationPolicy.policy.linkerd.io');
    this.authorizingNamespaces = new Set(authorizations.map(({ namespace }) => namespace));
  }

  /** An object selects among the pods of its own namespace, and one in `rootNamespace` among all. */
  private byWorkload<T extends Entry>(
    entries: readonly T[],
    selectorOf: (entry: T) => LabelSelector | undefined,
    rootNamespace?: string,
  ): ByWorkload<T> {
    const { workloads } = this.discovery;
    const alike = new Map<string, T[]>();
    for (const entry of entries) append(alike, JSON.stringify([entry.namespace, selectorOf(entry)]), entry);
    const selected = new Map<Workload, T[]>();
    for (const group of alike.values()) {
      const [first] = group as [T];
      const requirements = requirementsOf(selectorOf(first));
      const scope = first.namespace === rootNamespace ? workloads.all : workloads.in(first.namespace);
      const kept = group.slice(0, MOST_POLICIES + 1);
      for (const workload of scope.candidates(requirements).filter(({ labels }) => meetsAll(requirements, labels))) {
        cached(selected, workload, (): T[] => []).push(...kept);
      }
    }
    return selected;
  }
}
