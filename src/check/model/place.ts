import type { Path } from '../../util/path';
import { pathAsGiven } from '../../util/shape';
import type { Entry } from './entry';

/** A field of an object, by its path in the object as it was given. */
export interface Place {
  readonly entry: Entry;
  readonly path: Path;
}

/** `path` leads through the entry's body, whose lists leave out the items that could not be read. */
export function place(entry: Entry, ...path: Path): Place {
  return { entry, path: pathAsGiven(entry.body, path) };
}
