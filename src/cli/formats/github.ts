/** Workflow commands, which GitHub Actions shows as annotations on a pull request. */
import {
  adviceOf,
  printable,
  scrapeTitle,
  showDoubts,
  showLocation,
  showMessage,
  summary,
} from '../../check/report/text';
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

/** A step shows this many annotations of each level, and silently drops the rest. */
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
  return { place: placeOf(finding), title: finding.rule, lines: [showMessage(finding), ...adviceOf(finding)] };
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
  const count = { title, lines: [`${title} are in this step's log, because GitHub shows only ${SHOWN_PER_LEVEL}`] };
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
  const where = place ? ` at ${showLocation(place)}` : '';
  // The runner takes "##[" for the start of a command anywhere in a line.
  return printable(`${level} ${title}${where}: ${lines.join('; ')}`).replaceAll('##[', '##\\u005b');
}

function encode(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
