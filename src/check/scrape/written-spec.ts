import { givenObject } from '../../cluster/entry';
import { cached, isRecord } from '../../util/collections';
import { valueAt } from '../../util/path';
import { type ClusterIndex, perIndex } from './cluster-index';
import type { KnownCollector } from './collectors';

const specsOf = perIndex(() => new Map<string, unknown>());

/** The spec of a collector's own object, with the fields that no shape names. It is empty if there is no such object. */
export function writtenSpecOf(index: ClusterIndex, collector?: KnownCollector): Record<string, unknown> {
  const entry = collector?.entry;
  const spec = entry && cached(specsOf(index), entry.id, () => valueAt(givenObject(entry), ['spec']));
  return isRecord(spec) ? spec : {};
}
