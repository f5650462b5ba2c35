import { asItemOf, type Input, isList, type KubeList } from '../cluster/entry';
import { isRecord } from '../util/collections';
import { Refusal } from '../util/refusal';
import { explainYamlError } from './errors';
import { readJson } from './json';
import { type AliasTally, mayHaveMergeKey, parseYaml, parseYamlAsKustomize, type YamlOptions } from './parse';
import type { Source } from './source';
import { BATCH_LENGTH, type Batch, batches, Span } from './span';

/** Cuts a file into YAML documents or JSON values, and parses them a few at a time. */
/** The documents of a file. A long list comes as its items. */
export function* readDocuments(source: Source, tally: AliasTally): Generator<Input> {
  for (const batch of batches(splitDocuments(source))) {
    const documents = tryReadTogether(batch, tally);
    if (documents) yield* documents;
    else for (const piece of batch.pieces) yield* readDocument(piece, tally);
  }
}

/** Cuts before each `---` and its directives. YAML allows that line nowhere else, not even in a string. */
export function* splitDocuments(source: Source): Generator<Span> {
  const { text } = source;
  let start = 0;
  for (let at = text.indexOf('\n---'); at >= 0; at = text.indexOf('\n---', at + 4)) {
    if (!' \t\n'.includes(text.charAt(at + 4))) continue;
    const end = startOfDirectives(text, at + 1, start);
    if (end > start) yield new Span(source, start, end);
    start = end;
  }
  yield new Span(source, start, text.length);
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

/** Undefined unless each piece of the batch is exactly one valid YAML document. */
function tryReadTogether({ whole, pieces }: Batch, tally: AliasTally): Input[] | undefined {
  // A file's first piece may hold no document. Every other holds at least one, so equal counts mean one each.
  if (pieces.length === 1 || whole.start === 0) return undefined;
  // Missing spaces are far cheaper to add when the document that lacks them is parsed alone.
  const documents = tryParseYaml(whole.text, { tally, addMissingSpaces: false });
  return documents?.length === pieces.length ? pieces.map((piece, i) => piece.input(documents[i])) : undefined;
}

export function readDocument(span: Span, tally: AliasTally): Iterable<Input> {
  const jsonValues = readJson(span);
  if (jsonValues) return orWholeYaml(jsonValues, span, tally, 'json');
  const items = span.length > BATCH_LENGTH ? readYamlList(span, tally) : undefined;
  return items ? orWholeYaml(items, span, tally, 'yaml') : readWholeYaml(span, tally);
}

/**
 * What fails in pieces may be valid as a whole: YAML that starts as JSON does, or items that share an anchor.
 *
 * The objects before the failure then come twice, which is harmless, since the last version of an object counts.
 */
function* orWholeYaml(
  pieces: Iterable<Input>,
  span: Span,
  tally: AliasTally,
  syntax: 'json' | 'yaml',
): Generator<Input> {
  try {
    yield* pieces;
  } catch (pieceError) {
    if (!(pieceError instanceof Refusal)) throw pieceError;
    try {
      yield* readWholeYaml(span, tally);
    } catch (wholeError) {
      // For YAML the parse of the whole gives the better message, unless it only says that the whole is too large.
      throw syntax === 'yaml' && span.isWithinLimits ? wholeError : pieceError;
    }
  }
}

function readWholeYaml(span: Span, tally: AliasTally): Input[] {
  return parseYamlSpan(span, tally).map((document, i) => span.input(document, [i]));
}

/** Reads a long YAML list a few items at a time, so that it is never all in memory. */
const STAND_IN = 'the items';

/** The items of a list as `kubectl get -o yaml` writes it. Undefined for any other document. */
export function readYamlList(document: Span, tally: AliasTally): Iterable<Input> | undefined {
  const { text } = document;
  const itemsKey = /(?:^|\n)items: *\n(?=( *)-\s)/.exec(text);
  if (!itemsKey) return undefined;
  const start = itemsKey.index + itemsKey[0].length;
  const nextKey = /\n(?:[^\s#-]|-\S)/g;
  nextKey.lastIndex = start;
  const end = (nextKey.exec(text)?.index ?? text.length - 1) + 1;

  const before = document.slice(0, start).textToParse();
  const after = document.slice(end, text.length).textToParse();
  // That `items:` could be inside a string, or be overridden by a later one. If so, the stand-in does not come back.
  const [list, ...more] = tryParseYaml(`${before}- ${STAND_IN}\n${after}`, { tally }) ?? [];
  if (more.length || !isList(list) || list.items[0] !== STAND_IN) return undefined;
  return readItems(list, splitItems(document.slice(start, end), itemsKey[1] ?? ''), tally);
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
  yield items.slice(start, text.length);
}

function* readItems(list: KubeList, spans: Iterable<Span>, tally: AliasTally): Generator<Input> {
  for (const { whole, pieces } of batches(spans)) {
    const values = parseYamlSpan(whole, tally)[0] as unknown[];
    // A dash at the start of a line can also be inside quotes, and then there are more pieces than items.
    const isOneItemEach = values.length === pieces.length;
    for (const [i, value] of values.entries()) {
      const item = asItemOf(list, value);
      yield isOneItemEach ? (pieces[i] as Span).input(item, [0, 0]) : whole.input(item, [0, i]);
    }
  }
}

/** The documents of a span, or a refusal that says where and why it is broken. */
export function parseYamlSpan(span: Span, tally: AliasTally): unknown[] {
  const text = span.textToParse();
  try {
    return withKustomizeReadings(parseYaml(text, { tally }), text);
  } catch (error) {
    throw explainYamlError(span, error);
  }
}

/** Undefined if the text is broken. This is for text that is only a guess at how the input can be cut or joined. */
export function tryParseYaml(text: string, options: YamlOptions): unknown[] | undefined {
  try {
    return withKustomizeReadings(parseYaml(text, options), text);
  } catch {
    return undefined;
  }
}

/** Finds the fields that a YAML merge key sets to one value for kubectl and to another for Kustomize. */
/** The key of an object as Kustomize reads it. A WeakMap would lose the items of a typed list, which are copied. */
export const KUSTOMIZE_READING = Symbol('as Kustomize reads it');

/** If `text` may have a merge key, attaches Kustomize's reading to each object among its documents. */
export function withKustomizeReadings(documents: unknown[], text: string): unknown[] {
  if (mayHaveMergeKey(text)) attachReading(documents, parseYamlAsKustomize(text));
  return documents;
}

function attachReading(value: unknown, other: unknown): void {
  if (Array.isArray(value)) {
    for (const [i, item] of value.entries()) attachReading(item, Array.isArray(other) ? other[i] : undefined);
  } else if (isRecord(value)) {
    const reading = isRecord(other) ? other : {};
    Reflect.set(value, KUSTOMIZE_READING, reading);
    attachReading(value.items, reading.items);
  }
}
