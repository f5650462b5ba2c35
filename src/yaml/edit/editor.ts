/**
 * Works out the smallest changes to a span's text that give its documents other values, or that add documents to it.
 *
 * The offsets of the splices count from the start of the span.
 */

import { attempt } from '../../util/attempt';
import { cached, gather } from '../../util/collections';
import { differences, type Operation, patched } from '../../util/json-patch';
import { type Path, valueAt } from '../../util/path';
import { nodesAlong, type TextNode } from '../outline';
import { parseJsonOrYaml, type Span } from '../span';
import { endOfLine, inOrder, insertion, type Splice, spliced, startOfLine } from './splice';
import { parseVerbatim, ValueWriter } from './writer';

/**
 * The splices that carry out some operations, or undefined if the changed text would not parse to the wanted values.
 *
 * The first step of an operation's path is the position of a document.
 */
export function splicesToEdit(span: Span, operations: readonly Operation[]): Splice[] | undefined {
  const values = patched(span.documents, operations);
  const changes = differences(span.documents, values);
  // `given` and `wanted` hold stand-ins, so that a value which is copied keeps its spelling.
  const given = parseVerbatim(span.text);
  const wanted = patched(given, changes);

  const splices = inOrder(splicesFor(span, changes, given, wanted)).filter((one) => one.text || one.end > one.start);
  const text = spliced(span.text, splices);
  const faults = attempt(() => differences([parseJsonOrYaml(text), parseVerbatim(text)], [values, wanted]));
  return faults?.length === 0 ? splices : undefined;
}

function splicesFor({ text, outline }: Span, changes: readonly Operation[], given: unknown, wanted: unknown): Splice[] {
  const writer = new ValueWriter(text);
  const replacements = new Map<TextNode, Splice>();
  const members = new Map<TextNode, MemberChange>();
  const membersOf = (node: TextNode) =>
    cached(members, node, (): MemberChange => ({ node, removed: new Set(), added: [] }));
  for (const { op, path } of changes) {
    const nodes = nodesAlong(outline, path);
    // Each alias of a node that changes is spelt out, with the value that it had.
    for (const [depth, { aliases = [] }] of nodes.entries()) {
      const old = valueAt(given, path.slice(0, depth));
      for (const alias of aliases) cached(replacements, alias, () => overwriting(alias, writer.inline(old)));
    }
    const [node, parent] = [nodes.at(-1) as TextNode, nodes.at(-2)];
    if (!parent) continue;
    const reached = path.slice(0, nodes.length - 1);
    const [step, after] = [path[reached.length], valueAt(wanted, reached)];
    if (step === undefined && op === 'remove') membersOf(parent).removed.add(node);
    else if (step !== undefined && node.children) addMember(membersOf(node), String(step), after);
    // A path that leads into an alias ends there, and the whole of its new value is spelt out.
    else replacements.set(node, replacing(writer, node, parent, valueAt(given, reached), after));
  }
  // Where an inner and an outer map end together, the new members of the inner one come first.
  const innerFirst = [...members.values()].sort((a, b) => b.node.start - a.node.start);
  return [...replacements.values(), ...gather(innerFirst, (one) => changingMembers(writer, one))];
}

/** A field that came from a merge key is changed by adding it to the map, where it overrides the merged one. */
function addMember({ node, added }: MemberChange, key: string, wanted: unknown): void {
  if (node.form === 'list') added.push([undefined, valueAt(wanted, [(node.children?.size ?? 0) + added.length])]);
  else if (!added.some(([other]) => other === key)) added.push([key, valueAt(wanted, [key])]);
}

/** Puts objects right after the one at `path`: as items of the same list, or else as documents. */
export function splicesToAddAfter(span: Span, path: Path, objects: readonly unknown[]): Splice[] | undefined {
  const { text } = span;
  const writer = new ValueWriter(text);
  const nodes = nodesAlong(span.outline, path);
  const [after, node] = [nodes[path.length], nodes[path.length - 1]];
  if (!after || !node) return undefined;
  if (path.length > 1) {
    const added = objects.map((object) => [undefined, object] as const);
    return changingMembers(writer, { node, after, added, removed: new Set() });
  }
  const separator = writer.isJson ? jsonSeparatorAt(span.source.text, span.start) : undefined;
  if (separator) return [insertion(after.end, objects.map((object) => separator + JSON.stringify(object)).join(''))];
  const end = endOfLine(text, Math.max(after.end, text.trimEnd().length));
  return [insertion(end, objects.map((object) => `\n---${writer.lines(object, '')}`).join(''))];
}

/** What separates the JSON object at `start` from a next one. Undefined if it stands among YAML documents. */
function jsonSeparatorAt(text: string, start: number): string | undefined {
  let before = start - 1;
  while (before >= 0 && !text.charAt(before).trim()) before--;
  const mark = text.charAt(before);
  if (mark === '[' || mark === ',') return ',\n';
  const isAmongDocuments = mark === '-' || text.startsWith('---', start) || (!mark && text.includes('\n---'));
  return isAmongDocuments ? undefined : '\n';
}

/** Characters that need no escaping in quotes and in a block of text. */
const WORD = /^[\w.:/=$(){}*[\]-]*$/;

