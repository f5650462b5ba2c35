import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from '../util/refusal';
import { LineIndex } from './outline';

export const STDIN = '<stdin>';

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

  private readonly lines: LineIndex;

  private constructor(
    readonly file: string,
    readonly text: string,
    /** The first in the file. */
    readonly lineBreak: string,
    /** Whether the file has lines of Helm's own, which are empty in `text`. */
    readonly hasHelmText = false,
  ) {
    this.lines = new LineIndex(text);
  }

  withoutHelmLines(text: string): Source {
    // Helm's preamble may be only comments, which any reader of YAML takes.
    const content = (all: string) => all.replace(/^ *#.*|\n/gm, '');
    return new Source(this.file, text, this.lineBreak, text !== this.text && content(text) !== content(this.text));
  }

  lineAt(offset: number): number {
    return this.lines.lineAt(offset);
  }

  columnAt(offset: number): number {
    return this.lines.columnAt(offset);
  }

  /** A refusal that names the line of `offset`, or the line `linesBelow` that one. */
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
      // kubectl splits documents before it parses them, so it accepts a comment that touches the `---`.
      .replace(/^---#/gm, '--- #')
  );
}
