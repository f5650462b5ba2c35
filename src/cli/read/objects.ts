/** Turns the text of files into objects one by one, so that only the fields that the checker keeps stay in memory. */
import type { Part } from '../../check/environments/variants';
import { itemsOf, originWith } from '../../cluster/entry';
import { kindOf } from '../../cluster/object-kinds';
import { metadata } from '../../kube/core-shapes';
import { isRecord, memoized } from '../../util/collections';
import { differences, END } from '../../util/json-patch';
import { type Path, valueAt } from '../../util/path';
import { orRefusal, Refusal } from '../../util/refusal';
import { conform } from '../../util/shape';
import { unrenderedMessage } from '../../yaml/errors';
import { mayHaveMergeKey, parseYaml } from '../../yaml/parse';
import { kustomizeSchema } from '../../yaml/schemas';
import type { Source } from '../../yaml/source';
import { Span, tryParseJson } from '../../yaml/span';
import { readDocuments } from './documents';
import type { FileInput, SpanOrigin } from './origin';

export const MAX_OBJECTS = 1_000_000;

/** What has been read so far. All the files that are read with one tally share the limits. */
export class Tally {
  aliasedNodes = 0;
  objects = 0;

  constructor(readonly onObject?: (count: number) => void) {}
}

/** What is applied to a cluster in one go: a file, or all that a kustomization gives. */
export interface Unit extends Pick<Part, 'bases'> {
  readonly file: string;
  readonly sources: readonly Source[];
  read(tally?: Tally): Iterable<FileInput>;
}

export function unitOf(source: Source): Unit {
  return { file: source.file, sources: [source], read: (tally) => readObjects(source, tally) };
}

/** The objects of a file, with the items of each list in the list's place. */
export function* readObjects(source: Source, tally = new Tally()): Generator<FileInput> {
  const mayBeAmbiguous = mayHaveMergeKey(source.text);
  for (const document of readDocuments(new Span(source), tally)) {
    for (const input of itemsOf(document) as FileInput[]) {
      if (++tally.objects > MAX_OBJECTS) {
        throw new Refusal(`${source.file}: the input has more than the limit of ${MAX_OBJECTS} objects`);
      }
      refuseTemplatedName(input);
      tally.onObject?.(tally.objects);
      yield mayBeAmbiguous ? withAmbiguousField(input) : input;
    }
  }
}

/** Why a file cannot be read to its end, if it cannot. */
export function faultIn(source: Source): Refusal | undefined {
  return orRefusal((): undefined => {
    for (const _ of readObjects(source));
  });
}

/** A template whose actions are all inside strings is valid YAML, but no real name or namespace has braces. */
function refuseTemplatedName({ object, origin }: FileInput): void {
  if (!isRecord(object) || !isRecord(object.metadata)) return;
  for (const field of ['name', 'namespace']) {
    const value = object.metadata[field];
    if (typeof value === 'string' && value.includes('{{') && kindOf(object)) {
      throw new Refusal(`${origin.file}:${origin.lineOf(['metadata', field])}: ${unrenderedMessage(origin.file)}`);
    }
  }
}

/** A span's documents as Kustomize reads them, where that may differ. The latest are kept for the span's next object. */
const kustomizeReadingOf = memoized(
  ({ text }: Span) => mayHaveMergeKey(text) && !tryParseJson(text) && parseYaml(text, { schema: kustomizeSchema() }),
  1,
);

/** Notes the first field, of those that the checker reads, that a merge key sets differently for kubectl and Kustomize. */
function withAmbiguousField(input: FileInput): FileInput {
  const { object, origin } = input;
  const documents = kustomizeReadingOf(origin.span);
  if (!documents || !isRecord(object)) return input;
  const kind = kindOf(object);
  if (!kind) return input;
  const shape = { apiVersion: 'string', kind: 'string', metadata, ...kind.shape } as const;
  // The items of a typed list have no kind of their own.
  const other = { apiVersion: object.apiVersion, kind: kind.kind, ...(valueAt(documents, origin.path) as object) };
  const ambiguousField = firstDifference(conform(object, shape).value, conform(other, shape).value);
  return ambiguousField ? { object, origin: originWith(origin, { ambiguousField }) as SpanOrigin } : input;
}

/** A list of plain values, such as `args`, counts as one field, and so does a list whose length differs. */
function firstDifference(a: unknown, b: unknown): Path | undefined {
  const path = differences(a, b)[0]?.path;
  if (!path) return undefined;
  const lengthAt = (root: unknown, end: number) => valueAt(root, [...path.slice(0, end), 'length']);
  const isResized = (end: number) => lengthAt(a, end) !== lengthAt(b, end);
  const end = path.findIndex(
    (step, i) => (typeof step === 'number' || step === END) && (i === path.length - 1 || isResized(i)),
  );
  return end < 0 ? path : path.slice(0, end);
}