/** In a quoted or block scalar only the word that changes is replaced, so that the rest keeps its layout. */
function replacing(writer: ValueWriter, node: TextNode, parent: TextNode, before: unknown, after: unknown): Splice {
  const { text } = writer;
  const isText = typeof before === 'string' && typeof after === 'string';
  const inWord = isText && (node.form === 'quoted' || node.form === 'block') && wordSplice(text, node, before, after);
  if (inWord) return inWord;
  const whole = overwriting(node, parent.isFlow ? writer.inline(after) : writer.alone(after));
  if (node.form !== 'block') return whole;
  // The text of a block starts below its header, which is the `|` or `>`.
  return { ...whole, start: Math.max(text.lastIndexOf('|', node.start - 1), text.lastIndexOf('>', node.start - 1)) };
}

/** A new value needs spaces where an empty one touched its colon, or a block list was not indented below its key. */
function overwriting({ start, end, form, isFlow }: TextNode, text: string): Splice {
  if (form === 'list' && !isFlow) return { start, end, text: `  ${text}` };
  return { start, end, text: start === end ? ` ${text}` : text };
}

function wordSplice(text: string, node: TextNode, before: string, after: string): Splice | undefined {
  let [start, kept] = [0, 0];
  while (start < before.length && before[start] === after[start]) start++;
  while (kept < Math.min(before.length, after.length) - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  while (start && WORD.test(before.charAt(start - 1))) start--;
  while (kept && WORD.test(before.charAt(before.length - kept))) kept--;
  const [old, word] = [before.slice(start, before.length - kept), after.slice(start, after.length - kept)];
  if (!old || !WORD.test(old + word)) return undefined;

  // The old word may occur several times. It has as many earlier occurrences in the text as it has in the value.
  const earlier = before.slice(0, start).split(old).length - 1;
  const pieces = text.slice(node.start, node.end).split(old);
  const at = node.start + pieces.slice(0, earlier + 1).join(old).length;
  return pieces.length > earlier + 1 ? { start: at, end: at + old.length, text: word } : undefined;
}

/** A field of a map, or an item of a list, which has no key. */
type Member = readonly [key: string | undefined, value: unknown];

/** The members to add to a map or a list, and those to take out. */
interface MemberChange {
  readonly node: TextNode;
  readonly removed: Set<TextNode>;
  readonly added: Member[];
  /** The member that the new ones follow, where that is not the last. */
  readonly after?: TextNode;
}

function changingMembers(writer: ValueWriter, change: MemberChange): Splice[] {
  const { node, removed, added } = change;
  if (!added.length && removed.size === node.children?.size)
    return [overwriting(node, node.form === 'map' ? '{}' : '[]')];
  return node.isFlow ? inBrackets(writer, change) : inLines(writer, change);
}

function inLines(writer: ValueWriter, { node, removed, added, after = node }: MemberChange): Splice[] {
  const { text } = writer;
  const indent = ' '.repeat(node.start - startOfLine(text, node.start));
  const lines = added.map(([key, value]) => writer.lines(key === undefined ? [value] : { [key]: value }, indent));
  return [
    ...[...removed].map((child) => removingLines(text, node, child)),
    insertion(endOfLine(text, after.end), lines.join('')),
  ];
}

/** A comment after the member stays, and so does a list's dash before the first field of an item. */
function removingLines(text: string, parent: TextNode, child: TextNode): Splice {
  const start = parent.form === 'list' ? text.lastIndexOf('-', child.offset - 1) : child.offset;
  const [lineStart, lineEnd] = [startOfLine(text, start), endOfLine(text, child.end)];
  const comment = text.slice(child.end, lineEnd).trimStart();
  if (comment) return { start, end: lineEnd - comment.length, text: '' };
  const before = text.slice(lineStart, start).trimEnd();
  return { start: before ? lineStart + before.length : lineStart - 1, end: lineEnd, text: '' };
}

function inBrackets(writer: ValueWriter, { node, removed, added, after }: MemberChange): Splice[] {
  const { text } = writer;
  const children = removed.size || !after ? [...(node.children?.values() ?? [])] : [];
  const firstKept = children.findIndex((child) => !removed.has(child));
  // A removed member takes with it the comma between itself and the members that stay.
  const removals = children.flatMap((child, i): Splice[] => {
    if (!removed.has(child)) return [];
    const isAfterKept = firstKept >= 0 && i > firstKept;
    const [start, end] = isAfterKept ? [children[i - 1]?.end, child.end] : [child.offset, children[i + 1]?.offset];
    return [{ start: start ?? child.offset, end: end ?? child.end, text: '' }];
  });
  const last = after ?? children.at(-1);
  const separator = `,${(last && /\n[ \t]*$/.exec(text.slice(Math.max(last.offset - 400, 0), last.offset))?.[0]) ?? ' '}`;
  const members = added.map(
    ([key, value]) => (key === undefined ? '' : `${writer.inline(key)}: `) + writer.inline(value),
  );
  const lead = members.length && (after || firstKept >= 0) ? separator : '';
  return [...removals, insertion(last?.end ?? node.start + 1, lead + members.join(separator))];
}
