import { isRecord } from '../../util/collections';
import type { Input, Origin } from './entry';

/** The objects in a document: itself, or the items of a `List`, a typed list or a bare array. */
export function itemsOf(input: Input): Iterable<Input> {
  const { object } = input;
  const isList =
    isRecord(object) && Array.isArray(object.items) && typeof object.kind === 'string' && object.kind.endsWith('List');
  return isList || Array.isArray(object) ? membersOf(object, input.origin) : [input];
}

function* membersOf(object: Record<string, unknown> | unknown[], origin: Origin): Generator<Input> {
  const isList = !Array.isArray(object);
  for (const [i, item] of ((isList ? object.items : object) as unknown[]).entries()) {
    const inner: Origin = { ...origin, lineOf: (path) => origin.lineOf?.([...(isList ? ['items', i] : [i]), ...path]) };
    yield* itemsOf({ object: isList ? asItemOf(object, item) : item, origin: inner });
  }
}

/** The items of a typed list, such as a `ServiceList`, leave their kind to the list. */
export function asItemOf(list: Record<string, unknown>, item: unknown): unknown {
  if (!isRecord(item) || item.kind) return item;
  return { ...item, apiVersion: list.apiVersion, kind: String(list.kind).slice(0, -'List'.length) };
}
