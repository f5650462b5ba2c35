import type { Entry } from '../../../cluster/entry';
import type { LabelSelector, NetworkPolicySpec } from '../../../kube/core-shapes';
import { type Direction, isolates, mayReachApiServer, rulesOf, type TrafficRule } from '../../../kube/network-policy';

/** What one object says about one direction of some pods' traffic, in the terms of a NetworkPolicy. */
export interface Policy {
  readonly entry: Entry;
  readonly direction: Direction;
  /** `isolate` admits only what some rule of some policy does. `allow` adds rules to those, and `deny` beats them all. */
  readonly effect: 'isolate' | 'allow' | 'deny';
  readonly podSelector?: LabelSelector;
  /** Set where the policy is not bound to its own namespace. */
  readonly namespaceSelector?: LabelSelector;
  /** Set where it selects by something that we cannot see, too. */
  readonly isInDoubt?: boolean;
  readonly rules: readonly TrafficRule[];
  readonly mayReachApiServer: boolean;
}

export const DIRECTIONS = ['Ingress', 'Egress'] as const;

export function fromNetworkPolicy(entry: Entry<{ spec?: NetworkPolicySpec }>): Policy[] {
  const { spec = {} } = entry.body;
  return DIRECTIONS.filter((direction) => isolates(spec, direction)).map((direction) => ({
    entry,
    direction,
    effect: 'isolate',
    podSelector: spec.podSelector,
    rules: rulesOf(spec, direction),
    mayReachApiServer: direction === 'Egress' && mayReachApiServer(spec),
  }));
}
