import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { endOfLine, type Splice, spliced, startOfLine } from '../../yaml/edit/splice';
import type { Source } from '../../yaml/source';
import { sourceOf } from '../read/files';

const BOM = '\uFEFF';
const LINE_BREAK = /\r?\n$|\r$/;

export interface Line {
  /** With its line break, and any byte order mark. */
  readonly text: string;
  /** Its position in the file as it was read, from 0. Absent for a new line. */
  readonly was?: number;
}

/** A file that is being mended. Each line that is not changed keeps its bytes. */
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
      const cause = 'this is not valid UTF-8, and would not be passed on as it is; save the file as UTF-8';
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

  /** The number that a line had when the file was read. A new line has that of the place where it went in. */
  originalLineOf(number: number): number {
    if (!this.isChanged) return number;
    let position = number - 1;
    while (position >= 0 && this.lines[position]?.was === undefined) position--;
    return (this.lines[position]?.was ?? -1) + (position === number - 1 ? 1 : 2);
  }

  /** The splices are in order, and count in the text of `source`. */
  apply(splices: readonly Splice[]): void {
    const pieces: (readonly Line[])[] = [];
    let next = 0;
    for (const group of bySharedLines(this.source, splices)) {
      const first = this.source.lineAt(group.start) - 1;
      const text = this.source.text.slice(group.start, group.end);
      const [before, after] = [text.split('\n'), spliced(text, group.splices, group.start).split('\n')];
      pieces.push(this.lines.slice(next, first), this.rewritten(first, before, after));
      next = first + before.length;
    }
    this.edited = [...pieces, this.lines.slice(next)].flat();
    this.source = sourceOf(this.file, this.bytes());
  }

  /** What becomes of the lines from `first` on, whose text in the source goes from `before` to `after`. */
  private rewritten(first: number, before: readonly string[], after: readonly string[]): Line[] {
    const old = this.lines.slice(first, first + before.length);
    const breakOf = (line?: Line) => LINE_BREAK.exec(line?.text.slice(-2) ?? '')?.[0];
    const unused = new Map(before.map((text, i) => [text, i] as const).reverse());
    let last = -1;
    return after.map((text, i) => {
      const lineBreak =
        i === after.length - 1 && !breakOf(old.at(-1)) ? '' : (breakOf(old[0]) ?? this.source.lineBreak);
      const same = unused.get(text) ?? -1;
      if (same > last && !lineBreak === !breakOf(old[same])) {
        last = same;
        return old[same] as Line;
      }
      return { text: (!i && old[0]?.text.startsWith(BOM) ? BOM : '') + text + lineBreak };
    });
  }
}

/** Groups the splices that touch one line. Each group reaches from the start of a line to the end of one. */
function bySharedLines({ text }: Source, splices: readonly Splice[]) {
  const groups: { start: number; end: number; splices: Splice[] }[] = [];
  for (const splice of splices) {
    let group = groups.at(-1);
    if (!group || splice.start > group.end) {
      group = { start: startOfLine(text, splice.start), end: -1, splices: [] };
      groups.push(group);
    }
    if (splice.end > group.end) group.end = endOfLine(text, splice.end);
    group.splices.push(splice);
  }
  return groups;
}
