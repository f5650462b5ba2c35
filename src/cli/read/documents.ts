/** Cuts a file into YAML documents or JSON values, and parses them a few at a time. */
import { asItemOf, isList, type KubeList } from '../../cluster/entry';
import { attempt } from '../../util/attempt';
import { Refusal } from '../../util/refusal';
import { startOfLine } from '../../yaml/edit/splice';
import { parseSpan } from '../../yaml/errors';
import { type AliasTally, parseYaml } from '../../yaml/parse';
import type { Source } from '../../yaml/source';
import { BATCH_LENGTH, Span } from '../../yaml/span';
import { readJson, startsAsJson } from './json';
import { type FileInput, SpanOrigin } from './origin';

/** Takes the place of a long list's items while its other fields are parsed. */
const STAND_IN = 'the items';

/** The documents of a span. A long list comes as its items. Throws a refusal for text that is broken. */
export function* readDocuments(span: Span, tally: AliasTally = { aliasedNodes: 0 }): Generator<FileInput> {
  for (const pieces of batches(splitBefore('---', span))) {
    const whole = covering(pieces);
    // A file's first piece may hold no document. Every other holds at least one, so equal counts mean one each.
    const isJoined = pieces.length > 1 && whole.start > 0;
    // Missing spaces are far cheaper to add when the document that lacks them is parsed alone.
    const values = isJoined ? attempt(() => parseYaml(whole.text, { tally, strictSpacing: true })) : undefined;
    if (values?.length === pieces.length) {
      yield* pieces.map((piece, i) => ({ object: values[i], origin: new SpanOrigin(piece) }));
    } else {
      for (const piece of pieces) yield* readAlone(piece, tally);
    }
  }
}

/**
 * What fails in pieces may be valid as a whole: YAML that starts as JSON does, or items that share an anchor.
 *
 * The objects before the failure then come twice, which is harmless, since the last version of an object counts.
 */
function* readAlone(span: Span, tally: AliasTally): Generator<FileInput> {
  const readWhole = () =>
    parseSpan(span, { tally }).map((object, i) => ({ object, origin: new SpanOrigin(span, [i]) }));
  const isJson = startsAsJson(span.text);
  const pieces = isJson ? readJson(span) : span.length > BATCH_LENGTH && readLongList(span, tally);
  if (!pieces) return yield* readWhole();
  try {
    yield* pieces;
  } catch (pieceError) {
    if (!(pieceError instanceof Refusal)) throw pieceError;
    try {
      yield* readWhole();
    } catch (wholeError) {
      // For YAML the parse of the whole gives the better message, unless it only says that the whole is too large.
      throw !isJson && span.isWithinLimits ? wholeError : pieceError;
    }
  }
}

/** The items of a list as `kubectl get -o yaml` writes it. Undefined for any other document. */
function readLongList(document: Span, tally: AliasTally): Iterable<FileInput> | undefined {
  const { text } = document;
  const itemsKey = /(?:^|\n)items: *\n(?=( *-)\s)/.exec(text);
  if (!itemsKey) return undefined;
  const start = itemsKey.index + itemsKey[0].length;
  const nextKey = /\n(?:[^\s#-]|-\S)/g;
  nextKey.lastIndex = start;
  const end = (nextKey.exec(text)?.index ?? text.length - 1) + 1;

  const withoutItems = `${document.slice(0, start).textToParse()}- ${STAND_IN}\n${document.slice(end).textToParse()}`;
  // That `items:` could be inside a string, or be overridden by a later one. If so, the stand-in does not come back.
  const [list, ...more] = attempt(() => parseYaml(withoutItems, { tally })) ?? [];
  if (more.length || !isList(list) || list.items[0] !== STAND_IN) return undefined;
  return readItems(list, splitBefore(itemsKey[1] as string, document.slice(start, end)), tally);
}

function* readItems(list: KubeList, spans: Iterable<Span>, tally: AliasTally): Generator<FileInput> {
  for (const pieces of batches(spans)) {
    const whole = covering(pieces);
    const { aliasedNodes } = tally;
    const items = parseSpan(whole, { tally })[0] as unknown[];
    // A piece cannot be parsed alone if its dash was inside quotes, or if it has an alias of another piece's anchor.
    const standAlone = items.length === pieces.length && tally.aliasedNodes === aliasedNodes;
    for (const [i, item] of items.entries()) {
      const origin = standAlone ? new SpanOrigin(pieces[i] as Span, [0, 0]) : new SpanOrigin(whole, [0, i]);
      yield { object: asItemOf(list, item), origin };
    }
  }
}

/** YAML allows a line of `---` nowhere but at the start of a document, not even in a string. */
export function splitDocuments(source: Source): Span[] {
  return [...splitBefore('---', new Span(source))];
}

/** Cuts before each line that starts with `marker` as a word, and before the directives above that line. */
function* splitBefore(marker: string, span: Span): Generator<Span> {
  const { text } = span;
  const mark = `\n${marker}`;
  let start = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + mark.length)) {
    if (!' \t\n'.includes(text.charAt(at + mark.length))) continue;
    let end = at + 1;
    while (end > start + 1) {
      const lineAbove = startOfLine(text, end - 1);
      if (!text.startsWith('%YAML ', lineAbove) && !text.startsWith('%TAG ', lineAbove)) break;
      end = lineAbove;
    }
    if (end > start) yield span.slice(start, end);
    start = end;
  }
  yield span.slice(start);
}

/** Groups neighbouring spans into batches of at most `BATCH_LENGTH`. A longer span is a batch of its own. */
function* batches(spans: Iterable<Span>): Generator<Span[]> {
  let pieces: Span[] = [];
  for (const span of spans) {
    if (pieces[0] && span.end - pieces[0].start > BATCH_LENGTH) {
      yield pieces;
      pieces = [];
    }
    pieces.push(span);
  }
  yield pieces;
}

function covering(batch: readonly Span[]): Span {
  const { source, start } = batch[0] as Span;
  return new Span(source, start, batch.at(-1)?.end);
}
