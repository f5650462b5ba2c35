/** The report as text, for a person in a hurry. */
import { append } from '../../util/collections';
import { type Finding, HOPS, isUnsettled, type Report, type ScrapeResult, type TargetResult } from './report';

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

/** A finding's message, after its object and environment, for formats that give the place apart. */
export function showMessage({ object, environment, message }: Finding): string {
  const subject = `${object ?? ''}${inEnvironment(environment)}`.trim();
  return subject ? `${subject}: ${message}` : message;
}

export function showTarget({ workload, scheme, port, path }: TargetResult): string {
  return printable(`${workload} ${scheme} :${port ?? '?'}${path}`);
}

function showLocation({ construct, file, line }: Finding): string | undefined {
  return construct ?? (file === null ? undefined : line === null ? file : `${file}:${line}`);
}

export function formatReport(report: Report, paint: Paint = plain): string {
  const sections = [
    report.scrapes.map((scrape) => scrapeLine(scrape, paint)).join('\n'),
    ...report.findings.map((finding) => formatFinding(finding, paint)),
    unchecked(report, paint),
    summary(report),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function scrapeLine(scrape: ScrapeResult, paint: Paint): string {
  const { verdict, hops, targets, accepted } = scrape;
  const open = HOPS.filter((hop) => hops[hop] === (verdict === 'down' ? 'fail' : 'unknown'));
  const target = targets.find((t) => t.verdict === verdict) ?? targets[0];
  const reached = target
    ? ` -> ${showTarget(target)}${targets.length > 1 ? ` and ${targets.length - 1} more` : ''}`
    : '';
  const acceptance = accepted ? `; accepted: ${printable(accepted)}` : '';
  const remark = open.length ? paint('faint', ` (${open.join(', ')}${acceptance})`) : '';
  return `${paint(TONES[verdict], verdict.padEnd(7))} ${scrapeTitle(scrape)}${reached}${remark}`;
}

export function formatFinding(finding: Finding, paint: Paint = plain): string {
  const { severity, suppressed, rule, object, environment, message, fix } = finding;
  const label = suppressed ? paint('faint', `suppressed ${severity}`) : paint(TONES[severity], severity);
  const location = showLocation(finding);
  const where = printable(`${object ?? ''}${inEnvironment(environment)}${location ? ` at ${location}` : ''}`.trim());
  return [`${label} ${rule}${where && `: ${where}`}`, `  ${printable(message)}`, `  fix: ${printable(fix)}`].join('\n');
}

/** What could not be checked, grouped by what would settle it. A scrape that is down or accepted is left out. */
function unchecked({ scrapes }: Report, paint: Paint): string {
  const counts = new Map<string, { settle: string; line: string; count: number }>();
  for (const { hop, reason, settle } of scrapes.filter(isUnsettled).flatMap(({ unknowns }) => unknowns)) {
    const line = `${hop}: ${printable(reason)}`;
    counts.set(line, { settle: settle ?? '', line, count: (counts.get(line)?.count ?? 0) + 1 });
  }
  const groups = new Map<string, string[]>();
  for (const { settle, line, count } of counts.values())
    append(groups, settle, `  ${line}${count > 1 ? ` (${count} scrapes)` : ''}`);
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
  const active = findings.filter(({ suppressed }) => !suppressed);
  const counts = ['error', 'warning'].map((severity) =>
    plural(active.filter((f) => f.severity === severity).length, severity),
  );
  if (active.length < findings.length) counts.push(`${findings.length - active.length} suppressed`);
  return `${plural(scrapes.length, 'scrape')}: ${verdicts.join(', ')}; ${counts.join(', ')}`;
}
