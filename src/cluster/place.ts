import { variableIn } from '../kube/variables';
import { type Path, valueAt } from '../util/path';
import type { Defect } from '../util/shape';
import { pathAsGiven } from '../util/shape';
import { type Entry, givenObject } from './entry';

/** A field of an object. */
export interface Place {
  readonly entry: Entry;
  /** It leads through the entry's body, whose lists leave out the items that could not be read. */
  readonly path: Path;
  /** Set where the path leads through the object as it was given instead. */
  readonly isAsGiven?: boolean;
}

export function place(entry: Entry, ...path: Path): Place {
  return { entry, path };
}

export function defectPlace(entry: Entry, { path }: Defect): Place {
  return { entry, path, isAsGiven: true };
}

/** The path in the object as it was given. */
export function givenPath({ entry, path, isAsGiven }: Place): Path {
  return isAsGiven ? path : pathAsGiven(entry.body, path);
}

/** The variable in a field that holds text. */
export function variableAt({ entry, path, isAsGiven }: Place): string | undefined {
  const read = path[0] === 'metadata' ? entry : entry.body;
  const value = valueAt(isAsGiven ? givenObject(entry) : read, path);
  return typeof value === 'string' ? variableIn(value) : undefined;
}
