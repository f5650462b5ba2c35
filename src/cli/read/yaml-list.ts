import type { Input } from '../../check/model/entry';
import { asItemOf } from '../../check/model/lists';
import { isRecord } from '../../util/collections';
import type { AliasTally } from '../../util/yaml';
import { batches, type Span } from './span';
import { parseSpan, tryParse } from './yaml-span';

const ONLY_ITEM = [0, 0];
const STAND_IN = 'the items';

export function isList(value: unknown): value is Record<string, unknown> & { items: unknown[] } {
  return isRecord(value) && typeof value.kind === 'string' && value.kind.endsWith('List') && Array.isArray(value.items);
}

/** The items of a list as `kubectl get -o yaml` writes it, a few at a time. Undefined for any other document. */
export function yamlListItems(document: Span, tally: AliasTally): Iterable<Input> | undefined {
  const { text } = document;
  const key = /(?:^|\n)items: *\n(?=( *)-\s)/.exec(text);
  if (!key) return undefined;
  const start = key.index + key[0].length;
  const nextKey = /\n(?:[^\s#-]|-\S)/g;
  nextKey.lastIndex = start;
  const end = (nextKey.exec(text)?.index ?? text.length - 1) + 1;

  for (const part of [document.slice(0, start), document.slice(end, text.length)]) part.textToParse();
  // The stand-in comes back only if that `items:` is a key, and the one that counts.
  const [list, ...more] = tryParse(`${text.slice(0, start)}- ${STAND_IN}\n${text.slice(end)}`, tally) ?? [];
  if (more.length || !isList(list) || list.items[0] !== STAND_IN) return undefined;
  return items(list, entries(document.slice(start, end), `\n${key[1]}-`), tally);
}

function* entries(block: Span, dash: string): Generator<Span> {
  const { text } = block;
  let start = 0;
  for (let at = text.indexOf(dash); at >= 0; at = text.indexOf(dash, at + 1)) {
    if (!' \n'.includes(text.charAt(at + dash.length))) continue;
    yield block.slice(start, at + 1);
    start = at + 1;
  }
  yield block.slice(start, text.length);
}

function* items(list: Record<string, unknown>, spans: Iterable<Span>, tally: AliasTally): Generator<Input> {
  for (const { whole, parts } of batches(spans)) {
    const values = parseSpan(whole, tally)[0] as unknown[];
    // A dash at the start of a line can also be inside quotes.
    const isAligned = values.length === parts.length;
    for (const [i, value] of values.entries()) {
      const item = asItemOf(list, value);
      yield isAligned ? (parts[i] as Span).input(item, ONLY_ITEM) : whole.input(item, [0, i]);
    }
  }
}
