/** Puts `text` in the place of what lies between two offsets. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** Insertions at one place keep their order. */
export function inOrder(splices: readonly Splice[]): Splice[] {
  return splices.toSorted((a, b) => a.start - b.start || a.end - b.end);
}

/** The splices must be in order. `base` is the offset at which the text starts. */
export function spliced(text: string, splices: readonly Splice[], base = 0): string {
  const pieces = splices.map((one, i) => text.slice((splices[i - 1]?.end ?? base) - base, one.start - base) + one.text);
  return pieces.join('') + text.slice((splices.at(-1)?.end ?? base) - base);
}

export function startOfLine(text: string, offset: number): number {
  return offset ? text.lastIndexOf('\n', offset - 1) + 1 : 0;
}

export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}
