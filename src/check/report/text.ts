/** Prints a report as text. */
import { append, gather, unique } from '../../util/collections';
import { SETTLE } from '../results/outcome';
import {
  activeFindings,
  type Finding,
  HOPS,
  isUnsettled,
  type NotFollowed,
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
  wired: 'faint',
  unknown: 'doubt',
  warning: 'doubt',
  skipped: 'faint',
} as const;

export function unicodeEscapeOf(character: string): string {
  return `\\u${(character.codePointAt(0) as number).toString(16).padStart(4, '0')}`;
}

/** Spells out the characters with which a name could move the cursor, start a line or reorder one. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, unicodeEscapeOf);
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
  // For a static target, `workload` is an address, which already ends in the port.
  return printable(`${workload.replace(/:\d+$/, '')} ${scheme} :${port ?? '?'}${path}`);
}

function showUnknown({ hop, reason, settle }: UnknownHop): string {
  return `${hop}: ${reason}${settle ? `; ${settle}` : ''}`;
}

/** The word for the verdict of a scrape, or for that of one of its targets. */
export function showVerdict(scrape: ScrapeResult, { verdict }: ScrapeResult | TargetResult = scrape) {
  return scrape.wired && verdict === 'unknown' ? 'wired' : verdict;
}

export const WIRED = 'the objects are correct, but they do not show whether the target answers with metrics';
export const NEEDS_REAL_SCRAPE = 'only a real scrape can show this';

/** Why a scrape is unknown, and how to find out. For a wired scrape, that is one line. */
export function showDoubts({ wired, unknowns }: ScrapeResult): string[] {
  return wired ? [`${WIRED}; ${unknowns[0]?.settle}`] : unknowns.map(showUnknown);
}

export function showLocation({ construct, file, line, field }: Partial<Finding>): string | undefined {
  return construct ?? (file === undefined || line === undefined ? (file ?? field) : `${file}:${line}`);
}

export function formatReport(report: Report, paint: Paint = plain): string {
  return formatPart(report, report, paint);
}

/** Prints a part of a report. The last line counts the scrapes of the whole. */
export function formatPart(report: Report, whole: Report, paint: Paint = plain): string {
  const wiredCorrectly = scrapesLackingOnlyCollector(report);
  const others = report.scrapes.filter((scrape) => !wiredCorrectly.has(scrape));
  const sections = [
    (report.caveats ? liveLines(others, paint) : others.map((scrape) => scrapeLine(scrape, paint))).join('\n'),
    wiredCharts([...wiredCorrectly], paint),
    howToSettleWired([...wiredCorrectly, ...others.filter(({ wired }) => wired)], paint),
    ...report.findings.map((finding) => formatFinding(finding, paint)),
    unchecked(others, wiredCorrectly.size > 0, paint),
    formatCaveats(report, paint),
    formatNotFollowed(report, paint, LISTED_OF_A_KIND),
    summary({ ...report, scrapes: whole.scrapes }),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** A cluster has many scrapes, so the broken ones come first, and those that are up share one line. */
function liveLines(scrapes: readonly ScrapeResult[], paint: Paint): string[] {
  const having = (word: string) => scrapes.filter((scrape) => showVerdict(scrape) === word);
  const up = having('up');
  const listed = ['down', 'unknown', 'wired'].flatMap(having).concat(up.length === 1 ? up : []);
  const lines = listed.map((scrape) => scrapeLine(scrape, paint));
  if (up.length < 2) return lines;
  const targets = up.reduce((sum, { observed }) => sum + (observed?.targets ?? 0), 0);
  const unobserved = up.filter(({ observed }) => !observed).length;
  const remarks = [
    targets && plural(targets, 'healthy target'),
    unobserved && `${unobserved} according to the objects alone`,
  ];
  return [
    ...lines,
    `${paint('good', 'up     ')} ${up.length} scrapes ${paint('faint', `(${remarks.filter(Boolean).join('; ')})`)}`,
  ];
}

export function formatCaveats({ caveats = [] }: Report, paint: Paint = plain): string {
  return caveats.length ? [paint('doubt', 'caveats'), ...caveats.map(printable)].join('\n  ') : '';
}

const needsCollector = ({ settle }: UnknownHop) => settle === SETTLE.collector;
const needsProgram = ({ settle }: UnknownHop) => settle === SETTLE.program;

/** The scrapes that were followed to their end, and are unknown only because of the collector, and perhaps the program. */
function scrapesLackingOnlyCollector({ scrapes, findings }: Report): Set<ScrapeResult> {
  const doubted = new Set(gather(findings, ({ hop, scrapes }) => (hop ? scrapes : undefined)));
  const lacksOnlyCollector = (scrape: ScrapeResult, i: number) =>
    isUnsettled(scrape) &&
    !scrape.collector &&
    !doubted.has(i) &&
    scrape.hops.auth !== 'skipped' &&
    scrape.unknowns.every((one) => needsCollector(one) || needsProgram(one));
  return new Set(scrapes.filter(lacksOnlyCollector));
}

function wiredCharts(scrapes: readonly ScrapeResult[], paint: Paint): string {
  if (!scrapes.length) return '';
  return [
    paint('good', 'the chart is wired correctly; pass --collector to check that your Prometheus selects it:'),
    ...scrapes.map((scrape) => `${paint('faint', scrape.verdict)} ${scrapeTitle(scrape)}${showReached(scrape)}`),
  ].join('\n');
}

function howToSettleWired(scrapes: readonly ScrapeResult[], paint: Paint): string {
  const unknowns = scrapes.filter(isUnsettled).flatMap((scrape) => scrape.unknowns);
  const ways = unique(unknowns.filter((one) => !needsCollector(one)).map(({ settle }) => `  to find out: ${settle}`));
  return ways.length ? [paint('faint', `wired means that ${WIRED}`), ...ways].join('\n') : '';
}

function showReached({ verdict, targets }: ScrapeResult): string {
  const target = targets.find((one) => one.verdict === verdict) ?? targets[0];
  return target ? ` -> ${showTarget(target)}${targets.length > 1 ? ` and ${targets.length - 1} more` : ''}` : '';
}

export function showObserved({ observed }: ScrapeResult): string | undefined {
  if (observed?.health === 'up') return plural(observed.targets, 'healthy target');
  return observed && `the collector ${observed.health === 'down' ? 'reports an error' : 'has no target'}`;
}

function scrapeLine(scrape: ScrapeResult, paint: Paint): string {
  const { verdict, hops, accepted } = scrape;
  const word = showVerdict(scrape);
  const open = word === 'wired' ? [] : HOPS.filter((hop) => hops[hop] === (verdict === 'down' ? 'fail' : 'unknown'));
  const remarks = [open.join(', '), showObserved(scrape), accepted && `accepted: ${printable(accepted)}`].filter(
    Boolean,
  );
  const remark = remarks.length ? paint('faint', ` (${remarks.join('; ')})`) : '';
  return `${paint(TONES[word], word.padEnd(7))} ${scrapeTitle(scrape)}${showReached(scrape)}${remark}`;
}

function labelOf({ severity, suppressed }: Finding, paint: Paint): string {
  return suppressed ? paint('faint', `suppressed ${severity}`) : paint(TONES[severity], severity);
}

/** The lines that follow a finding's message. `whyLeft` says why the command `fix` did not make the change. */
export function adviceOf({ fix, risk, whyLeft, docs }: Finding & { readonly whyLeft?: string }): string[] {
  const labelled = Object.entries({ fix, risk, 'not fixed': whyLeft, see: docs });
  return labelled.flatMap(([label, text]) => (text ? `${label}: ${text}` : []));
}

export function formatFinding(finding: Finding, paint: Paint = plain, label = labelOf(finding, paint)): string {
  const { rule, object, environment, message } = finding;
  const location = showLocation(finding);
  const where = printable(`${object ?? ''}${inEnvironment(environment)}${location ? ` at ${location}` : ''}`.trim());
  return [`${label} ${rule}${where && `: ${where}`}`, ...[message, ...adviceOf(finding)].map(printable)].join('\n  ');
}

/** What could not be checked, grouped by how to find out. A scrape that is down, wired or accepted is left out. */
function unchecked(scrapes: readonly ScrapeResult[], isCollectorNoted: boolean, paint: Paint): string {
  const unknowns = scrapes.filter(isUnsettled).flatMap((scrape) => (scrape.wired ? [] : scrape.unknowns));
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
    `    ${settle ? `to find out: ${settle}` : NEEDS_REAL_SCRAPE}`,
  ]);
  return lines.length ? [paint('doubt', 'could not be checked'), ...lines].join('\n') : '';
}

