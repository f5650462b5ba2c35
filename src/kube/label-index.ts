import { append, cached } from './collections';
import type { Labels } from './core-shapes';
import { sanitizeLabelName } from './names';
import { matchesDots, type Requirement } from './selector';

/** Narrows a search by labels, so that a selector costs what it matches and not what the cluster holds. */
export class LabelIndex<T> {
  private byKey?: Map<string, Map<string, T[]>>;

  constructor(
    readonly items: readonly T[],
    private readonly labelsOf: (item: T) => Labels,
  ) {}

  /** The items that may have one of these values under this key, read as loosely as the operator reads them. */
  having(key: string, values: readonly string[]): readonly T[] {
    this.byKey ??= this.build();
    const byValue = this.byKey.get(sanitizeLabelName(key));
    if (!byValue) return [];
    const spellings = values.flatMap((value) =>
      value.includes('.') ? [...byValue.keys()].filter((other) => matchesDots(value, other)) : value,
    );
    if (spellings.length === 1) return byValue.get(spellings[0] as string) ?? [];
    return [...new Set(spellings.flatMap((value) => byValue.get(value) ?? []))];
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
      for (const [key, value] of Object.entries(this.labelsOf(item))) {
        const byValue = cached(byKey, sanitizeLabelName(key), () => new Map<string, T[]>());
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
