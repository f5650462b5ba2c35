const BLOCK_LENGTH = 4096;

/** Finds the line of an offset. It keeps a number for each block of text, since one for each line could be too many. */
export class LineIndex {
  /** The line on which each block starts, as far as any has been asked for. */
  private readonly firstLines = [1];

  constructor(private readonly text: string) {}

  lineAt(offset: number): number {
    const block = Math.floor(offset / BLOCK_LENGTH);
    for (let next = this.firstLines.length; next <= block; next++) {
      this.firstLines.push(this.countFrom(next - 1, next * BLOCK_LENGTH));
    }
    return this.countFrom(block, offset);
  }

  private countFrom(block: number, offset: number): number {
    const before = this.text.slice(block * BLOCK_LENGTH, offset);
    let line = this.firstLines[block] as number;
    for (let at = before.indexOf('\n'); at >= 0; at = before.indexOf('\n', at + 1)) line++;
    return line;
  }
}
