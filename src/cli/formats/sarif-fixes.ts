import type { Change } from '../../check/fixes/changes';
import type { Splice } from '../edit/splice';
import { originOf, textChangesOf } from '../edit/text-changes';
import type { Source } from '../read/source';

/** Each fix has its document read again, which for a huge one with many findings would take too long. */
const LONGEST_DOCUMENT = 256 * 1024;

/** A finding's changes as SARIF's edits to files. Undefined where there are none. */
export function artifactChangesOf(changes: readonly Change[], uriOf: (file: string) => string): object[] | undefined {
  if (!changes.length || changes.some((change) => originOf(change).span.length > LONGEST_DOCUMENT)) return undefined;
  const { splices, failed } = textChangesOf(changes);
  if (failed.size) return undefined;
  return [...splices].map(([source, own]) => ({
    artifactLocation: { uri: uriOf(source.file) },
    replacements: own.map((splice) => replacementOf(source, splice)),
  }));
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
