import type { Cluster } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import type { Place } from '../../cluster/place';
import { place } from '../../cluster/place';
import { COLLECTOR_KINDS } from '../../collectors/objects/catalogue';
import type { Installation } from '../../collectors/objects/collector-kind';
import type { CollectorProfile } from '../../collectors/profile';
import { gather } from '../../util/collections';
import type { Path } from '../../util/path';

/** A collector that the input holds, or that the user or a monitor names. */
export interface KnownCollector extends CollectorProfile {
  /** Its object, and what only that shows. Without them, all that we know comes from a preset. */
  readonly entry?: Entry;
  readonly installation?: Installation;
  /** For a preset that describes no collector of the input: one that it seems to be meant for. */
  readonly lookalike?: KnownCollector;
}

export function collectorsIn(cluster: Cluster): KnownCollector[] {
  return gather(COLLECTOR_KINDS, ({ kind, read }) => cluster.ofKind(kind).map((entry) => ({ ...read(entry), entry })));
}

/** A field of the collector's object, if it has one. */
export function collectorPlace(collector: KnownCollector | undefined, path: Path | undefined): Place | undefined {
  return collector?.entry && path && place(collector.entry, ...path);
}
