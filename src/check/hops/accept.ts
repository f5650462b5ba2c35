import type { Outcome } from '../outcome';
import { PASS, withRemedies, worst } from '../outcome';
import { replacingTokenFile } from '../remedies/tokens';
import type { ScrapeContext } from '../scrape-context';

/** Is the job accepted, and does the collector get a configuration with it? */
export function accept(scrape: ScrapeContext): Outcome {
  const { index, endpoint, collector, acceptance } = scrape;
  const taken = acceptance.taken.worstFor(endpoint);
  if (taken.status === 'fail') return withRemedies(taken, [taken.at && replacingTokenFile(scrape, taken.at)]);
  const others = collector?.isOperated ? index.stoppages.of(collector) : PASS;
  return worst([taken, acceptance.loaded.worstFor(endpoint), ...acceptance.scraped.allFor(endpoint), others]);
}
