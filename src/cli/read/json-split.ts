/** Cuts JSON into pieces without parsing it. Whether a piece is valid is left to `JSON.parse`. */
import { MAX_DEPTH } from '../../util/yaml-events';
import { TOO_DEEP } from './limits';
import type { Span } from './span';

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
