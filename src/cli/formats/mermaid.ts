/** The hops of every scrape as a Mermaid flowchart, for a pull request. */

import { showSome } from '../../check/environments/environments';
import { printable, scrapeTitle, showDoubts, showTarget, showVerdict } from '../../check/report/text';
import { type Finding, HOPS, type Hop, isUnsettled, type Report, type ScrapeResult } from '../../check/results/report';
import { unique } from '../../util/collections';
import { scrapesWithFindings } from './format';

const STYLES = [
  'classDef pass fill:#dafbe1,stroke:#1a7f37,color:#1f2328',
  'classDef fail fill:#ffebe9,stroke:#cf222e,color:#1f2328',
  'classDef unknown fill:#fff8c5,stroke:#9a6700,color:#1f2328',
  'classDef skipped fill:#f6f8fa,stroke:#8c959f,color:#59636e',
];
const CLASSES = { up: 'pass', down: 'fail', unknown: 'unknown' } as const;

export function formatMermaid(report: Report): string {
  const body = report.scrapes.length
    ? scrapesWithFindings(report).flatMap(([scrape, findings], i) => subgraphOf(`s${i}`, scrape, findings))
    : [`none${label(['no monitor was found, so no scrape was checked'])}:::unknown`];
  const ways = unique(report.scrapes.filter((one) => one.wired && isUnsettled(one)).flatMap(showDoubts));
  if (ways.length) body.push(`wired${label(ways.map((way) => `wired means that ${way}`))}:::skipped`);
  const objects = (report.notFollowed ?? []).map(({ object }) => object);
  if (objects.length) body.push(`unfollowed${label([`not followed: ${showSome(objects, ', ')}`])}:::skipped`);
  return `flowchart LR\n${[...body, ...STYLES].map((line) => `  ${line}\n`).join('')}`;
}

function subgraphOf(id: string, scrape: ScrapeResult, findings: readonly Finding[]): string[] {
  const node = (hop: Hop) => {
    const status = scrape.hops[hop];
    const causes = [
      ...findings.filter((f) => f.hop === hop && f.severity === 'error').map(({ message }) => message),
      ...scrape.unknowns.filter((unknown) => unknown.hop === hop).map(({ reason }) => reason),
    ];
    return `${id}_${hop}${label([status === 'pass' ? hop : `${hop} (${status})`, ...causes])}:::${status}`;
  };
  const targets = scrape.targets.map(
    (target, i) => `${id}_auth --> ${id}_t${i}${label([showTarget(target)])}:::${CLASSES[target.verdict]}`,
  );
  return [
    `subgraph ${id}${label([`${scrapeTitle(scrape)} is ${showVerdict(scrape)}`])}`,
    ...[...HOPS.map(node), HOPS.map((hop) => `${id}_${hop}`).join(' --> '), ...targets].map((line) => `  ${line}`),
    'end',
  ];
}

/** Labels are read as Markdown and HTML, so all but the plainest characters become entity codes. */
function label(lines: readonly string[]): string {
  const encode = (line: string) => printable(line).replace(/[^A-Za-z0-9 ,./()=-]/gu, (c) => `#${c.codePointAt(0)};`);
  return `["${lines.map(encode).join('<br/>')}"]`;
}
