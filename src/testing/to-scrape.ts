import { judgeScrapes, type ToScrapeOptions } from '../constructs/synthesis/assertion';
import { ScrapeCheck } from '../index';

/** What a matcher gives vitest and jest. */
export interface MatcherResult {
  readonly pass: boolean;
  message(): string;
}

/**
 * Passes if there is at least one scrape, and each is up, or unknown and accepted.
 *
 * Takes an app, a chart or any construct, and looks at the scrapes that involve it. Also takes a list of objects,
 * or YAML text such as `app.synthYaml()` returns.
 */
export function toScrape(received: unknown, options: ToScrapeOptions = {}): MatcherResult {
  return judgeScrapes('toScrape', received, options, ScrapeCheck._reportOn);
}
