import type { DocumentEvent, Event, PopEvent, ScalarEvent } from 'js-yaml';
import type { Path } from '../util/path';
import { yamlLibrary } from './library';
import { type YamlEvents, yamlEvents } from './parse';

/** Where each field of some YAML or JSON is. The first step of a path is the document's position. */
export class Outline {
  /** The line of the first key that is a list or a map, which is how YAML reads a template's `{{ x }}`. */
  readonly complexKeyLine?: number;
  /** The text that the nodes point into. It may have more spaces than the one given, but has the same lines. */
  readonly text: string;
  private readonly root: TextNode;
  private readonly lines: LineIndex;

  constructor(text: string) {
    const { events, source } = eventsOrNone(text);
    const reader = new TreeReader(events, source);
    this.text = source;
    this.root = reader.readDocuments();
    this.lines = new LineIndex(source);
    if (reader.complexKeyOffset !== undefined) this.complexKeyLine = this.lines.lineAt(reader.complexKeyOffset);
  }

  /** The list of documents, and then the node for each step of a path, as far as the text has them. */
  nodesAlong(path: Path): TextNode[] {
    const nodes = [this.root];
    for (const step of path) {
      const child = nodes.at(-1)?.children?.get(String(step));
      if (!child) break;
      nodes.push(child);
    }
    return nodes;
  }

  /** The line of a field, or of the nearest one above it that exists. */
  lineOf(path: Path): number {
    return this.lineAt(this.nodesAlong(path).at(-1)?.offset ?? 0);
  }

  lineAt(offset: number): number {
    return this.lines.lineAt(offset);
  }
}

/** js-yaml refuses a few forms of valid JSON. Findings in such text get its first line. */
function eventsOrNone(text: string): YamlEvents {
  try {
    return yamlEvents(text);
  } catch {
    return { events: [], source: text };
  }
}

/** Builds a tree from js-yaml's flat list of events, with the place in the text of each node. */
type NodeEvent = Exclude<Event, DocumentEvent | PopEvent>;

export interface TextNode {
  readonly form: 'map' | 'list' | 'alias' | 'plain' | 'quoted' | 'lines';
  /** Whether it is a map or a list in brackets. */
  readonly isFlow: boolean;
  /** Where the node starts or, for the value of a field, where its key does. */
  readonly offset: number;
  /** Its own text, quotes and brackets included. That of `lines`, a block scalar, starts below its header. */
  readonly start: number;
  readonly end: number;
  /** The fields of a map by key, or the items of a list by position. */
  readonly children?: ReadonlyMap<string, TextNode>;
  /** For a node with an anchor. */
  readonly aliases?: readonly TextNode[];
}

