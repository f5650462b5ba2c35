/** A Map or a WeakMap. */
interface Cache<K, V> {
  get(key: K): V | undefined;
  has(key: K): boolean;
  set(key: K, value: V): unknown;
}

/** The value under `key`, made and stored on first use. */
export function cached<K, V>(map: Cache<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) {
    value = make();
    map.set(key, value);
  }
  return value as V;
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** Counts a key once more, and returns its count. */
export function increment<K>(counts: Map<K, number>, key: K): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

export function unique<T>(values: Iterable<T>): T[] {
  return [...new Set(values)];
}

/** Reads a key that the user chose, which may be `constructor`. */
export function own<V>(record: Readonly<Record<string, V>> | undefined, key: string): V | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Every object in a value, at any depth, the value itself included. */
export function objectsWithin(value: object): Record<string, unknown>[] {
  // A set visits what is added to it, and each value only once, however many aliases lead to that value.
  const all = new Set([value]);
  for (const one of all) for (const inner of Object.values(one)) if (typeof inner === 'object' && inner) all.add(inner);
  return [...all].filter(isRecord);
}

/** `flatMap`, at a tenth of its cost in Node 20. An undefined result adds nothing. */
export function gather<T, R>(items: readonly T[], make: (item: T, i: number) => readonly R[] | undefined): R[] {
  const all: R[] = [];
  for (let i = 0; i < items.length; i++) {
    const made = make(items[i] as T, i);
    if (made) for (let j = 0; j < made.length; j++) all.push(made[j] as R);
  }
  return all;
}

/** Remembers a function's results, for inputs that repeat. It starts afresh after `limit` of them. */
export function memoized<K, V>(make: (key: K) => V, limit = 1000): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    let value = results.get(key);
    if (value === undefined && !results.has(key)) {
      if (results.size >= limit) results.clear();
      value = make(key);
      results.set(key, value);
    }
    return value as V;
  };
}

/** A small limit, for results that are asked for in bursts. Keeping more would cost the garbage collector more than it saves. */
export const FEW_RESULTS = 128;

/** A function that makes its value on the first call, and gives the same one afterwards. */
export function lazy<V extends object>(make: () => V): () => V {
  let value: V | undefined;
  return () => (value ??= make());
}

/** A copy without the fields that are undefined. */
export function compact<T extends object>(record: T): T {
  const copy = {} as T;
  for (const key in record) if (record[key] !== undefined) copy[key] = record[key];
  return copy;
}

/** For each entry of `sources`, the field of `record` that it names, where that is set. */
export function renamed<T, const Sources extends Record<string, keyof T>>(record: T, sources: Sources) {
  const copy: { [Name in keyof Sources]?: T[Sources[Name]] } = {};
  for (const name in sources) {
    const value = record[sources[name] as Sources[typeof name] & keyof T];
    if (value !== undefined) copy[name] = value;
  }
  return copy;
}

export function inverted<const T extends Record<string, string>>(record: T) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [value, key])) as {
    [Key in keyof T as T[Key]]: Key;
  };
}

/**
 * `{ ...base, ...more }`, for code that runs for every construct.
 *
 * Node 20 gives each result of that spread a layout of its own, which slows down everything that later reads it.
 */
export function extended<Base extends object | undefined, More extends object>(base: Base, more: More) {
  return Object.assign({}, base, more) as Omit<NonNullable<Base>, keyof More> & More;
}
