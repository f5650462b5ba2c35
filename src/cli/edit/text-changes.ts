/** Turns changes to objects into changes to the text that they were read from. */

import { type Change, distinctChanges } from '../../check/fixes/changes';
import type { Manifest } from '../../cluster/remedy';
import { append, gather } from '../../util/collections';
import { addingAfter, SpanEditor } from '../../yaml/edit/editor';
import { inOrder, type Splice } from '../../yaml/edit/splice';
import type { Source } from '../../yaml/source';
import type { Span, SpanOrigin } from '../../yaml/span';

export interface TextChanges {
  /** In order, by offsets into the source's text. */
  readonly splices: ReadonlyMap<Source, readonly Splice[]>;
  /** The spans whose text could not be made to say what it should. They have no splices. */
  readonly failed: ReadonlySet<Span>;
  /** The part of `splices` that changes objects which are there. */
  readonly edits: readonly SpanEdit[];
}

export interface SpanEdit {
  readonly span: Span;
  /** In order, by offsets into the text of the span's outline. */
  readonly splices: readonly Splice[];
}

export function originOf({ entry }: Change): SpanOrigin {
  return entry.origin as SpanOrigin;
}

export function textChangesOf(changes: readonly Change[]): TextChanges {
  const bySpan = new Map<Span, Change[]>();
  for (const change of distinctChanges(changes)) append(bySpan, originOf(change).span, change);
  const bySource = new Map<Source, Splice[]>();
  const failed = new Set<Span>();
  const edits: SpanEdit[] = [];
  for (const [span, own] of bySpan) {
    const [editing, adding] = [editingSplices(span, own), addingSplices(own)];
    if (!editing || !adding) {
      failed.add(span);
      continue;
    }
    edits.push({ span, splices: editing });
    const inSource = offsetsInSource(span);
    for (const { start, end, text } of [...editing, ...adding]) {
      append(bySource, span.source, { start: inSource(start), end: inSource(end), text });
    }
  }
  return { splices: new Map([...bySource].map(([source, splices]) => [source, inOrder(splices)])), failed, edits };
}

function editingSplices(span: Span, changes: readonly Change[]): Splice[] | undefined {
  const operations = gather(changes, (change) =>
    'create' in change
      ? []
      : change.operations.map((one) => ({ ...one, path: [...originOf(change).path, ...one.path] })),
  );
  return operations.length ? new SpanEditor(span, operations).splices() : [];
}

function addingSplices(changes: readonly Change[]): Splice[] | undefined {
  const created = new Map<SpanOrigin, Manifest[]>();
  for (const change of changes) if ('create' in change) append(created, originOf(change), change.create);
  const all = [...created].map(([origin, objects]) => addingAfter(origin, objects));
  return all.every((one) => one !== undefined) ? all.flat() : undefined;
}

/** The text of an outline may have spaces that its span lacks. */
function offsetsInSource({ text, start, outline }: Span): (offset: number) => number {
  const added: number[] = [];
  for (let i = 0; added.length < outline.text.length - text.length; i++) {
    if (outline.text[i] !== text[i - added.length]) added.push(i);
  }
  return (offset) => start + offset - added.filter((one) => one < offset).length;
}
