import type { Change } from '../../check/fixes/changes';
import type { OffLimits } from '../edit/off-limits';
import { type Splice, spliced } from '../edit/splice';
import { originOf, type SpanEdit, textChangesOf } from '../edit/text-changes';
import { credentialsIn } from '../read/credentials';
import { Outline } from '../read/outline';
import type { Source } from '../read/source';
import { parseAgain } from '../read/span';

/** Each fix has its document read again, which for a huge one with many findings would take too long. */
const LONGEST_DOCUMENT = 256 * 1024;

/** A finding's changes as SARIF's edits to files. Undefined where there are none that may be made and shown. */
export function artifactChangesOf(
  changes: readonly Change[],
  offLimits: OffLimits,
  uriOf: (file: string) => string,
): object[] | undefined {
  if (!changes.length || changes.some((change) => originOf(change).span.length > LONGEST_DOCUMENT)) return undefined;
  if (changes.some((change) => offLimits.reasonAgainst(change))) return undefined;
  const { splices, failed, edits } = textChangesOf(changes);
  if (failed.size || edits.some(insertsCredential)) return undefined;
  return [...splices].map(([source, own]) => ({
    artifactLocation: { uri: uriOf(source.file) },
    replacements: own.map((splice) => replacementOf(source, splice)),
  }));
}

/** An alias that is spelt out, or a value that is written anew, may bring one along. */
function insertsCredential({ span, splices }: SpanEdit): boolean {
  const text = spliced(span.outline.text, splices);
  const credentials = credentialsIn(new Outline(text), parseAgain(text));
  let shift = 0;
  return splices.some((splice) => {
    const start = splice.start + shift;
    shift += splice.text.length - (splice.end - splice.start);
    return credentials.some((one) => one.start < start + splice.text.length && start < one.end);
  });
}

function replacementOf(source: Source, { start, end, text }: Splice): object {
  return {
    deletedRegion: {
      startLine: source.lineAt(start),
      startColumn: source.columnAt(start),
      endLine: source.lineAt(end),
      endColumn: source.columnAt(end),
    },
    insertedContent: { text: text.replaceAll('\n', source.lineBreak) },
  };
}