/** What may stand between a node and the next mark of punctuation. */
const GAP = /(?:[\s,]|#.*)*/y;

export class TreeReader {
  /** Of the first key that is a list or a map. */
  complexKeyOffset?: number;
  private position = 0;
  /** The end of the last text that an event has accounted for. */
  private cursor = 0;
  private readonly aliasesByAnchor = new Map<string, TextNode[]>();

  constructor(
    private readonly events: readonly Event[],
    private readonly source: string,
  ) {}

  /** The documents, as the items of a list. */
  readDocuments(): TextNode {
    const children = new Map<string, TextNode>();
    // Each turn steps over the event that opens a document.
    while (this.position++ < this.events.length) {
      for (const content of this.readItems(0).values()) children.set(String(children.size), content);
    }
    return { form: 'list', isFlow: false, offset: 0, start: 0, end: this.source.length, children };
  }

  private readNode(event: NodeEvent, offset: number): TextNode {
    const { EVENT_ID, COLLECTION_STYLE } = yamlLibrary();
    const anchor = this.source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      this.cursor = event.anchorEnd;
      const alias = { form: 'alias', isFlow: false, offset, start: event.anchorStart - 1, end: this.cursor } as const;
      this.aliasesByAnchor.get(anchor)?.push(alias);
      return alias;
    }
    const aliases = anchor ? [] : undefined;
    if (aliases) this.aliasesByAnchor.set(anchor, aliases);
    if (event.type === EVENT_ID.SCALAR) return { ...this.readScalar(event), isFlow: false, offset, aliases };

    const { start } = event;
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    // A pair in a list in brackets is a map with none of its own.
    const hasBrackets = isFlow && '[{'.includes(this.source.charAt(start));
    this.cursor = hasBrackets ? start + 1 : start;
    const isMap = event.type === EVENT_ID.MAPPING;
    const children = isMap ? this.readFields(offset) : this.readItems(offset);
    if (hasBrackets) this.passOver(']}');
    return { form: isMap ? 'map' : 'list', isFlow, offset, start, end: this.cursor, children, aliases };
  }

  private readScalar(event: ScalarEvent): Pick<TextNode, 'form' | 'start' | 'end'> {
    const { SCALAR_STYLE, CHOMPING_MODE } = yamlLibrary();
    const { style, valueStart, valueEnd, chomping } = event;
    if (valueStart < 0) {
      this.passOver(':-');
      this.cursor = Math.max(this.cursor, event.anchorEnd, event.tagEnd);
      return { form: 'plain', start: this.cursor, end: this.cursor };
    }
    if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) {
      const text = this.source.slice(valueStart - 1, valueEnd);
      const kept = chomping === CHOMPING_MODE.KEEP ? text.replace(/\n$/, '') : text.trimEnd();
      this.cursor = valueStart - 1 + kept.length;
      return { form: 'lines', start: valueStart, end: this.cursor };
    }
    const quote = style === SCALAR_STYLE.PLAIN ? 0 : 1;
    this.cursor = valueEnd + quote;
    return { form: quote ? 'quoted' : 'plain', start: valueStart - quote, end: this.cursor };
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
    const { EVENT_ID, getScalarValue } = yamlLibrary();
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
    return event?.type === yamlLibrary().EVENT_ID.POP ? undefined : (event as NodeEvent | undefined);
  }
}

/** Undefined for an empty scalar, which has no place in the text. */
function startOf(event: NodeEvent): number | undefined {
  if ('start' in event) return event.start;
  if (!('valueStart' in event)) return event.anchorStart - 1;
  const { SINGLE_QUOTED, DOUBLE_QUOTED } = yamlLibrary().SCALAR_STYLE;
  const isQuoted = event.style === SINGLE_QUOTED || event.style === DOUBLE_QUOTED;
  return event.valueStart < 0 ? undefined : event.valueStart - Number(isQuoted);
}

const BLOCK_LENGTH = 4096;

interface Line {
  readonly number: number;
  readonly start: number;
}

/** Finds the line of an offset. It keeps one for each block of text, since all the lines could be too many. */
export class LineIndex {
  /** The line on which each block starts, as far as any has been asked for. */
  private readonly firstLines: Line[] = [{ number: 1, start: 0 }];

  constructor(private readonly text: string) {}

  lineAt(offset: number): number {
    return this.find(offset).number;
  }

  /** Counted from 1. */
  columnAt(offset: number): number {
    return offset - this.find(offset).start + 1;
  }

  private find(offset: number): Line {
    const block = Math.floor(offset / BLOCK_LENGTH);
    for (let next = this.firstLines.length; next <= block; next++) {
      this.firstLines.push(this.countFrom(next - 1, next * BLOCK_LENGTH));
    }
    return this.countFrom(block, offset);
  }

  private countFrom(block: number, offset: number): Line {
    const before = this.text.slice(block * BLOCK_LENGTH, offset);
    let { number, start } = this.firstLines[block] as Line;
    for (let at = before.indexOf('\n'); at >= 0; at = before.indexOf('\n', at + 1)) {
      number++;
      start = block * BLOCK_LENGTH + at + 1;
    }
    return { number, start };
  }
}
