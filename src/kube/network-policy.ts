/** Which connections the rules of NetworkPolicies admit, and an index of those rules. */

import { append, cached, gather, increment, own, unique } from '../util/collections';
import { both, type Maybe, sameNamespace, some } from '../util/maybe';
import { ANYTHING } from '../util/placeholder';
import { isTcp } from './address';
import type { ContainerPort, NetworkPolicySpec, Peer, PolicyPort } from './core-shapes';
import { type KnownLabels, requirementsOf, selects } from './selector';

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

export function trafficRulesOf({ ingress = [], egress = [] }: NetworkPolicySpec, direction: Direction): TrafficRule[] {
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

/** The index key for a rule that names no single port, or whose peer requires no label value. */
const ANY = '*';

/** A label that a peer requires, with the values that it allows. The key starts with `namespace ` or `pod `. */
type RequiredLabel = readonly [key: string, values: readonly string[]];

/** The rules of many policies in one namespace, indexed so that a connection is tested against few of them. */
export class TrafficRuleIndex {
  /** By port, then by a label key that the peer requires, then by its value. */
  private readonly byPort = new Map<number | string, Map<string, Map<string, TrafficRule[]>>>();

  constructor(
    rules: readonly TrafficRule[],
    private readonly namespace: string,
  ) {
    const distinct = new Map(gather(rules, onePerPeer).map((rule) => [JSON.stringify(rule), rule]));
    const choices = [...distinct.values()].map((rule) => ({ rule, labels: requiredLabels(rule.peers?.[0]) }));
    const uses = new Map<string, number>();
    for (const label of gather(choices, ({ labels }) => labels.map(String))) increment(uses, label);
    // Many peers may require the same label, so each rule is filed under the rarest of its labels.
    const usesOf = (label: RequiredLabel) => uses.get(String(label)) ?? 0;
    for (const { rule, labels } of choices) this.add(rule, labels.sort((a, b) => usesOf(a) - usesOf(b))[0]);
  }

  admits(to: Destination, party?: Party): Maybe {
    const anyAdmits = (rules: readonly TrafficRule[] = []) =>
      some(rules, (rule) => admits(rule, this.namespace, to, party));
    const byKey = [to.port, ANY].flatMap((port) => [...(this.byPort.get(port) ?? [])]);
    return some(byKey, ([key, byValue]) => {
      const value = key === ANY ? ANY : labelOf(party, key);
      if (value !== ANYTHING) return value !== undefined && anyAdmits(byValue.get(value));
      // Where the party's value is unknown, any rule under this key may admit the party, but none is certain to.
      for (const rules of byValue.values()) if (anyAdmits(rules) !== false) return undefined;
      return false;
    });
  }

  private add(rule: TrafficRule, [key, values]: RequiredLabel = [ANY, [ANY]]): void {
    const ports = rule.ports?.map(({ port, endPort }) => (typeof port === 'number' && !endPort ? port : ANY));
    for (const port of ports?.length ? unique(ports) : [ANY]) {
      const byKey = cached(this.byPort, port, () => new Map());
      const byValue = cached(byKey, key, () => new Map());
      for (const value of values) append(byValue, value, rule);
    }
  }
}

function onePerPeer(rule: TrafficRule): TrafficRule[] {
  return rule.peers?.length ? rule.peers.map((peer) => ({ ...rule, peers: [peer] })) : [rule];
}

function requiredLabels({ namespaceSelector, podSelector }: Peer = {}): RequiredLabel[] {
  return Object.entries({ namespace: namespaceSelector, pod: podSelector }).flatMap(([owner, selector]) =>
    requirementsOf(selector)
      .filter(({ operator }) => operator === 'In')
      .map(({ key, values }) => [`${owner} ${key}`, values] as const),
  );
}

/** The party's value for the key of a `RequiredLabel`. It is a placeholder if the input does not show it. */
function labelOf(party: Party | undefined, key: string): string | undefined {
  if (!party || party.hostNetwork) return ANYTHING;
  const { labels, isPartial } = key.startsWith('pod ') ? party.podLabels : party.namespaceLabels;
  return own(labels, key.slice(key.indexOf(' ') + 1)) ?? (isPartial ? ANYTHING : undefined);
}
