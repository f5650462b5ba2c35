/** Finds the fields that a YAML merge key sets to one value for kubectl and to another for Kustomize. */
import { type Input, originWith } from '../../cluster/entry';
import { kindOf } from '../../cluster/object-kinds';
import { metadata } from '../../kube/core-shapes';
import { isRecord, own, unique } from '../../util/collections';
import type { Path } from '../../util/path';
import { conform } from '../../util/shape';
import { mayHaveMergeKey, parseYamlAsKustomize } from '../../util/yaml';

/** The key of an object as Kustomize reads it. A WeakMap would lose the items of a typed list, which are copied. */
const KUSTOMIZE_READING = Symbol('as Kustomize reads it');

/** If `text` may have a merge key, attaches Kustomize's reading to each object among its documents. */
export function withKustomizeReadings(documents: unknown[], text: string): unknown[] {
  if (mayHaveMergeKey(text)) attachReading(documents, parseYamlAsKustomize(text));
  return documents;
}

function attachReading(value: unknown, other: unknown): void {
  if (Array.isArray(value)) {
    for (const [i, item] of value.entries()) attachReading(item, Array.isArray(other) ? other[i] : undefined);
  } else if (isRecord(value)) {
    const reading = isRecord(other) ? other : {};
    Reflect.set(value, KUSTOMIZE_READING, reading);
    attachReading(value.items, reading.items);
  }
}

/** Adds to the origin the first field, of those that the checker reads, on which kubectl and Kustomize differ. */
export function withAmbiguousField(input: Input): Input {
  const { object, origin } = input;
  if (!isRecord(object) || !(KUSTOMIZE_READING in object)) return input;
  const kind = kindOf(object);
  if (!kind) return input;
  const shape = { apiVersion: 'string', kind: 'string', metadata, ...kind.shape } as const;
  // The items of a typed list have no kind of their own.
  const other = { apiVersion: object.apiVersion, kind: kind.kind, ...(object[KUSTOMIZE_READING] as object) };
  const ambiguousField = firstDifference(conform(object, shape).value, conform(other, shape).value);
  if (!ambiguousField) return input;
  return { object, origin: originWith(origin, { ambiguousField }) };
}

function firstDifference(a: unknown, b: unknown): Path | undefined {
  if (isRecord(a) && isRecord(b)) return firstDifferentField(a, b);
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) return firstDifferentItem(a, b);
  return a === b ? undefined : [];
}

function firstDifferentField(a: Record<string, unknown>, b: Record<string, unknown>): Path | undefined {
  for (const key of unique([...Object.keys(a), ...Object.keys(b)])) {
    const below = firstDifference(own(a, key), own(b, key));
    if (below) return [key, ...below];
  }
  return undefined;
}

/** A list of plain values, such as `args`, counts as one field, so the path does not go into it. */
function firstDifferentItem(a: readonly unknown[], b: readonly unknown[]): Path | undefined {
  for (const [i, item] of a.entries()) {
    const below = firstDifference(item, b[i]);
    if (below) return below.length ? [i, ...below] : [];
  }
  return undefined;
}
