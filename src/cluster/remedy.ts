/** A way to fix a fault. Its sentence and its edits are made together, so that they say the same. */

import { END } from '../util/json-patch';
import { showPath, valueAt } from '../util/path';
import type { Defect } from '../util/shape';
import type { Entry } from './entry';
import { defectPlace, type Place } from './place';

export type Manifest = Record<string, unknown>;

/** A change to one field. With no value, it removes the field. */
export interface Edit {
  readonly at: Place;
  readonly value?: unknown;
}

export interface Remedy {
  readonly text: string;
  /** Empty, with nothing to create, where the change is clear but only a person can find where to make it. */
  readonly edits: readonly Edit[];
  /** New objects. They only ever grant, so they can harm no scrape. */
  readonly creates?: readonly Manifest[];
  /** Whether it sends the scrape somewhere else, where another may already go. */
  readonly isRedirection?: boolean;
  /** Whether it does no harm even if the fault is not real, so that a warning gets it too. */
  readonly isHarmless?: boolean;
  /** What it opens, grants or overwrites, as a clause that starts with a verb. Its trial may find further risks. */
  readonly risk?: string;
}

/** What a hop may pass for a remedy that does not apply. */
export type MaybeRemedy = Remedy | undefined | false;

/** What a person can do about a fault, and the remedy if there is an obvious one. */
export interface Ways {
  readonly choices: string;
  readonly remedy?: MaybeRemedy;
}

export function below(at: Place, ...path: Place['path']): Place {
  return { ...at, path: [...at.path, ...path] };
}

export function appended(list: Place, value: unknown): Edit {
  return { at: below(list, END), value };
}

/** Sets one field. `name` is what the sentence calls the field. */
export function setField(name: string, at: Place, value: string | number | boolean): Remedy {
  return { text: `set ${name}: ${value}`, edits: [{ at, value }] };
}

export function removeField(name: string, at: Place): Remedy {
  return { text: `remove ${name}`, edits: [{ at }] };
}

export function together(first: Remedy, second: Remedy): Remedy {
  const edits = first.edits.length && second.edits.length ? [...first.edits, ...second.edits] : [];
  return { ...first, ...second, text: `${first.text}, and ${second.text}`, edits, risk: first.risk ?? second.risk };
}

/** The same remedy with the given risk, if there is one. */
export function risking<R extends MaybeRemedy>(remedy: R, risk: string | false | undefined): R {
  return remedy && risk ? { ...remedy, risk } : remedy;
}

/** The item, if there is exactly one. */
export function theOnly<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** What a person can do about a field that the API server refuses, or does not know. */
export function correcting({ path, text, isUnknownField, fix }: Defect): string {
  if (fix) return fix;
  const [field, parent] = [showPath(path), showPath(path.slice(0, -1))];
  if (isUnknownField) {
    const isLabel = path.at(-2) === 'selector' && !/^match/i.test(`${path.at(-1)}`);
    return isLabel
      ? `move the labels under ${parent}.matchLabels`
      : 'remove the field, or correct its spelling and indentation';
  }
  if (field === 'spec.selector.matchLabels' && text.startsWith('is a map')) {
    return `move the labels out of matchLabels, and put them directly under ${parent}`;
  }
  if (/(interval|timeout)$/i.test(field)) return `write ${field} as a duration with a unit, such as 30s`;
  return `${text.startsWith('is required') ? 'add' : 'correct'} ${field}`;
}

/**
 * The fields that may be put in quotes. In others the text may not be what was written: `1.10` is read as 1.1, and `on`
 * as true.
 */
const IS_PLAIN_WHEN_QUOTED = /\.matchLabels\.|\.annotations\.prometheus\.io\/|\]\.port$/;

/** Fixes a value to which YAML has given the wrong type. */
export function retyping(entry: Entry, defect: Defect): MaybeRemedy {
  const [field, at] = [showPath(defect.path), defectPlace(entry, defect)];
  const value = String(valueAt({ ...(entry.body as object), metadata: entry.metadata }, defect.path));
  if (defect.text.endsWith('must be a string')) {
    const isPlain = IS_PLAIN_WHEN_QUOTED.test(field) && /^(\d+|true|false)$/.test(value);
    return isPlain && { text: `write ${field} in quotes, as "${value}"`, edits: [{ at, value }] };
  }
  const isNumber = /must be (an integer|a port number)/.test(defect.text) && /^(0|[1-9]\d{0,8})$/.test(value);
  return isNumber && { text: `write ${field} with no quotes, as ${value}`, edits: [{ at, value: Number(value) }] };
}