const LISTED_OF_A_KIND = 5;

const kindIn = ({ object }: NotFollowed) => /^[A-Z]\w+(?=\/)/.exec(object)?.[0];

/** Lists at most `limit` objects of each kind, and as many files for each cause. Those that are accepted come last. */
export function formatNotFollowed(report: Report, paint: Paint, limit = Infinity): string {
  const { complete, scrapes, notFollowed = [] } = report;
  const byKind = new Map<string, NotFollowed[]>();
  for (const one of notFollowed.toSorted((a, b) => Number(!!a.accepted) - Number(!!b.accepted))) {
    // Files have no kind, so they are grouped by the first words of the reason, such as those for a chart.
    append(byKind, kindIn(one) ?? one.reason.split(' ', 4).join(' '), one);
  }
  const lines = [...byKind.values()].flatMap((same) => {
    const next = same[limit];
    const more =
      next &&
      `${same.length - limit} more (${kindIn(next) ?? 'file or folder'}); explain and --format json list them all`;
    return [...same.slice(0, limit).map(showNotFollowed), ...(more ? [more] : [])];
  });
  if (!lines.length) return '';
  if (complete && scrapes.some(({ unknowns }) => unknowns.some(({ settle }) => settle === SETTLE.complete))) {
    lines.push(
      '--complete has no effect while a release or a file is not followed, because it may contain the missing objects',
    );
  }
  return [paint('doubt', 'not followed'), ...lines].join('\n  ');
}

export function showNotFollowed(one: NotFollowed): string {
  const [location, text] = [showLocation(one), one.accepted ? `accepted: ${one.accepted}` : one.reason];
  return printable(`${one.object}${location ? ` at ${location}` : ''}: ${text}`);
}

export function summary({ scrapes, findings, notFollowed = [] }: Report): string {
  const words = scrapes.some(({ wired }) => wired) ? ['up', 'wired', 'down', 'unknown'] : ['up', 'down', 'unknown'];
  const verdicts = words.map((word) => `${scrapes.filter((scrape) => showVerdict(scrape) === word).length} ${word}`);
  const active = activeFindings(findings);
  const counts = ['error', 'warning'].map((severity) =>
    plural(active.filter((f) => f.severity === severity).length, severity),
  );
  if (active.length < findings.length) counts.push(`${findings.length - active.length} suppressed`);
  const passedOver = notFollowed.length ? `; ${notFollowed.length} not followed` : '';
  return `${plural(scrapes.length, 'scrape')}: ${verdicts.join(', ')}; ${counts.join(', ')}${passedOver}`;
}
