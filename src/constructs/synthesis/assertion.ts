/** Reads the subject of the matcher or of `ScrapeCheck.assertScrapes`, and judges the report on it. */

import type { CheckOptions } from '../../check/check-manifests';
import { formatReport } from '../../check/report/text';
import { isUnsettled, type Report, unaccepted } from '../../check/results/report';
import { parseYaml } from '../../yaml/parse';

/** Options for `toScrape` and `ScrapeCheck.assertScrapes`. For a construct, they override those of its app's check. */
export interface ToScrapeOptions extends CheckOptions {
  /**
   * Whether an `unknown` scrape passes even if its monitor has no `acceptUnknown`.
   *
   * It also lets an object pass that may ask for scrapes in a form that the checker does not follow.
   *
   * @default false
   */
  readonly allowUnknown?: boolean;
}

export function judgeScrapes(report: Report, allowUnknown: boolean) {
  const { scrapes } = report;
  const eachPasses =
    scrapes.length > 0 && scrapes.every((one) => one.verdict !== 'down' && (allowUnknown || !isUnsettled(one)));
  const pass = eachPasses && (allowUnknown || !unaccepted(report).length);
  const ifFailed = scrapes.length
    ? `expected every scrape to be up${allowUnknown ? ' or unknown' : ''}`
    : 'expected at least one scrape, but found no monitor';
  const ifNotPassed = eachPasses ? 'expected every object that may ask for scrapes to be followed' : ifFailed;
  const expected = pass ? 'expected it not to scrape, but it does' : ifNotPassed;
  return { pass, message: () => `${expected}\n\n${formatReport(report)}` };
}

/** The objects in a list or in YAML text. `caller` starts the message of an error. */
export function manifestsIn(caller: string, subject: unknown): unknown[] {
  if (Array.isArray(subject)) return subject;
  if (typeof subject !== 'string') {
    throw new Error(
      `${caller}: received ${typeof subject}; pass a chart, another construct, a list of objects or YAML text`,
    );
  }
  const documents = documentsIn(caller, subject);
  if (!documents.some((one) => typeof one === 'string')) return documents;
  throw new Error(`${caller}: received a string that is not YAML manifests; pass what app.synthYaml() returns`);
}

function documentsIn(caller: string, text: string): unknown[] {
  try {
    return parseYaml(text);
  } catch (error) {
    // Further lines quote the text, which may hold a Secret's value.
    const [reason] = (error as Error).message.split('\n');
    throw new Error(`${caller}: the text is not YAML: ${reason}; pass what app.synthYaml() returns`);
  }
}
