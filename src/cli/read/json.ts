import type { Input } from '../../check/model/entry';
import { asItemOf } from '../../check/model/lists';
import { yamlLibrary } from '../../util/yaml';
import { LIMITS } from './limits';
import { BATCH_LENGTH, type Span } from './span';
import { isList } from './yaml-list';
import { tooDeep } from './yaml-span';

const ONLY_VALUE = [0];

/** The objects of a stream of JSON values. Undefined for text that does not start as one. */
export function jsonValues(document: Span): Iterable<Input> | undefined {
  const start = /^(?:---)?(?=[\s[]*\{\s*["}])/.exec(document.text)?.[0].length;
  return start === undefined ? undefined : stream(document.slice(start, document.length));
}

function* stream(span: Span): Generator<Input> {
  for (const value of split(span, 'value')) {
    if (value.length <= BATCH_LENGTH) yield value.input(parse(value), ONLY_VALUE);
    else yield* largeValue(value);
  }
}

/** Reads a list item by item, so that all of a dump is never in memory twice. */
function* largeValue(value: Span): Generator<Input> {
  const { text } = value;
  if (text.startsWith('[') && text.endsWith(']')) {
    for (const item of members(value)) yield item.input(parse(item), ONLY_VALUE);
    return;
  }
  const array = text.startsWith('{') ? itemsField(value) : undefined;
  const list = array && envelope(value, array);
  if (!array || !isList(list)) yield value.input(parse(value), ONLY_VALUE);
  else for (const item of members(array)) yield item.input(asItemOf(list, parse(item)), ONLY_VALUE);
}

function itemsField(object: Span): Span | undefined {
  let array: Span | undefined;
  for (const field of members(object)) {
    const key = /^"items"\s*:\s*/.exec(field.text)?.[0];
    if (key) array = field.slice(key.length, field.text.trimEnd().length);
  }
  return array?.text.startsWith('[') && array.text.endsWith(']') ? array : undefined;
}

function envelope(object: Span, array: Span): unknown {
  const before = object.slice(0, array.start - object.start).textToParse();
  const after = object.slice(array.end - object.start, object.length).textToParse();
  try {
    return JSON.parse(`${before}[]${after}`);
  } catch {
    return undefined;
  }
}

function members(collection: Span): Iterable<Span> {
  return split(collection.slice(1, collection.length - 1), 'comma');
}

function parse(span: Span): unknown {
  const text = span.textToParse();
  try {
    return JSON.parse(text);
  } catch (error) {
    // Only these messages are free of the text around the fault, which may be a Secret's.
    const [, cause, position] = /^([^"]*?)(?: in JSON)? at position (\d+)/.exec((error as Error).message) ?? [];
    const said = cause?.replace(/^./, (letter) => letter.toLowerCase()) ?? 'a value is malformed or cut short';
    throw span.source.refusal(span.start + Number(position ?? faultAsYaml(text)), `broken JSON: ${said}`);
  }
}

/** `JSON.parse` gives no position for an unexpected token, and JSON is YAML too. */
function faultAsYaml(text: string): number {
  const { parseEvents, YAMLException } = yamlLibrary();
  try {
    parseEvents(text, { maxDepth: LIMITS.depth });
  } catch (error) {
    if (error instanceof YAMLException && error.mark) return error.mark.position;
  }
  return 0;
}

const [QUOTE, COMMA, BACKSLASH, SPACE] = [0x22, 0x2c, 0x5c, 0x20];

/** Cuts JSON after each outermost value, or at each outermost comma. Whether the parts are valid is left to `parse`. */
function* split(span: Span, at: 'value' | 'comma'): Generator<Span> {
  const { text, source } = span;
  let start = -1;
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code <= SPACE) continue;
    if (start < 0) start = i;
    let end = -1;
    if (code === QUOTE) i = endOfString(text, i);
    else if (code === 0x7b || code === 0x5b) {
      if (++depth > LIMITS.depth) throw source.refusal(span.start + i, tooDeep());
    } else if (code === 0x7d || code === 0x5d) {
      if (--depth <= 0 && at === 'value') end = i + 1;
    } else if (code === COMMA && depth === 0 && at === 'comma') end = i;
    if (end < 0) continue;
    yield span.slice(start, end);
    start = -1;
  }
  if (start < 0) return;
  const rest = span.slice(start, text.trimEnd().length);
  // A shorter one is left to the parser, which can tell where it went wrong.
  if (depth > 0 && !rest.isParsable) throw source.refusal(rest.end, 'broken JSON: it ends with a bracket open');
  yield rest;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let slashes = 0;
    while (text.charCodeAt(end - slashes - 1) === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return end;
  }
  return text.length;
}
