/** Works out the least changes to a span's text that give its documents other values. */

import { cached, gather } from '../../util/collections';
import { differences, type Operation, patched } from '../../util/json-patch';
import { type Path, valueAt } from '../../util/path';
import { parseAgain, type Span } from '../read/span';
import type { TextNode } from '../read/yaml-tree';
import { changingMembers, type Membership } from './collections';
import { type Replacement, replacing } from './scalars';
import { inOrder, type Splice, spliced } from './splice';
import { Typesetter } from './typesetter';
import { parseVerbatim } from './verbatim';

export class SpanEditor {
  private readonly replacements = new Map<TextNode, Replacement>();
  /** Aliases to a node that changes. Each is spelt out with the value that it had. */
  private readonly aliases = new Map<TextNode, Replacement>();
  private readonly memberships = new Map<TextNode, Membership>();

  /** The documents as they are and as they are to be, with the spelling that a copied value must keep. */
  private readonly given: unknown;
  private readonly wanted: unknown;
  /** The documents as the checker is to read them. */
  private readonly wantedValues: unknown;

  /** The first step of an operation's path is the position of a document. */
  constructor(
    private readonly span: Span,
    operations: readonly Operation[],
  ) {
    this.wantedValues = patched(span.documents(), operations);
    this.given = parseVerbatim(span.text);
    const changes = differences(span.documents(), this.wantedValues);
    this.wanted = patched(this.given, changes);
    for (const change of changes) this.plan(change);
  }

  /** Offsets are those of the span's outline. Undefined if the text, so changed, would not read as it is to. */
  splices(): Splice[] | undefined {
    const { text } = this.span.outline;
    const setter = new Typesetter(text);
    // Where an inner and an outer map end together, the new members of the inner one come first.
    const innerFirst = [...this.memberships.values()].sort((a, b) => b.node.start - a.node.start);
    const all = inOrder([
      ...[...new Map([...this.aliases, ...this.replacements]).values()].map((one) => replacing(text, setter, one)),
      ...gather(innerFirst, (one) => changingMembers(text, setter, one)),
    ]).filter((one) => one.text || one.end > one.start);
    return this.readsAsWanted(spliced(text, all)) ? all : undefined;
  }

  private plan({ op, path }: Operation): void {
    const nodes = this.span.outline.nodesAlong(path);
    if (nodes.length === 1) return;
    for (const [depth, { aliases = [] }] of nodes.entries()) {
      const after = valueAt(this.given, path.slice(0, depth));
      for (const node of aliases) this.aliases.set(node, { node, isInFlow: true, before: undefined, after });
    }
    const depth = nodes.length - 1;
    const [node, parent] = [nodes[depth] as TextNode, nodes[depth - 1] as TextNode];
    const isWritten = depth === path.length;
    if (isWritten && op === 'remove') this.membershipOf(parent).removed.add(node);
    else if (isWritten || !node.children) this.replace(node, parent, path.slice(0, depth));
    else this.add(node, path.slice(0, depth + 1));
  }

  /** A path that leads into an alias ends there, and the whole of its new value is spelt out. */
  private replace(node: TextNode, parent: TextNode, path: Path): void {
    const [before, after] = [valueAt(this.given, path), valueAt(this.wanted, path)];
    this.replacements.set(node, { node, isInFlow: parent.isFlow, before, after });
  }

  /** A field that a merge key gave is added too, and so outweighs that one. */
  private add(node: TextNode, path: Path): void {
    const { added } = this.membershipOf(node);
    const step = String(path.at(-1));
    if (node.form === 'list') {
      const position = (node.children?.size ?? 0) + added.length;
      added.push([undefined, valueAt(this.wanted, [...path.slice(0, -1), position])]);
    } else if (!added.some(([key]) => key === step)) {
      added.push([step, valueAt(this.wanted, path)]);
    }
  }

  private membershipOf(node: TextNode): Membership {
    return cached(this.memberships, node, () => ({ node, removed: new Set(), added: [] }));
  }

  private readsAsWanted(text: string): boolean {
    try {
      return !differences([parseAgain(text), parseVerbatim(text)], [this.wantedValues, this.wanted]).length;
    } catch {
      return false;
    }
  }
}
