/** Reads a config file of any common format as a list of dotted keys and their values. */

import { isRecord, memoized } from '../util/collections';
import { configDocuments } from './config-format';

export type FlatSetting = readonly [key: string, value: string];

/** Settings lie no deeper, and an alias may make a document endless. */
const MAX_DEPTH = 12;

/** A YAML or JSON map is read as such. Any other file is read by lines, which fits INI, properties and a Corefile. */
export const flatSettingsOf = memoized((text: string): readonly FlatSetting[] => {
  const [document] = configDocuments(text);
  return isRecord(document) ? flatten(document, []) : fromLines(text);
}, 64);

/** The items of a list of scalars all have the list's key. A map with nothing in it counts as an empty value. */
function flatten(value: unknown, path: readonly string[]): FlatSetting[] {
  const entries = typeof value === 'object' ? Object.entries(value ?? {}) : undefined;
  if (!entries?.length) return [[path.join('.'), entries ? '' : String(value)]];
  if (path.length === MAX_DEPTH) return [];
  return entries.flatMap(([key, inner]) =>
    flatten(inner, Array.isArray(value) && !isRecord(inner) && !Array.isArray(inner) ? path : [...path, key]),
  );
}

function fromLines(text: string): FlatSetting[] {
  const settings: FlatSetting[] = [];
  let section = '';
  for (const written of text.split('\n')) {
    const line = written.replace(/\s#.*/, '').trim();
    const heading = /^\[([\w. -]{1,99})\]$/.exec(line);
    if (heading) section = `${heading[1]}.`;
    const [start, key] = /^([\w.-]+)(?:\s*=|:\s|\s|$)/.exec(line) ?? [];
    if (!start) continue;
    const value = line.slice(start.length).replace(/[;{]$/, '').trim();
    settings.push([section + key, value.replace(/^(["'])(.*)\1$/, '$2')]);
  }
  return settings;
}
