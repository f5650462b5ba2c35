import type { DocumentEvent, Event, PopEvent } from 'js-yaml';
import type { Path } from '../../util/path';
import { type YamlEvents, yamlEvents } from '../../util/yaml-events';
import { yamlLibrary } from '../../util/yaml-library';
import { LineIndex } from './line-index';

type NodeEvent = Exclude<Event, DocumentEvent | PopEvent>;

interface OutlineNode {
  /** Where the node starts or, for the value of a field, where its key does. */
  readonly offset: number;
  /** The fields of a map by key, or the items of a list by position. */
  readonly children?: ReadonlyMap<string, OutlineNode>;
}

/** Where each field of some YAML or JSON is. */
export class Outline {
  /** The line of the first key that is a list or a map, which is how YAML reads a template's `{{ x }}`. */
  readonly complexKeyLine?: number;
  private readonly root: OutlineNode;
  private readonly lines: LineIndex;

  constructor(text: string) {
    const { events, source } = eventsOrNone(text);
    const reader = new NodeReader(events, source);
    this.root = reader.readDocuments();
    this.lines = new LineIndex(source);
    if (reader.complexKeyOffset !== undefined) this.complexKeyLine = this.lines.lineAt(reader.complexKeyOffset);
  }

  /** The line of a field, or of the nearest one above it that exists. The first step is the document's position. */
  lineOf(path: Path): number {
    let node = this.root;
    for (const step of path) {
      const child = node.children?.get(String(step));
      if (!child) break;
      node = child;
    }
    return this.lines.lineAt(node.offset);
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

/** Builds a tree from js-yaml's flat list of events. */
class NodeReader {
  complexKeyOffset?: number;
  private position = 0;

  constructor(
    private readonly events: readonly Event[],
    private readonly source: string,
  ) {}

  readDocuments(): OutlineNode {
    const children = new Map<string, OutlineNode>();
    // Each turn steps over the event that opens a document.
    while (this.position++ < this.events.length) {
      for (const content of this.readItems(0).values()) children.set(String(children.size), content);
    }
    return { offset: 0, children };
  }

  private readNode(event: NodeEvent, offset: number): OutlineNode {
    const { EVENT_ID } = yamlLibrary();
    if (event.type === EVENT_ID.MAPPING) return { offset, children: this.readFields(offset) };
    if (event.type === EVENT_ID.SEQUENCE) return { offset, children: this.readItems(offset) };
    return { offset };
  }

  private readItems(listOffset: number): Map<string, OutlineNode> {
    const items = new Map<string, OutlineNode>();
    for (let item = this.nextChild(); item; item = this.nextChild()) {
      items.set(String(items.size), this.readNode(item, startOf(item) ?? listOffset));
    }
    return items;
  }

  private readFields(mapOffset: number): Map<string, OutlineNode> {
    const { EVENT_ID, getScalarValue } = yamlLibrary();
    const fields = new Map<string, OutlineNode>();
    for (let key = this.nextChild(); key; key = this.nextChild()) {
      const offset = startOf(key) ?? mapOffset;
      if (key.type === EVENT_ID.MAPPING || key.type === EVENT_ID.SEQUENCE) {
        this.complexKeyOffset ??= offset;
        this.readNode(key, offset);
      }
      const name = key.type === EVENT_ID.SCALAR ? getScalarValue(this.source, key) : '';
      const value = this.nextChild();
      if (!value) break;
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
  const start = 'valueStart' in event ? event.valueStart : event.anchorStart;
  return start < 0 ? undefined : start;
}
