/** Turns the text of files into objects one by one, so that only the fields that the checker keeps stay in memory. */
import type { Part } from '../../check/environments/variants';
import type { Input } from '../../cluster/entry';
import { itemsOf } from '../../cluster/lists';
import type { AliasTally } from '../../util/yaml-aliases';
import { portablePath } from '../paths';
import { Refusal } from '../refusal';
import { readDocuments } from './documents';
import { LIMITS } from './limits';
import { withAmbiguousField } from './merge-keys';
import type { Source } from './source';
import { refuseTemplatedName } from './templates';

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
