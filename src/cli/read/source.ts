import { Refusal } from '../refusal';

export const STDIN = '<stdin>';

/** The text of one file, with `\n` for every line break. */
export class Source {
  /** Decodes as kubectl does: UTF-16 after its byte order mark, and otherwise UTF-8. */
  static decode(file: string, bytes: Buffer): Source {
    const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
    const source = new Source(file, normalize(new TextDecoder(encoding).decode(bytes)));
    const nul = source.text.indexOf('\0');
    if (nul >= 0) throw source.refusal(nul, 'this is binary data, not YAML or JSON in UTF-8 or UTF-16 with a BOM');
    return source;
  }

  private lines?: LineIndex;

  private constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  withText(text: string): Source {
    return new Source(this.file, text);
  }

  lineAt(offset: number): number {
    this.lines ??= new LineIndex(this.text);
    return this.lines.lineAt(offset);
  }

  /** Refuses the line at `offset`, or one some lines below it. */
  refusal(offset: number, cause: string, linesBelow = 0): Refusal {
    return new Refusal(`${this.file}:${this.lineAt(offset) + linesBelow}: ${cause}`);
  }
}

function normalize(text: string): string {
  return (
    text
      .replace(/\r\n?/g, '\n')
      // Files that were joined with `cat` keep their byte order marks.
      .replaceAll('\n\uFEFF', '\n')
      // kubectl splits documents before it parses them, so it needs no space before this comment.
      .replace(/^---#/gm, '--- #')
  );
}

const STRIDE = 4096;

/** Finds line numbers, and scans no further than it is asked to. */
export class LineIndex {
  /** The line at every `STRIDE` characters. */
  private readonly marks = [1];

  constructor(private readonly text: string) {}

  lineAt(offset: number): number {
    const mark = Math.floor(offset / STRIDE);
    while (this.marks.length <= mark)
      this.marks.push(this.countFrom(this.marks.length - 1, this.marks.length * STRIDE));
    return this.countFrom(mark, offset);
  }

  private countFrom(mark: number, end: number): number {
    let line = this.marks[mark] as number;
    for (let i = mark * STRIDE; i < end; i++) if (this.text.charCodeAt(i) === 10) line++;
    return line;
  }
}
