import { append, cached, gather, own, unique } from '../util/collections';
import { type Maybe, some } from '../util/maybe';
import type { Peer } from './core-shapes';
import { admits, type Destination, type Party, type TrafficRule } from './network-policy';
import { type KnownLabels, requirementsOf } from './selector';

/** Stands for a port or a peer that cannot be looked up. */
const ANY = '*';

/** The rules of many policies in one namespace, filed so that a connection meets only those that may be for it. */
export class TrafficRuleIndex {
  /** By port, then by a label key that the peer requires, then by its value. */
  private readonly filed = new Map<number | string, Map<string, Map<string, TrafficRule[]>>>();

  constructor(
    rules: readonly TrafficRule[],
    private readonly namespace: string,
  ) {
    for (const rule of new Map(rules.map((one) => [JSON.stringify(one), one])).values()) {
      const ports = rule.ports?.map(({ port, endPort }) => (typeof port === 'number' && !endPort ? port : ANY));
      const labels = rule.peers?.length ? gather(rule.peers, requiredLabels) : [[ANY, ANY] as const];
      for (const port of ports?.length ? unique(ports) : [ANY]) {
        const byKey = cached(this.filed, port, () => new Map());
        for (const [key, value] of labels) {
          const byValue = cached(byKey, key, () => new Map());
          append(byValue, value, rule);
        }
      }
    }
  }

  admits(to: Destination, party?: Party): Maybe {
    const test = (rules: readonly TrafficRule[] = []) => some(rules, (rule) => admits(rule, this.namespace, to, party));
    const shelves = [to.port, ANY].flatMap((port) => [...(this.filed.get(port) ?? [])]);
    const answer = some(shelves, ([key, byValue]) => test(byValue.get(labelOf(party, key) ?? ANY)));
    if (answer !== false) return answer;

    // A rule for a label that the party may or may not have cannot be sure, so the first that may fit settles it.
    for (const [key, byValue] of shelves) {
      if (key === ANY || labelOf(party, key) !== undefined || (party && !isOpen(party, key))) continue;
      for (const rules of byValue.values()) if (test(rules) !== false) return undefined;
    }
    return false;
  }
}

/** Labels of which a party must have one to be this peer, with `namespace ` or `pod ` before each key. */
function requiredLabels({ namespaceSelector, podSelector }: Peer): (readonly [string, string])[] {
  for (const [owner, selector] of Object.entries({ namespace: namespaceSelector, pod: podSelector })) {
    const required = requirementsOf(selector).find(({ operator }) => operator === 'In');
    if (required) return required.values.map((value) => [`${owner} ${required.key}`, value] as const);
  }
  return [[ANY, ANY]];
}

function labelsFor(party: Party, key: string): KnownLabels {
  return key.startsWith('pod ') ? party.podLabels : party.namespaceLabels;
}

function labelOf(party: Party | undefined, key: string): string | undefined {
  if (!party || party.hostNetwork || key === ANY) return undefined;
  return own(labelsFor(party, key).labels, key.slice(key.indexOf(' ') + 1));
}

function isOpen(party: Party, key: string): boolean {
  return !!(party.hostNetwork || labelsFor(party, key).isPartial);
}
