/** An object of the input: where it came from, what is read of it, and what may be wrong with it. */

import type { CollectorProfile } from '../collectors/profile';
import type { Labels, Metadata } from '../kube/core-shapes';
import { gather, isRecord } from '../util/collections';
import type { Path } from '../util/path';
import type { Defect } from '../util/shape';

/** Where an object came from. */
export interface Origin {
  readonly file?: string;
  readonly construct?: string;
  /** Whether it was read from an API server. */
  readonly isLive?: boolean;
  /** Set if the live cluster does not serve the object's kind. */
  readonly unserved?: Defect;
  /** The collectors that `ScrapeDefaults` sets for the construct. Equal lists are one array. */
  readonly collectors?: readonly CollectorProfile[];
  /** A field to which kubectl and Kustomize give different values. The object holds kubectl's. */
  readonly ambiguousField?: Path;
  /** The line of the field, or of the nearest one above it that exists. */
  lineOf?(path: Path): number | undefined;
  /** For an item of a list: the path from the document to the item. */
  readonly itemPath?: Path;
  /** Parses the object again. Where an origin can do so, its entry need not keep the whole object. */
  reread?(): unknown;
}

/** The same origin, with some members replaced. A spread would lose those of its class. */
export function originWith(origin: Origin, members: Origin): Origin {
  return Object.assign(Object.create(origin), members);
}

export interface Input {
  readonly object: unknown;
  readonly origin: Origin;
}

/** An object of a kind that a scrape can depend on, with the fields that we read. */
export interface Entry<Body = unknown> {
  readonly id: string;
  /** The kind, with its group where two kinds share a name. */
  readonly kind: string;
  /** Empty if the object has no namespace. */
  readonly namespace: string;
  readonly name: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  readonly metadata: Metadata;
  readonly body: Body;
  readonly origin: Origin;
  /** The whole object, unless its origin can read it again. */
  readonly given?: unknown;
  /** Why the API server refuses it, if it does. Each path is one in the object as it was given. */
  readonly defects: readonly Defect[];
}

export function givenObject({ given, origin }: Entry): unknown {
  return given ?? origin.reread?.();
}

export const NO_LABELS: Labels = Object.freeze({});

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

/** An annotation of ours that cannot be read. */
export interface IgnoredAnnotation {
  readonly kind: 'ignored-annotation';
  readonly entry: Entry;
  readonly key: string;
  /** Why it cannot be read. */
  readonly text: string;
}

export function ignoredAnnotation(entry: Entry, key: string, text: string): IgnoredAnnotation {
  return { kind: 'ignored-annotation', entry, key, text };
}

/** Something that is wrong with an object, whether or not a scrape depends on the object. */
export type InputFlaw =
  | { readonly kind: 'refused'; readonly entry: Entry; readonly defect: Defect }
  | { readonly kind: 'conflict'; readonly entry: Entry; readonly earlier: Entry }
  | IgnoredAnnotation;
