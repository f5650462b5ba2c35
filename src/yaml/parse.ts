import type { AliasEvent, Event, MappingEvent, ScalarEvent, Schema, SequenceEvent } from 'js-yaml';
import { yamlLibrary } from './library';
import { kubectlSchema, kustomizeSchema, strictSchema } from './schemas';

/** Parses YAML as kubectl and other Go programs do. */
export interface YamlOptions {
  /**
   * What earlier parses have used of the limit on aliases. A parse that succeeds adds to it.
   *
   * @default - this parse has the whole limit to itself
   */
  readonly tally?: AliasTally;
  /**
   * Whether to add the spaces that js-yaml needs and Go's parser does not. Each one costs another parse of the text.
   *
   * @default true
   */
  readonly addMissingSpaces?: boolean;
}

/** Parses a stream of documents. Throws js-yaml's exception, which has a position. */
export function parseYaml(text: string, options: YamlOptions = {}): unknown[] {
  // The schemas differ only in merge keys, and kubectl's is the slower one.
  return parseWith(mayHaveMergeKey(text) ? kubectlSchema() : kustomizeSchema(), text, options);
}

/** Like `parseYaml`, but a merge key never overwrites a map's own keys, as in the YAML specification. */
export function parseYamlAsKustomize(text: string): unknown[] {
  return parseWith(kustomizeSchema(), text);
}

/** Throws, as Kustomize does, for a key that is repeated or is a number. */
export function parseYamlStrictly(text: string): unknown[] {
  const { events, source } = yamlEvents(text);
  return yamlLibrary().constructFromEvents(events, { source, schema: strictSchema(), maxTotalMergeKeys: -1 });
}

export function mayHaveMergeKey(text: string): boolean {
  return text.includes('<<') && /<<\s*:/.test(text);
}

export function parseWith(schema: Schema, text: string, options: YamlOptions = {}): unknown[] {
  const { tally = { aliasedNodes: 0 }, addMissingSpaces } = options;
  const { events, source } = yamlEvents(text, addMissingSpaces);
  const aliasedNodes = countAliasedNodes(events, source, tally);
  // `json` lets the last of two equal keys win. Merged keys count as aliased nodes, so they need no limit of their own.
  const documents = yamlLibrary().constructFromEvents(events, { source, schema, json: true, maxTotalMergeKeys: -1 });
  tally.aliasedNodes = aliasedNodes;
  return documents;
}

/** Turns YAML text into js-yaml's events, and accepts the loose spacing that Go's parser accepts. */
export const MAX_DEPTH = 200;

/** How many characters may be parsed again, in all, after spaces were added. */
const MAX_REPARSED_LENGTH = 8_000_000;
const ADDED_INDENT = 32;

export interface YamlEvents {
  readonly events: Event[];
  /** The text that the events point into. It may have more spaces than the one given, but has the same lines. */
  readonly source: string;
}

export function yamlEvents(text: string, addMissingSpaces = true): YamlEvents {
  let source = text;
  let firstError: unknown;
  for (let reparsed = 0; reparsed <= MAX_REPARSED_LENGTH; reparsed += source.length) {
    try {
      return { events: yamlLibrary().parseEvents(source, { maxDepth: MAX_DEPTH }), source };
    } catch (error) {
      const spaced = addMissingSpaces && withMissingSpace(source, error);
      // Where a bracket or quote is never closed, the first error is the one nearest to it.
      if (!spaced) throw firstError && isAboutUnclosedText(error) ? firstError : error;
      firstError ??= error;
      source = spaced;
    }
  }
  throw firstError;
}

/** js-yaml needs an indent inside brackets or quotes, and a space before a comment. Undefined for any other error. */
function withMissingSpace(source: string, error: unknown): string | undefined {
  if (!(error instanceof yamlLibrary().YAMLException) || !error.mark) return undefined;
  const { position, column } = error.mark;
  const insert = (at: number, spaces: number) => source.slice(0, at) + ' '.repeat(spaces) + source.slice(at);
  const lacksIndent = error.reason === 'deficient indentation' && position < source.length;
  if (lacksIndent) return insert(position - column, ADDED_INDENT);
  const touchesComment = /^["'\]}|>+-]#/.test(source.slice(position - 1, position + 1));
  return touchesComment ? insert(position, 1) : undefined;
}

function isAboutUnclosedText(error: unknown): boolean {
  return error instanceof Error && /^(?:unexpected end of the|missed comma|deficient)/.test(error.message);
}

/** Refuses aliases that loop, or that stand for too many nodes, before anything is built from them. */
const MAX_ALIASED_NODES = 1_000_000;

/** A long string costs whoever reads it as much as many short ones, so it counts as one more node per this length. */
const CHARACTERS_PER_NODE = 128;

/** How many nodes aliases have expanded to so far. */
export interface AliasTally {
  aliasedNodes: number;
}

/** What the tally comes to with the aliases among `events`. Throws at the alias that takes it past the limit. */
export function countAliasedNodes(events: readonly Event[], source: string, tally: Readonly<AliasTally>): number {
  if (!source.includes('*')) return tally.aliasedNodes;
  const { EVENT_ID } = yamlLibrary();
  const counter = new NodeCounter(source, tally.aliasedNodes);
  for (const event of events) {
    if (event.type === EVENT_ID.SCALAR) counter.addScalar(event);
    else if (event.type === EVENT_ID.ALIAS) counter.addAlias(event);
    else if (event.type === EVENT_ID.POP) counter.closeCollection();
    else if (event.type !== EVENT_ID.DOCUMENT) counter.openCollection(event);
  }
  return counter.aliasedNodes;
}

class NodeCounter {
  private nodes = 0;
  private readonly sizeByAnchor = new Map<string, number>();
  private readonly openCollections: { anchor: string; nodesBefore: number }[] = [];

  constructor(
    private readonly source: string,
    public aliasedNodes: number,
  ) {}

  addScalar(event: ScalarEvent): void {
    const size = 1 + Math.floor((event.valueEnd - event.valueStart) / CHARACTERS_PER_NODE);
    this.setSize(this.anchorOf(event), size);
    this.nodes += size;
  }

  addAlias(event: AliasEvent): void {
    const size = this.sizeByAnchor.get(this.anchorOf(event)) ?? 1;
    this.nodes += size;
    this.aliasedNodes += size;
    if (this.aliasedNodes <= MAX_ALIASED_NODES) return;
    const reason = `aliases loop, or expand past the limit of ${MAX_ALIASED_NODES} nodes`;
    yamlLibrary().YAMLException.throwAt(this.source, event.anchorStart, reason);
  }

  openCollection(event: SequenceEvent | MappingEvent): void {
    const anchor = this.anchorOf(event);
    // An alias to a collection that is still open is a loop.
    this.setSize(anchor, Number.POSITIVE_INFINITY);
    this.openCollections.push({ anchor, nodesBefore: this.nodes++ });
  }

  /** The end of a document is the same event, and finds no collection open. */
  closeCollection(): void {
    const collection = this.openCollections.pop();
    if (collection) this.setSize(collection.anchor, this.nodes - collection.nodesBefore);
  }

  private setSize(anchor: string, size: number): void {
    if (anchor) this.sizeByAnchor.set(anchor, size);
  }

  /** Empty for a node that has none. */
  private anchorOf({ anchorStart, anchorEnd }: { anchorStart: number; anchorEnd: number }): string {
    return anchorStart < 0 ? '' : this.source.slice(anchorStart, anchorEnd);
  }
}
