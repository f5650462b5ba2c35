import type { Manifest } from '../../cluster/remedy';
import type { SpanOrigin } from '../read/span';
import { changingMembers } from './collections';
import { endOfLine, insertion, type Splice } from './splice';
import { Typesetter } from './typesetter';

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
