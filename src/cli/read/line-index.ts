const BLOCK_LENGTH = 4096;

interface Line {
  readonly number: number;
  readonly start: number;
}

/** Finds the line of an offset. It keeps one for each block of text, since all the lines could be too many. */
export class LineIndex {
  /** The line on which each block starts, as far as any has been asked for. */
  private readonly firstLines: Line[] = [{ number: 1, start: 0 }];

  constructor(private readonly text: string) {}

  lineAt(offset: number): number {
    return this.find(offset).number;
  }

  /** Counted from 1. */
  columnAt(offset: number): number {
    return offset - this.find(offset).start + 1;
  }

  private find(offset: number): Line {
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
