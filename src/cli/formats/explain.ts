/** Prints every scrape, hop by hop. */
import type { ExplainedScrape } from '../../check/report/grounds';
import {
  formatCaveats,
  formatFinding,
  formatNotFollowed,
  type Paint,
  printable,
  scrapeTitle,
  showObserved,
  showTarget,
  showVerdict,
  summary,
  TONES,
} from '../../check/report/text';
import { type Finding, HOPS, type Hop, type Report, type TargetResult } from '../../check/results/report';
import { scrapesWithFindings } from './format';

const MEANING_OF_PASS: Readonly<Record<Hop, string>> = {
  accept: 'the API server and the operator accept the monitor',
  select: 'the collector selects the monitor',
  discover: "the collector may list and watch in the target's namespace",
  match: 'the selectors reach pods',
  port: 'the port resolves on those pods',
  relabel: 'the target survives relabeling',
  network: 'no known network or mesh policy blocks the scrape',
  listen: 'the process serves metrics at that address, port and path',
  tls: "the scheme and TLS settings match the server's",
  auth: 'the collector may read the path',
};

const MEANING_IN_LIST: typeof MEANING_OF_PASS = {
  ...MEANING_OF_PASS,
  discover: 'the collector has the permissions that it needs to find the targets',
  match: 'each address leads to a Service with pods, or out of the cluster',
  port: 'each of those Services has the port',
};

export function formatExplanation(report: Report, paint: Paint): string {
  const sections = [
    ...scrapesWithFindings(report).map(([scrape, findings]) => explainScrape(scrape, findings, paint)),
    ...report.findings.filter(({ scrapes }) => !scrapes.length).map((finding) => formatFinding(finding, paint)),
    formatCaveats(report, paint),
    formatNotFollowed(report, paint),
    summary(report),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function explainScrape(scrape: ExplainedScrape, findings: readonly Finding[], paint: Paint): string {
  const painted = (target?: TargetResult) => paint(TONES[showVerdict(scrape, target)], showVerdict(scrape, target));
  const findingsAt = (hop?: Hop) => findings.filter((one) => one.hop === hop).map((one) => formatFinding(one, paint));
  const meanings = scrape.isListed ? MEANING_IN_LIST : MEANING_OF_PASS;
  const explainHop = (hop: Hop) => {
    const status = scrape.hops[hop] ?? 'skipped';
    const name = status === 'pass' ? hop.padEnd(9) + paint('faint', meanings[hop]) : hop;
    const unknowns = scrape.unknowns.filter((unknown) => unknown.hop === hop);
    const grounds = status === 'skipped' ? [] : (scrape.grounds?.[hop] ?? []);
    return withDetails(`${paint(TONES[status], status.padEnd(7))} ${name}`, '    ', [
      ...unknowns.map(({ reason, settle }) => printable(settle ? `${reason}; to find out: ${settle}` : reason)),
      ...findingsAt(hop),
      ...grounds.map((text) => paint('faint', `evidence: ${printable(text)}`)),
    ]);
  };
  return withDetails(`${scrapeTitle(scrape)}: ${painted()}`, '  ', [
    ...HOPS.map(explainHop),
    ...scrape.targets.map((target) => `target  ${showTarget(target)}: ${painted(target)}`),
    ...(scrape.observed ? [`observed ${scrape.observed.health}: ${showObserved(scrape)}`] : []),
    ...scrape.assumptions.map((assumption) => `assumes ${printable(assumption)}`),
    ...(scrape.accepted ? [`accepted: ${printable(scrape.accepted)}`] : []),
    ...findingsAt(undefined),
  ]);
}

function withDetails(heading: string, indent: string, details: readonly string[]): string {
  return [heading, ...details.map((text) => text.replace(/^/gm, indent))].join('\n');
}
