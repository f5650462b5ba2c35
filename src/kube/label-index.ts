import { append, cached, gather, memoized, unique } from '../util/collections';
import type { Labels } from './core-shapes';
import { sanitizeLabelName } from './names';
import type { Requirement } from './selector';

const sanitized = memoized(sanitizeLabelName);

/** So few items are cheaper to test one by one than to look up. */
const FEW_ITEMS = 4;

/** Narrows a search by labels, so that a selector's cost grows with its matches and not with the cluster. */
export class LabelIndex<T> {
  private byKey?: Map<string, Map<string, T[]>>;
  /** For each key and placing of dots, the label values that each pattern matches. */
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
    return cached(this.byDotPositions, dotPositions, () => groupByMasking(byValue.keys(), pattern)).get(pattern);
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

/** Groups the values of the pattern's length by what they become with a dot wherever the pattern has one. */
function groupByMasking(values: Iterable<string>, pattern: string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const value of values) {
    if (value.length !== pattern.length) continue;
    const masked = value.replace(/./gs, (character, i) => (pattern[i] === '.' ? '.' : character));
    append(groups, masked, value);
  }
  return groups;
}

/** One index for each namespace, and one for all, each built when first asked for. */
export class NamespacedIndex<T extends { readonly namespace: string }> {
  readonly all: LabelIndex<T>;
  private readonly members = new Map<string, T[]>();
  private readonly indexes = new Map<string, LabelIndex<T>>();

  constructor(
    items: readonly T[],
    private readonly labelsOf: (item: T) => Labels,
  ) {
    this.all = new LabelIndex(items, labelsOf);
    for (const item of items) append(this.members, item.namespace, item);
  }

  in(namespace: string): LabelIndex<T> {
    return cached(this.indexes, namespace, () => new LabelIndex(this.members.get(namespace) ?? [], this.labelsOf));
  }
}
