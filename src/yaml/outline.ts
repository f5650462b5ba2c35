/**
 * Finds the place in the text of each node of some YAML or JSON, from js-yaml's flat list of events.
 *
 * The syntax tree of the `yaml` package is not used for this. It takes several times as long to build, and that package
 * reports the loose spacing that kubectl accepts as errors.
 */
import type { DocumentEvent, Event, PopEvent, ScalarEvent } from 'js-yaml';
import { attempt } from '../util/attempt';
import type { Path } from '../util/path';
import { yamlEvents } from './parse';
import { yamlLibrary } from './schemas';

const { EVENT_ID, COLLECTION_STYLE, SCALAR_STYLE, CHOMPING_MODE, getScalarValue } = yamlLibrary();

type NodeEvent = Exclude<Event, DocumentEvent | PopEvent>;

export interface TextNode {
  readonly form: 'map' | 'list' | 'alias' | 'plain' | 'quoted' | 'block';
  /** Whether it is a map or a list in brackets. */
  readonly isFlow?: boolean;
  /** Where the node starts or, for the value of a field, where its key does. */
  readonly offset: number;
  /** The node's own text, quotes and brackets included. That of a block scalar starts below its header. */
  readonly start: number;
  readonly end: number;
  /** The fields of a map by key, or the items of a list by position. */
  readonly children?: ReadonlyMap<string, TextNode>;
  /** The aliases of the node's anchor, if it has one. */
  readonly aliases?: readonly TextNode[];
}

export interface Outline extends TextNode {
  /** Where the first key is that is a list or a map, which is how YAML reads a template's `{{ x }}`. */
  readonly complexKeyOffset?: number;
}

/** The documents of a text, as the items of a list. */
export function outlineOf(text: string): Outline {
  // js-yaml refuses a few forms of valid JSON. Findings in such text get its first line.
  return new OutlineReader(attempt(() => yamlEvents(text)) ?? [], text).readDocuments();
}

/** The root, and then the node for each step of a path, as far as the text has them. */
export function nodesAlong(root: TextNode, path: Path): TextNode[] {
  const nodes = [root];
  for (const step of path) {
    const child = nodes.at(-1)?.children?.get(String(step));
    if (!child) break;
    nodes.push(child);
  }
  return nodes;
}

/** What may come between a node and the next punctuation mark. */
const GAP = /(?:[\s,]|#.*)*/y;

class OutlineReader {
  private complexKeyOffset?: number;
  private position = 0;
  /** The end of the last text that an event has accounted for. */
  private cursor = 0;
  private readonly aliasesByAnchor = new Map<string, TextNode[]>();

  constructor(
    private readonly events: readonly Event[],
    private readonly source: string,
  ) {}

  readDocuments(): Outline {
    const children = new Map<string, TextNode>();
    // Each turn steps over the event that opens a document.
    while (this.position++ < this.events.length) {
      for (const content of this.readItems(0).values()) children.set(String(children.size), content);
    }
    const { source, complexKeyOffset } = this;
    return { form: 'list', offset: 0, start: 0, end: source.length, children, complexKeyOffset };
  }

  private readNode(event: NodeEvent, offset: number): TextNode {
    const anchor = this.source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      this.cursor = event.anchorEnd;
      const alias = { form: 'alias', offset, start: event.anchorStart - 1, end: this.cursor } as const;
      this.aliasesByAnchor.get(anchor)?.push(alias);
      return alias;
    }
    const aliases = anchor ? [] : undefined;
    if (aliases) this.aliasesByAnchor.set(anchor, aliases);
    if (event.type === EVENT_ID.SCALAR) return this.readScalar(event, offset, aliases);

    const { start } = event;
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    // A pair such as `[a: 1]` is a map in flow style that has no brackets of its own.
    const hasBrackets = isFlow && '[{'.includes(this.source.charAt(start));
    this.cursor = hasBrackets ? start + 1 : start;
    const isMap = event.type === EVENT_ID.MAPPING;
    const children = isMap ? this.readFields(offset) : this.readItems(offset);
    if (hasBrackets) this.passOver(']}');
    return { form: isMap ? 'map' : 'list', isFlow, offset, start, end: this.cursor, children, aliases };
  }

  private readScalar(event: ScalarEvent, offset: number, aliases?: TextNode[]): TextNode {
    const { style, valueStart, valueEnd, chomping } = event;
    if (valueStart < 0) {
      this.passOver(':-');
      this.cursor = Math.max(this.cursor, event.anchorEnd, event.tagEnd);
      return { form: 'plain', offset, start: this.cursor, end: this.cursor, aliases };
    }
    if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) {
      const text = this.source.slice(valueStart - 1, valueEnd);
      const kept = chomping === CHOMPING_MODE.KEEP ? text.replace(/\n$/, '') : text.trimEnd();
      this.cursor = valueStart - 1 + kept.length;
      return { form: 'block', offset, start: valueStart, end: this.cursor, aliases };
    }
    const quote = style === SCALAR_STYLE.PLAIN ? 0 : 1;
    this.cursor = valueEnd + quote;
    return { form: quote ? 'quoted' : 'plain', offset, start: valueStart - quote, end: this.cursor, aliases };
  }

  /** Moves the cursor past the next mark, if that is one of these. */
  private passOver(marks: string): void {
    GAP.lastIndex = this.cursor;
    GAP.test(this.source);
    if (marks.includes(this.source[GAP.lastIndex] ?? ' ')) this.cursor = GAP.lastIndex + 1;
  }

  private readItems(listOffset: number): Map<string, TextNode> {
    const items = new Map<string, TextNode>();
    for (let item = this.nextChild(); item; item = this.nextChild()) {
      items.set(String(items.size), this.readNode(item, startOf(item) ?? listOffset));
    }
    return items;
  }

  private readFields(mapOffset: number): Map<string, TextNode> {
    const fields = new Map<string, TextNode>();
    for (let key = this.nextChild(); key; key = this.nextChild()) {
      const offset = startOf(key) ?? mapOffset;
      if (key.type === EVENT_ID.MAPPING || key.type === EVENT_ID.SEQUENCE) this.complexKeyOffset ??= offset;
      this.readNode(key, offset);
      const name = key.type === EVENT_ID.SCALAR ? getScalarValue(this.source, key) : '';
      const value = this.nextChild();
      if (!value) break;
      // Of two equal keys the last counts, and the fields stay in the order of the text.
      fields.delete(name);
      fields.set(name, this.readNode(value, offset));
    }
    return fields;
  }

  /** Undefined at the end of the collection or document that is being read. */
  private nextChild(): NodeEvent | undefined {
    const event = this.events[this.position++];
    return event?.type === EVENT_ID.POP ? undefined : (event as NodeEvent | undefined);
  }
}

/** Undefined for an empty scalar, which has no place in the text. */
function startOf(event: NodeEvent): number | undefined {
  if ('start' in event) return event.start;
  if (!('valueStart' in event)) return event.anchorStart - 1;
  const isQuoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return event.valueStart < 0 ? undefined : event.valueStart - Number(isQuoted);
}
