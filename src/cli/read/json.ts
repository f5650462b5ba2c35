import type { Input } from '../../cluster/entry';
import { asItemOf, isList } from '../../cluster/lists';
import { MAX_DEPTH } from '../../util/yaml-events';
import { yamlLibrary } from '../../util/yaml-library';
import { splitMembers, splitValues } from './json-split';
import { BATCH_LENGTH, type Span } from './span';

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
