/**
 * Reads NetworkPolicies and Cilium's policies into one form. Sources for Cilium: Documentation/security/policy,
 * pkg/labelsfilter/filter.go and pkg/policy/api/rule_validation.go in cilium/cilium.
 */

import type { Entry } from '../../../cluster/entry';
import type { LabelSelector, NetworkPolicySpec, Peer, PolicyPort } from '../../../kube/core-shapes';
import type { CiliumSpec, CiliumTraffic } from '../../../kube/mesh-shapes';
import {
  type Direction,
  isolates,
  mayReachApiServer,
  type TrafficRule,
  trafficRulesOf,
} from '../../../kube/network-policy';
import { meets, type Requirement, requirementsOf, selects } from '../../../kube/selector';
import { NAMESPACE_NAME } from '../../../kube/well-known';
import { gather } from '../../../util/collections';

/** What one object says about one direction of some pods' traffic, in the terms of a NetworkPolicy. */
export interface Policy {
  readonly entry: Entry;
  readonly direction: Direction;
  /**
   * `isolate` closes the pods to any traffic that no rule of any policy admits. `allow` only adds rules, and `deny`
   * overrides every rule that allows.
   */
  readonly effect: 'isolate' | 'allow' | 'deny';
  readonly podSelector?: LabelSelector;
  /** Set where the policy is not bound to its own namespace. */
  readonly namespaceSelector?: LabelSelector;
  /** Set where the policy selects by something that we cannot see, or may not be in force. */
  readonly isInDoubt?: boolean;
  /** Set where it is for nodes, and so can apply only to pods on the host's network. */
  readonly isForNodes?: boolean;
  readonly rules: readonly TrafficRule[];
  readonly mayReachApiServer: boolean;
}

const DIRECTIONS = ['Ingress', 'Egress'] as const;

export function fromNetworkPolicy(entry: Entry<{ spec?: NetworkPolicySpec }>): Policy[] {
  const { spec = {} } = entry.body;
  return DIRECTIONS.filter((direction) => isolates(spec, direction)).map((direction) => ({
    entry,
    direction,
    effect: 'isolate',
    podSelector: spec.podSelector,
    rules: trafficRulesOf(spec, direction),
    mayReachApiServer: direction === 'Egress' && mayReachApiServer(spec),
  }));
}

const NAMESPACE_KEY = /^io\.(?:kubernetes\.pod\.namespace$|cilium\.k8s\.namespace\.labels\.(.+))/;
/** Labels that Cilium itself gives an endpoint, those that it leaves out of an identity, and those of other sources. */
const UNSURE_KEY =
  /^(io\.(cilium|kubernetes)|k8s\.io|pod-template-|controller-(revision|uid)|annotation|etcd_node)|^(?!app\.).*kubernetes\.io|:/;
const NEVER_A_POD = /^(host|remote-node|kube-apiserver|world(-ipv[46])?|health|ingress|init|none)$/;

/** A peer that may or may not be the far end, as a block of addresses is. */
const UNDECIDED: Peer = { ipBlock: { cidr: '' } };
/** No namespace has the empty name. */
const NO_NAMESPACE = { key: NAMESPACE_NAME, operator: 'In', values: [''] };
/** A peer that is not a pod, though it may be one on the host's network. */
export const NO_POD: Peer = { namespaceSelector: { matchExpressions: [NO_NAMESPACE] } };

/** Cilium enforces a NetworkPolicy differently: an `ipBlock` never matches a pod, and some labels are ignored. */
export function underCilium(policy: Policy): Policy {
  const asEnforced = (peer: Peer) => (peer.ipBlock || splitSelector(peer.podSelector).isInDoubt ? UNDECIDED : peer);
  const rules = policy.rules.map(({ ports, peers }) => ({ ports, peers: peers?.map(asEnforced) }));
  const { podSelector, isInDoubt } = splitSelector(policy.podSelector);
  return isInDoubt ? { ...policy, rules, podSelector, isInDoubt } : { ...policy, rules };
}

export function fromCiliumPolicy(entry: Entry<{ spec?: CiliumSpec; specs?: CiliumSpec[] }>): Policy[] {
  const specs = [entry.body.spec ?? [], entry.body.specs ?? []].flat();
  const traffic = specs.flatMap((one) => [one.ingress, one.ingressDeny, one.egress, one.egressDeny].flat());
  const isOdd =
    traffic.some((one) => one && !isPlain(one)) || specs.some((one) => one.nodeSelector && one.endpointSelector);
  return specs.flatMap((one) => DIRECTIONS.flatMap((direction) => ciliumPoliciesOf(entry, one, direction, isOdd)));
}

/** Whether every version of Cilium accepts the rule and reads it alike. A refused rule voids the whole object. */
function isPlain({ toPorts, icmps, authentication: _, ...ends }: CiliumTraffic): boolean {
  const [peers, ...others] = Object.values(ends);
  const ports = gather(toPorts ?? [], (one) => one.ports ?? [{}]);
  const isPort = ({ port, protocol = 'ANY' }: PolicyPort) =>
    typeof port === 'string' && /^(TCP|UDP|SCTP|ANY)$/.test(protocol);
  const isEntity = (name: string) => name === 'all' || name === 'cluster' || NEVER_A_POD.test(name);
  const entities = ends.fromEntities ?? ends.toEntities ?? [];
  return (
    !others.length && peers?.length !== 0 && !(icmps && toPorts) && ports.every(isPort) && entities.every(isEntity)
  );
}

