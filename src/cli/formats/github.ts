/** Workflow commands, which GitHub Actions shows as annotations on a pull request. */
import type { Finding, Report, ScrapeResult } from '../../check/report';
import { printable, scrapeTitle, summary } from '../../check/text';
import { STDIN } from '../read/source';
import { portablePath } from './paths';

export function formatGithub(report: Report): string {
  const lines = [
    ...report.findings.filter(({ suppressed }) => !suppressed).map(annotation),
    ...report.scrapes.filter(({ verdict }) => verdict === 'unknown').map(notice),
    summary(report),
  ];
  return `${lines.join('\n')}\n`;
}

function annotation({ severity, rule, object, file, line, message, fix }: Finding): string {
  const place = file === null || file === STDIN ? {} : { file: portablePath(file), line };
  return command(severity, { ...place, title: rule }, [object ? `${object}: ${message}` : message, `fix: ${fix}`]);
}

function notice(scrape: ScrapeResult): string {
  const reasons = scrape.unknowns.map(({ hop, reason, settle }) => `${hop}: ${reason}${settle ? `; ${settle}` : ''}`);
  return command('notice', { title: 'could not be checked' }, [scrapeTitle(scrape), ...reasons]);
}

function command(name: string, properties: Record<string, unknown>, lines: readonly string[]): string {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}=${encode(String(value), /[%:,]/g)}`);
  return `::${name} ${pairs.join(',')}::${lines.map((line) => encode(line, /%/g)).join('%0A')}`;
}

function encode(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}
