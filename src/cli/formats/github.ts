/** Workflow commands, which GitHub Actions shows as annotations on a pull request. */
import { printable, scrapeTitle, showDoubts, showMessage, summary } from '../../check/report/text';
import {
  activeFindings,
  type Finding,
  isUnsettled,
  type NotFollowed,
  type Report,
  type ScrapeResult,
  unaccepted,
} from '../../check/results/report';
import { portablePath, STDIN } from '../../util/file-path';

/** A step shows this many annotations of each level, and drops the rest without a word. */
const SHOWN_PER_LEVEL = 10;

type Level = 'error' | 'warning' | 'notice';

interface Annotation {
  readonly place?: { readonly file: string; readonly line?: number };
  readonly title: string;
  readonly lines: readonly string[];
}

export function formatGithub(report: Report): string {
  const active = activeFindings(report.findings);
  const unsettled = report.scrapes.filter(isUnsettled);
  const notices = [
    ...unsettled.filter(({ wired }) => !wired).map(unknownAnnotation),
    ...unaccepted(report).map(notFollowedAnnotation),
    ...unsettled.filter(({ wired }) => wired).map(unknownAnnotation),
  ];
  const lines = [
    ...linesOfLevel('error', active.filter(({ severity }) => severity === 'error').map(findingAnnotation)),
    ...linesOfLevel('warning', active.filter(({ severity }) => severity === 'warning').map(findingAnnotation)),
    ...linesOfLevel('notice', notices),
    summary(report),
  ];
  return `${lines.join('\n')}\n`;
}

function placeOf({ file, line }: Finding | NotFollowed): Annotation['place'] {
  return file === undefined || file === STDIN ? undefined : { file: portablePath(file), line };
}

function findingAnnotation(finding: Finding): Annotation {
  const { rule, fix, risk } = finding;
  const lines = [showMessage(finding), `fix: ${fix}`, ...(risk ? [`risk: ${risk}`] : [])];
  return { place: placeOf(finding), title: rule, lines };
}

function unknownAnnotation(scrape: ScrapeResult): Annotation {
  return {
    title: scrape.wired ? 'wired' : 'could not be checked',
    lines: [scrapeTitle(scrape), ...showDoubts(scrape)],
  };
}

function notFollowedAnnotation(one: NotFollowed): Annotation {
  return { place: placeOf(one), title: 'not followed', lines: [`${one.object}: ${one.reason}`] };
}

/** Where there are too many annotations, the last one that is shown counts the rest, which become plain lines of the log. */
function linesOfLevel(level: Level, annotations: readonly Annotation[]): string[] {
  if (annotations.length <= SHOWN_PER_LEVEL) return annotations.map((one) => workflowCommand(level, one));
  const rest = annotations.slice(SHOWN_PER_LEVEL - 1);
  const title = `${rest.length} more ${level}s`;
  const count = { title, lines: [`${title} are in this step's log, as GitHub shows only ${SHOWN_PER_LEVEL}`] };
  return [
    ...[...annotations.slice(0, SHOWN_PER_LEVEL - 1), count].map((one) => workflowCommand(level, one)),
    ...rest.map((one) => logLine(level, one)),
  ];
}

function workflowCommand(level: Level, { place, title, lines }: Annotation): string {
  const pairs = Object.entries({ ...place, title })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${encode(String(value), /[%:,]/g)}`);
  return `::${level} ${pairs.join(',')}::${lines.map((line) => encode(line, /%/g)).join('%0A')}`;
}

function logLine(level: Level, { place, title, lines }: Annotation): string {
  const where = place ? ` at ${place.file}${place.line === undefined ? '' : `:${place.line}`}` : '';
  // The runner takes "##[" for the start of a command anywhere in a line.
  return printable(`${level} ${title}${where}: ${lines.join('; ')}`).replaceAll('##[', '##\\u005b');
}

function encode(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
