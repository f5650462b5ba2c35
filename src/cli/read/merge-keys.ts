/** Finds the fields that a YAML merge key sets to one value for kubectl and to another for Kustomize. */
import type { Input } from '../../check/model/entry';
import { KINDS, kindOf } from '../../check/model/kinds';
import { metadata } from '../../kube/core-shapes';
import { isRecord, own, unique } from '../../util/collections';
import type { Path } from '../../util/path';
import { conform } from '../../util/shape';
import { mayHaveMergeKey, parseYamlAsKustomize } from '../../util/yaml';

/** A property, unlike a table, stays with an object that is taken out of a list and copied. */
const KUSTOMIZE_READING = Symbol('as Kustomize reads it');

/** Gives each object among the documents of `text` its other reading, if it may have one. */
export function withKustomizeReadings(documents: unknown[], text: string): unknown[] {
  if (mayHaveMergeKey(text)) pair(documents, parseYamlAsKustomize(text));
  return documents;
}

function pair(value: unknown, other: unknown): void {
  if (Array.isArray(value)) {
    for (const [i, item] of value.entries()) pair(item, Array.isArray(other) ? other[i] : undefined);
  } else if (isRecord(value)) {
    const reading = isRecord(other) ? other : {};
    Reflect.set(value, KUSTOMIZE_READING, reading);
    pair(value.items, reading.items);
  }
}

/** Names in the origin the first field that the checker reads and that has two readings. */
export function withAmbiguousField(input: Input): Input {
  const { object, origin } = input;
  if (!isRecord(object) || !(KUSTOMIZE_READING in object)) return input;
  const kind = kindOf(object);
  if (!kind) return input;
  const shape = { apiVersion: 'string', kind: 'string', metadata, ...KINDS[kind][1] } as const;
  // The items of a typed list have no kind of their own.
  const other = { apiVersion: object.apiVersion, kind, ...(object[KUSTOMIZE_READING] as object) };
  const ambiguousField = firstDifference(conform(object, shape).value, conform(other, shape).value);
  if (!ambiguousField) return input;
  return { object, origin: { file: origin.file, ambiguousField, lineOf: (path) => origin.lineOf?.(path) } };
}

/** A list of plain values, such as `args`, counts as one field. */
function firstDifference(a: unknown, b: unknown): Path | undefined {
  if (isRecord(a) && isRecord(b)) {
    for (const key of unique([...Object.keys(a), ...Object.keys(b)])) {
      const below = firstDifference(own(a, key), own(b, key));
      if (below) return [key, ...below];
    }
    return undefined;
  }
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    for (const [i, item] of a.entries()) {
      const below = firstDifference(item, b[i]);
      if (below) return below.length ? [i, ...below] : [];
    }
    return undefined;
  }
  return a === b ? undefined : [];
}
