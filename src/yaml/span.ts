import { attempt } from '../util/attempt';
import { memoized } from '../util/collections';
import type { Path } from '../util/path';
import { nodesAlong, type Outline, outlineOf } from './outline';
import { parseYaml } from './parse';
import type { Source } from './source';

export const MIB = 2 ** 20;

/** The most that is parsed in one go: a document that is not a list, or one item of a list. */
export const DOCUMENT_LIMITS = { length: 64 * MIB, nodes: 5_000_000 };

/**
 * How much text is best parsed in one call. Each call of js-yaml has a fixed cost, which doubles the time if documents
 * are parsed one by one. A longer list is read item by item, so that it is never all in memory.
 */
export const BATCH_LENGTH = 32_768;

/** An outline takes many times the memory of its text, so finding lines keeps only the latest of a short span. */
const latestOutline = memoized((span: Span) => outlineOf(span.text), 1);

/** A stretch of a file that can be parsed alone. It is parsed again for its values or positions, as few are asked for. */
export class Span {
  private outlined?: Outline;
  private parsed?: unknown[];

  constructor(
    readonly source: Source,
    readonly start = 0,
    readonly end = source.text.length,
  ) {}

  get length(): number {
    return this.end - this.start;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  /** A part of the span, by offsets into its `text`. */
  slice(from: number, to = this.length): Span {
    return new Span(this.source, this.start + from, this.start + to);
  }

  /** Whether the span can be parsed in one go without running out of memory. */
  get isWithinLimits(): boolean {
    return this.length <= DOCUMENT_LIMITS.length && !hasTooManyNodes(this.text);
  }

  /** The span's text. Throws a refusal if that is too large to parse. */
  textToParse(): string {
    if (this.isWithinLimits) return this.text;
    const limit = `${DOCUMENT_LIMITS.length / MIB} MiB or ${DOCUMENT_LIMITS.nodes} nodes`;
    throw this.source.refusal(this.start, `this document is larger than the limit of ${limit}`);
  }

  /** The span must have been read once, so that it is valid and within the limits. */
  get documents(): readonly unknown[] {
    this.parsed ??= parseJsonOrYaml(this.text);
    return this.parsed;
  }

  get outline(): Outline {
    this.outlined ??= outlineOf(this.text);
    return this.outlined;
  }

  /** The line in the file of a field, or of the nearest one above it that exists. */
  lineOf(path: Path): number {
    const outline = this.length > BATCH_LENGTH ? this.outline : latestOutline(this);
    return this.source.lineAt(this.start + (nodesAlong(outline, path).at(-1)?.offset ?? 0));
  }
}

/** Estimates the number of nodes from the punctuation that starts one. */
function hasTooManyNodes(text: string): boolean {
  if (text.length <= DOCUMENT_LIMITS.nodes) return false;
  const nodeStart = /[,[{]|[-:?]\s|\n\.\.\./g;
  let nodes = 0;
  while (nodes <= DOCUMENT_LIMITS.nodes && nodeStart.test(text)) nodes++;
  return nodes > DOCUMENT_LIMITS.nodes;
}

/** JSON is tried first, because js-yaml refuses a few forms of it. */
export function parseJsonOrYaml(text: string): unknown[] {
  return tryParseJson(text) ?? parseYaml(text);
}

/** The one document of a text that is valid JSON. */
export function tryParseJson(text: string): unknown[] | undefined {
  return attempt(() => [JSON.parse(text)]);
}
