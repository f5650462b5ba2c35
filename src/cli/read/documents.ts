/** Cuts a file into YAML documents or JSON values, and parses them a few at a time. */
import type { Input } from '../../cluster/entry';
import type { AliasTally } from '../../util/yaml-aliases';
import { Refusal } from '../refusal';
import { readJson } from './json';
import type { Source } from './source';
import { BATCH_LENGTH, type Batch, batches, Span } from './span';
import { readYamlList } from './yaml-list';
import { parseYamlSpan, tryParseYaml } from './yaml-span';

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
