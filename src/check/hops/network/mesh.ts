/**
 * What the service meshes have in common, and which of their policies select which pods. No test runs a mesh, so a
 * scrape passes or fails only in a few plain cases, and any doubt makes it `unknown`. Each mesh is assumed to be
 * installed with its defaults, and a collector whose Namespace is not in the input to be outside the mesh.
 */

import type { Cluster } from '../../../cluster/cluster';
import { matching } from '../../../cluster/discovery';
import { type Entry, NO_LABELS } from '../../../cluster/entry';
import type { Place } from '../../../cluster/place';
import type { Workload } from '../../../cluster/workloads';
import type { LabelSelector, Labels } from '../../../kube/core-shapes';
import type { Party } from '../../../kube/network-policy';
import { type NamespacedIndex, requirementsOf } from '../../../kube/selector';
import { append, cached, gather } from '../../../util/collections';
import type { Maybe } from '../../../util/maybe';
import { assuming, fail, type Outcome, PASS, SETTLE, suspect, unknown } from '../../results/outcome';
import { perIndex } from '../../scrape/cluster-index';
import type { ScrapeContext } from '../../scrape/scrape-context';
import type { PodTarget } from '../../scrape/target';
import { partyOf, policiesOf } from './policies';
import { RULES } from './rules';

/** A service mesh, which puts a proxy in front of a pod. */
export interface Mesh {
  readonly name: string;
  /** Matches the names and numbers of the proxy's container and ports, which are added at admission. */
  readonly proxyNames: RegExp;
  /** Matches the keys of the mesh's labels and annotations. */
  readonly settings: RegExp;
  /** Match the `key=value` of the settings that we read, and of those that cannot affect a scrape. */
  readonly understood: readonly RegExp[];
  /** Whether the pods get a proxy of this mesh. */
  hasProxy(end: MeshEnd): Maybe;
  /** Whether the pods are in the mesh. With `port`, whether traffic to that port goes through the mesh. */
  intercepts(end: MeshEnd, port?: number): Maybe;
  /** Whether the mesh points the `prometheus.io` annotations of a pod at the pod's proxy. */
  mergesMetrics?(workload: Workload): boolean;
  /** Evaluates the mesh's policies. `from` is given only for a collector in the mesh. */
  rule(scrape: ScrapeContext, target: PodTarget, to: MeshEnd, from?: MeshEnd): Ruling;
}

/** What becomes of a scrape on its way to the program. */
export interface Passage {
  readonly outcome: Outcome;
  /**
   * What a mesh's proxy does with the scrape, beyond letting it through:
   *
   * - `ends-tls`: it may answer the TLS handshake, so the program's own scheme says nothing.
   * - `is-target`: the port is the proxy's own.
   * - `fetches-metrics`: it decides where the request goes, so no setting of the program counts.
   */
  readonly meshRole?: 'ends-tls' | 'is-target' | 'fetches-metrics';
  /** Whether the scrape may travel between two proxies, on a port of the mesh's own. */
  readonly isTunneled?: boolean;
}

/** The pods at one end of a scrape. */
export interface MeshEnd {
  readonly party: Party;
  readonly annotations: Labels;
  readonly namespaceAnnotations: Labels;
  /** The name of a mesh's proxy that is among their containers already. */
  readonly proxy?: string;
}

export function targetEnd(cluster: Cluster, workload: Workload): MeshEnd {
  const proxy = workload.containers.find(({ name }) => name === 'istio-proxy' || name === 'linkerd-proxy')?.name;
  return endOf(cluster, partyOf(cluster, workload), workload.annotations, proxy);
}

function endOf(cluster: Cluster, party: Party, annotations = NO_LABELS, proxy?: string): MeshEnd {
  const namespaceAnnotations = cluster.get('Namespace', '', party.namespace)?.annotations ?? NO_LABELS;
  return { party, annotations, namespaceAnnotations, proxy };
}

/** What a mesh's policies say about one scrape. With no refusal and no doubt, they let it through. */
export interface Ruling extends Pick<Passage, 'meshRole'> {
  readonly refusal?: { readonly because: string; readonly fix: string; readonly at: Place; readonly isGuess?: boolean };
  readonly doubt?: string | false;
}

