/** YAML as kubectl and Go programs read it, which no stock schema does. */
import type { Event, Schema } from 'js-yaml';

export const YAML_LIMITS = { depth: 200, aliasedNodes: 1_000_000 };

/** Loaded on first use: most synthesis runs read no YAML. */
export function yamlLibrary() {
  library ??= require('js-yaml') as typeof import('js-yaml');
  return library;
}

let library: typeof import('js-yaml') | undefined;
let baseSchema: Schema | undefined;
let mergingSchema: Schema | undefined;

/** How much aliases have expanded to so far. Parses that share one share the limit. */
export interface AliasTally {
  nodes: number;
}

/** Parses a stream of documents. Throws js-yaml's exception, which has a position. */
export function parseYaml(text: string, tally: AliasTally = { nodes: 0 }, retryBudget?: number): unknown[] {
  baseSchema ??= kubectlSchema();
  if (!mayHaveMergeKey(text)) return parseWith(baseSchema, text, tally, retryBudget);
  mergingSchema ??= withKubectlMerges(baseSchema);
  return parseWith(mergingSchema, text, tally, retryBudget);
}

/** The same, but a merge key never overwrites a map's own keys, as in the YAML specification and in Kustomize. */
export function parseYamlAsKustomize(text: string): unknown[] {
  baseSchema ??= kubectlSchema();
  return parseWith(baseSchema, text, { nodes: 0 });
}

export function mayHaveMergeKey(text: string): boolean {
  return /<<\s*:/.test(text);
}

function parseWith(schema: Schema, text: string, tally: AliasTally, retryBudget?: number): unknown[] {
  const { events, source } = yamlEvents(text, retryBudget);
  const aliased = source.includes('*') ? countAliased(events, source, tally.nodes) : tally.nodes;
  // `json` lets the last of two equal keys win. Merged keys count as aliased nodes, so they need no limit of their own.
  const documents = yamlLibrary().constructFromEvents(events, { source, schema, json: true, maxTotalMergeKeys: -1 });
  tally.nodes = aliased;
  return documents;
}

/** How much text may be parsed again for the sake of missing spaces. */
const RETRY_BUDGET = 8_000_000;

/** The events of a stream, and the text that they point into, which has the same lines as the one given. */
export function yamlEvents(text: string, retryBudget = RETRY_BUDGET): { events: Event[]; source: string } {
  let source = text;
  let first: unknown;
  for (let spent = 0; spent <= retryBudget; spent += source.length) {
    try {
      return { events: yamlLibrary().parseEvents(source, { maxDepth: YAML_LIMITS.depth }), source };
    } catch (error) {
      const spaced = withSpaces(source, error);
      // Where a bracket or quote is never closed, the first complaint is the one nearest to it.
      if (!spaced) throw first && isUnclosed(error) ? first : error;
      first ??= error;
      source = spaced;
    }
  }
  throw first;
}

