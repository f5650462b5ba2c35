/** Reads and merges the config files of programs. Keys are written with dots, as in `metrics.bindAddress`. */

import { posix } from 'node:path';
import { attempt } from '../util/attempt';
import { isRecord, memoized, own } from '../util/collections';
import { valueAt } from '../util/path';
import { parseYaml } from '../yaml/parse';

/** A parsed config file. */
export type Config = Record<string, unknown>;

/** The documents of a YAML file, or none if it is not YAML. Many pods may share one file, so the results are kept. */
export const configDocuments = memoized((text: string): readonly unknown[] => attempt(() => parseYaml(text)) ?? [], 64);

export function configValue(config: Config | undefined, key: string): unknown {
  return valueAt(config, key.split('.'));
}

/** The value of a key as text, if that value is a scalar. */
export function configText(config: Config | undefined, key: string): string | undefined {
  const value = configValue(config, key);
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

/** A copy of the config in which `key` has this value. */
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

export type FlatSetting = readonly [key: string, value: string];

/** The parsers are loaded on first use, as most pods have no such file. */
const PARSERS: Readonly<Record<string, (text: string) => unknown>> = {
  '.properties': (text) => (require('dot-properties') as typeof import('dot-properties')).parse(text),
  // Go's and Python's parsers take a colon in place of the equals sign, and the `ini` package does not.
  '.ini': (text) => (require('ini') as typeof import('ini')).parse(text.replace(/^([ \t]*[\w.-]+[ \t]*):/gm, '$1=')),
  '.toml': (text) => (require('smol-toml') as typeof import('smol-toml')).parse(text),
};

/** Many pods may share one file, so the results are kept, for each extension and text. */
const readerFor = memoized((extension: string) =>
  memoized((text: string): readonly FlatSetting[] => {
    const parse = own(PARSERS, extension);
    const document = parse ? attempt(() => parse(text)) : configDocuments(text)[0];
    return isRecord(document) ? flatten(document, []) : directivesIn(text);
  }, 64),
);

/** The dotted keys of a config file, and their values. A file of an unknown type is tried as YAML or JSON. */
export function flatSettingsOf(path: string, text: string): readonly FlatSetting[] {
  const extension = posix.extname(path).toLowerCase();
  return readerFor(own(PARSERS, extension) ? extension : '')(text);
}

/** The settings in the documents of a YAML file after its first. Some programs merge those, and most ignore them. */
export const laterSettingsOf = memoized((text: string): readonly FlatSetting[] => {
  const later = configDocuments(text).slice(1).filter(isRecord);
  return later.flatMap((document) => flatten(document, []));
}, 64);

/** No setting lies deeper than this. The limit keeps a deeply nested file from overflowing the stack. */
const MAX_DEPTH = 12;

/** The items of a list of scalars all have the list's key. A map with nothing in it counts as an empty value. */
function flatten(value: unknown, path: readonly string[]): FlatSetting[] {
  const entries = typeof value === 'object' ? Object.entries(value ?? {}) : undefined;
  if (!entries?.length) return [[path.join('.'), entries ? '' : String(value)]];
  if (path.length === MAX_DEPTH) return [];
  return entries.flatMap(([key, inner]) =>
    flatten(inner, Array.isArray(value) && !isRecord(inner) && !Array.isArray(inner) ? path : [...path, key]),
  );
}

/** CoreDNS, nginx, Fluent Bit and RabbitMQ each have a syntax of their own, in which a line is a key and its value. */
function directivesIn(text: string): FlatSetting[] {
  const settings: FlatSetting[] = [];
  let section = '';
  for (const written of text.split('\n')) {
    const line = written.replace(/\s#.*/, '').trim();
    const [, isListItem, heading] = /^\[(\[?)([^\]]{1,99})\]\]?$/.exec(line) ?? [];
    if (heading) section = isListItem ? `${heading}.0.` : `${heading}.`;
    const [start, key] = /^([\w.-]+)(?:\s*=|:\s|\s|$)/.exec(line) ?? [];
    if (!start) continue;
    const value = line.slice(start.length).replace(/[;{]$/, '').trim();
    settings.push([section + key, value.replace(/^(["'])(.*)\1$/, '$2')]);
  }
  return settings;
}
