import type { Input, Origin } from '../../check/model/entry';
import type { Path } from '../../util/path';
import { LIMITS, showSize } from './limits';
import { Outline } from './outline';
import type { Source } from './source';

/** Spans up to this long are parsed together, since each call of the parser has a cost; longer ones are split. */
export const BATCH_LENGTH = 32_768;

/** A stretch of a file that can be parsed alone. */
export class Span {
  private outline?: Outline;

  constructor(
    readonly source: Source,
    readonly start: number,
    readonly end: number,
  ) {}

  get length(): number {
    return this.end - this.start;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  /** A part of it, by offsets into its `text`. */
  slice(from: number, to: number): Span {
    return new Span(this.source, this.start + from, this.start + to);
  }

  /** Whether it can be parsed in one go without running out of memory. */
  get isParsable(): boolean {
    return this.length <= LIMITS.documentLength && !isCrowded(this.text);
  }

  textToParse(): string {
    if (this.isParsable) return this.text;
    const limit = `${showSize(LIMITS.documentLength)} or ${LIMITS.documentNodes} nodes`;
    throw this.source.refusal(this.start, `this document is larger than the limit of ${limit}`);
  }

  /** An object of this span. `root` leads to it: the document's position, then any steps within that. */
  input(object: unknown, root: Path): Input {
    return { object, origin: new SpanOrigin(this, root) };
  }

  /** Parses the span again, since few objects ever have a finding and positions would double the rest's memory. */
  lineOf(path: Path): number {
    this.outline ??= new Outline(this.text);
    return this.source.lineAt(this.start) + this.outline.lineOf(path) - 1;
  }
}

class SpanOrigin implements Origin {
  readonly file: string;

  constructor(
    private readonly span: Span,
    private readonly root: Path,
  ) {
    this.file = span.source.file;
  }

  lineOf(path: Path): number {
    return this.span.lineOf([...this.root, ...path]);
  }
}

/** Estimates the nodes from the punctuation that starts one. */
function isCrowded(text: string): boolean {
  if (text.length <= LIMITS.documentNodes) return false;
  const marker = /[,[{]|[-:?]\s|\n\.\.\./g;
  let nodes = 0;
  while (nodes <= LIMITS.documentNodes && marker.test(text)) nodes++;
  return nodes > LIMITS.documentNodes;
}

/** Groups neighbouring spans into runs of at most `BATCH_LENGTH`. A longer span is a run of its own. */
export function* batches(spans: Iterable<Span>): Generator<{ whole: Span; parts: Span[] }> {
  let parts: Span[] = [];
  const batch = () => {
    const { source, start } = parts[0] as Span;
    return { whole: new Span(source, start, (parts.at(-1) as Span).end), parts };
  };
  for (const span of spans) {
    if (parts[0] && span.end - parts[0].start > BATCH_LENGTH) {
      yield batch();
      parts = [];
    }
    parts.push(span);
  }
  if (parts.length) yield batch();
}