/** Adds what js-yaml misses and Go's parser does without: an indent in brackets or quotes, a space before a comment. */
function withSpaces(source: string, error: unknown): string | undefined {
  if (!(error instanceof yamlLibrary().YAMLException) || !error.mark) return undefined;
  const { position, column } = error.mark;
  const insert = (at: number, spaces: number) => source.slice(0, at) + ' '.repeat(spaces) + source.slice(at);
  if (error.reason === 'deficient indentation' && position < source.length) return insert(position - column, 32);
  return /^["'\]}|>+-]#/.test(source.slice(position - 1, position + 1)) ? insert(position, 1) : undefined;
}

function isUnclosed(error: unknown): boolean {
  return error instanceof Error && /^(?:unexpected end of the|missed comma|deficient)/.test(error.message);
}

const spellings = (...words: string[]) =>
  words.flatMap((w) => [w, w.toUpperCase(), w.replace(/./, (c) => c.toUpperCase())]);
const BOOLEANS = new Map([
  ...spellings('y', 'yes', 'on', 'true').map((word) => [word, true] as const),
  ...spellings('n', 'no', 'off', 'false').map((word) => [word, false] as const),
]);

function resolveNumber(source: string): number | undefined {
  if (!/^[-+]?[\d._]/.test(source)) return undefined;
  const [, sign, digits = ''] = /^([-+]?)(.*)$/s.exec(source.replaceAll('_', '')) ?? [];
  let value: number | undefined;
  if (/^0[0-7]+$/.test(digits)) value = Number.parseInt(digits, 8);
  else if (/^(?:0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?)$/i.test(digits))
    value = Number(digits);
  if (value === undefined || !Number.isFinite(value)) return undefined;
  return sign === '-' ? -value : value;
}

function kubectlSchema(): Schema {
  const yaml = yamlLibrary();
  const { NOT_RESOLVED } = yaml;
  const tag = (name: string, firstCharacters: string, resolve: (source: string) => unknown) =>
    yaml.defineScalarTag(`tag:yaml.org,2002:${name}`, {
      implicit: firstCharacters !== '',
      implicitFirstChars: [...firstCharacters],
      resolve: (source) => resolve(source) ?? NOT_RESOLVED,
      identify: () => false,
    });
  // Documents that are not ours may carry tags of their own, such as CloudFormation's `!Ref`.
  const anyTag = { matchByTagPrefix: true, identify: () => false };
  return yaml.FAILSAFE_SCHEMA.withTags(
    yaml.nullCoreTag,
    yaml.mergeTag,
    tag('bool', 'yYnNoOtTfF', (source) => BOOLEANS.get(source)),
    tag('int', '0123456789+-.', resolveNumber),
    tag('float', '', resolveNumber),
    tag('timestamp', '', (source) => source),
    tag('binary', '', (source) => Buffer.from(source, 'base64').toString()),
    yaml.defineScalarTag('', { ...anyTag, resolve: (source) => source }),
    yaml.defineSequenceTag('', { ...yaml.seqTag, ...anyTag, finalize: undefined }),
    yaml.defineMappingTag('', { ...yaml.mapTag, ...anyTag, finalize: undefined }),
  );
}

/**
 * For kubectl, whose parser is go-yaml v2, `<<` overwrites the keys above it. Within a list of maps the first wins.
 *
 * js-yaml merges only the keys that a map lacks, so this map admits to only those set since the latest `<<`.
 */
function withKubectlMerges(schema: Schema): Schema {
  const { defineMappingTag, defineScalarTag, mapTag, mergeTag } = yamlLibrary();
  let recentKeys = new WeakMap<object, Set<string>>();
  return schema.withTags(
    defineScalarTag(mergeTag.tagName, {
      ...mergeTag,
      resolve(...args) {
        recentKeys = new WeakMap();
        return mergeTag.resolve(...args);
      },
    }),
    defineMappingTag(mapTag.tagName, {
      ...mapTag,
      finalize: undefined,
      has: (map, key) => !!recentKeys.get(map)?.has(String(key)),
      addPair(map, key, value) {
        const error = mapTag.addPair(map, key, value);
        if (!error) recentKeys.set(map, (recentKeys.get(map) ?? new Set<string>()).add(String(key)));
        return error;
      },
    }),
  );
}

/** Refuses aliases that loop, or that stand for too many nodes, before anything is built from them. */
function countAliased(events: readonly Event[], source: string, before: number): number {
  const { EVENT_ID, YAMLException } = yamlLibrary();
  const sizes = new Map<string, number>();
  const open: { anchor?: string; start: number }[] = [];
  let nodes = 0;
  let aliased = before;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) {
      open.push({ start: nodes });
    } else if (event.type === EVENT_ID.POP) {
      const { anchor, start = 0 } = open.pop() ?? {};
      if (anchor) sizes.set(anchor, nodes - start);
    } else {
      const anchor = event.anchorStart >= 0 ? source.slice(event.anchorStart, event.anchorEnd) : undefined;
      if (event.type === EVENT_ID.ALIAS) {
        const size = sizes.get(anchor ?? '') ?? 1;
        nodes += size;
        aliased += size;
        if (aliased > YAML_LIMITS.aliasedNodes) {
          YAMLException.throwAt(
            source,
            event.anchorStart,
            `aliases loop, or expand past the limit of ${YAML_LIMITS.aliasedNodes} nodes`,
          );
        }
        continue;
      }
      // A long string costs whoever reads it as much as many short ones.
      const size = event.type === EVENT_ID.SCALAR ? 1 + ((event.valueEnd - event.valueStart) >> 7) : 1;
      if (anchor) sizes.set(anchor, event.type === EVENT_ID.SCALAR ? size : Number.POSITIVE_INFINITY);
      if (event.type !== EVENT_ID.SCALAR) open.push({ anchor, start: nodes });
      nodes += size;
    }
  }
  return aliased;
}
