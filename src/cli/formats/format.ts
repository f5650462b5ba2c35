import type { Checked } from '../../check/engine';
import type { FailOn, Finding, Report } from '../../check/results/report';
import { append } from '../../util/collections';

/** What some formats need beyond the report. */
export interface RunDetails {
  /** The first file that was read. SARIF places there the findings that have no file of their own. */
  readonly firstFile?: string;
  readonly changes?: Checked['changes'];
  readonly failOn?: FailOn;
}

/** The findings of each scrape, by its position in the report. */
export function findingsByScrape({ findings }: Report): Map<number, Finding[]> {
  const byScrape = new Map<number, Finding[]>();
  for (const finding of findings) for (const position of finding.scrapes) append(byScrape, position, finding);
  return byScrape;
}
