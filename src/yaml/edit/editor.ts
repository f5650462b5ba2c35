import type { Manifest } from '../../cluster/remedy';
import { cached, gather } from '../../util/collections';
import { differences, type Operation, patched } from '../../util/json-patch';
import { type Path, valueAt } from '../../util/path';
import type { TextNode } from '../outline';
import { parseAgain, type Span, type SpanOrigin } from '../span';
import { endOfLine, inOrder, insertion, type Splice, spliced, startOfLine } from './splice';
import { parseVerbatim, Typesetter } from './writer';

/** Works out the least changes to a span's text that give its documents other values. */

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

/** Puts objects right after another: as items of the same list, or else as documents. */
export function addingAfter({ span, path }: SpanOrigin, objects: readonly Manifest[]): Splice[] | undefined {
  const { text } = span.outline;
  const setter = new Typesetter(text);
  const nodes = span.outline.nodesAlong(path);
  const [after, node] = [nodes[path.length], nodes[path.length - 1]];
  if (!after || !node) return undefined;
  if (path.length > 1) {
    const added = objects.map((object) => [undefined, object] as const);
    return changingMembers(text, setter, { node, after, added, removed: new Set() });
  }
  const separator = setter.isJson ? jsonSeparatorAt(span.source.text, span.start) : undefined;
  if (separator) return [insertion(after.end, objects.map((object) => separator + JSON.stringify(object)).join(''))];
  const end = endOfLine(text, Math.max(after.end, text.trimEnd().length));
  return [insertion(end, objects.map((object) => `\n---${setter.lines(object, '')}`).join(''))];
}

/** A JSON object is an item of a long list, or a value of a stream. Undefined for one among YAML documents. */
function jsonSeparatorAt(text: string, start: number): string | undefined {
  let before = start - 1;
  while (before >= 0 && !text.charAt(before).trim()) before--;
  const mark = text.charAt(before);
  if (mark === '[' || mark === ',') return ',\n';
  const isAmongDocuments = mark === '-' || text.startsWith('---', start) || (!mark && text.includes('\n---'));
  return isAmongDocuments ? undefined : '\n';
}

export interface Replacement {
  readonly node: TextNode;
  readonly isInFlow: boolean;
  readonly before: unknown;
  readonly after: unknown;
}

/** Characters that stand for themselves in quotes and in a block of text. */
const WORD = /^[\w.:/=$(){}*[\]-]*$/;

/** Text in quotes, or of several lines, keeps all but the word that changes. */
export function replacing(text: string, setter: Typesetter, { node, isInFlow, before, after }: Replacement): Splice {
  const isText = typeof before === 'string' && typeof after === 'string';
  const inWord = isText && (node.form === 'quoted' || node.form === 'lines') && wordSplice(text, node, before, after);
  if (inWord) return inWord;
  const written = isInFlow ? setter.inline(after) : setter.alone(after);
  // The text of a block starts below its header, which is the `|` or `>`.
  const start =
    node.form === 'lines' ? Math.max(...[...'|>'].map((mark) => text.lastIndexOf(mark, node.start - 1))) : node.start;
  return { start, end: node.end, text: spaceBefore(node) + written };
}

/** An empty value touches its colon, and a list of lines may be indented no further than its key. */
export function spaceBefore({ start, end, form, isFlow }: TextNode): string {
  if (form === 'list' && !isFlow) return '  ';
  return start === end ? ' ' : '';
}

function wordSplice(text: string, node: TextNode, before: string, after: string): Splice | undefined {
  let [start, kept] = [0, 0];
  while (start < before.length && before[start] === after[start]) start++;
  while (kept < Math.min(before.length, after.length) - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  while (start && WORD.test(before.charAt(start - 1))) start--;
  while (kept && WORD.test(before.charAt(before.length - kept))) kept--;
  const [old, word] = [before.slice(start, before.length - kept), after.slice(start, after.length - kept)];
  if (!old || !WORD.test(old + word)) return undefined;

  // It is as often in the text before this place as it is in the value.
  const earlier = before.slice(0, start).split(old).length - 1;
  const pieces = text.slice(node.start, node.end).split(old);
  const at = node.start + pieces.slice(0, earlier + 1).join(old).length;
  return pieces.length > earlier + 1 ? { start: at, end: at + old.length, text: word } : undefined;
}

/** Adds members to a map or a list in the text, and takes them out. */

/** An item of a list has no key. */
export type Member = readonly [key: string | undefined, value: unknown];

export interface Membership {
  readonly node: TextNode;
  readonly removed: Set<TextNode>;
  readonly added: Member[];
  /** The member that the new ones follow, where that is not the last. */
  readonly after?: TextNode;
}

export function changingMembers(text: string, setter: Typesetter, change: Membership): Splice[] {
  const { node, removed, added } = change;
  if (!added.length && removed.size === node.children?.size) {
    return [{ start: node.start, end: node.end, text: spaceBefore(node) + (node.form === 'map' ? '{}' : '[]') }];
  }
  return node.isFlow ? inBrackets(text, setter, change) : inLines(text, setter, change);
}

function inLines(text: string, setter: Typesetter, { node, removed, added, after = node }: Membership): Splice[] {
  const indent = ' '.repeat(node.start - startOfLine(text, node.start));
  const lines = added.map(([key, value]) => setter.lines(key === undefined ? [value] : { [key]: value }, indent));
  return [
    ...[...removed].map((child) => removingLines(text, node, child)),
    insertion(endOfLine(text, after.end), lines.join('')),
  ];
}

/** A comment at the end stays, and so does the dash of the item that the field starts. */
function removingLines(text: string, parent: TextNode, child: TextNode): Splice {
  const start = parent.form === 'list' ? text.lastIndexOf('-', child.offset - 1) : child.offset;
  const [lineStart, lineEnd] = [startOfLine(text, start), endOfLine(text, child.end)];
  const comment = text.slice(child.end, lineEnd).trimStart();
  if (comment) return { start, end: lineEnd - comment.length, text: '' };
  const before = text.slice(lineStart, start).trimEnd();
  return { start: before ? lineStart + before.length : lineStart - 1, end: lineEnd, text: '' };
}

function inBrackets(text: string, setter: Typesetter, { node, removed, added, after }: Membership): Splice[] {
  const children = removed.size || !after ? [...(node.children?.values() ?? [])] : [];
  const firstKept = children.findIndex((child) => !removed.has(child));
  // Each takes the comma on the side of those that stay.
  const removals = children.flatMap((child, i): Splice[] => {
    if (!removed.has(child)) return [];
    const isAfterKept = firstKept >= 0 && i > firstKept;
    const [start, end] = isAfterKept ? [children[i - 1]?.end, child.end] : [child.offset, children[i + 1]?.offset];
    return [{ start: start ?? child.offset, end: end ?? child.end, text: '' }];
  });
  const last = after ?? children.at(-1);
  const separator = `,${(last && /\n[ \t]*$/.exec(text.slice(Math.max(last.offset - 400, 0), last.offset))?.[0]) ?? ' '}`;
  const members = added.map(
    ([key, value]) => (key === undefined ? '' : `${setter.inline(key)}: `) + setter.inline(value),
  );
  const lead = members.length && (after || firstKept >= 0) ? separator : '';
  return [...removals, insertion(last?.end ?? node.start + 1, lead + members.join(separator))];
}
