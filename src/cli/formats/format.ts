import type { Checked } from '../../check/engine';
import type { FailOn, Finding, Report, ScrapeResult } from '../../check/results/report';
import { append } from '../../util/collections';

/** What some formats need beyond the report. */
export interface RunDetails {
  /** The first file that was read. SARIF places there the findings that have no file of their own. */
  readonly firstFile?: string;
  readonly changes: Checked['changes'];
  readonly failOn: FailOn;
}

/** Pairs each scrape of a report with its findings. */
export function scrapesWithFindings({ scrapes, findings }: Report): [ScrapeResult, Finding[]][] {
  const byScrape = new Map<number, Finding[]>();
  for (const finding of findings) for (const position of finding.scrapes) append(byScrape, position, finding);
  return scrapes.map((scrape, position) => [scrape, byScrape.get(position) ?? []]);
}
