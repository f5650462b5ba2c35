/** The part of RFC 6902 that our patches use. Nothing here changes the value that it is given. */

import { isDeepStrictEqual } from 'node:util';
import { gather, isRecord, own, unique } from './collections';
import { type Path, valueAt } from './path';

/** An `add` to a list always appends, and its path ends in `END`. */
export interface Operation {
  readonly op: 'add' | 'replace' | 'remove';
  readonly path: Path;
  readonly value?: unknown;
}

export const END = '-';

export function pointerOf(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** A copy with `value` at the path. Undefined removes the field. Maps and lists that are missing on the way are made. */
export function withValue(root: unknown, [step, ...rest]: Path, value: unknown): unknown {
  if (step === undefined) return value;
  const old = valueAt(root, [step]);
  if (value === undefined && old === undefined) return root;
  const child = withValue(old, rest, value);
  if (step === END) return [...(Array.isArray(root) ? root : []), child];
  if (Array.isArray(root)) return root.toSpliced(Number(step), 1, ...(child === undefined ? [] : [child]));
  const copy = { ...(isRecord(root) && root), [step]: child };
  if (child === undefined) delete copy[step];
  return copy;
}

export function patched(root: unknown, operations: readonly Operation[]): unknown {
  return operations.reduce((value, one) => withValue(value, one.path, one.value), root);
}

/** The operations that turn one value into another. Each path is one in `before`, and none lies below another. */
export function differences(before: unknown, after: unknown, path: Path = []): Operation[] {
  if (before === after) return [];
  if (Array.isArray(before) && Array.isArray(after)) return inList(before, after, path);
  if (isRecord(before) && isRecord(after)) return inMap(before, after, path);
  return [{ op: 'replace', path, value: after }];
}

function inMap(before: Record<string, unknown>, after: Record<string, unknown>, path: Path): Operation[] {
  return gather(unique([...Object.keys(before), ...Object.keys(after)]), (key): Operation[] => {
    const [old, value] = [own(before, key), own(after, key)];
    if (old === value) return [];
    if (value === undefined) return [{ op: 'remove', path: [...path, key] }];
    // Some implementations refuse to replace a null, and all of them add over one.
    return old == null ? [{ op: 'add', path: [...path, key], value }] : differences(old, value, [...path, key]);
  });
}

/** Where a list has lost items, the items with which both lists end are taken to be the same ones. */
function inList(before: readonly unknown[], after: readonly unknown[], path: Path): Operation[] {
  const lost = Math.max(before.length - after.length, 0);
  let paired = before.length - lost;
  while (lost && paired && isDeepStrictEqual(before[paired - 1 + lost], after[paired - 1])) paired--;
  return [
    ...gather(after.slice(0, paired), (item, i) => differences(before[i], item, [...path, i])),
    ...Array.from({ length: lost }, (_, i): Operation => ({ op: 'remove', path: [...path, paired + lost - 1 - i] })),
    ...after.slice(before.length).map((value): Operation => ({ op: 'add', path: [...path, END], value })),
  ];
}
