/** A unified diff, which `git apply` and `patch -p1` take. It shows no line of a Secret. */

import { printable } from '../../check/report/text';
import { isRecord } from '../../util/collections';
import { portablePath } from '../paths';
import { readObjects } from '../read/inputs';
import { type Source, STDIN } from '../read/source';
import type { SpanOrigin } from '../read/span';
import type { Draft, Line } from './draft';

const CONTEXT = 3;
const WITHHELD = '(this line holds a Secret, and is not shown)\n';

/** Neighbouring lines that changed, by positions from 0 in the old file and in the new one. */
interface Run {
  readonly old: Range;
  readonly now: Range;
}

type Range = readonly [start: number, end: number];

export function formatDiff(drafts: readonly Draft[]): string {
  return drafts.map((draft) => (draft.isChanged ? diffOf(draft) : '')).join('');
}

function diffOf(draft: Draft): string {
  const [old, now] = [draft.originalLines(), draft.lines];
  const [secretBefore, secretNow] = [secretLinesOf(draft.original), secretLinesOf(draft.source)];
  const show = (mark: string, lines: readonly Line[], secret: ReadonlySet<number>, [start, end]: Range) =>
    lines.slice(start, end).map(({ text }, i) => mark + (secret.has(start + i) ? WITHHELD : withEnd(text)));
  const context = (range: Range) => show(' ', old, secretBefore, range);

  const hunks = hunksOf(runsOf(now, old.length), secretBefore).map((runs) => {
    const [first, last] = [runs[0] as Run, runs.at(-1) as Run];
    const size = contextSize([first.old[0], last.old[1]], secretBefore);
    const [above, below] = [Math.min(size, first.old[0]), Math.min(size, old.length - last.old[1])];
    const extent = (side: keyof Run) => showRange([first[side][0] - above, last[side][1] + below]);
    const body = runs.flatMap((run, i) => [
      ...context([runs[i - 1]?.old[1] ?? run.old[0] - above, run.old[0]]),
      ...show('-', old, secretBefore, run.old),
      ...show('+', now, secretNow, run.now),
    ]);
    return [`@@ -${extent('old')} +${extent('now')} @@\n`, ...body, ...context([last.old[1], last.old[1] + below])];
  });
  const name = draft.file === STDIN ? 'stdin' : printable(portablePath(draft.file)).replace(/^\//, '');
  // patch takes a name to end at its first space, unless a tab follows it.
  const end = name.includes(' ') ? '\t\n' : '\n';
  return `--- a/${name}${end}+++ b/${name}${end}${hunks.flat().join('')}`;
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
function hunksOf(runs: readonly Run[], secret: ReadonlySet<number>): Run[][] {
  const hunks: Run[][] = [];
  for (const [i, run] of runs.entries()) {
    const end = runs[i - 1]?.old[1] ?? -Infinity;
    const gap = run.old[0] - end;
    const isJoined = gap <= 2 * CONTEXT && !Array.from({ length: gap }, (_, k) => secret.has(end + k)).includes(true);
    if (isJoined) hunks.at(-1)?.push(run);
    else hunks.push([run]);
  }
  return hunks;
}

/** It stops short of a Secret on both sides alike, as patch takes a lopsided hunk to be at an end of the file. */
function contextSize([start, end]: Range, secret: ReadonlySet<number>): number {
  let size = 0;
  while (size < CONTEXT && !secret.has(start - size - 1) && !secret.has(end + size)) size++;
  return size;
}

/** A Secret that is a document of its own takes in the comments around it, which may hold its values too. */
function secretLinesOf(source: Source): Set<number> {
  const lines = new Set<number>();
  for (const { object, origin } of source.text.includes('Secret') ? readObjects(source) : []) {
    if (!isRecord(object) || object.kind !== 'Secret') continue;
    const { span, path } = origin as SpanOrigin;
    const { outline } = span;
    const node = path.length > 1 ? outline.nodesAlong(path)[path.length] : undefined;
    const start = node?.start ?? (outline.text.startsWith('---\n') ? 4 : 0);
    const end = node?.end ?? outline.text.trimEnd().length;
    const base = source.lineAt(span.start) - 2;
    for (let line = outline.lineAt(start); line <= outline.lineAt(end); line++) lines.add(base + line);
  }
  return lines;
}
