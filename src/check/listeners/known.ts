import type { Flag } from '../../kube/flags';
import type { Dialect, Statement } from '../../programs/dialects';
import type { ConfigFile } from './config-file';
import type { Process } from './process';

/** A process whose program we know. */
export interface Known {
  readonly process: Process;
  readonly dialect: Dialect;
  /** Absent if the dialect was recognised and not stated. */
  readonly statement?: Statement;
  readonly config?: ConfigFile;
}

/** The flag of this name that the program obeys. */
export type Flags = (name: string | undefined) => Flag | undefined;