/** Returns undefined if the mesh does not affect the scrape. */
export function passageThrough(mesh: Mesh, scrape: ScrapeContext, target: PodTarget): Passage | undefined {
  const { index, collector } = scrape;
  const { cluster } = index;
  const { workload } = target.route;
  const to = targetEnd(cluster, workload);
  const from = collector && endOf(cluster, policiesOf(index).collectorParty(collector), collector.pods.annotations);
  const [isMeshed, isCollectorMeshed] = [mesh.intercepts(to, target.port), from && mesh.intercepts(from)];
  if (isMeshed === false && !isCollectorMeshed) return undefined;

  const ruling = isMeshed === false ? {} : mesh.rule(scrape, target, to, isCollectorMeshed ? from : undefined);
  const ofCollector = isCollectorMeshed && `the proxy of ${collector?.id} may reroute the request`;
  const doubt = ruling.doubt || ofCollector || unreadSetting(mesh, to);
  // A proxy that the manifest itself declares may be a gateway, and a proxy may exempt what comes from its own node.
  const isPlain = isCollectorMeshed === false && !!collector?.entry && !collector.pods.hostNetwork && !to.proxy;
  const outcome = outcomeOf(mesh.name, cluster, target, { ...ruling, doubt, isMeshed, isPlain });
  return outcome && { outcome, meshRole: ruling.meshRole, isTunneled: isMeshed !== false && isCollectorMeshed };
}

type Case = Ruling & { readonly isMeshed: Maybe; readonly isPlain: boolean };

function outcomeOf(mesh: string, cluster: Cluster, target: PodTarget, { refusal, doubt, isMeshed, isPlain }: Case) {
  const { id, namespace } = target.route.workload;
  const subject = `the scrape of ${id} on port ${target.port}`;
  if (refusal && isMeshed) {
    const { because, fix, at, isGuess } = refusal;
    const problem = (claim: string, caveat = '') =>
      RULES['mesh-refuses'](`${mesh} ${claim} ${subject}: ${because}${caveat}`, fix);
    if (isPlain && cluster.isComplete && !doubt && !isGuess) return fail(problem('refuses'), at);
    return suspect(problem('is likely to refuse', doubt ? `; however, ${doubt}` : ''), at, SETTLE.scrape);
  }
  if (doubt) return unknown(`${mesh} may affect ${subject}: ${doubt}`, SETTLE.scrape);
  const settle = cluster.namespaceLabels(namespace).isPartial ? SETTLE.namespaceObject : SETTLE.scrape;
  if (refusal) return unknown(`${mesh} may refuse ${subject}, if the pods are in the mesh`, settle);
  const assumption = `no ${mesh} policy outside the input refuses the scrape of ${id}`;
  return isMeshed && !cluster.isComplete ? assuming(PASS, [assumption]) : undefined;
}

function unreadSetting({ settings, understood }: Mesh, { party, annotations, namespaceAnnotations }: MeshEnd) {
  const all = [party.podLabels.labels, annotations, party.namespaceLabels.labels, namespaceAnnotations];
  const unread = gather(all, (one) => Object.entries(one)).find(
    ([key, value]) => settings.test(key) && !understood.some((one) => one.test(`${key}=${value}`)),
  );
  return unread && `the setting ${unread[0]} of the pods or their Namespace is not evaluated`;
}

/** Whether a list such as `80,9000-9100` has the port. */
export function listsPort(list: string | undefined, port: number): boolean {
  return !!list?.split(',').some((item) => {
    const [from = 0, to = from] = item.split('-').map(Number);
    return from <= port && port <= to;
  });
}

/** Where Istio's policies for the whole mesh go, unless the installation says otherwise. */
export const ROOT_NAMESPACE = 'istio-system';

/** Past this many policies of one kind on a pod, not all are kept, so that time grows no faster than the input. */
export const MOST_POLICIES = 100;

/** The policies of Istio and Linkerd that select each workload. */
export const meshPoliciesOf = perIndex(({ cluster, discovery: { workloads } }) => {
  const selectorOf = ({ body }: Entry<{ spec?: { selector?: LabelSelector } }>) => body.spec?.selector;
  // A policy with a target is for a gateway or a waypoint, which a scrape of a pod's address does not pass.
  const forPods = cluster
    .all('AuthorizationPolicy')
    .filter(({ body }) => !body.spec?.targetRef && !body.spec?.targetRefs);
  const servers = cluster.all('Server').filter(({ body }) => body.spec?.podSelector);
  const ofLinkerd = cluster.all('ServerAuthorization', 'AuthorizationPolicy.policy.linkerd.io');
  const sidecars = cluster.all('Sidecar').filter(({ body }) => body.spec?.ingress);
  const filters: Entry[] = cluster.all('RequestAuthentication', 'WasmPlugin', 'EnvoyFilter');
  const config = cluster.get('ConfigMap', ROOT_NAMESPACE, 'istio');
  if (config?.body.data?.mesh?.match(/rootNamespace: (?!"?istio-system)/)) filters.push(config);
  return {
    /** For each namespace, an object that changes what Istio's sidecars do with a request. */
    extensions: new Map([...filters, ...sidecars].map((entry) => [entry.namespace, entry])),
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
