/** Prints a report as text. */
import { append, gather } from '../../util/collections';
import { SETTLE } from '../results/outcome';
import {
  activeFindings,
  type Finding,
  HOPS,
  isUnsettled,
  type Report,
  type ScrapeResult,
  type TargetResult,
  type UnknownHop,
} from '../results/report';

export type Tone = 'good' | 'bad' | 'doubt' | 'faint';
export type Paint = (tone: Tone, text: string) => string;

const plain: Paint = (_, text) => text;
export const TONES = {
  up: 'good',
  pass: 'good',
  down: 'bad',
  fail: 'bad',
  error: 'bad',
  unknown: 'doubt',
  warning: 'doubt',
  skipped: 'faint',
} as const;

/** Spells out the characters with which a name could move the cursor, start a line or reorder one. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (c) => `\\u${(c.codePointAt(0) as number).toString(16).padStart(4, '0')}`,
  );
}

export function scrapeTitle({ monitor, endpoint, collector, environment }: ScrapeResult): string {
  return printable(`${monitor}[${endpoint}]${collector ? ` by ${collector}` : ''}${inEnvironment(environment)}`);
}

function inEnvironment(environment: string | undefined): string {
  return environment ? ` in ${environment}` : '';
}

/** A finding's message, after its object and environment, for formats that print the file and line separately. */
export function showMessage({ object, environment, message }: Finding): string {
  const subject = `${object ?? ''}${inEnvironment(environment)}`.trim();
  return subject ? `${subject}: ${message}` : message;
}

export function showTarget({ workload, scheme, port, path }: TargetResult): string {
  return printable(`${workload} ${scheme} :${port ?? '?'}${path}`);
}

export function showUnknown({ hop, reason, settle }: UnknownHop): string {
  return `${hop}: ${reason}${settle ? `; ${settle}` : ''}`;
}

function showLocation({ construct, file, line }: Finding): string | undefined {
  return construct ?? (file === undefined || line === undefined ? file : `${file}:${line}`);
}

export function formatReport(report: Report, paint: Paint = plain): string {
  const holding = scrapesThatHold(report);
  const others = report.scrapes.filter((scrape) => !holding.has(scrape));
  const sections = [
    others.map((scrape) => scrapeLine(scrape, paint)).join('\n'),
    ownSideHolds([...holding], paint),
    ...report.findings.map((finding) => formatFinding(finding, paint)),
    unchecked(others, holding.size > 0, paint),
    summary(report),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

const needsCollector = ({ settle }: UnknownHop) => settle === SETTLE.collector;

/** The scrapes that were followed to their end, and are `unknown` only because no collector is known. */
function scrapesThatHold({ scrapes, findings }: Report): Set<ScrapeResult> {
  const doubted = new Set(gather(findings, ({ hop, scrapes }) => (hop ? scrapes : undefined)));
  const holds = (scrape: ScrapeResult, i: number) =>
    isUnsettled(scrape) &&
    !scrape.collector &&
    !doubted.has(i) &&
    scrape.hops.auth !== 'skipped' &&
    scrape.unknowns.every(needsCollector);
  return new Set(scrapes.filter(holds));
}

function ownSideHolds(scrapes: readonly ScrapeResult[], paint: Paint): string {
  if (!scrapes.length) return '';
  return [
    paint('good', "the chart's own side holds, and only the collector is open:"),
    ...scrapes.map((scrape) => `${paint('faint', scrape.verdict)} ${scrapeTitle(scrape)}${showReached(scrape)}`),
    `  to settle: ${SETTLE.collector}`,
  ].join('\n');
}

function showReached({ verdict, targets }: ScrapeResult): string {
  const target = targets.find((one) => one.verdict === verdict) ?? targets[0];
  return target ? ` -> ${showTarget(target)}${targets.length > 1 ? ` and ${targets.length - 1} more` : ''}` : '';
}

function scrapeLine(scrape: ScrapeResult, paint: Paint): string {
  const { verdict, hops, accepted } = scrape;
  const open = HOPS.filter((hop) => hops[hop] === (verdict === 'down' ? 'fail' : 'unknown'));
  const acceptance = accepted ? `; accepted: ${printable(accepted)}` : '';
  const remark = open.length ? paint('faint', ` (${open.join(', ')}${acceptance})`) : '';
  return `${paint(TONES[verdict], verdict.padEnd(7))} ${scrapeTitle(scrape)}${showReached(scrape)}${remark}`;
}

function labelOf({ severity, suppressed }: Finding, paint: Paint): string {
  return suppressed ? paint('faint', `suppressed ${severity}`) : paint(TONES[severity], severity);
}

export function formatFinding(finding: Finding, paint: Paint = plain, label = labelOf(finding, paint)): string {
  const { rule, object, environment, message, fix, risk } = finding;
  const location = showLocation(finding);
  const where = printable(`${object ?? ''}${inEnvironment(environment)}${location ? ` at ${location}` : ''}`.trim());
  const lines = [`${label} ${rule}${where && `: ${where}`}`, `  ${printable(message)}`, `  fix: ${printable(fix)}`];
  return [...lines, ...(risk ? [`  risk: ${printable(risk)}`] : [])].join('\n');
}

/** What could not be checked, grouped by what would settle it. A scrape that is down or accepted is left out. */
function unchecked(scrapes: readonly ScrapeResult[], isCollectorNoted: boolean, paint: Paint): string {
  const unknowns = scrapes.filter(isUnsettled).flatMap((scrape) => scrape.unknowns);
  const byLine = new Map<string, UnknownHop[]>();
  for (const one of unknowns) {
    if (!isCollectorNoted || !needsCollector(one)) append(byLine, `  ${one.hop}: ${printable(one.reason)}`, one);
  }
  const groups = new Map<string, string[]>();
  for (const [line, same] of byLine) {
    append(groups, same.at(-1)?.settle ?? '', same.length > 1 ? `${line} (${same.length} scrapes)` : line);
  }
  const lines = [...groups].flatMap(([settle, group]) => [
    ...group,
    `    ${settle ? `to settle: ${settle}` : 'only a real scrape can tell'}`,
  ]);
  return lines.length ? [paint('doubt', 'could not be checked'), ...lines].join('\n') : '';
}

export function summary({ scrapes, findings }: Report): string {
  const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
  const verdicts = ['up', 'down', 'unknown'].map(
    (verdict) => `${scrapes.filter((s) => s.verdict === verdict).length} ${verdict}`,
  );
  const active = activeFindings(findings);
  const counts = ['error', 'warning'].map((severity) =>
    plural(active.filter((f) => f.severity === severity).length, severity),
  );
  if (active.length < findings.length) counts.push(`${findings.length - active.length} suppressed`);
  return `${plural(scrapes.length, 'scrape')}: ${verdicts.join(', ')}; ${counts.join(', ')}`;
}
