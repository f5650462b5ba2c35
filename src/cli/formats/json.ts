import { unicodeEscapeOf } from '../../check/report/text';
import type { Report } from '../../check/results/report';

/** Writes JSON that is safe on a terminal. `JSON.stringify` alone lets C1 controls and direction marks through. */
export function formatJson(value: unknown): string {
  const escaped = JSON.stringify(value, null, 2).replace(/[\u007f-\uffff]/g, (unit) =>
    /[\p{L}\p{N}\p{P}]/u.test(unit) ? unit : unicodeEscapeOf(unit),
  );
  return `${escaped}\n`;
}

/** The stored format has `null` where the types have an optional field. */
export function formatJsonReport(report: Report): string {
  const scrapes = report.scrapes.map((scrape) => ({
    ...withNulls(scrape, ['collector']),
    unknowns: scrape.unknowns.map((unknown) => withNulls(unknown, ['settle'])),
    targets: scrape.targets.map((target) => withNulls(target, ['port'])),
  }));
  const findings = report.findings.map((finding) => withNulls(finding, ['hop', 'object', 'file', 'line', 'construct']));
  return formatJson({ ...report, scrapes, findings });
}

function withNulls<T extends object>(record: T, keys: readonly (keyof T)[]): object {
  return { ...record, ...Object.fromEntries(keys.map((key) => [key, record[key] ?? null])) };
}
