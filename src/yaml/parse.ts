/** Parses YAML as kubectl and other Go programs do. */
import type { Event, Schema } from 'js-yaml';
import { kubectlSchema, kustomizeSchema, yamlLibrary } from './schemas';

export const MAX_DEPTH = 200;
const MAX_ALIASED_NODES = 1_000_000;

export const TOO_DEEP = `nesting is deeper than the limit of ${MAX_DEPTH} levels`;
export const TOO_MANY_ALIASES = `aliases loop, or expand past the limit of ${MAX_ALIASED_NODES} nodes`;

/** A long string takes as long to check as many short ones, so it counts as one node for each this many characters. */
const CHARACTERS_PER_NODE = 128;

/** How many characters may be parsed again, in all, after spaces were added. */
const MAX_REPARSED_LENGTH = 8_000_000;
const ADDED_INDENT = ' '.repeat(32);
const OFFSET_FIELDS = ['start', 'valueStart', 'valueEnd', 'anchorStart', 'anchorEnd', 'tagStart', 'tagEnd'];

/** How many nodes the aliases of earlier parses have expanded to. A parse that succeeds adds its own. */
export type AliasTally = { aliasedNodes: number };

export interface YamlOptions {
  /** How text becomes values. The default is kubectl's way. */
  readonly schema?: Schema;
  /** Whether a repeated key is an error. By default its last value counts. */
  readonly uniqueKeys?: boolean;
  readonly tally?: AliasTally;
  /** Whether to refuse text that lacks spaces which only js-yaml needs. Adding each one costs another parse. */
  readonly strictSpacing?: boolean;
}

/** Parses a stream of documents. Throws js-yaml's exception, which has a position. */
export function parseYaml(source: string, options: YamlOptions = {}): unknown[] {
  const { tally = { aliasedNodes: 0 }, uniqueKeys, strictSpacing } = options;
  // These two schemas differ only in merge keys, and kubectl's is the slower one.
  const schema = options.schema ?? (mayHaveMergeKey(source) ? kubectlSchema() : kustomizeSchema());
  const events = yamlEvents(source, strictSpacing);
  const aliasedNodes = source.includes('*') ? countAliasedNodes(events, source, tally.aliasedNodes) : 0;
  // Merged keys count as aliased nodes, so they need no limit of their own.
  const settings = { source, schema, json: !uniqueKeys, maxTotalMergeKeys: -1 };
  const documents = yamlLibrary().constructFromEvents(events, settings);
  tally.aliasedNodes += aliasedNodes;
  return documents;
}

export function mayHaveMergeKey(text: string): boolean {
  return text.includes('<<') && /<<\s*:/.test(text);
}

/** A text with one fault of spacing corrected, and how many spaces were added where. */
interface Respacing {
  readonly text: string;
  readonly at: number;
  readonly added: number;
}

/** Turns text into js-yaml's events, and accepts the loose spacing that Go's parser accepts. */
export function yamlEvents(given: string, strictSpacing = false): Event[] {
  const respacings: Respacing[] = [];
  let text = given;
  let firstError: unknown;
  for (let reparsed = 0; reparsed <= MAX_REPARSED_LENGTH; reparsed += text.length) {
    try {
      return respacings.reduceRight(withoutAddedSpaces, yamlLibrary().parseEvents(text, { maxDepth: MAX_DEPTH }));
    } catch (error) {
      const respacing = !strictSpacing && respace(text, error);
      // Where a bracket or quote is never closed, the first error is the one nearest to it.
      if (!respacing) throw firstError && isAboutUnclosedText(error) ? firstError : error;
      firstError ??= error;
      respacings.push(respacing);
      text = respacing.text;
    }
  }
  throw firstError;
}

/** js-yaml needs an indent inside brackets or quotes, and a space before a comment. Undefined for any other error. */
function respace(text: string, error: unknown): Respacing | undefined {
  if (!(error instanceof yamlLibrary().YAMLException) || !error.mark) return undefined;
  const { position, column } = error.mark;
  const lineStart = position - column;
  const replacing = (at: number, end: number, spaced: string) => ({
    text: text.slice(0, at) + spaced + text.slice(end),
    at,
    added: spaced.length - (end - at),
  });
  if (error.reason !== 'deficient indentation' || position === text.length) {
    const touchesComment = /^["'\]}|>+-]#/.test(text.slice(position - 1, position + 1));
    return touchesComment ? replacing(position, position, ' ') : undefined;
  }
  const before = text.slice(lineStart, position);
  if (!before.trim()) return replacing(lineStart, lineStart, ADDED_INDENT);
  // js-yaml gives the same error for a tab beside brackets, later in a line. An indent would move that line's key.
  return before.includes('\t') ? replacing(lineStart, position, before.replaceAll('\t', ' ')) : undefined;
}

function isAboutUnclosedText(error: unknown): boolean {
  return error instanceof Error && /^(?:unexpected end of the|missed comma|deficient)/.test(error.message);
}

/** Makes the events point into the text as it was before the spaces were added. */
function withoutAddedSpaces(events: Event[], { at, added }: Respacing): Event[] {
  for (const event of events) {
    for (const field of OFFSET_FIELDS) {
      const offset = Reflect.get(event, field);
      if (offset > at) Reflect.set(event, field, Math.max(offset - added, at));
    }
  }
  return events;
}

/** Throws at an alias that loops, or that takes this count and the `earlier` one together past the limit. */
function countAliasedNodes(events: readonly Event[], source: string, earlier: number): number {
  const { EVENT_ID, YAMLException } = yamlLibrary();
  const sizeByAnchor = new Map<string, number>();
  const openCollections: { anchor: string; nodesBefore: number }[] = [];
  let [nodes, aliased] = [0, 0];
  for (const event of events) {
    // A node with no anchor is filed under the empty name, which no alias has.
    const anchor = 'anchorStart' in event ? source.slice(event.anchorStart, event.anchorEnd) : '';
    if (event.type === EVENT_ID.SCALAR) {
      const size = 1 + Math.floor((event.valueEnd - event.valueStart) / CHARACTERS_PER_NODE);
      sizeByAnchor.set(anchor, size);
      nodes += size;
    } else if (event.type === EVENT_ID.ALIAS) {
      const size = sizeByAnchor.get(anchor) ?? 1;
      nodes += size;
      aliased += size;
      if (earlier + aliased > MAX_ALIASED_NODES) YAMLException.throwAt(source, event.anchorStart, TOO_MANY_ALIASES);
    } else if (event.type === EVENT_ID.POP) {
      const closed = openCollections.pop() as (typeof openCollections)[number];
      sizeByAnchor.set(closed.anchor, nodes - closed.nodesBefore);
    } else {
      // An alias to a collection that is still open is a loop.
      sizeByAnchor.set(anchor, Number.POSITIVE_INFINITY);
      openCollections.push({ anchor, nodesBefore: nodes++ });
    }
  }
  return aliased;
}
