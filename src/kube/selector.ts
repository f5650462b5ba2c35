/** Label selectors: what they select, how they are shown, and an index that finds their matches quickly. */

import { append, cached, gather, memoized, own, unique } from '../util/collections';
import { every, type Maybe } from '../util/maybe';
import type { LabelSelector, Labels } from './core-shapes';
import { LABEL_KEY, LABEL_VALUE, sanitizeLabelName } from './names';

/** One condition of a selector. `matchLabels` entries become `In`. */
export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** An object's labels, as far as they are known. With `isPartial`, the object may have others too. */
export interface KnownLabels {
  readonly labels: Labels;
  readonly isPartial?: boolean;
}

export function requirementsOf(selector: LabelSelector | undefined): Requirement[] {
  const { matchLabels = {}, matchExpressions = [] } = selector ?? {};
  const requirements = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  for (const { key = '', operator = '', values = [] } of matchExpressions) requirements.push({ key, operator, values });
  return requirements;
}

function applyOperator(operator: string, isPresent: boolean, isListed: boolean): boolean {
  if (operator === 'In') return isListed;
  if (operator === 'NotIn') return !isListed;
  return operator === 'Exists' ? isPresent : operator === 'DoesNotExist' && !isPresent;
}

/** A requirement as Kubernetes evaluates it. */
export function meets({ key, operator, values }: Requirement, labels: Labels): boolean {
  const value = own(labels, key);
  return applyOperator(operator, value !== undefined, value !== undefined && values.includes(value));
}

export function meetsAll(requirements: readonly Requirement[], labels: Labels): boolean {
  return requirements.every((requirement) => meets(requirement, labels));
}

/** A requirement as the operator evaluates it: through relabeling, where keys are sanitised and `.` is a wildcard. */
export function meetsAsRelabeling({ key, operator, values }: Requirement, labels: Labels): boolean {
  let value = own(labels, key);
  if (value === undefined) {
    const name = sanitizeLabelName(key);
    value = Object.entries(labels).find(([k]) => k.length === key.length && sanitizeLabelName(k) === name)?.[1];
  }
  const isListed = value !== undefined && values.some((one) => one === value || one === masked(value, one));
  return applyOperator(operator, value !== undefined, isListed);
}

/** The value with a dot wherever the pattern has one. It equals the pattern if the pattern matches the value. */
function masked(value: string, pattern: string): string {
  if (value.length !== pattern.length || !pattern.includes('.')) return value;
  return value.replace(/./gs, (character, i) => (pattern[i] === '.' ? '.' : character));
}

export function selects(selector: LabelSelector | undefined, { labels, isPartial }: KnownLabels): Maybe {
  return every(requirementsOf(selector), (r) =>
    isPartial && !Object.hasOwn(labels, r.key) ? undefined : meets(r, labels),
  );
}

export const isLabelKey = memoized(LABEL_KEY.test);

/** Why Kubernetes cannot parse the selector, if it cannot. */
export function selectorDefect(requirements: readonly Requirement[]): string | undefined {
  for (const { key, operator, values } of requirements) {
    const takesValues = operator === 'In' || operator === 'NotIn';
    if (!takesValues && operator !== 'Exists' && operator !== 'DoesNotExist') {
      return `operator "${operator}" is not In, NotIn, Exists or DoesNotExist`;
    }
    if (takesValues !== values.length > 0) return `${operator} on ${key} ${takesValues ? 'needs' : 'takes no'} values`;
    if (!isLabelKey(key)) return `"${key}" is not a label key`;
    const bad = values.find((value) => !LABEL_VALUE.test(value));
    if (bad !== undefined) return `"${bad}" is not a label value`;
  }
  return undefined;
}

export function showRequirements(requirements: readonly Requirement[]): string {
  const show = ({ key, operator, values }: Requirement) => {
    if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
    if (values.length) return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    return operator === 'Exists' ? key : `!${key}`;
  };
  return requirements.map(show).join(', ') || '{}';
}

