import type { Path } from '../../util/path';
import { yamlEvents, yamlLibrary } from '../../util/yaml';
import { LineIndex } from './source';

interface Node {
  /** For a field, where its key is. */
  readonly offset: number;
  readonly children?: Map<string, Node>;
}

/** Where each field of some YAML or JSON is. */
export class Outline {
  /** The line of the first key that is a list or a map, as a template's `{{ x }}` is. */
  readonly complexKeyLine?: number;
  private readonly documents: Node = { offset: 0, children: new Map() };
  private readonly lines: LineIndex;

  constructor(text: string) {
    const { EVENT_ID, getScalarValue } = yamlLibrary();
    const { events, source } = eventsOrNone(text);
    this.lines = new LineIndex(source);
    const open: { node: Node; isMap?: boolean; key?: { name: string; offset: number } }[] = [];
    for (const event of events) {
      if (event.type === EVENT_ID.DOCUMENT) open.push({ node: this.documents });
      else if (event.type === EVENT_ID.POP) open.pop();
      else {
        const parent = open.at(-1) as (typeof open)[number];
        const isCollection = 'start' in event;
        const start = isCollection ? event.start : 'valueStart' in event ? event.valueStart : event.anchorStart;
        const offset = parent.key?.offset ?? (start < 0 ? parent.node.offset : start);
        const node = { offset, children: isCollection ? new Map() : undefined };
        if (parent.isMap && !parent.key) {
          if (isCollection) this.complexKeyLine ??= this.lines.lineAt(offset);
          parent.key = { name: event.type === EVENT_ID.SCALAR ? getScalarValue(source, event) : '', offset };
        } else {
          parent.node.children?.set(parent.key?.name ?? String(parent.node.children.size), node);
          parent.key = undefined;
        }
        if (isCollection) open.push({ node, isMap: event.type === EVENT_ID.MAPPING });
      }
    }
  }

  /** The line of a field, or of the nearest one above it that exists. The first step is the document's position. */
  lineOf(path: Path): number {
    let node = this.documents;
    for (const step of path) {
      const child = node.children?.get(String(step));
      if (!child) break;
      node = child;
    }
    return this.lines.lineAt(node.offset);
  }
}

/** A little JSON is not YAML. Its findings get the object's first line. */
function eventsOrNone(text: string): ReturnType<typeof yamlEvents> {
  try {
    return yamlEvents(text);
  } catch {
    return { events: [], source: text };
  }
}
