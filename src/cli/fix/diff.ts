/** A unified diff, which `git apply` and `patch -p1` take. It shows no line with a Secret or a credential. */

import { printable } from '../../check/report/text';
import { cached } from '../../util/collections';
import { portablePath } from '../../util/file-path';
import { type Source, STDIN } from '../../yaml/source';
import type { Span, SpanOrigin } from '../../yaml/span';
import { credentialsIn, type Extent, isSecret, showsCredential } from '../edit/credentials';
import { readObjects } from '../read/objects';
import type { Draft, Line } from './draft';
import type { Note } from './manifests';

const CONTEXT = 3;
const WITHHELD = '(this line holds a Secret or a credential, and is not shown)\n';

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

export function formatDiff(drafts: readonly Draft[], _: unknown, note: Note): string {
  return drafts.map((draft) => (draft.isChanged ? diffOf(draft, note) : '')).join('');
}

function diffOf(draft: Draft, note: Note): string {
  const oldLines = draft.originalLines();
  const runs = runsOf(draft.lines, oldLines.length);
  const [oldRanges, ranges] = [runs.map((run) => run.old), runs.map((run) => run.now)];
  const old = { lines: oldLines, hidden: hiddenLinesOf(draft.original, oldLines, oldRanges) };
  const now = { lines: draft.lines, hidden: hiddenLinesOf(draft.source, draft.lines, ranges) };
  const hunks = hunksOf(runs, old.hidden);
  const text = hunks.map((hunk) => showHunk(hunk, old, now)).join('');
  if (text.includes(WITHHELD)) {
    note(`${draft.file}: its diff withholds a credential, so it cannot be applied; use --write`);
  } else if (hunks.some((hunk) => old.hidden.has((hunk.at(-1) as Run).old[1]))) {
    note(`${draft.file}: its diff stops short of a credential, so git apply needs --unidiff-zero`);
  }
  const name = draft.file === STDIN ? 'stdin' : printable(portablePath(draft.file)).replace(/^\//, '');
  // patch takes a name to end at its first space, unless a tab follows it.
  const end = name.includes(' ') ? '\t\n' : '\n';
  return `--- a/${name}${end}+++ b/${name}${end}${text}`;
}

function showHunk(runs: readonly Run[], old: Version, now: Version): string {
  const show = (mark: string, { lines, hidden }: Version, [start, end]: Range) =>
    lines.slice(start, end).map(({ text }, i) => mark + (hidden.has(start + i) ? WITHHELD : withEnd(text)));
  const [first, last] = [runs[0] as Run, runs.at(-1) as Run];
  const [above, below] = contextSizes([first.old[0], last.old[1]], old);
  const body = [
    ...runs.flatMap((run, i) => [
      ...show(' ', old, [runs[i - 1]?.old[1] ?? run.old[0] - above, run.old[0]]),
      ...show('-', old, run.old),
      ...show('+', now, run.now),
    ]),
    ...show(' ', old, [last.old[1], last.old[1] + below]),
  ];
  // A hunk must not put the notice into a file, so it also takes out a line that no file has.
  const extra = body.includes(`-${WITHHELD}`) ? -1 : body.indexOf(`+${WITHHELD}`);
  if (extra >= 0) body.splice(extra, 0, `-${WITHHELD}`);
  const oldExtent = showRange([first.old[0] - above, last.old[1] + below + Number(extra >= 0)]);
  return `@@ -${oldExtent} +${showRange([first.now[0] - above, last.now[1] + below])} @@\n${body.join('')}`;
}

function withEnd(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n\\ No newline at end of file\n`;
}

function showRange([start, end]: Range): string {
  return `${end > start ? start + 1 : start},${end - start}`;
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

/** Runs that are so close that their context would meet. */
function hunksOf(runs: readonly Run[], hidden: ReadonlySet<number>): Run[][] {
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

/** There are no more lines above than below, or patch would take the hunk to be at the end of the file. */
function contextSizes([start, end]: Range, { lines, hidden }: Version): [above: number, below: number] {
  let [above, below] = [0, 0];
  while (below < CONTEXT && !hidden.has(end + below)) below++;
  while (above < below && !hidden.has(start - above - 1)) above++;
  return [Math.min(above, start), Math.min(below, lines.length - end)];
}

/** It looks only where a hunk can reach, as each document there has to be parsed again. */
function hiddenLinesOf(source: Source, lines: readonly Line[], changed: readonly Range[]): Set<number> {
  const near = new Set(changed.flatMap(([start, end]) => positionsIn([start - CONTEXT, end + CONTEXT])));
  const hidden = new Set([...near].filter((position) => showsCredential(lines[position]?.text ?? '')));
  const secretsBySpan = new Map<Span, SpanOrigin[]>();
  for (const input of readObjects(source)) {
    const origin = input.origin as SpanOrigin;
    const secrets = cached(secretsBySpan, origin.span, () => []);
    if (isSecret(input)) secrets.push(origin);
  }
  for (const [span, secrets] of secretsBySpan) {
    const first = source.lineAt(span.start) - 1;
    if (!positionsIn([first, source.lineAt(span.end)]).some((position) => near.has(position))) continue;
    const { outline } = span;
    for (const { start, end } of [...secrets.map(extentOfSecret), ...credentialsIn(outline, span.documents())]) {
      for (let line = outline.lineAt(start); line <= outline.lineAt(end); line++) hidden.add(first + line - 1);
    }
  }
  return hidden;
}

/** A Secret that is a document of its own takes in the comments around it, which may hold its values too. */
function extentOfSecret({ span: { outline }, path }: SpanOrigin): Extent {
  const node = path.length > 1 ? outline.nodesAlong(path)[path.length] : undefined;
  return node ?? { start: outline.text.startsWith('---\n') ? 4 : 0, end: outline.text.trimEnd().length };
}

function positionsIn([start, end]: Range): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i);
}
