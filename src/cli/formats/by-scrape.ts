import type { Finding, Report } from '../../check/results/report';
import { append } from '../../util/collections';

/** The findings of each scrape, by its position in the report. */
export function findingsByScrape({ findings }: Report): Map<number, Finding[]> {
  const byScrape = new Map<number, Finding[]>();
  for (const finding of findings) for (const position of finding.scrapes) append(byScrape, position, finding);
  return byScrape;
}
