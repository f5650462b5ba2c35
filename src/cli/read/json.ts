/**
 * Reads a stream of JSON values, and a long list item by item, since finding a line in a whole dump near the size limit
 * would take more than Node's heap.
 *
 * The text is only cut here, and `JSON.parse` judges each piece. jsonc-parser's scanner takes four times as long to cut it.
 */

import { asItemOf, isList, type KubeList } from '../../cluster/entry';
import { MAX_DEPTH, TOO_DEEP } from '../../yaml/parse';
import { yamlLibrary } from '../../yaml/schemas';
import { BATCH_LENGTH, type Span, tryParseJson } from '../../yaml/span';
import { type FileInput, SpanOrigin } from './origin';

const DEPTH_CHANGES: Readonly<Record<string, number>> = { '{': 1, '[': 1, '}': -1, ']': -1 };

export function startsAsJson(text: string): boolean {
  return /^(?:---)?[\s[]*\{\s*["}]/.test(text);
}

export function* readJson(document: Span): Generator<FileInput> {
  // Nothing need separate one value of a stream from the next.
  for (const value of split(document.slice(document.text.startsWith('---') ? 3 : 0), '}]')) {
    const { items, list } = value.length > BATCH_LENGTH ? splitList(value) : {};
    for (const span of items ? membersOf(items) : [value]) {
      const object = parseJson(span);
      yield { object: list ? asItemOf(list, object) : object, origin: new SpanOrigin(span) };
    }
  }
}

/** Finds the items of a bare array or a Kubernetes list, and the list's other fields. Any other value has neither. */
function splitList(value: Span): { items?: Span; list?: KubeList } {
  if (!value.text.startsWith('{')) return isArray(value) ? { items: value } : {};
  let items: Span | undefined;
  // Of two fields named `items` the last counts, as it does for `JSON.parse`.
  for (const field of membersOf(value)) {
    const key = /^"items"\s*:\s*/.exec(field.text)?.[0];
    if (key) items = field.slice(key.length, field.text.trimEnd().length);
  }
  if (!items || !isArray(items)) return {};
  const [before, after] = [value.slice(0, items.start - value.start), value.slice(items.end - value.start)];
  const list = tryParseJson(`${before.textToParse()}[]${after.textToParse()}`)?.[0];
  return isList(list) ? { items, list } : {};
}

function isArray({ text }: Span): boolean {
  return text.startsWith('[') && text.endsWith(']');
}

/** The items of an array, or the fields of an object. */
function membersOf(collection: Span): Iterable<Span> {
  return split(collection.slice(1, collection.length - 1), ',');
}

/** Cuts at each of the marks that is not in a string and leaves no bracket open. A comma is part of neither piece. */
function* split(span: Span, marks: ',' | '}]'): Generator<Span> {
  const { text } = span;
  for (let start = skipBlanks(text, 0); start < text.length; ) {
    const at = findOutsideBrackets(span, start, marks);
    if (at === undefined) return yield span.slice(start, text.trimEnd().length);
    yield span.slice(start, marks === ',' ? at : at + 1);
    start = skipBlanks(text, at + 1);
  }
}

function findOutsideBrackets(span: Span, start: number, marks: string): number | undefined {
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
    if (depth <= 0 && marks.includes(mark)) return at;
  }
  // A piece that is short enough to parse is left to the parser, which can tell where it went wrong.
  const rest = span.slice(start, text.trimEnd().length);
  if (depth > 0 && !rest.isWithinLimits) throw source.refusal(rest.end, 'broken JSON: it ends with a bracket open');
  return undefined;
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
function skipBlanks(text: string, start: number): number {
  let at = start;
  while (text.charCodeAt(at) <= 0x20) at++;
  return at;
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
