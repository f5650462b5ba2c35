import { isRecord, memoized } from '../util/collections';
import { valueAt } from '../util/path';
import { parseYaml } from '../yaml/parse';

/** A parsed config file. */
export type Config = Record<string, unknown>;

/** The documents of a YAML file, or none if it is not YAML. */
export function configDocuments(text = ''): unknown[] {
  try {
    return parseYaml(text);
  } catch {
    return [];
  }
}

export function configValue(config: Config | undefined, key: string): unknown {
  return valueAt(config, key.split('.'));
}

/** A scalar, as text. */
export function configText(config: Config | undefined, key: string): string | undefined {
  const value = configValue(config, key);
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

/** A copy in which `key` has this value. */
export function withConfigValue(config: Config, key: string, value: unknown): Config {
  const nested = key.split('.').reduceRight((inner, step) => ({ [step]: inner }), value);
  return mergeConfig(config, nested as Config);
}

/** Merges maps key by key. Any other value of `over` replaces that of `base`. */
export function mergeConfig(base: Config, over: Config): Config {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    if (value === undefined) continue;
    const under = merged.get(key);
    merged.set(key, isRecord(value) ? mergeConfig(isRecord(under) ? under : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Reads a config file of any common format as a list of dotted keys and their values. */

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
