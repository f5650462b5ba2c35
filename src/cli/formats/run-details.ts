import type { Checked } from '../../check/engine';
import type { FailOn } from '../../check/results/report';

/** What some formats need beyond the report. */
export interface RunDetails {
  /** The first file that was read. SARIF places there the findings that have no file of their own. */
  readonly firstFile?: string;
  readonly changes?: Checked['changes'];
  readonly failOn?: FailOn;
}
