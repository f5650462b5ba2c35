/** Workflow commands, which GitHub Actions shows as annotations on a pull request. */
import type { Finding, Report, ScrapeResult } from '../../check/report';
import { printable, scrapeTitle, showMessage, summary } from '../../check/text';
import { portablePath } from '../paths';
import { STDIN } from '../read/source';

export function formatGithub(report: Report): string {
  const lines = [
    ...report.findings.filter(({ suppressed }) => !suppressed).map(annotation),
    ...report.scrapes.filter(({ verdict }) => verdict === 'unknown').map(notice),
    summary(report),
  ];
  return `${lines.join('\n')}\n`;
}

function annotation(finding: Finding): string {
  const { severity, rule, file, line, fix } = finding;
  const place = file === null || file === STDIN ? {} : { file: portablePath(file), line };
  return command(severity, { ...place, title: rule }, [showMessage(finding), `fix: ${fix}`]);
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
