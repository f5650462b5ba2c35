/** Reads a long YAML list a few items at a time, so that it is never all in memory. */
import type { Input } from '../../cluster/entry';
import { asItemOf, isList, type KubeList } from '../../cluster/lists';
import type { AliasTally } from '../../util/yaml-aliases';
import { batches, type Span } from './span';
import { parseYamlSpan, tryParseYaml } from './yaml-span';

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
