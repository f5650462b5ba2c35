import { Construct } from 'constructs';
import { isUnsettled } from '../check/report/report';
import { formatReport } from '../check/report/text';
import { type CheckOptions, checkManifests, type Report, ScrapeCheck } from '../index';
import { parseYaml } from '../util/yaml';

/** Options for `toScrape`. For a construct, they override those of its app's `ScrapeCheck`. */
export interface ToScrapeOptions extends CheckOptions {
  /**
   * Whether a scrape that could not be followed to its end passes, though its monitor does not accept that.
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
 * Passes if there is at least one scrape, and each is up, or unknown and accepted.
 *
 * Takes an app, a chart or any construct, and looks at the scrapes that involve it. Also takes a list of objects,
 * or YAML text such as `app.synthYaml()` returns.
 */
export function toScrape(received: unknown, options: ToScrapeOptions = {}): MatcherResult {
  const { allowUnknown = false, ...checkOptions } = options;
  const report = reportOn(received, checkOptions);
  const { scrapes } = report;
  const pass =
    scrapes.length > 0 && scrapes.every((one) => one.verdict !== 'down' && (allowUnknown || !isUnsettled(one)));
  const expected = pass
    ? 'expected it not to scrape, but it does'
    : scrapes.length
      ? `expected every scrape to be up${allowUnknown ? ' or unknown' : ''}`
      : 'expected at least one scrape, but found no monitor';
  return { pass, message: () => `${expected}\n\n${formatReport(report)}` };
}

function reportOn(received: unknown, options: CheckOptions): Report {
  if (Array.isArray(received)) return checkManifests(received, options);
  if (typeof received === 'string') return checkManifests(objectsIn(received), options);
  if (Construct.isConstruct(received)) return ScrapeCheck._reportOn(received, options);
  throw new Error(
    `toScrape: received ${typeof received}; pass a chart, another construct, a list of objects or YAML text`,
  );
}

function objectsIn(text: string): unknown[] {
  const documents = documentsIn(text);
  if (!documents.some((one) => typeof one === 'string')) return documents;
  throw new Error('toScrape: received string that is not manifests; pass what app.synthYaml() returns');
}

function documentsIn(text: string): unknown[] {
  try {
    return parseYaml(text);
  } catch (error) {
    // Further lines quote the text, which may hold a Secret's value.
    const [reason] = (error as Error).message.split('\n');
    throw new Error(`toScrape: the text is not YAML: ${reason}; pass what app.synthYaml() returns`);
  }
}
