/** Turns changes to objects into changes to the text that they were read from. */
import { type Change, distinctChanges } from '../../check/fixes/changes';
import type { Manifest } from '../../cluster/remedy';
import { append, gather } from '../../util/collections';
import { splicesToAddAfter, splicesToEdit } from '../../yaml/edit/editor';
import { inOrder, type Splice } from '../../yaml/edit/splice';
import type { Source } from '../../yaml/source';
import type { Span } from '../../yaml/span';
import type { SpanOrigin } from '../read/origin';

interface TextChanges {
  /** The splices of each source in order, by offsets into its text. */
  readonly splices: ReadonlyMap<Source, readonly Splice[]>;
  /** The spans for which no edit gives the wanted values. They have no splices. */
  readonly failed: ReadonlySet<Span>;
  /** The splices that change objects and add none, in order, by offsets into the text of their span. */
  readonly edits: ReadonlyMap<Span, readonly Splice[]>;
}

export function originOf({ entry }: Change): SpanOrigin {
  return entry.origin as SpanOrigin;
}

export function textChangesOf(changes: readonly Change[]): TextChanges {
  const bySpan = new Map<Span, Change[]>();
  for (const change of distinctChanges(changes)) append(bySpan, originOf(change).span, change);
  const bySource = new Map<Source, Splice[]>();
  const failed = new Set<Span>();
  const edits = new Map<Span, Splice[]>();
  for (const [span, inSpan] of bySpan) {
    const [changing, adding] = [editingSplices(span, inSpan), addingSplices(inSpan)];
    if (!changing || !adding) {
      failed.add(span);
      continue;
    }
    edits.set(span, changing);
    for (const { start, end, text } of [...changing, ...adding]) {
      append(bySource, span.source, { start: span.start + start, end: span.start + end, text });
    }
  }
  return { splices: new Map([...bySource].map(([source, splices]) => [source, inOrder(splices)])), failed, edits };
}

function editingSplices(span: Span, changes: readonly Change[]): Splice[] | undefined {
  const operations = gather(changes, (change) =>
    change.operations.map((one) => ({ ...one, path: [...originOf(change).path, ...one.path] })),
  );
  return operations.length ? splicesToEdit(span, operations) : [];
}

function addingSplices(changes: readonly Change[]): Splice[] | undefined {
  const created = new Map<SpanOrigin, Manifest[]>();
  for (const change of changes) if (change.create) append(created, originOf(change), change.create);
  const all = [...created].map(([{ span, path }, objects]) => splicesToAddAfter(span, path, objects));
  return all.every((one) => one !== undefined) ? all.flat() : undefined;
}
