import type { Outcome } from '../outcome';
import { PASS, worst } from '../outcome';
import type { ScrapeContext } from '../scrape-context';

/** Is the job accepted, and does the collector get a configuration with it? */
export function accept({ index, endpoint, collector, acceptance }: ScrapeContext): Outcome {
  const taken = acceptance.taken.worstFor(endpoint);
  if (taken.status === 'fail') return taken;
  const others = collector?.isOperated ? index.stoppages.of(collector) : PASS;
  return worst([taken, acceptance.loaded.worstFor(endpoint), ...acceptance.scraped.allFor(endpoint), others]);
}
