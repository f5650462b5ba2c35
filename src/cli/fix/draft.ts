import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { diffLines } from 'diff';
import { endOfLine, type Splice, spliced, startOfLine } from '../../yaml/edit/splice';
import type { Source } from '../../yaml/source';
import { sourceOf } from '../read/files';

const BOM = '\uFEFF';
const LINE_BREAK = /\r?\n$|\r$/;

export interface Line {
  /** The text includes the line break, and any byte order mark. */
  readonly text: string;
  /** Its position in the file as it was read, from 0. Absent for a new line. */
  readonly was?: number;
}

/** A file that is being fixed. Each line that is not changed keeps its bytes. */
export class Draft {
  readonly original: Source;
  source: Source;
  private edited?: readonly Line[];

  constructor(
    readonly file: string,
    readonly originalBytes: Buffer,
  ) {
    this.original = sourceOf(file, originalBytes);
    this.source = this.original;
    if (this.source.text.includes('\uFFFD') && !this.bytes().equals(originalBytes)) {
      const cause = 'this is not valid UTF-8, so fix would corrupt it; save the file as UTF-8';
      throw this.source.refusal(this.source.text.indexOf('\uFFFD'), cause);
    }
  }

  get isChanged(): boolean {
    return this.source !== this.original;
  }

  get encoding(): string {
    return getBOMEncoding(this.originalBytes) ?? 'utf-8';
  }

  get lines(): readonly Line[] {
    this.edited ??= this.originalLines();
    return this.edited;
  }

  originalLines(): Line[] {
    const text = (getBOMEncoding(this.originalBytes) ? BOM : '') + legacyHookDecode(this.originalBytes);
    return text.split(/(?<=\n|\r(?!\n))/).map((line, was) => ({ text: line, was }));
  }

  bytes(): Buffer {
    const text = this.lines.map((line) => line.text).join('');
    if (this.encoding === 'utf-8') return Buffer.from(text);
    const bytes = Buffer.from(text, 'utf16le');
    return this.encoding === 'utf-16be' ? bytes.swap16() : bytes;
  }

  /** The number that a line had when the file was read. A new line gets the number of the place where it went in. */
  originalLineOf(number: number): number {
    if (!this.isChanged) return number;
    let position = number - 1;
    while (position >= 0 && this.lines[position]?.was === undefined) position--;
    return (this.lines[position]?.was ?? -1) + (position === number - 1 ? 1 : 2);
  }

  /** The splices must be in order, with offsets into the text of `source`. */
  apply(splices: readonly Splice[]): void {
    if (!splices.length) return;
    const pieces: (readonly Line[])[] = [];
    let next = 0;
    for (const { start, end, members } of bySharedLines(this.source, splices)) {
      const [first, last] = [this.source.lineAt(start), this.source.lineAt(end)];
      const before = this.source.text.slice(start, end + 1);
      const old = this.lines.slice(first - 1, last);
      pieces.push(this.lines.slice(next, first - 1), this.rewritten(old, before, spliced(before, members, start)));
      next = last;
    }
    this.edited = [...pieces, this.lines.slice(next)].flat();
    this.source = sourceOf(this.file, this.bytes());
  }

  /** The lines that replace `old`, whose text in the source changes from `before` to `after`. */
  private rewritten(old: readonly Line[], before: string, after: string): Line[] {
    const first = old[0]?.text ?? '';
    const lineBreak = LINE_BREAK.exec(first.slice(-2))?.[0] ?? this.source.lineBreak;
    let next = 0;
    const lines = diffLines(before, after).flatMap(({ added, removed, count, value }): Line[] => {
      if (added) return value.split(/(?<=\n)/).map((text) => ({ text: text.replace('\n', lineBreak) }));
      next += count;
      return removed ? [] : old.slice(next - count, next);
    });
    return first.startsWith(BOM) && lines[0] && lines[0] !== old[0]
      ? lines.with(0, { text: BOM + lines[0].text })
      : lines;
  }
}

/** Groups the splices that touch one line. Each group reaches from the start of a line to the end of one. */
function bySharedLines({ text }: Source, splices: readonly Splice[]) {
  const groups: { start: number; end: number; members: Splice[] }[] = [];
  for (const splice of splices) {
    let group = groups.at(-1);
    if (!group || splice.start > group.end) {
      group = { start: startOfLine(text, splice.start), end: -1, members: [] };
      groups.push(group);
    }
    if (splice.end > group.end) group.end = endOfLine(text, splice.end);
    group.members.push(splice);
  }
  return groups;
}
