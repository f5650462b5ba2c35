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

/** What only a collector's own object shows. Each path is one in that object. */
export interface Installation {
  /** Why the collector takes up no new job. The text follows the collector's name in a sentence. */
  readonly idleReason?: string;
  /** Why it reads no job at all. Such a collector may be there for something else, such as traces. */
  readonly readsNothing?: { readonly text: string; readonly fix: string };
  /** The field that names its ServiceAccount. It is absent if the operator makes the account. */
  readonly accountPath?: Path;
  /** Set if its allocator lists monitors itself: across the cluster, or only in the namespaces that it is given. */
  readonly listsMonitors?: 'everywhere' | 'by-namespace';
  readonly hasOwnApiServer: boolean;
  /** The setting that keeps its account's token from being mounted. */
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
  /** What a file in its pods holds. A webhook may still inject an `absent` file, but not a `surely-absent` one. */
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

/** Why a collector takes up no new job, going by the fields that several kinds of collector have in common. */
export function idleReasonOf(spec: { replicas?: number; paused?: boolean }, unreadClasses: readonly unknown[] = []) {
  if (spec.replicas === 0) return 'is scaled to zero';
  if (spec.paused) return 'is paused, so the operator does not reconfigure it';
  const hasDefault = unreadClasses.some((one) => valueAt(one, ['default']));
  return hasDefault ? 'has a default scrape class, whose settings the checker does not read' : undefined;
}
