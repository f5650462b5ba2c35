/** Turns a remedy into changes to the objects as they were given. */

import { type Entry, givenObject } from '../../cluster/entry';
import { givenPath } from '../../cluster/place';
import type { Edit, Manifest, Remedy } from '../../cluster/remedy';
import { append } from '../../util/collections';
import { differences, END, type Operation, pointerOf, withValue } from '../../util/json-patch';
import { withoutQuotedCredentials } from '../../util/masking';
import { valueAt } from '../../util/path';
import { isKnown, isReadByPod, variableIn, variableInField } from '../../util/placeholder';
import type { Patch } from '../results/report';

/** Edits to `entry`, or a new object that belongs beside `entry`. */
export interface Change {
  readonly entry: Entry;
  /** Identifies the environments that hold `entry`, where only some do. Others may have an object of the same name. */
  readonly environments?: string;
  /** Empty for a new object. */
  readonly operations: readonly Operation[];
  readonly create?: Manifest;
}

/**
 * A remedy gives no changes if its edits have no effect, need a value that only a running cluster knows, or touch an
 * encrypted object or a value with a variable.
 */
export function changesOf({ edits, creates = [] }: Remedy, beside: Entry): Change[] {
  if (!isKnown(JSON.stringify([edits.map(({ value }) => value), creates]))) return [];
  const byEntry = new Map<Entry, Edit[]>();
  for (const edit of edits) append(byEntry, edit.at.entry, edit);
  const edited: Change[] = [];
  for (const [entry, ofEntry] of byEntry) {
    const before = givenObject(entry);
    const after = ofEntry.reduce((object, { at, value }) => withValue(object, givenPath(at), value), before);
    const operations = differences(before, after);
    if (!operations.length) continue;
    if (!mayEdit(before, operations)) return [];
    edited.push({ entry, operations });
  }
  return [...edited, ...creates.map((create) => ({ entry: beside, operations: [], create }))];
}

/** SOPS keeps a checksum of all the values in the key `sops`, so that any edit makes the object undecryptable. */
function mayEdit(object: unknown, operations: readonly Operation[]): boolean {
  const holdsVariable = ({ path }: Operation) =>
    (isReadByPod(path) ? variableIn : variableInField)(valueAt(object, path));
  return !valueAt(object, ['sops']) && !operations.some(holdsVariable);
}

export function editedBy(changes: readonly Change[]): Entry[] {
  return changes.flatMap(({ entry, create }) => (create ? [] : entry));
}

/**
 * The patches for a report. A JSON Patch can only replace a whole value, so there are none if any patch would repeat a
 * file, a script, a URL's parameters or an argument with a credential.
 */
export function reportedPatchesOf(changes: readonly Change[]): Patch[] {
  const isPrivate = ({ path, value }: Operation) => {
    const text = typeof value === 'string' ? value : '';
    return path.includes('params') || /\s/.test(text) || withoutQuotedCredentials(text) !== text;
  };
  const editsConfigMap = editedBy(changes).some(({ kind }) => kind === 'ConfigMap');
  const quotesTooMuch = editsConfigMap || changes.some(({ operations }) => operations.some(isPrivate));
  return quotesTooMuch ? [] : structuredClone(changes.map(patchOf));
}

export function patchOf({ entry, operations, create }: Change): Patch {
  if (create) return { create };
  return { object: entry.id, operations: operations.map((one) => ({ ...one, path: pointerOf(one.path) })) };
}

/** Two findings may ask for the same change, which is then made once. */
export function distinctChanges(changes: readonly Change[]): Change[] {
  return [...new Map(changes.map((change) => [keyOf(change), change])).values()];
}

function keyOf(change: Change): string {
  return JSON.stringify([change.environments, patchOf(change)]);
}

/** Keeps apart the changes that could not be made together, as each would alter what the other's paths mean. */
export class ChangedFields {
  private readonly patches = new Set<string>();
  private readonly fields = new Set<string>();
  /** The maps and lists above those fields. */
  private readonly ancestors = new Set<string>();

  /** Adds all the changes, or none if one of them clashes with an earlier one. */
  tryAdd(changes: readonly Change[]): boolean {
    const fresh = changes.filter((change) => !this.patches.has(keyOf(change)));
    const footprints = fresh.flatMap(({ entry, operations }) => operations.map((one) => footprintOf(entry, one)));
    const clashes = ({ ancestors, field }: Footprint) =>
      ancestors.some((one) => this.fields.has(one)) ||
      (!!field && (this.fields.has(field) || this.ancestors.has(field)));
    if (footprints.some(clashes)) return false;
    for (const change of fresh) this.patches.add(keyOf(change));
    for (const { ancestors, field } of footprints) {
      for (const ancestor of ancestors) this.ancestors.add(ancestor);
      if (field) this.fields.add(field);
    }
    return true;
  }
}

/** The field that an operation changes and the maps and lists above it, each as an object's id and a JSON pointer. */
interface Footprint {
  readonly ancestors: readonly string[];
  /** Absent for a new last item, of which a list can take any number. */
  readonly field?: string;
}

function footprintOf({ id }: Entry, { op, path }: Operation): Footprint {
  // Removing an item renumbers the whole list.
  const changed = op === 'remove' && typeof path.at(-1) === 'number' ? path.slice(0, -1) : path;
  const ancestors = changed.map((_, i) => id + pointerOf(changed.slice(0, i)));
  return { ancestors, field: path.at(-1) === END ? undefined : id + pointerOf(changed) };
}
