import { append, cached, gather, memoized, unique } from '../util/collections';
import type { Labels } from './core-shapes';
import { sanitizeLabelName } from './names';
import type { Requirement } from './selector';

const sanitized = memoized(sanitizeLabelName);

/** Narrows a search by labels, so that a selector costs what it matches and not what the cluster holds. */
export class LabelIndex<T> {
  private byKey?: Map<string, Map<string, T[]>>;
  private readonly byDots = new Map<string, Map<string, string[]>>();

  constructor(
    readonly items: readonly T[],
    private readonly labelsOf: (item: T) => Labels,
  ) {}

  /** The items that may have one of these values under this key, read as loosely as the operator reads them. */
  having(key: string, values: readonly string[]): readonly T[] {
    this.byKey ??= this.build();
    const byValue = this.byKey.get(sanitized(key));
    if (!byValue) return [];
    const spellings = gather(values, (value) => (value.includes('.') ? this.lookalikes(byValue, key, value) : [value]));
    if (spellings.length === 1) return byValue.get(spellings[0] as string) ?? [];
    return unique(gather(spellings, (value) => byValue.get(value)));
  }

  /** The values that a pattern with dots matches. Those with dots in the same places share one pass over them all. */
  private lookalikes(byValue: Map<string, T[]>, key: string, pattern: string): string[] | undefined {
    const masked = cached(this.byDots, `${key} ${pattern.replace(/[^.]/g, '_')}`, () => {
      const map = new Map<string, string[]>();
      for (const value of byValue.keys()) {
        if (value.length !== pattern.length) continue;
        append(
          map,
          value.replace(/./gs, (character, i) => (pattern[i] === '.' ? '.' : character)),
          value,
        );
      }
      return map;
    });
    return masked.get(pattern);
  }

  /** A superset of the items that meet the requirements. */
  candidates(requirements: readonly Requirement[]): readonly T[] {
    let best = this.items;
    for (const { key, operator, values } of requirements) {
      if (best.length <= 16) break;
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
        // Two of an item's keys may be sanitised alike.
        if (byValue.get(value)?.at(-1) !== item) append(byValue, value, item);
      }
    }
    return byKey;
  }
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
