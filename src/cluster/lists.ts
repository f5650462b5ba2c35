import { gather, isRecord } from '../util/collections';
import type { Path } from '../util/path';
import { type Input, type Origin, originWith } from './entry';

/** A `List`, or a typed list such as a `ServiceList`. */
export type KubeList = Record<string, unknown> & { items: unknown[] };

export function isList(value: unknown): value is KubeList {
  return isRecord(value) && typeof value.kind === 'string' && value.kind.endsWith('List') && Array.isArray(value.items);
}

/** The objects in a document: itself, or the items of a list or a bare array, however deeply those are nested. */
export function itemsOf(input: Input): Input[] {
  const { object, origin } = input;
  if (Array.isArray(object))
    return gather(object, (item, i) => itemsOf({ object: item, origin: originAt(origin, [i]) }));
  if (!isList(object)) return [input];
  return gather(object.items, (item, i) =>
    itemsOf({ object: asItemOf(object, item), origin: originAt(origin, ['items', i]) }),
  );
}

function originAt(origin: Origin, itemPath: Path): Origin {
  return originWith(origin, {
    itemPath: [...(origin.itemPath ?? []), ...itemPath],
    lineOf: (path) => origin.lineOf?.([...itemPath, ...path]),
  });
}

/** The items of a typed list, such as a `ServiceList`, leave their kind to the list. */
export function asItemOf(list: Record<string, unknown>, item: unknown): unknown {
  if (!isRecord(item) || item.kind) return item;
  return { ...item, apiVersion: list.apiVersion, kind: String(list.kind).slice(0, -'List'.length) };
}
