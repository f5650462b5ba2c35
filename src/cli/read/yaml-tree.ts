/** Builds a tree from js-yaml's flat list of events, with the place in the text of each node. */
import type { DocumentEvent, Event, PopEvent, ScalarEvent } from 'js-yaml';
import { yamlLibrary } from '../../util/yaml-library';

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
