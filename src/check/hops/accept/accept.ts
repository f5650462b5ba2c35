import type { Outcome } from '../../results/outcome';
import { PASS, withRemedies, worst } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { replacingTokenFile } from '../auth/tokens';

/** Is the job accepted, and does the collector get a configuration with it? */
export function accept(scrape: ScrapeContext): Outcome {
  const { index, endpoint, collector, acceptance } = scrape;
  const taken = acceptance.taken.worstFor(endpoint);
  if (taken.status === 'fail') return withRemedies(taken, [taken.at && replacingTokenFile(scrape, taken.at)]);
  const others = collector?.isOperated ? index.stoppages.of(collector) : PASS;
  return worst([taken, acceptance.loaded.worstFor(endpoint), ...acceptance.scraped.allFor(endpoint), others]);
}
