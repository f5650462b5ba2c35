import type { Path } from '../../util/path';
import type { Defect } from '../../util/shape';
import { pathAsGiven } from '../../util/shape';
import type { Entry } from './entry';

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
