/** Turns a remedy into changes to the objects as they were given. */

import { append } from '../../util/collections';
import { differences, END, type Operation, pointerOf, withValue } from '../../util/json-patch';
import { isKnown } from '../../util/placeholder';
import { type Entry, givenObject } from '../model/entry';
import { givenPath } from '../model/place';
import type { Edit, Manifest, Remedy } from '../remedies/remedy';
import type { Patch } from '../report/report';

/** A new object belongs beside `entry`, which is the object of its finding. */
export type Change =
  | { readonly entry: Entry; readonly operations: readonly Operation[] }
  | { readonly entry: Entry; readonly create: Manifest };

/** Empty for a remedy that changes nothing, or that holds a value which only a running cluster knows. */
export function changesOf({ edits, creates = [] }: Remedy, beside: Entry): Change[] {
  if (!isKnown(JSON.stringify([edits.map(({ value }) => value), creates]))) return [];
  const byEntry = new Map<Entry, Edit[]>();
  for (const edit of edits) append(byEntry, edit.at.entry, edit);
  const edited = [...byEntry].flatMap(([entry, own]) => {
    const before = givenObject(entry);
    const after = own.reduce((object, { at, value }) => withValue(object, givenPath(at), value), before);
    const operations = differences(before, after);
    return operations.length ? { entry, operations } : [];
  });
  return [...edited, ...creates.map((create) => ({ entry: beside, create }))];
}

export function patchOf(change: Change): Patch {
  if ('create' in change) return { create: change.create };
  const operations = change.operations.map((one) => ({ ...one, path: pointerOf(one.path) }));
  return { object: change.entry.id, operations };
}

/** Two findings may ask for the same change, which is then made once. */
export function distinctChanges(changes: readonly Change[]): Change[] {
  return [...new Map(changes.map((change) => [JSON.stringify(patchOf(change)), change])).values()];
}

/** Keeps apart the changes that could not be made together, as each would alter what the other's paths mean. */
export class ChangedFields {
  private readonly patches = new Set<string>();
  private readonly fields = new Set<string>();
  /** What holds one of those fields. */
  private readonly holders = new Set<string>();

  /** Takes in all the changes, or none if one of them clashes with an earlier one. */
  tryAdd(changes: readonly Change[]): boolean {
    const fresh = changes.filter((change) => !this.patches.has(JSON.stringify(patchOf(change))));
    const lineages = fresh.flatMap((change) =>
      'create' in change ? [] : change.operations.map((operation) => lineageOf(change.entry, operation)),
    );
    const clashes = ({ holders, field }: Lineage) =>
      holders.some((one) => this.fields.has(one)) || (!!field && (this.fields.has(field) || this.holders.has(field)));
    if (lineages.some(clashes)) return false;
    for (const change of fresh) this.patches.add(JSON.stringify(patchOf(change)));
    for (const { holders, field } of lineages) {
      for (const holder of holders) this.holders.add(holder);
      if (field) this.fields.add(field);
    }
    return true;
  }
}

interface Lineage {
  readonly holders: readonly string[];
  /** Absent for a new last item, of which a list can take any number. */
  readonly field?: string;
}

function lineageOf({ id }: Entry, { op, path }: Operation): Lineage {
  // Removing an item renumbers the whole list.
  const changed = op === 'remove' && typeof path.at(-1) === 'number' ? path.slice(0, -1) : path;
  const holders = changed.map((_, i) => id + pointerOf(changed.slice(0, i)));
  return { holders, field: path.at(-1) === END ? undefined : id + pointerOf(changed) };
}
