/** The place of a field in the input, at which a finding points and a remedy makes its change. */

import { isDeepStrictEqual } from 'node:util';
import type { Container, Volume } from '../kube/core-shapes';
import { type Path, valueAt } from '../util/path';
import { variableInField } from '../util/placeholder';
import { type Defect, pathAsGiven } from '../util/shape';
import { type Entry, givenObject } from './entry';
import type { Workload } from './workloads';

/** A field of an object. */
export interface Place {
  readonly entry: Entry;
  /** The path in the entry's body, whose lists leave out the items that could not be read. */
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

/** The variable in a field that holds text, or anywhere in a field with a defect. */
export function variableAt({ entry, path, isAsGiven }: Place): string | undefined {
  const read = path[0] === 'metadata' ? entry : entry.body;
  const value = valueAt(isAsGiven ? givenObject(entry) : read, path);
  return typeof value === 'string' || isAsGiven ? variableInField(value) : undefined;
}

/** A field of the pod spec, in the object that owns the pods. */
export function podPlace({ entry, specPath }: Workload, ...path: Path): Place {
  return place(entry, ...specPath, ...path);
}

export function containerPlace(workload: Workload, container: Container, ...path: Path): Place {
  const list = workload.spec.containers?.includes(container) ? 'containers' : 'initContainers';
  return itemPlace(workload, list, container, path);
}

export function volumePlace(workload: Workload, volume: Volume, ...path: Path): Place {
  return itemPlace(workload, 'volumes', volume, path);
}

/**
 * A container or volume of a live pod is found in the template by its name. Where the template lacks it, the place is
 * the template's list.
 */
function itemPlace(
  workload: Workload,
  list: 'containers' | 'initContainers' | 'volumes',
  item: { readonly name?: string },
  path: Path,
): Place {
  const items: readonly (typeof item)[] = workload.template[list] ?? [];
  if (workload.template === workload.spec) return podPlace(workload, list, items.indexOf(item), ...path);

  const position = items.findIndex(({ name }) => name === item.name);
  if (position < 0) return podPlace(workload, list);
  const [field, index, ...rest] = path;
  if (field === undefined || typeof index !== 'number') return podPlace(workload, list, position, ...path);
  const wanted = valueAt(item, [field, index]);
  const given = valueAt(items[position], [field]);
  const matches = Array.isArray(given) ? given.map((one) => isDeepStrictEqual(one, wanted)) : [];
  const found = matches[index] ? index : matches.lastIndexOf(true);
  return podPlace(workload, list, position, field, ...(found < 0 ? [] : [found, ...rest]));
}
