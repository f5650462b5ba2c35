import type { Path } from '../../util/path';
import { type YamlEvents, yamlEvents } from '../../util/yaml-events';
import { LineIndex } from './line-index';
import { type TextNode, TreeReader } from './yaml-tree';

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
