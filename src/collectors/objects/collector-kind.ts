/** What the checker needs to know of a kind of object, such as Prometheus, that describes a running collector. */

import type { Reference, StoredValue } from '../../prometheus/job';
import type { Objection } from '../../prometheus/objection';
import { type Path, valueAt } from '../../util/path';
import type { MapShape } from '../../util/shape';
import type { CollectorProfile } from '../profile';

export interface CollectorKind {
  readonly group: string;
  readonly kind: string;
  readonly shape: MapShape;
  /** Returns the collector that an object describes, if any. `body` is what `conform` makes of the object. */
  read(object: {
    id: string;
    kind: string;
    namespace: string;
    name: string;
    body: unknown;
  }): InstalledCollector | undefined;
}

interface InstalledCollector extends CollectorProfile {
  readonly installation: Installation;
}

/** The facts that a collector's own object gives, and a preset cannot. Each path is a path in that object. */
export interface Installation {
  /** Why the collector may not pick up a new job. The text follows the collector's name in a sentence. */
  readonly idleReason?: string;
  /** Why the collector reads no jobs at all. Such a collector may exist for something else, such as traces. */
  readonly readsNothing?: { readonly text: string; readonly fix: string };
  /** The field that names the ServiceAccount. Absent if the operator creates the account. */
  readonly accountPath?: Path;
  /** Set if a target allocator lists the monitors: across the cluster, or only in its allowed namespaces. */
  readonly listsMonitors?: 'everywhere' | 'by-namespace';
  readonly hasOwnApiServer: boolean;
  /** The field that turns off mounting the ServiceAccount's token. */
  readonly tokenOffPath?: Path;
  /** The directories that the object itself mounts volumes on. */
  readonly mountPaths: readonly string[];
  /** Whether the object adds mounts or containers to the pods. */
  readonly changesPods: boolean;
  /** Secrets and ConfigMaps that the pods cannot start without. */
  readonly volumes: readonly Omit<Reference, 'key'>[];
  /** Keys that must exist before any configuration is written. */
  readonly references: readonly Reference[];
  /** Keys that must hold a YAML list. */
  readonly configLists: readonly Reference[];
  /** A Service that must exist. */
  readonly service?: { readonly name: string; readonly path: Path };
  /** A fault of the object that stops every scrape. */
  readonly objection?: Objection;
  /** The source of a file in the pods. A webhook may still inject an `absent` file, but not a `surely-absent` one. */
  fileAt(path: string): StoredValue | 'unseen' | 'absent' | 'surely-absent';
}

/** An installation with no special settings and no known faults. */
export const PLAIN_INSTALLATION: Installation = {
  hasOwnApiServer: false,
  mountPaths: [],
  changesPods: false,
  volumes: [],
  references: [],
  configLists: [],
  fileAt: () => 'unseen',
};

/** Why a collector may not pick up a new job, according to the fields that several kinds of collector share. */
export function idleReasonOf(spec: { replicas?: number; paused?: boolean }, unreadClasses: readonly unknown[] = []) {
  if (spec.replicas === 0) return 'is scaled to zero';
  if (spec.paused) return 'is paused, so the operator does not reconfigure it';
  const hasDefault = unreadClasses.some((one) => valueAt(one, ['default']));
  return hasDefault ? 'has a default scrape class, whose settings the checker does not read' : undefined;
}
