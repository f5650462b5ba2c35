/** From the text of files to objects, a little at a time: the engine keeps only the fields that it reads. */

import type { Part } from '../../check/environments/census';
import type { Input } from '../../check/model/entry';
import { kindOf } from '../../check/model/kinds';
import { itemsOf } from '../../check/model/lists';
import { isRecord } from '../../util/collections';
import type { AliasTally } from '../../util/yaml';
import { portablePath } from '../paths';
import { Refusal } from '../refusal';
import { jsonValues } from './json';
import { LIMITS } from './limits';
import { withAmbiguousField } from './merge-keys';
import type { Source } from './source';
import { BATCH_LENGTH, batches, Span } from './span';
import { yamlListItems } from './yaml-list';
import { parseSpan, tryParse, unrendered } from './yaml-span';

const ONLY_DOCUMENT = [0];

/** What has been read so far, against the limits. */
interface Tally extends AliasTally {
  objects: number;
}

export function partsOf(sources: readonly Source[], onObject?: (count: number) => void): Part[] {
  const tally = { nodes: 0, objects: 0 };
  return sources.map((source) => {
    let reads = 0;
    return {
      path: portablePath(source.file).split('/'),
      // A file counts against the limits once, however often it is read.
      read: () => (reads++ ? inputsOf(source) : inputsOf(source, tally, onObject)),
    };
  });
}

export function* inputsOf(
  source: Source,
  tally: Tally = { nodes: 0, objects: 0 },
  onObject?: (count: number) => void,
): Generator<Input> {
  for (const document of readSource(source, tally)) {
    for (const input of itemsOf(document)) {
      if (++tally.objects > LIMITS.objects) {
        throw new Refusal(`${source.file}: the input has more than the limit of ${LIMITS.objects} objects`);
      }
      refuseTemplate(input);
      onObject?.(tally.objects);
      yield withAmbiguousField(input);
    }
  }
}

function* readSource(source: Source, tally: AliasTally): Generator<Input> {
  for (const { whole, parts } of batches(documentsOf(source))) {
    // Each part but a file's first has at least one document, so equal counts mean one each.
    const isAlignable = parts.length > 1 && whole.start > 0;
    // No retries: they cost far less on the one document that needs them.
    const values = isAlignable ? tryParse(whole.text, tally, 0) : undefined;
    if (values?.length === parts.length) {
      for (const [i, part] of parts.entries()) yield part.input(values[i], ONLY_DOCUMENT);
    } else {
      for (const part of parts) yield* readDocument(part, tally);
    }
  }
}

/** Cuts before each `---` and its directives. YAML allows that line nowhere else, not even in a string. */
function* documentsOf(source: Source): Generator<Span> {
  const { text } = source;
  let start = 0;
  for (let at = text.indexOf('\n---'); at >= 0; at = text.indexOf('\n---', at + 4)) {
    if (!' \t\n'.includes(text.charAt(at + 4))) continue;
    let end = at + 1;
    while (end > start + 1) {
      const above = text.lastIndexOf('\n', end - 2) + 1;
      if (!text.startsWith('%YAML ', above) && !text.startsWith('%TAG ', above)) break;
      end = above;
    }
    if (end > start) yield new Span(source, start, end);
    start = end;
  }
  yield new Span(source, start, text.length);
}

function* readDocument(span: Span, tally: AliasTally): Generator<Input> {
  const json = jsonValues(span);
  const pieces = json ?? (span.length > BATCH_LENGTH ? yamlListItems(span, tally) : undefined);
  let refusal: Refusal | undefined;
  try {
    if (pieces) return yield* pieces;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refusal = error;
  }
  // What fails in pieces may be sound as a whole: YAML that starts as JSON does, or items that share an anchor.
  // Those that were read already come again, which changes nothing.
  let documents: unknown[];
  try {
    documents = parseSpan(span, tally);
  } catch (error) {
    // The parse of the whole knows best what is wrong with YAML, if it was small enough to try.
    throw refusal && (json || !span.isParsable) ? refusal : error;
  }
  for (const [i, document] of documents.entries()) yield span.input(document, [i]);
}

/** A template whose actions all sit inside strings is sound YAML. No real name has braces. */
function refuseTemplate({ object, origin }: Input): void {
  if (!isRecord(object) || !isRecord(object.metadata)) return;
  for (const field of ['name', 'namespace']) {
    const value = object.metadata[field];
    if (typeof value === 'string' && value.includes('{{') && kindOf(object)) {
      throw new Refusal(`${origin.file}:${origin.lineOf?.(['metadata', field])}: ${unrendered(origin.file)}`);
    }
  }
}
