import type { Part } from '../../check/environments/variants';
import { type Input, itemsOf, originWith } from '../../cluster/entry';
import { kindOf } from '../../cluster/object-kinds';
import { metadata } from '../../kube/core-shapes';
import { isRecord, own, unique } from '../../util/collections';
import { portablePath } from '../../util/file-path';
import type { Path } from '../../util/path';
import { Refusal } from '../../util/refusal';
import { conform } from '../../util/shape';
import { KUSTOMIZE_READING, readDocuments } from '../../yaml/documents';
import { refuseTemplatedName } from '../../yaml/errors';
import type { AliasTally } from '../../yaml/parse';
import type { Source } from '../../yaml/source';
import { LIMITS } from '../../yaml/span';

/** Turns the text of files into objects one by one, so that only the fields that the checker keeps stay in memory. */
/** How much has been read so far, of the things that have a limit. */
interface InputTally extends AliasTally {
  objects: number;
}

export function partsOf(sources: readonly Source[], onObject?: (count: number) => void): Part[] {
  const tally = emptyTally();
  return sources.map((source) => {
    let isCounted = false;
    return {
      path: portablePath(source.file).split('/'),
      read() {
        // A file counts against the limits once, however often it is read.
        if (isCounted) return readObjects(source);
        isCounted = true;
        return readObjects(source, tally, onObject);
      },
    };
  });
}

export function* readObjects(
  source: Source,
  tally = emptyTally(),
  onObject?: (count: number) => void,
): Generator<Input> {
  for (const document of readDocuments(source, tally)) {
    for (const input of itemsOf(document)) {
      if (++tally.objects > LIMITS.objects) {
        throw new Refusal(`${source.file}: the input has more than the limit of ${LIMITS.objects} objects`);
      }
      refuseTemplatedName(input);
      onObject?.(tally.objects);
      yield withAmbiguousField(input);
    }
  }
}

function emptyTally(): InputTally {
  return { aliasedNodes: 0, objects: 0 };
}

/** Adds to the origin the first field, of those that the checker reads, on which kubectl and Kustomize differ. */
export function withAmbiguousField(input: Input): Input {
  const { object, origin } = input;
  if (!isRecord(object) || !(KUSTOMIZE_READING in object)) return input;
  const kind = kindOf(object);
  if (!kind) return input;
  const shape = { apiVersion: 'string', kind: 'string', metadata, ...kind.shape } as const;
  // The items of a typed list have no kind of their own.
  const other = { apiVersion: object.apiVersion, kind: kind.kind, ...(object[KUSTOMIZE_READING] as object) };
  const ambiguousField = firstDifference(conform(object, shape).value, conform(other, shape).value);
  if (!ambiguousField) return input;
  return { object, origin: originWith(origin, { ambiguousField }) };
}

function firstDifference(a: unknown, b: unknown): Path | undefined {
  if (isRecord(a) && isRecord(b)) return firstDifferentField(a, b);
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) return firstDifferentItem(a, b);
  return a === b ? undefined : [];
}

function firstDifferentField(a: Record<string, unknown>, b: Record<string, unknown>): Path | undefined {
  for (const key of unique([...Object.keys(a), ...Object.keys(b)])) {
    const below = firstDifference(own(a, key), own(b, key));
    if (below) return [key, ...below];
  }
  return undefined;
}

/** A list of plain values, such as `args`, counts as one field, so the path does not go into it. */
function firstDifferentItem(a: readonly unknown[], b: readonly unknown[]): Path | undefined {
  for (const [i, item] of a.entries()) {
    const below = firstDifference(item, b[i]);
    if (below) return below.length ? [i, ...below] : [];
  }
  return undefined;
}
