/** The test behind the matcher and `ScrapeCheck.assertScrapes`. */

import { Construct, type IConstruct } from 'constructs';
import { type CheckOptions, checkManifests } from '../../check/check-manifests';
import { formatReport } from '../../check/report/text';
import { isUnsettled, type Report } from '../../check/results/report';
import { parseYaml } from '../../yaml/parse';
import { checkKeys } from '../props/option-keys';

/** Options for `toScrape` and `ScrapeCheck.assertScrapes`. For a construct, they override those of its app's check. */
export interface ToScrapeOptions extends CheckOptions {
  /**
   * Whether a scrape that could not be followed to its end passes, though its monitor does not accept that.
   *
   * @default false
   */
  readonly allowUnknown?: boolean;
}

/** `caller` starts the message of an error. */
export function judgeScrapes(
  caller: string,
  subject: unknown,
  given: ToScrapeOptions,
  reportOnConstruct: (scope: IConstruct, options: CheckOptions) => Report,
) {
  checkKeys(caller, given, ['allowUnknown', 'complete', 'namespace', 'collectors']);
  const { allowUnknown = false, ...options } = given;
  const report = Construct.isConstruct(subject)
    ? reportOnConstruct(subject, options)
    : checkManifests(objectsIn(caller, subject), options);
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

function objectsIn(caller: string, subject: unknown): unknown[] {
  if (Array.isArray(subject)) return subject;
  if (typeof subject !== 'string') {
    throw new Error(
      `${caller}: received ${typeof subject}; pass a chart, another construct, a list of objects or YAML text`,
    );
  }
  const documents = documentsIn(caller, subject);
  if (!documents.some((one) => typeof one === 'string')) return documents;
  throw new Error(`${caller}: received string that is not manifests; pass what app.synthYaml() returns`);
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
