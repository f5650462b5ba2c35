/** Cuts a file into YAML documents or JSON values, and parses them a few at a time. */
import { Refusal } from '../util/refusal';
import { explainYamlError } from './errors';
import { readJson, startsAsJson } from './json';
import { parseYaml, type YamlOptions } from './parse';
import { BATCH_LENGTH, FIRST_DOCUMENT, type ListTest, type Parsed, Span } from './span';

/** Takes the place of a long list's items while its other fields are parsed. */
const STAND_IN = 'the items';

/** All that one reader reads shares the limit on aliases. */
export class DocumentReader {
  private readonly tally = { aliasedNodes: 0 };

  constructor(private readonly isList: ListTest) {}

  /** The documents of a span. A long list comes as its items. Throws a refusal for text that is broken. */
  *read(span: Span): Generator<Parsed> {
    for (const batch of batches(splitDocuments(span))) {
      const documents = this.tryReadTogether(batch);
      if (documents) yield* documents;
      else for (const piece of batch.pieces) yield* this.readAlone(piece);
    }
  }

  /** Undefined unless each piece of the batch is exactly one valid YAML document. */
  private tryReadTogether({ whole, pieces }: Batch): Parsed[] | undefined {
    // A file's first piece may hold no document. Every other holds at least one, so equal counts mean one each.
    if (pieces.length === 1 || whole.start === 0) return undefined;
    // Missing spaces are far cheaper to add when the document that lacks them is parsed alone.
    const values = tryParseYaml(whole.text, { tally: this.tally, strictSpacing: true });
    if (values?.length !== pieces.length) return undefined;
    return pieces.map((span, i) => ({ value: values[i], span, path: FIRST_DOCUMENT }));
  }

  /**
   * What fails in pieces may be valid as a whole: YAML that starts as JSON does, or items that share an anchor.
   *
   * The objects before the failure then come twice, which is harmless, since the last version of an object counts.
   */
  private *readAlone(span: Span): Generator<Parsed> {
    const isJson = startsAsJson(span.text);
    const pieces = isJson ? readJson(span, this.isList) : span.length > BATCH_LENGTH && this.readLongList(span);
    if (!pieces) return yield* this.readWhole(span);
    try {
      yield* pieces;
    } catch (pieceError) {
      if (!(pieceError instanceof Refusal)) throw pieceError;
      try {
        yield* this.readWhole(span);
      } catch (wholeError) {
        // For YAML the parse of the whole gives the better message, unless it only says that the whole is too large.
        throw !isJson && span.isWithinLimits ? wholeError : pieceError;
      }
    }
  }

  private readWhole(span: Span): Parsed[] {
    return parseSpan(span, { tally: this.tally }).map((value, i) => ({ value, span, path: [i] }));
  }

  /** The items of a list as `kubectl get -o yaml` writes it. Undefined for any other document. */
  private readLongList(document: Span): Iterable<Parsed> | undefined {
    const { text } = document;
    const itemsKey = /(?:^|\n)items: *\n(?=( *)-\s)/.exec(text);
    if (!itemsKey) return undefined;
    const start = itemsKey.index + itemsKey[0].length;
    const nextKey = /\n(?:[^\s#-]|-\S)/g;
    nextKey.lastIndex = start;
    const end = (nextKey.exec(text)?.index ?? text.length - 1) + 1;

    const withoutItems = `${document.slice(0, start).textToParse()}- ${STAND_IN}\n${document.slice(end).textToParse()}`;
    // That `items:` could be inside a string, or be overridden by a later one. If so, the stand-in does not come back.
    const [list, ...more] = tryParseYaml(withoutItems, { tally: this.tally }) ?? [];
    if (more.length || !this.isList(list) || list.items[0] !== STAND_IN) return undefined;
    return this.readItems(list, splitItems(document.slice(start, end), itemsKey[1] ?? ''));
  }

  private *readItems(list: Parsed['list'], spans: Iterable<Span>): Generator<Parsed> {
    const { tally } = this;
    for (const { whole, pieces } of batches(spans)) {
      const { aliasedNodes } = tally;
      const values = parseSpan(whole, { tally })[0] as unknown[];
      // A piece cannot be parsed alone if its dash was inside quotes, or if it has an alias of another piece's anchor.
      const standAlone = values.length === pieces.length && tally.aliasedNodes === aliasedNodes;
      for (const [i, value] of values.entries()) {
        yield { value, list, span: standAlone ? (pieces[i] as Span) : whole, path: [0, standAlone ? 0 : i] };
      }
    }
  }
}

/** The documents of a span. Throws a refusal that says where and why it is broken. */
export function parseSpan(span: Span, options: YamlOptions): unknown[] {
  const text = span.textToParse();
  try {
    return parseYaml(text, options);
  } catch (error) {
    throw explainYamlError(span, error);
  }
}

/** Undefined if the text is broken. This is for text that is only a guess at how the input can be cut or joined. */
function tryParseYaml(text: string, options: YamlOptions): unknown[] | undefined {
  try {
    return parseYaml(text, options);
  } catch {
    return undefined;
  }
}

/** Cuts before each `---` and its directives. YAML allows that line nowhere else, not even in a string. */
export function* splitDocuments(span: Span): Generator<Span> {
  const { text } = span;
  let start = 0;
  for (let at = text.indexOf('\n---'); at >= 0; at = text.indexOf('\n---', at + 4)) {
    if (!' \t\n'.includes(text.charAt(at + 4))) continue;
    const end = startOfDirectives(text, at + 1, start);
    if (end > start) yield span.slice(start, end);
    start = end;
  }
  yield span.slice(start);
}

/** Goes up from the `---` at `marker` over the directives above it, but not past `limit`. */
function startOfDirectives(text: string, marker: number, limit: number): number {
  let start = marker;
  while (start > limit + 1) {
    const lineAbove = text.lastIndexOf('\n', start - 2) + 1;
    if (!text.startsWith('%YAML ', lineAbove) && !text.startsWith('%TAG ', lineAbove)) break;
    start = lineAbove;
  }
  return start;
}

/** Cuts before each dash that has the given indent. */
function* splitItems(items: Span, indent: string): Generator<Span> {
  const { text } = items;
  const dash = `\n${indent}-`;
  let start = 0;
  for (let at = text.indexOf(dash); at >= 0; at = text.indexOf(dash, at + 1)) {
    if (!' \n'.includes(text.charAt(at + dash.length))) continue;
    yield items.slice(start, at + 1);
    start = at + 1;
  }
  yield items.slice(start);
}

/** Neighbouring spans, and the one span that covers them all. */
interface Batch {
  readonly whole: Span;
  readonly pieces: readonly Span[];
}

/** Groups neighbouring spans into batches of at most `BATCH_LENGTH`. A longer span is a batch of its own. */
function* batches(spans: Iterable<Span>): Generator<Batch> {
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
