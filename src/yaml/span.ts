import type { Input, Origin } from '../cluster/entry';
import { type Path, valueAt } from '../util/path';
import { Outline } from './outline';
import { MAX_DEPTH, parseYaml } from './parse';
import type { Source } from './source';

/**
 * How much text is best parsed in one call. Shorter YAML documents are parsed together, since each call of js-yaml has
 * a fixed cost. A longer list is read item by item, so that it is never all in memory.
 */
export const BATCH_LENGTH = 32_768;

const FIRST_DOCUMENT: Path = [0];

/** A stretch of a file that can be parsed alone. */
export class Span {
  private outlined?: Outline;
  private parsed?: unknown[];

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
  get isWithinLimits(): boolean {
    return this.length <= LIMITS.documentLength && !hasTooManyNodes(this.text);
  }

  /** Its text, or a refusal if that is too large to parse. */
  textToParse(): string {
    if (this.isWithinLimits) return this.text;
    const limit = `${showSize(LIMITS.documentLength)} or ${LIMITS.documentNodes} nodes`;
    throw this.source.refusal(this.start, `this document is larger than the limit of ${limit}`);
  }

  /** Gives an object of this span its origin. `root` is the position of its document, then any steps within that. */
  input(object: unknown, root: Path = FIRST_DOCUMENT): Input {
    return { object, origin: new SpanOrigin(this, root) };
  }

  /** Parses the span again, since few objects have a finding and keeping every position would double the memory. */
  get outline(): Outline {
    this.outlined ??= new Outline(this.text);
    return this.outlined;
  }

  lineOf(path: Path): number {
    return this.source.lineAt(this.start) + this.outline.lineOf(path) - 1;
  }

  /** Parses the span again, for the same reason. It has been read once, so it is valid and within the limits. */
  documents(): readonly unknown[] {
    this.parsed ??= parseAgain(this.text);
    return this.parsed;
  }
}

/** js-yaml refuses a few forms of valid JSON. */
export function parseAgain(text: string): unknown[] {
  try {
    return [JSON.parse(text)];
  } catch {
    return parseYaml(text);
  }
}

export class SpanOrigin implements Origin {
  declare readonly itemPath?: Path;

  constructor(
    readonly span: Span,
    private readonly root: Path,
  ) {}

  get file(): string {
    return this.span.source.file;
  }

  lineOf(path: Path): number {
    return this.span.lineOf([...this.root, ...path]);
  }

  /** Leads through the span's documents to the object. */
  get path(): Path {
    return [...this.root, ...(this.itemPath ?? [])];
  }

  reread(): unknown {
    return valueAt(this.span.documents(), this.path);
  }
}

/** Estimates the number of nodes from the punctuation that starts one. */
function hasTooManyNodes(text: string): boolean {
  if (text.length <= LIMITS.documentNodes) return false;
  const nodeStart = /[,[{]|[-:?]\s|\n\.\.\./g;
  let nodes = 0;
  while (nodes <= LIMITS.documentNodes && nodeStart.test(text)) nodes++;
  return nodes > LIMITS.documentNodes;
}

/** Neighbouring spans, and the one span that covers them all. */
export interface Batch {
  readonly whole: Span;
  readonly pieces: readonly Span[];
}

/** Groups neighbouring spans into batches of at most `BATCH_LENGTH`. A longer span is a batch of its own. */
export function* batches(spans: Iterable<Span>): Generator<Batch> {
  let pieces: Span[] = [];
  for (const span of spans) {
    if (pieces[0] && span.end - pieces[0].start > BATCH_LENGTH) {
      yield batchOf(pieces);
      pieces = [];
    }
    pieces.push(span);
  }
  if (pieces.length) yield batchOf(pieces);
}

function batchOf(pieces: readonly Span[]): Batch {
  const { source, start } = pieces[0] as Span;
  return { whole: new Span(source, start, (pieces.at(-1) as Span).end), pieces };
}

const MIB = 2 ** 20;

/** docs/checking.md states these. */
export const LIMITS = {
  /** Node cannot hold a string much longer than this. */
  inputBytes: 400 * MIB,
  objects: 1_000_000,
  /** The most text that is parsed in one go: a document that is not a list, or one item of a list. */
  documentLength: 64 * MIB,
  /** The most nodes that are parsed in one go. */
  documentNodes: 5_000_000,
};

export const TOO_DEEP = `nesting is deeper than the limit of ${MAX_DEPTH} levels`;

export function showSize(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
