/** Says what a check of a live cluster could not read or find, and what the user can do about it. */

import type { Cause } from '../check/report/findings';
import type { ExplainedScrape } from '../check/report/grounds';
import { SETTLE } from '../check/results/outcome';
import type { Finding, NotFollowed, Report, ScrapeResult } from '../check/results/report';
import { RULES } from '../check/warnings/rules';
import { ASKING_KINDS, OBJECT_KINDS } from '../cluster/object-kinds';
import { COLLECTOR_KIND_NAMES } from '../collectors/objects/catalogue';
import { gather } from '../util/collections';
import { QUOTE_TO_THE_END } from './observed/quote';
import type { LiveOptions, Snapshot } from './snapshot';

/** A kind that is not in `OBJECT_KINDS` is read only because it asks for scrapes. */
export const asksForScrapes = (kind: string) =>
  OBJECT_KINDS.every(({ id, asksForScrapes }) => id !== kind || asksForScrapes);

export function unreadMonitorsOf({ reader }: Snapshot): NotFollowed[] {
  return reader.gaps(asksForScrapes).map(({ text }) => ({ object: 'the cluster', reason: text }));
}

/** The other kinds that could not be read. They are not mentioned if a collector has reported on every scrape. */
export function gapsThatMatter(
  { reader, asked, otherReaders: [otherReader] }: Snapshot,
  { scrapes }: Report,
): string[] {
  const unknowns = gather(scrapes, (scrape) => scrape.unknowns);
  if (scrapes.length && !unknowns.length && scrapes.every(({ observed }) => observed)) return [];
  const mayHideCollector = !asked.length && !COLLECTOR_KIND_NAMES.every((kind) => reader.sees(kind));
  return [
    mayHideCollector &&
      "no collector was found to ask; if you may read your collector's namespace, describe the collector with --collector",
    ...reader.gaps((kind) => !asksForScrapes(kind)).map(({ text }) => text),
    otherReader &&
      unknowns.some(({ settle }) => settle === SETTLE.collector) &&
      `${otherReader} may read monitors, and no object says which ones; describe that collector with --collector`,
  ].filter((one): one is string => !!one);
}

/** The warning of a report that has no scrape at all. */
export function nothingFound(snapshot: Snapshot, { scope: { namespaces }, files }: LiveOptions): Cause {
  const { reader } = snapshot;
  const warning = (message: string, fix: string): Cause => {
    return { key: '', problem: RULES['no-monitors'](message, fix), severity: 'warning', scrapes: new Set() };
  };
  const missing = !files.length && namespaces?.find((one) => reader.lacksNamespace(one));
  if (missing) return warning(`the cluster has no namespace ${missing}`, 'look elsewhere with -n NAMESPACE or -A');
  const isSeen = (kind: string) => (namespaces ?? [undefined]).every((namespace) => reader.sees(kind, namespace));
  if (!ASKING_KINDS.every(isSeen))
    return warning(
      'no scrape was checked, because the monitors could not be read',
      'ask for the permission that the caveats name; the roles view and edit often lack it',
    );
  if (!files.length && !reader.resources.some(({ id }) => asksForScrapes(id)))
    return warning(
      'the cluster has no CRD for any kind of monitor, and no annotation is scraped',
      'install the Prometheus operator',
    );
  if (!namespaces) return warning('no namespace has a monitor', 'add a monitor');
  const subject = files.length ? 'the objects of the files' : `namespace ${namespaces.join(', ')}`;
  return warning(`no monitor was found for ${subject}`, 'add a monitor, or look elsewhere with -n NAMESPACE or -A');
}

const ASK_COLLECTOR = 'check again when the target is running and the collector can be asked about it';

/** In a live cluster, the collector can tell what a program does, and --complete is refused. */
const LIVE_ADVICE = new Map<string | undefined, string>([
  [SETTLE.program, ASK_COLLECTOR],
  [SETTLE.dialect, ASK_COLLECTOR],
  [SETTLE.scrape, ASK_COLLECTOR],
  [undefined, ASK_COLLECTOR],
  [SETTLE.complete, 'check again once everything is deployed'],
]);

export function withLiveAdvice(result: ScrapeResult): ScrapeResult {
  const unknowns = result.unknowns.map((one) => ({ ...one, settle: LIVE_ADVICE.get(one.settle) ?? one.settle }));
  return { ...result, unknowns };
}

/** The text report recognises the advice that this replaces, so a reworded report has no "wired correctly" section. */
const DESCRIBE_COLLECTOR = 'if a collector is installed, describe it with --collector';

/** Our phrase, or else text that is not ours: a value in double quotes, or the words of a collector or an operator. */
const PHRASE_OR_QUOTE = new RegExp(`\\b(to )?(the input)\\b|"[^"]*"|${QUOTE_TO_THE_END.source}`, 'gs');

function inTermsOfCluster(text: string): string {
  const advised = text.replaceAll(SETTLE.collector, DESCRIBE_COLLECTOR);
  return advised.replace(PHRASE_OR_QUOTE, (quote, to, phrase) => {
    if (!phrase) return quote;
    // To add an object "to the cluster" would be advice to deploy it.
    return to ? 'to the check as a file' : 'the cluster';
  });
}

export function findingInTermsOfCluster<T extends Finding>(finding: T): T {
  const { message, fix, risk } = finding;
  return {
    ...finding,
    message: inTermsOfCluster(message),
    fix: inTermsOfCluster(fix),
    risk: risk && inTermsOfCluster(risk),
  };
}

/** The hops call what they have read "the input". With no files, that is the cluster. Only their sentences are reworded. */
export function reportInTermsOfCluster(report: Report): Report {
  const scrapes = report.scrapes.map(({ grounds, ...scrape }: ExplainedScrape) => ({
    ...scrape,
    assumptions: scrape.assumptions.map(inTermsOfCluster),
    unknowns: scrape.unknowns.map(({ hop, reason, settle }) => ({
      hop,
      reason: inTermsOfCluster(reason),
      settle: settle && inTermsOfCluster(settle),
    })),
    grounds:
      grounds && Object.fromEntries(Object.entries(grounds).map(([hop, texts]) => [hop, texts.map(inTermsOfCluster)])),
  }));
  return { ...report, scrapes, findings: report.findings.map(findingInTermsOfCluster) };
}
