import type { Labels, Metadata } from '../kube/core-shapes';
import type { Path } from '../util/path';
import type { Defect } from '../util/shape';

/** Where an object came from. */
export interface Origin {
  readonly file?: string;
  readonly construct?: string;
  /** A field to which kubectl and Kustomize give different values. The object holds kubectl's. */
  readonly ambiguousField?: Path;
  /** The line of the field, or of the nearest one above it that exists. */
  lineOf?(path: Path): number | undefined;
  /** Leads from the document to the object, for an item of a list. */
  readonly itemPath?: Path;
  /** Parses the object again. An origin that can do so spares its entry from keeping all of it. */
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
  /** With the group, where two kinds share a name. */
  readonly kind: string;
  /** Empty if it has none. */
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
