import { append, cached, gather, own, unique } from '../util/collections';
import { type Maybe, some } from '../util/maybe';
import type { Peer } from './core-shapes';
import { admits, type Destination, type Party, type TrafficRule } from './network-policy';
import { type KnownLabels, requirementsOf } from './selector';

/** The index key for a rule that names no single port, or whose peer requires no label value. */
const ANY = '*';

/** The rules of many policies in one namespace, indexed so that a connection is tested against few of them. */
export class TrafficRuleIndex {
  /** By port, then by a label key that the peer requires, then by its value. */
  private readonly byPort = new Map<number | string, Map<string, Map<string, TrafficRule[]>>>();

  constructor(
    rules: readonly TrafficRule[],
    private readonly namespace: string,
  ) {
    const distinct = new Map(rules.map((rule) => [JSON.stringify(rule), rule]));
    for (const rule of distinct.values()) this.add(rule);
  }

  admits(to: Destination, party?: Party): Maybe {
    const anyAdmits = (rules: readonly TrafficRule[] = []) =>
      some(rules, (rule) => admits(rule, this.namespace, to, party));
    const byKey = [to.port, ANY].flatMap((port) => [...(this.byPort.get(port) ?? [])]);
    const answer = some(byKey, ([key, byValue]) => anyAdmits(byValue.get(labelOf(party, key) ?? ANY)));
    if (answer !== false) return answer;

    // Where the party's value for a key is unknown, a rule under any value may admit it, but none is sure to.
    for (const [key, byValue] of byKey) {
      if (!isLabelUnknown(party, key)) continue;
      for (const rules of byValue.values()) if (anyAdmits(rules) !== false) return undefined;
    }
    return false;
  }

  private add(rule: TrafficRule): void {
    const ports = rule.ports?.map(({ port, endPort }) => (typeof port === 'number' && !endPort ? port : ANY));
    const labels = rule.peers?.length ? gather(rule.peers, requiredLabels) : [[ANY, ANY] as const];
    for (const port of ports?.length ? unique(ports) : [ANY]) {
      const byKey = cached(this.byPort, port, () => new Map());
      for (const [key, value] of labels) {
        const byValue = cached(byKey, key, () => new Map());
        append(byValue, value, rule);
      }
    }
  }
}

/** A party can match the peer only if it has one of these labels. Each key starts with `namespace ` or `pod `. */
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

function isLabelUnknown(party: Party | undefined, key: string): boolean {
  if (key === ANY || labelOf(party, key) !== undefined) return false;
  return !party || !!party.hostNetwork || !!labelsFor(party, key).isPartial;
}