export function showLabels(labels: Labels): string {
  return showRequirements(requirementsOf({ matchLabels: labels }));
}

/** Shows the label that an object has, or lacks, for the key of each requirement. */
export function showLabelsFor(requirements: readonly Requirement[], labels: Labels): string[] {
  return requirements.map(({ key }) => (Object.hasOwn(labels, key) ? `${key}=${labels[key]}` : `no label ${key}`));
}

const sanitized = memoized(sanitizeLabelName);

/** Up to this many items, testing each one is cheaper than a look-up. */
const FEW_ITEMS = 4;

/** Narrows a search by labels, so that a selector's cost grows with its matches and not with the cluster. */
export class LabelIndex<T> {
  private byKey?: Map<string, Map<string, T[]>>;
  /** For a label key and the positions of a pattern's dots, the key's values by their masked form. */
  private readonly byDotPositions = new Map<string, Map<string, string[]>>();

  constructor(
    readonly items: readonly T[],
    private readonly labelsOf: (item: T) => Labels,
  ) {}

  /**
   * The items that may have one of these values under this key.
   *
   * The operator turns a selector into relabeling rules, where keys are sanitized and a dot matches any character.
   */
  having(key: string, values: readonly string[]): readonly T[] {
    this.byKey ??= this.build();
    const byValue = this.byKey.get(sanitized(key));
    if (!byValue) return [];
    const matched = gather(values, (value) =>
      value.includes('.') ? this.valuesMatching(byValue, key, value) : [value],
    );
    if (matched.length === 1) return byValue.get(matched[0] as string) ?? [];
    return unique(gather(matched, (value) => byValue.get(value)));
  }

  /** The values that a pattern with dots matches. Patterns with dots in the same places share one pass. */
  private valuesMatching(byValue: Map<string, T[]>, key: string, pattern: string): string[] | undefined {
    const dotPositions = `${key} ${pattern.replace(/[^.]/g, '_')}`;
    return cached(this.byDotPositions, dotPositions, () => {
      const groups = new Map<string, string[]>();
      const sameLength = [...byValue.keys()].filter(({ length }) => length === pattern.length);
      for (const value of sameLength) append(groups, masked(value, pattern), value);
      return groups;
    }).get(pattern);
  }

  /** A superset of the items that meet the requirements. */
  candidates(requirements: readonly Requirement[]): readonly T[] {
    let best = this.items;
    for (const { key, operator, values } of requirements) {
      if (best.length <= FEW_ITEMS) break;
      const found = operator === 'In' ? this.having(key, values) : best;
      if (found.length < best.length) best = found;
    }
    return best;
  }

  private build() {
    const byKey = new Map<string, Map<string, T[]>>();
    for (const item of this.items) {
      const labels = this.labelsOf(item);
      for (const key in labels) {
        const value = labels[key] as string;
        const byValue = cached(byKey, sanitized(key), () => new Map<string, T[]>());
        // Two keys of one item may sanitize to the same name, and the item must be listed once.
        if (byValue.get(value)?.at(-1) !== item) append(byValue, value, item);
      }
    }
    return byKey;
  }
}

const ownLabels = ({ labels }: KnownLabels) => labels;

/** One index for each namespace, and one for all, each built when first asked for. */
export class NamespacedIndex<T extends { readonly namespace: string; readonly labels: Labels }> {
  readonly all: LabelIndex<T>;
  private readonly members = new Map<string, T[]>();
  private readonly indexes = new Map<string, LabelIndex<T>>();

  constructor(items: readonly T[]) {
    this.all = new LabelIndex<T>(items, ownLabels);
    for (const item of items) append(this.members, item.namespace, item);
  }

  in(namespace: string): LabelIndex<T> {
    return cached(this.indexes, namespace, () => new LabelIndex(this.members.get(namespace) ?? [], ownLabels));
  }
}
