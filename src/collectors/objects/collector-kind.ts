import type { Reference, StoredValue } from '../../prometheus/job';
import type { Objection } from '../../prometheus/objection';
import type { Path } from '../../util/path';
import type { MapShape } from '../../util/shape';
import type { CollectorProfile } from '../profile';

/** A kind of object that describes a running collector. */
export interface CollectorKind {
  readonly group: string;
  readonly kind: string;
  readonly shape: MapShape;
  /** `body` is what `conform` makes of the object. */
  read(object: { id: string; kind: string; namespace: string; name: string; body: unknown }): InstalledCollector;
}

export interface InstalledCollector extends CollectorProfile {
  readonly installation: Installation;
}

/** What only a collector's own object shows. Each path is one in that object. */
export interface Installation {
  /** Why it takes up no new job, as the end of a sentence about it. */
  readonly idleReason?: string;
  /** Why it reads no job at all. Such a collector may be there for something else, such as traces. */
  readonly readsNothing?: { readonly text: string; readonly fix: string };
  /** Whether it has scrape configurations of its own, which may read annotations. */
  readonly hasOwnJobs?: boolean;
  /** Absent where its operator makes the account. */
  readonly accountPath?: Path;
  readonly hasOwnApiServer: boolean;
  /** The setting that keeps its account's token from being mounted. */
  readonly tokenOffPath?: Path;
  /** The directories that the object itself mounts volumes on. */
  readonly mountPaths: readonly string[];
  /** Whether it adds mounts or containers to the pods. */
  readonly changesPods: boolean;
  /** Secrets and ConfigMaps that the pods cannot start without. */
  readonly volumes: readonly Omit<Reference, 'key'>[];
  /** Keys that must exist before any configuration is written, and those that must hold a YAML list. */
  readonly references: readonly Reference[];
  readonly configLists: readonly Reference[];
  /** A Service that must exist. */
  readonly service?: { readonly name: string; readonly path: Path };
  /** A fault of the object that stops every scrape. */
  readonly objection?: Objection;
  /** What a file in its pods holds. One that is `absent` may still be injected, unless it is `surely-absent`. */
  fileAt(path: string): StoredValue | 'unseen' | 'absent' | 'surely-absent';
}

/** An installation that nothing is known against. */
export const PLAIN_INSTALLATION: Installation = {
  hasOwnApiServer: false,
  mountPaths: [],
  changesPods: false,
  volumes: [],
  references: [],
  configLists: [],
  fileAt: () => 'unseen',
};
