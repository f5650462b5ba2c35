import { createHash } from 'node:crypto';
import type { Maybe } from './maybe';
import type { Relabeling } from './monitor-shapes';
import { ANYTHING, isKnown, SOME_NAME } from './placeholder';
import { escapeRegex, Regex } from './regex';

/** The labels that discovery attaches on request, none of which a manifest determines. */
const ATTACHED = /^__meta_kubernetes_(node|namespace)_./;
/** Longer values can only come from rules that feed on their own output. */
const MAX_VALUE = 65_536;

export interface Relabeled {
  readonly kept: Maybe;
  /** The index of the rule that drops the labels, or may. */
  readonly rule?: number;
  /** What that rule read. */
  readonly input?: string;
}

export function actionOf(rule: Relabeling): string {
  return (rule.action || 'replace').toLowerCase();
}

/** Applies rules to `labels` in place, as Prometheus does. Values may hold placeholders. */
export function relabel(labels: Map<string, string>, rules: readonly Relabeling[], mayHaveAttached = true): Relabeled {
  let result: Relabeled = { kept: true };
  for (const [index, rule] of rules.entries()) {
    const read = (name: string) => labels.get(name) ?? (mayHaveAttached && ATTACHED.test(name) ? ANYTHING : '');
    const input = (rule.sourceLabels ?? []).map(read).join(rule.separator ?? ';');
    const kept = apply(labels, rule, input.length > MAX_VALUE ? ANYTHING : input);
    if (kept === false) return { kept, rule: index, input };
    if (kept === undefined && result.kept) result = { kept, rule: index, input };
  }
  return result;
}

function apply(labels: Map<string, string>, rule: Relabeling, input: string): Maybe {
  const { targetLabel = '', replacement = '$1' } = rule;
  const regex = Regex.of(rule.regex || '(.*)');
  const set = (name: string, value: string) => {
    if (value) labels.set(name, value.length > MAX_VALUE ? ANYTHING : value);
    else labels.delete(name);
  };
  const action = actionOf(rule);
  switch (action) {
    case 'keep':
    case 'drop': {
      const matches = regex.test(input);
      return matches === undefined ? undefined : matches === (action === 'keep');
    }
    case 'keepequal':
    case 'dropequal': {
      const other = labels.get(targetLabel) ?? '';
      const isEqual = isKnown(input + other)
        ? input === other
        : Regex.of(sameAs(input, other)).test(isKnown(input) ? other : input);
      return isEqual === undefined || !(isKnown(input) || isKnown(other))
        ? undefined
        : isEqual === (action === 'keepequal');
    }
    case 'replace': {
      const matches = regex.test(input);
      if (matches === false) return true;
      const value = matches ? regex.expand(input, replacement) : ANYTHING;
      set(matches ? regex.expand(input, targetLabel) : targetLabel, value);
      return true;
    }
    case 'lowercase':
    case 'uppercase':
      set(targetLabel, action === 'lowercase' ? input.toLowerCase() : isKnown(input) ? input.toUpperCase() : ANYTHING);
      return true;
    case 'hashmod': {
      const hash = createHash('md5').update(input).digest().readBigUInt64BE(8);
      set(targetLabel, isKnown(input) || rule.modulus === 1 ? String(hash % BigInt(rule.modulus || 1)) : SOME_NAME);
      return true;
    }
    default: {
      let isSure = true;
      for (const [name, value] of [...labels]) {
        const matches = regex.test(name);
        if (matches === undefined) isSure = false;
        else if (action === 'labelmap') matches && set(regex.expand(name, replacement), value);
        else if (matches === (action === 'labeldrop')) labels.delete(name);
      }
      return isSure || undefined;
    }
  }
}

/** A regex for whichever of the two values is known. */
function sameAs(a: string, b: string): string {
  return `(?:${escapeRegex(isKnown(a) ? a : b)})`;
}
