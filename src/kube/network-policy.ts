import { both, type Maybe, sameNamespace, some } from '../util/maybe';
import { isTcp } from './address';
import type { ContainerPort, NetworkPolicySpec, Peer, PolicyPort } from './core-shapes';
import { type KnownLabels, selects } from './selector';

export type Direction = 'Ingress' | 'Egress';

/** The far end of a connection, seen from the pod that a policy selects. */
export interface Party {
  readonly namespace: string;
  readonly namespaceLabels: KnownLabels;
  readonly podLabels: KnownLabels;
  readonly hostNetwork?: boolean;
}

/** A TCP port on the destination pod, and the ports that pod declares. */
export interface Destination {
  readonly port: number;
  readonly declared: readonly ContainerPort[];
}

const UNKNOWN_LABELS: KnownLabels = { labels: {}, isPartial: true };

export function isolates(spec: NetworkPolicySpec, direction: Direction): boolean {
  if (spec.policyTypes?.length) return spec.policyTypes.includes(direction);
  return direction === 'Ingress' || !!spec.egress?.length;
}

export interface TrafficRule {
  readonly ports?: readonly PolicyPort[];
  readonly peers?: readonly Peer[];
}

export function rulesOf({ ingress = [], egress = [] }: NetworkPolicySpec, direction: Direction): TrafficRule[] {
  return direction === 'Ingress'
    ? ingress.map(({ ports, from }) => ({ ports, peers: from }))
    : egress.map(({ ports, to }) => ({ ports, peers: to }));
}

export function coversDestination({ ports }: TrafficRule, to: Destination): boolean {
  return !ports?.length || ports.some((port) => coversPort(port, to));
}

/** Whether a rule of a policy in `namespace` allows the connection. Leave `party` out if the far end is unknown. */
export function admits(rule: TrafficRule, namespace: string, to: Destination, party?: Party): Maybe {
  if (!coversDestination(rule, to)) return false;
  return !rule.peers?.length || some(rule.peers, (peer) => coversParty(peer, namespace, party));
}

/** Whether a policy has an egress rule that can reach the API server, whose address no manifest states. */
export function mayReachApiServer(spec: NetworkPolicySpec): boolean {
  const isApiPort = (entry: PolicyPort) => [443, 6443, 8443].some((port) => coversPort(entry, { port, declared: [] }));
  return (spec.egress ?? []).some(
    ({ ports, to }) => (!ports?.length || ports.some(isApiPort)) && (!to?.length || to.some((peer) => peer.ipBlock)),
  );
}

function coversPort({ port, endPort, protocol = 'TCP' }: PolicyPort, to: Destination): boolean {
  if (protocol !== 'TCP') return false;
  if (typeof port === 'string') {
    return to.declared.some((p) => p.name === port && p.containerPort === to.port && isTcp(p));
  }
  return port === undefined || (to.port >= port && to.port <= (endPort ?? port));
}

function coversParty({ ipBlock, namespaceSelector, podSelector }: Peer, namespace: string, party?: Party): Maybe {
  if (ipBlock) return ipBlock.cidr === '0.0.0.0/0' && !ipBlock.except?.length ? true : undefined;
  // Whether selectors see a pod on the host's network is left to the network plugin.
  if (party?.hostNetwork) return undefined;
  const inNamespace = namespaceSelector
    ? selects(namespaceSelector, party?.namespaceLabels ?? UNKNOWN_LABELS)
    : party && sameNamespace(namespace, party.namespace);
  return both(inNamespace, selects(podSelector, party?.podLabels ?? UNKNOWN_LABELS));
}