function ciliumPoliciesOf(entry: Entry, spec: CiliumSpec, direction: Direction, isOdd: boolean): Policy[] {
  const isClusterWide = entry.kind.includes('Clusterwide');
  const key = direction === 'Ingress' ? 'ingress' : 'egress';
  const [allowed = [], denied = []] = [spec[key], spec[`${key}Deny`]];
  const isEmpty = !allowed.length && !denied.length;
  if (isEmpty && !spec.enableDefaultDeny?.[key]) return [];
  const { podSelector, namespaceSelector, isInDoubt } = splitSelector(spec.endpointSelector, isClusterWide);
  const isMisplaced =
    !isClusterWide && !selects(namespaceSelector, { labels: { [NAMESPACE_NAME]: entry.namespace }, isPartial: true });
  const policyOf = (effect: Policy['effect'], rules: readonly TrafficRule[]): Policy => ({
    entry,
    direction,
    effect,
    podSelector,
    namespaceSelector: isClusterWide ? namespaceSelector : undefined,
    isInDoubt: isInDoubt || isOdd || isEmpty || isMisplaced,
    isForNodes: !spec.endpointSelector,
    rules,
    mayReachApiServer: effect !== 'deny' && allowed.some((one) => !one.toEndpoints && !isForDns(one.toPorts)),
  });
  const rulesOf = (traffic: readonly CiliumTraffic[]) => gather(traffic, (one) => ciliumRulesOf(one, isClusterWide));
  // A condition of one rule may bind the traffic that another rule admits.
  const denials = rulesOf([...denied, ...allowed.filter(isConditional)]);
  const allowing = policyOf(spec.enableDefaultDeny?.[key] === false ? 'allow' : 'isolate', rulesOf(allowed));
  return denials.length ? [allowing, policyOf('deny', denials)] : [allowing];
}

/** Whether the rule has more than peers and ports, such as rules on requests, TLS or mutual authentication. */
function isConditional({ toPorts, authentication, fromRequires, toRequires }: CiliumTraffic): boolean {
  const hasMore = toPorts?.some((one) => Object.keys(one).some((key) => key !== 'ports'));
  return !!(hasMore || authentication || fromRequires || toRequires);
}

function isForDns(toPorts: CiliumTraffic['toPorts']): boolean {
  return !!toPorts?.every(({ ports }) => ports?.every(({ port }) => `${port}` === '53'));
}

/**
 * Splits a selector of Cilium, which holds the labels of both the pod and its namespace. A selector with no label of a
 * namespace means the policy's own namespace.
 */
function splitSelector(selector: LabelSelector | undefined, isClusterWide = false) {
  const [ofPod, ofNamespace]: [Requirement[], Requirement[]] = [[], []];
  let isInDoubt = false;
  for (const requirement of requirementsOf(selector)) {
    const key = requirement.key.replace(/^(k8s|any):/, '');
    const [isOfNamespace, label = NAMESPACE_NAME] = NAMESPACE_KEY.exec(key) ?? [];
    if (isOfNamespace) ofNamespace.push({ ...requirement, key: label });
    else if (key.startsWith('reserved:') && NEVER_A_POD.test(key.replace('reserved:', '')))
      ofNamespace.push(...(meets(requirement, {}) ? [] : [NO_NAMESPACE]));
    else if (UNSURE_KEY.test(key)) isInDoubt = true;
    else ofPod.push({ ...requirement, key });
  }
  const asSelector = (matchExpressions: Requirement[]) => ({ matchExpressions }) as LabelSelector;
  const namespaceSelector = isClusterWide || ofNamespace.length ? asSelector(ofNamespace) : undefined;
  return { podSelector: asSelector(ofPod), namespaceSelector, isInDoubt };
}

/** An empty rule of Cilium admits nothing, unlike one of a NetworkPolicy. */
function ciliumRulesOf(traffic: CiliumTraffic, isClusterWide: boolean): TrafficRule[] {
  const { toPorts = [], icmps, authentication: _, ...ends } = traffic;
  const peers = Object.keys(ends).length ? peersOf(ends, isClusterWide) : undefined;
  if (!toPorts.length && (!peers || icmps?.length)) return [];
  const isEveryone = [ends.fromEntities, ends.toEntities].some((entities) => entities?.includes('all'));
  const admitted = isConditional(traffic) || peers?.length === 0 ? [UNDECIDED] : isEveryone ? undefined : peers;
  return (toPorts.length ? toPorts : [{}]).map(({ ports }) => ({ ports: ports?.map(asPolicyPort), peers: admitted }));
}

function peersOf(ends: CiliumTraffic, isClusterWide: boolean): Peer[] {
  const { fromEndpoints, toEndpoints, fromEntities, toEntities, toServices, ...outside } = ends;
  return [
    ...(fromEndpoints ?? toEndpoints ?? []).map((selector) => {
      const { isInDoubt, ...peer } = splitSelector(selector, isClusterWide);
      return isInDoubt ? UNDECIDED : peer;
    }),
    ...(fromEntities ?? toEntities ?? []).map((entity) => (entity === 'cluster' ? { namespaceSelector: {} } : NO_POD)),
    ...(toServices?.length ? [UNDECIDED] : []),
    // Addresses, nodes and DNS names never select a pod that Cilium manages.
    ...(Object.keys(outside).length ? [NO_POD] : []),
  ];
}

/** Cilium writes a port's number as text, and 0 means every port. */
function asPolicyPort({ port = 0, endPort, protocol = 'ANY' }: PolicyPort): PolicyPort {
  const number = /^\d+$/.test(`${port}`) ? Number(port) : port;
  return { port: number || undefined, endPort: endPort || undefined, protocol: protocol === 'ANY' ? 'TCP' : protocol };
}
