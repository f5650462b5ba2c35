/** Every scrape, hop by hop. */

import type { ExplainedScrape } from '../../check/report/grounds';
import { formatFinding, type Paint, printable, scrapeTitle, showTarget, summary, TONES } from '../../check/report/text';
import { type Finding, HOPS, type Hop, type Report } from '../../check/results/report';
import { findingsByScrape } from './format';

const MEANING_OF_PASS: Readonly<Record<Hop, string>> = {
  accept: 'the API server and the operator accept the monitor',
  select: 'the collector selects it',
  discover: "the collector may list and watch in the target's namespace",
  match: 'the selectors reach pods',
  port: 'the port resolves on those pods',
  relabel: 'the target survives relabeling',
  network: 'no network or mesh policy in the input blocks it',
  listen: 'the process serves metrics at that address, port and path',
  tls: 'the scheme and TLS settings agree with what it serves',
  auth: 'the collector may read the path',
};

const DETAIL_INDENT = ' '.repeat(6);

export function formatExplanation(report: Report, paint: Paint): string {
  const byScrape = findingsByScrape(report);
  const sections = [
    ...report.scrapes.map((scrape, i) => explainScrape(scrape, byScrape.get(i) ?? [], paint)),
    ...report.findings.filter(({ scrapes }) => !scrapes.length).map((finding) => formatFinding(finding, paint)),
    summary(report),
  ];
  return `${sections.join('\n\n')}\n`;
}

function explainScrape(scrape: ExplainedScrape, findings: readonly Finding[], paint: Paint): string {
  const details = (hop: Hop | undefined, indent: string) =>
    findings.filter((f) => f.hop === hop).map((f) => formatFinding(f, paint).replace(/^/gm, indent));
  return [
    `${scrapeTitle(scrape)}: ${paint(TONES[scrape.verdict], scrape.verdict)}`,
    ...HOPS.flatMap((hop) => {
      const status = scrape.hops[hop] ?? 'skipped';
      const name = status === 'pass' ? `${hop.padEnd(9)}${paint('faint', MEANING_OF_PASS[hop])}` : hop;
      const doubts = scrape.unknowns
        .filter((unknown) => unknown.hop === hop)
        .map(({ reason, settle }) => DETAIL_INDENT + printable(settle ? `${reason}; to settle: ${settle}` : reason));
      const grounds = (status === 'skipped' ? [] : (scrape.grounds?.[hop] ?? [])).map(
        (text) => DETAIL_INDENT + paint('faint', `evidence: ${printable(text)}`),
      );
      return [
        `  ${paint(TONES[status], status.padEnd(7))} ${name}`,
        ...doubts,
        ...details(hop, DETAIL_INDENT),
        ...grounds,
      ];
    }),
    ...scrape.targets.map(
      (target) => `  target  ${showTarget(target)}: ${paint(TONES[target.verdict], target.verdict)}`,
    ),
    ...scrape.assumptions.map((assumption) => `  assumes ${printable(assumption)}`),
    ...(scrape.accepted ? [`  accepted: ${printable(scrape.accepted)}`] : []),
    ...details(undefined, '  '),
  ].join('\n');
}
