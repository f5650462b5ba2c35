import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from '../util/refusal';

/** Lines are indexed once for each block of this many characters, since an index of all of them could be too large. */
const BLOCK_LENGTH = 1024;

interface Line {
  readonly number: number;
  readonly start: number;
}

/** The text of one file, with `\n` for every line break. */
export class Source {
  /** The Encoding Standard's `decode` does as kubectl does: UTF-16 after its byte order mark, and otherwise UTF-8. */
  static decode(file: string, bytes: Buffer): Source {
    const text = legacyHookDecode(bytes);
    const source = new Source(file, normalize(text), /\r\n?|\n/.exec(text)?.[0] ?? '\n');
    const nul = source.text.indexOf('\0');
    if (nul >= 0) throw source.refusal(nul, 'this is binary data, not YAML or JSON in UTF-8 or UTF-16 with a BOM');
    return source;
  }

  /** The line on which each block starts, up to the last block that was asked about. */
  private readonly firstLines: Line[] = [{ number: 1, start: 0 }];

  constructor(
    readonly file: string,
    readonly text: string,
    /** The first line break in the file as it was given. */
    readonly lineBreak: string,
  ) {}

  /** Lines and columns are counted from 1. */
  lineAt(offset: number): number {
    return this.findLine(offset).number;
  }

  columnAt(offset: number): number {
    return offset - this.findLine(offset).start + 1;
  }

  /** A refusal that names the line of `offset`, or the line `linesBelow` that one. */
  refusal(offset: number, cause: string, linesBelow = 0): Refusal {
    return new Refusal(`${this.file}:${this.lineAt(offset) + linesBelow}: ${cause}`);
  }

  private findLine(offset: number): Line {
    const block = Math.floor(offset / BLOCK_LENGTH);
    for (let next = this.firstLines.length; next <= block; next++) {
      this.firstLines.push(this.countFrom(next - 1, next * BLOCK_LENGTH));
    }
    return this.countFrom(block, offset);
  }

  private countFrom(block: number, offset: number): Line {
    const before = this.text.slice(block * BLOCK_LENGTH, offset);
    let { number, start } = this.firstLines[block] as Line;
    for (let at = before.indexOf('\n'); at >= 0; at = before.indexOf('\n', at + 1)) {
      number++;
      start = block * BLOCK_LENGTH + at + 1;
    }
    return { number, start };
  }
}

function normalize(text: string): string {
  return (
    text
      .replaceAll('\r\n', '\n')
      .replaceAll('\r', '\n')
      // Files that were joined with `cat` keep their byte order marks.
      .replaceAll('\n\uFEFF', '\n')
      // kubectl splits documents before it parses them, so it accepts a comment that touches the `---`.
      .replace(/^---#/gm, '--- #')
  );
}
