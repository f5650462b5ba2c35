/**
 * Reads NetworkPolicies and Cilium's policies into one form. Source for Cilium: Documentation/security/policy in
 * cilium/cilium.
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
import { meets, type Requirement, requirementsOf } from '../../../kube/selector';
import { NAMESPACE_NAME } from '../../../kube/well-known';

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
  /** Set where the policy also selects by something that we cannot see. */
  readonly isInDoubt?: boolean;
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
/** Labels that Cilium itself gives an endpoint, such as its account and its cluster. */
const CILIUM_KEY = /^io\.cilium\./;

/** A peer that may or may not be the far end, as a block of addresses is. */
const UNDECIDED: Peer = { ipBlock: { cidr: '' } };
/** No namespace has the empty name. */
const NO_NAMESPACE = { key: NAMESPACE_NAME, operator: 'In', values: [''] };
/** A peer that is no pod, though it may be one on the host's network. */
const NO_POD: Peer = { namespaceSelector: { matchExpressions: [NO_NAMESPACE] } };

export function fromCiliumPolicy(entry: Entry<{ spec?: CiliumSpec; specs?: CiliumSpec[] }>): Policy[] {
  const { spec, specs = [] } = entry.body;
  // A spec with no endpoint selector is for nodes.
  const forPods = [spec, ...specs].filter((one): one is CiliumSpec => !!one?.endpointSelector);
  return forPods.flatMap((one) => DIRECTIONS.flatMap((direction) => ciliumPoliciesOf(entry, one, direction)));
}

function ciliumPoliciesOf(entry: Entry, spec: CiliumSpec, direction: Direction): Policy[] {
  const isClusterWide = entry.kind.includes('Clusterwide');
  const key = direction === 'Ingress' ? 'ingress' : 'egress';
  const [allowed = [], denied = []] = [spec[key], spec[`${key}Deny`]];
  if (!allowed.length && !denied.length) return [];
  const { podSelector, namespaceSelector, isInDoubt } = splitSelector(spec.endpointSelector, isClusterWide);
  const policyOf = (effect: Policy['effect'], traffic: readonly CiliumTraffic[]): Policy => ({
    entry,
    direction,
    effect,
    podSelector,
    namespaceSelector: isClusterWide ? namespaceSelector : undefined,
    isInDoubt,
    rules: traffic.flatMap((one) => ciliumRulesOf(one, isClusterWide)),
    mayReachApiServer:
      effect !== 'deny' && traffic.some(({ toEndpoints, toPorts }) => !toEndpoints && !isForDns(toPorts)),
  });
  const allowing = policyOf(spec.enableDefaultDeny?.[key] === false ? 'allow' : 'isolate', allowed);
  return denied.length ? [allowing, policyOf('deny', denied)] : [allowing];
}

function isForDns(toPorts: CiliumTraffic['toPorts']): boolean {
  return !!toPorts?.every(({ ports }) => ports?.every(({ port }) => `${port}` === '53'));
}

/**
 * Splits a selector of Cilium, which holds the labels of both the pod and its namespace. A selector with no label of a
 * namespace means the policy's own namespace.
 */
function splitSelector(selector: LabelSelector | undefined, isClusterWide: boolean) {
  const [ofPod, ofNamespace]: [Requirement[], Requirement[]] = [[], []];
  let isInDoubt = false;
  for (const requirement of requirementsOf(selector)) {
    const key = requirement.key.replace(/^(k8s|any):/, '');
    const [isOfNamespace, label = NAMESPACE_NAME] = NAMESPACE_KEY.exec(key) ?? [];
    if (isOfNamespace) ofNamespace.push({ ...requirement, key: label });
    else if (key.startsWith('reserved:')) ofNamespace.push(...(meets(requirement, {}) ? [] : [NO_NAMESPACE]));
    else if (CILIUM_KEY.test(key)) isInDoubt = true;
    else ofPod.push({ ...requirement, key });
  }
  const asSelector = (matchExpressions: Requirement[]) => ({ matchExpressions }) as LabelSelector;
  const namespaceSelector = isClusterWide || ofNamespace.length ? asSelector(ofNamespace) : undefined;
  return { podSelector: asSelector(ofPod), namespaceSelector, isInDoubt };
}

/** An empty rule of Cilium admits nothing, unlike one of a NetworkPolicy. */
function ciliumRulesOf(traffic: CiliumTraffic, isClusterWide: boolean): TrafficRule[] {
  const { toPorts = [], icmps, authentication, ...ends } = traffic;
  const peers = Object.keys(ends).length ? peersOf(ends, isClusterWide) : undefined;
  if (peers?.length === 0 || (!toPorts.length && (!peers || icmps?.length))) return [];
  const isEveryone = [ends.fromEntities, ends.toEntities].some((entities) => entities?.includes('all'));
  const admitted = isEveryone ? undefined : peers;
  return (toPorts.length ? toPorts : [{}]).map(({ ports, rules }) => {
    // Rules on HTTP requests and on mutual authentication are not evaluated, so their peers stay undecided.
    const isConditional = Object.keys(rules ?? {}).length > 0 || authentication?.mode === 'required';
    return { ports: ports?.map(asPolicyPort), peers: isConditional ? [UNDECIDED] : admitted };
  });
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

/** Cilium writes a port's number as text, and 0 stands for every port. */
function asPolicyPort({ port = 0, endPort, protocol = 'ANY' }: PolicyPort): PolicyPort {
  const number = /^\d+$/.test(`${port}`) ? Number(port) : port;
  return { port: number || undefined, endPort: endPort || undefined, protocol: protocol === 'ANY' ? 'TCP' : protocol };
}
