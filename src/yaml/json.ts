import { asItemOf, type Input, isList } from '../cluster/entry';
import { yamlLibrary } from './library';
import { MAX_DEPTH } from './parse';
import { BATCH_LENGTH, type Span, TOO_DEEP } from './span';

/** The objects of a stream of JSON values. Undefined for text that does not start as one. */
export function readJson(document: Span): Iterable<Input> | undefined {
  const start = /^(?:---)?(?=[\s[]*\{\s*["}])/.exec(document.text)?.[0].length;
  return start === undefined ? undefined : readValues(document.slice(start, document.length));
}

function* readValues(stream: Span): Generator<Input> {
  for (const value of splitValues(stream)) {
    if (value.length <= BATCH_LENGTH) yield value.input(parseJson(value));
    else yield* readLongValue(value);
  }
}

/** Reads a list item by item. To find a line in a whole dump near the size limit would take more than Node's heap. */
function* readLongValue(value: Span): Generator<Input> {
  if (isArray(value)) {
    for (const item of splitMembers(value)) yield item.input(parseJson(item));
    return;
  }
  const items = value.text.startsWith('{') ? itemsArrayOf(value) : undefined;
  const list = items && parseWithoutItems(value, items);
  if (items && isList(list)) {
    for (const item of splitMembers(items)) yield item.input(asItemOf(list, parseJson(item)));
  } else {
    yield value.input(parseJson(value));
  }
}

function isArray({ text }: Span): boolean {
  return text.startsWith('[') && text.endsWith(']');
}

/** Of two fields named `items` the last counts, as it does for `JSON.parse`. */
function itemsArrayOf(object: Span): Span | undefined {
  let items: Span | undefined;
  for (const field of splitMembers(object)) {
    const key = /^"items"\s*:\s*/.exec(field.text)?.[0];
    if (key) items = field.slice(key.length, field.text.trimEnd().length);
  }
  return items && isArray(items) ? items : undefined;
}

function parseWithoutItems(object: Span, items: Span): unknown {
  const before = object.slice(0, items.start - object.start).textToParse();
  const after = object.slice(items.end - object.start, object.length).textToParse();
  try {
    return JSON.parse(`${before}[]${after}`);
  } catch {
    return undefined;
  }
}

function parseJson(span: Span): unknown {
  const text = span.textToParse();
  try {
    return JSON.parse(text);
  } catch (error) {
    // V8's messages with no position quote the text around the fault, which may be a Secret's, so they are not shown.
    const [, reason, position] = /^([^"]*?)(?: in JSON)? at position (\d+)/.exec((error as Error).message) ?? [];
    const cause = reason?.replace(/^./, (letter) => letter.toLowerCase()) ?? 'a value is malformed or cut short';
    throw span.source.refusal(span.start + Number(position ?? yamlErrorPosition(text)), `broken JSON: ${cause}`);
  }
}

/** `JSON.parse` gives no position for an unexpected token. JSON is also YAML, so js-yaml may find it. */
function yamlErrorPosition(text: string): number {
  const { parseEvents, YAMLException } = yamlLibrary();
  try {
    parseEvents(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    if (error instanceof YAMLException && error.mark) return error.mark.position;
  }
  return 0;
}

/** Cuts JSON into pieces without parsing it. Whether a piece is valid is left to `JSON.parse`. */
const DEPTH_CHANGES: Readonly<Record<string, number>> = { '{': 1, '[': 1, '}': -1, ']': -1 };

/** The objects and arrays of a stream, in which nothing need separate one from the next. */
export function* splitValues(stream: Span): Generator<Span> {
  for (let start = skipBlanks(stream, 0); start < stream.length; ) {
    const bracket = findOutsideBrackets(stream, start, '}]');
    if (bracket === undefined) return yield lastPiece(stream, start);
    yield stream.slice(start, bracket + 1);
    start = skipBlanks(stream, bracket + 1);
  }
}

/** The items of an array, or the fields of an object. */
export function* splitMembers(collection: Span): Generator<Span> {
  const inside = collection.slice(1, collection.length - 1);
  for (let start = skipBlanks(inside, 0); start < inside.length; ) {
    const comma = findOutsideBrackets(inside, start, ',');
    if (comma === undefined) return yield lastPiece(inside, start);
    yield inside.slice(start, comma);
    start = skipBlanks(inside, comma + 1);
  }
}

function lastPiece(span: Span, start: number): Span {
  return span.slice(start, span.text.trimEnd().length);
}

/** The offset of the first of the `wanted` marks that is not in a string and leaves no bracket open. */
function findOutsideBrackets(span: Span, start: number, wanted: string): number | undefined {
  const { text, source } = span;
  const punctuation = /["[\]{},]/g;
  punctuation.lastIndex = start;
  let depth = 0;
  while (punctuation.test(text)) {
    const at = punctuation.lastIndex - 1;
    const mark = text.charAt(at);
    if (mark === '"') {
      punctuation.lastIndex = closingQuote(text, at) + 1;
      continue;
    }
    depth += DEPTH_CHANGES[mark] ?? 0;
    if (depth > MAX_DEPTH) throw source.refusal(span.start + at, TOO_DEEP);
    if (depth <= 0 && wanted.includes(mark)) return at;
  }
  if (depth > 0) refuseIfTooLargeToParse(lastPiece(span, start));
  return undefined;
}

/** A shorter piece with a bracket open is left to the parser, which can tell where it went wrong. */
function refuseIfTooLargeToParse(unclosed: Span): void {
  if (unclosed.isWithinLimits) return;
  throw unclosed.source.refusal(unclosed.end, 'broken JSON: it ends with a bracket open');
}

function closingQuote(text: string, openingQuote: number): number {
  for (let at = text.indexOf('"', openingQuote + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Skips spaces, line breaks and control characters. */
function skipBlanks({ text }: Span, start: number): number {
  let at = start;
  while (text.charCodeAt(at) <= 0x20) at++;
  return at;
}
