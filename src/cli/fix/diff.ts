/**
 * Prints a unified diff, which `git apply` and `patch -p1` take. It shows no line with a Secret or a credential.
 *
 * A draft knows which of its lines changed. Comparing the whole files instead would take time that grows with the square
 * of the number of changes.
 */
import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from 'diff';
import { cached, gather } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import { nodesAlong } from '../../yaml/outline';
import type { Source } from '../../yaml/source';
import type { Span } from '../../yaml/span';
import { credentialsIn, type Extent, isSecret, showsCredential } from '../edit/credentials';
import { readObjects } from '../read/objects';
import type { SpanOrigin } from '../read/origin';
import type { Draft, Line } from './draft';
import type { Note } from './manifests';

const CONTEXT = 3;
const WITHHELD = '(this line contains a Secret or a credential, and is not shown)';

/** Neighbouring lines that changed, by positions from 0 in the old file and in the new one. */
interface Run {
  readonly old: Range;
  readonly now: Range;
}

type Range = readonly [start: number, end: number];

/** A file before or after the changes, with the positions of the lines that are not to be shown. */
interface Version {
  readonly lines: readonly Line[];
  readonly hidden: ReadonlySet<number>;
}

export function formatDiff(drafts: readonly Draft[], note: Note): string {
  return drafts.map((draft) => (draft.isChanged ? diffOf(draft, note) : '')).join('');
}

function diffOf(draft: Draft, note: Note): string {
  const oldLines = draft.originalLines();
  const runs = runsOf(draft.lines, oldLines.length);
  const [oldRanges, ranges] = [runs.map((run) => run.old), runs.map((run) => run.now)];
  const old = { lines: oldLines, hidden: hiddenLinesOf(draft.original, oldLines, oldRanges) };
  const now = { lines: draft.lines, hidden: hiddenLinesOf(draft.source, draft.lines, ranges) };
  const hunks = groupRuns(runs, old.hidden);
  const name = draft.file === STDIN ? 'stdin' : portablePath(draft.file).replace(/^\//, '');
  // The patch command ends a name at its first space, unless a tab and a header follow it.
  const [oldHeader, newHeader] = name.includes(' ') ? ['(as given)', '(fixed)'] : [];
  const files = { oldFileName: `a/${name}`, newFileName: `b/${name}`, oldHeader, newHeader };
  const text = formatPatch({ ...files, hunks: hunks.map((runs) => hunkOf(runs, old, now)) }, FILE_HEADERS_ONLY);
  if (text.includes(WITHHELD)) {
    note(`${draft.file}: the diff hides a credential, so it cannot be applied; use --write`);
  } else if (hunks.some((hunk) => old.hidden.has((hunk.at(-1) as Run).old[1]))) {
    note(`${draft.file}: the diff leaves out context that contains a credential, so git apply needs --unidiff-zero`);
  }
  return text;
}

function hunkOf(runs: readonly Run[], old: Version, now: Version): StructuredPatchHunk {
  const show = (mark: string, { lines, hidden }: Version, [start, end]: Range) =>
    lines.slice(start, end).map(({ text }, i) => mark + (hidden.has(start + i) ? WITHHELD : shownLine(text)));
  const [first, last] = [runs[0] as Run, runs.at(-1) as Run];
  const [above, below] = contextSizes([first.old[0], last.old[1]], old);
  const lines = [
    ...runs.flatMap((run, i) => [
      ...show(' ', old, [runs[i - 1]?.old[1] ?? run.old[0] - above, run.old[0]]),
      ...show('-', old, run.old),
      ...show('+', now, run.now),
    ]),
    ...show(' ', old, [last.old[1], last.old[1] + below]),
  ];
  // The notice must never be written to a file. So the hunk also removes that line, which makes it fail to apply.
  const extra = lines.includes(`-${WITHHELD}`) ? -1 : lines.indexOf(`+${WITHHELD}`);
  if (extra >= 0) lines.splice(extra, 0, `-${WITHHELD}`);
  return {
    oldStart: first.old[0] - above + 1,
    oldLines: lines.filter((line) => !line.startsWith('+')).length,
    newStart: first.now[0] - above + 1,
    newLines: lines.filter((line) => !line.startsWith('-')).length,
    lines,
  };
}

function shownLine(text: string): string {
  return text.endsWith('\n') ? text.slice(0, -1) : `${text}\n\\ No newline at end of file`;
}

function runsOf(lines: readonly Line[], oldLength: number): Run[] {
  const runs: Run[] = [];
  let [oldStart, start] = [0, 0];
  for (const [i, { was }] of [...lines, { was: oldLength }].entries()) {
    if (was === undefined) continue;
    if (was > oldStart || i > start) runs.push({ old: [oldStart, was], now: [start, i] });
    [oldStart, start] = [was + 1, i + 1];
  }
  return runs;
}

/** Runs share a hunk if their context would meet, and no hidden line lies between them. */
function groupRuns(runs: readonly Run[], hidden: ReadonlySet<number>): Run[][] {
  const hunks: Run[][] = [];
  for (const [i, run] of runs.entries()) {
    const end = runs[i - 1]?.old[1] ?? -Infinity;
    const gap = run.old[0] - end;
    const isJoined = gap <= 2 * CONTEXT && !positionsIn([end, run.old[0]]).some((position) => hidden.has(position));
    if (isJoined) hunks.at(-1)?.push(run);
    else hunks.push([run]);
  }
  return hunks;
}

/** A hunk gets no more lines of context above than below, or patch would take it to be at the end of the file. */
function contextSizes([start, end]: Range, { lines, hidden }: Version): [above: number, below: number] {
  let [above, below] = [0, 0];
  while (below < CONTEXT && !hidden.has(end + below)) below++;
  while (above < below && !hidden.has(start - above - 1)) above++;
  return [Math.min(above, start), Math.min(below, lines.length - end)];
}

/** Only the documents that a hunk can reach are searched, since each has to be parsed again. */
function hiddenLinesOf(source: Source, lines: readonly Line[], changed: readonly Range[]): Set<number> {
  const near = new Set(changed.flatMap(([start, end]) => positionsIn([start - CONTEXT, end + CONTEXT])));
  const hidden = new Set([...near].filter((position) => showsCredential(lines[position]?.text ?? '')));
  const secretsBySpan = new Map<Span, SpanOrigin[]>();
  for (const input of readObjects(source)) {
    const secrets = cached(secretsBySpan, input.origin.span, () => []);
    if (isSecret(input)) secrets.push(input.origin);
  }
  for (const [span, secrets] of secretsBySpan) {
    const linesOf = ({ start, end }: Extent) =>
      positionsIn([source.lineAt(span.start + start) - 1, source.lineAt(span.start + end)]);
    if (!linesOf({ start: 0, end: span.length }).some((position) => near.has(position))) continue;
    for (const position of gather([...secrets.map(extentOfSecret), ...credentialsIn(span)], linesOf))
      hidden.add(position);
  }
  return hidden;
}

/** The extent of a Secret. For a whole document it includes the comments, which may contain secret values too. */
function extentOfSecret({ span: { outline, text }, path }: SpanOrigin): Extent {
  const node = path.length > 1 ? nodesAlong(outline, path)[path.length] : undefined;
  return node ?? { start: text.startsWith('---\n') ? 4 : 0, end: text.trimEnd().length };
}

function positionsIn([start, end]: Range): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i);
}
