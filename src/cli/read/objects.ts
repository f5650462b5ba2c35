/** Turns the text of files into objects one by one, so that only the fields that the checker keeps stay in memory. */
import type { Part } from '../../check/environments/variants';
import { asItemOf, type Input, isList, itemsOf, type Origin, originWith } from '../../cluster/entry';
import { kindOf } from '../../cluster/object-kinds';
import { metadata } from '../../kube/core-shapes';
import { isRecord, memoized } from '../../util/collections';
import { portablePath } from '../../util/file-path';
import { differences, END } from '../../util/json-patch';
import { type Path, valueAt } from '../../util/path';
import { Refusal } from '../../util/refusal';
import { conform } from '../../util/shape';
import { DocumentReader } from '../../yaml/documents';
import { unrenderedMessage } from '../../yaml/errors';
import { mayHaveMergeKey, parseYaml } from '../../yaml/parse';
import { kustomizeSchema } from '../../yaml/schemas';
import type { Source } from '../../yaml/source';
import { type Parsed, Span, tryParseJson } from '../../yaml/span';

/** docs/checking.md states this limit. */
export const MAX_OBJECTS = 1_000_000;

/** Where in a file an object is. */
export class SpanOrigin implements Origin {
  declare readonly itemPath?: Path;

  constructor(
    readonly span: Span,
    private readonly root: Path,
  ) {}

  get file(): string {
    return this.span.source.file;
  }

  /** Leads through the span's documents to the object. */
  get path(): Path {
    return [...this.root, ...(this.itemPath ?? [])];
  }

  lineOf(path: Path): number {
    return this.span.lineOf([...this.root, ...path]);
  }

  reread(): unknown {
    return valueAt(this.span.documents, this.path);
  }
}

export interface FileInput extends Input {
  readonly origin: SpanOrigin;
}

/** `onObject` is told how many objects have been read. */
export function partsOf(sources: readonly Source[], onObject?: (count: number) => void): Part[] {
  const reader = new DocumentReader(isList);
  let count = 0;
  function* readCounting(source: Source): Generator<Input> {
    for (const input of readObjects(source, reader)) {
      refuseTooMany(++count, source);
      onObject?.(count);
      yield input;
    }
  }
  return sources.map((source) => {
    let reads = 0;
    // A file counts against the limits once, however often it is read.
    return { path: portablePath(source.file).split('/'), read: () => (reads++ ? readObjects : readCounting)(source) };
  });
}

/** The objects of a file, with the items of each list in the list's place. */
export function* readObjects(source: Source, reader = new DocumentReader(isList)): Generator<FileInput> {
  const mayBeAmbiguous = mayHaveMergeKey(source.text);
  let count = 0;
  for (const parsed of reader.read(new Span(source))) {
    for (const input of itemsOf(inputOf(parsed)) as FileInput[]) {
      refuseTooMany(++count, source);
      refuseTemplatedName(input);
      yield mayBeAmbiguous ? withAmbiguousField(input) : input;
    }
  }
}

export function inputOf({ value, span, path, list }: Parsed): FileInput {
  return { object: list ? asItemOf(list, value) : value, origin: new SpanOrigin(span, path) };
}

function refuseTooMany(count: number, { file }: Source): void {
  if (count > MAX_OBJECTS) throw new Refusal(`${file}: the input has more than the limit of ${MAX_OBJECTS} objects`);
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
