import { Construct } from 'constructs';
import { formatReport } from '../check/report/text';
import { type CheckOptions, checkManifests, type Report, ScrapeCheck } from '../index';

/** Options for `toScrape`. For a construct, they override those of its app's `ScrapeCheck`. */
export interface ToScrapeOptions extends CheckOptions {
  /**
   * Whether a scrape that could not be followed to its end passes.
   *
   * @default false
   */
  readonly allowUnknown?: boolean;
}

/** What a matcher gives vitest and jest. */
export interface MatcherResult {
  readonly pass: boolean;
  message(): string;
}

/**
 * Passes if there is at least one scrape, and all are up.
 *
 * Takes an app, a chart or any construct, and looks at the scrapes that involve it. Also takes a list of objects.
 */
export function toScrape(received: unknown, options: ToScrapeOptions = {}): MatcherResult {
  const { allowUnknown = false, ...checkOptions } = options;
  const report = reportOn(received, checkOptions);
  const { scrapes } = report;
  const pass =
    scrapes.length > 0 && scrapes.every(({ verdict }) => verdict === 'up' || (allowUnknown && verdict === 'unknown'));
  const expected = pass
    ? 'expected it not to scrape, but it does'
    : scrapes.length
      ? `expected every scrape to be up${allowUnknown ? ' or unknown' : ''}`
      : 'expected at least one scrape, but found no ServiceMonitor or PodMonitor';
  return { pass, message: () => `${expected}\n\n${formatReport(report)}` };
}

function reportOn(received: unknown, options: CheckOptions): Report {
  if (Array.isArray(received)) return checkManifests(received, options);
  if (Construct.isConstruct(received)) return ScrapeCheck._reportOn(received, options);
  throw new Error(`toScrape: received ${typeof received}; pass a chart, another construct, or a list of objects`);
}
