/** Adds members to a map or a list in the text, and takes them out. */

import type { TextNode } from '../read/yaml-tree';
import { spaceBefore } from './scalars';
import { endOfLine, insertion, type Splice, startOfLine } from './splice';
import type { Typesetter } from './typesetter';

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
