/** Turns changes to objects into changes to the text that they were read from. */

import { type Change, distinctChanges } from '../../check/fixes/changes';
import type { Manifest } from '../../check/remedies/remedy';
import { append, gather } from '../../util/collections';
import { patched } from '../../util/json-patch';
import type { Source } from '../read/source';
import type { Span, SpanOrigin } from '../read/span';
import { addingAfter } from './new-objects';
import { SpanEditor } from './span-editor';
import { inOrder, type Splice } from './splice';

export interface TextChanges {
  /** In order, by offsets into the source's text. */
  readonly splices: ReadonlyMap<Source, readonly Splice[]>;
  /** The spans whose text could not be made to say what it should. They have no splices. */
  readonly failed: ReadonlySet<Span>;
}

export function originOf({ entry }: Change): SpanOrigin {
  return entry.origin as SpanOrigin;
}

export function textChangesOf(changes: readonly Change[]): TextChanges {
  const bySpan = new Map<Span, Change[]>();
  for (const change of distinctChanges(changes)) append(bySpan, originOf(change).span, change);
  const bySource = new Map<Source, Splice[]>();
  const failed = new Set<Span>();
  for (const [span, own] of bySpan) {
    const splices = splicesIn(span, own);
    if (!splices) failed.add(span);
    const inSource = offsetsInSource(span);
    for (const { start, end, text } of splices ?? []) {
      append(bySource, span.source, { start: inSource(start), end: inSource(end), text });
    }
  }
  return { splices: new Map([...bySource].map(([source, splices]) => [source, inOrder(splices)])), failed };
}

function splicesIn(span: Span, changes: readonly Change[]): Splice[] | undefined {
  const created = new Map<SpanOrigin, Manifest[]>();
  for (const change of changes) if ('create' in change) append(created, originOf(change), change.create);
  const operations = gather(changes, (change) =>
    'create' in change
      ? []
      : change.operations.map((one) => ({ ...one, path: [...originOf(change).path, ...one.path] })),
  );
  const all = [
    operations.length ? new SpanEditor(span, patched(span.documents(), operations)).splices() : [],
    ...[...created].map(([origin, objects]) => addingAfter(origin, objects)),
  ];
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
