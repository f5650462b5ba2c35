/** The report in the CLI's terms. A violation has no severity, so its name starts with that. */

import { printable, scrapeTitle, showMessage } from '../check/report/text';
import { type Finding, isUnsettled, type Report, type ScrapeResult } from '../check/results/report';
import { readObjects } from '../cli/read/inputs';
import type { Source } from '../cli/read/source';
import type { Refusal } from '../cli/refusal';
import { unique } from '../util/collections';
import { valueAt } from '../util/path';
import type { Violation } from './context';

export function violationsOf({ findings, scrapes }: Report, sources: readonly Source[]): Violation[] {
  const active = findings.filter(({ suppressed }) => !suppressed);
  const counts = nameCountsOf(active.length ? sources : []);
  return [
    ...active.map((finding) => findingViolation(finding, counts)),
    ...scrapes.filter(isUnsettled).map(unknownViolation),
  ];
}

export function refusalViolation({ message }: Refusal): Violation {
  return violation('error: nothing was checked', message, 'correct that, and synthesize again');
}

function findingViolation(finding: Finding, nameCounts: ReadonlyMap<unknown, number>): Violation {
  const { severity, rule, object, file, line, fix } = finding;
  const general = violation(`${severity} ${rule}`, showMessage(finding), fix);
  if (file === undefined) return general;
  // The CLI finds a construct by the bare name, so of objects that share one it would show the wrong construct.
  const name = object?.split('/').at(-1);
  const resourceName = printable((nameCounts.get(name) === 1 ? name : object) ?? file);
  const locations = [line === undefined ? file : `${file}:${line}`].map(printable);
  return { ...general, violatingResources: [{ resourceName, manifestPath: printable(file), locations }] };
}

function unknownViolation(scrape: ScrapeResult): Violation {
  const reasons = scrape.unknowns.map(({ hop, reason }) => `${hop}: ${reason}`);
  const ways = unique(scrape.unknowns.map(({ settle }) => settle ?? 'only a real scrape can tell'));
  return violation('unknown scrape', `${scrapeTitle(scrape)}: ${reasons.join('; ')}`, ways.join('; '));
}

function violation(ruleName: string, recommendation: string, fix: string): Violation {
  const namesFlag = /--(complete|collector|namespace)\b/.test(fix);
  return {
    ruleName,
    recommendation: printable(recommendation),
    fix: printable(namesFlag ? `${fix} (in cdk8s.yaml, such flags are keys of properties)` : fix),
    violatingResources: [],
  };
}

function nameCountsOf(sources: readonly Source[]): Map<unknown, number> {
  const counts = new Map<unknown, number>();
  for (const source of sources) {
    for (const { object } of readObjects(source)) {
      const name = valueAt(object, ['metadata', 'name']);
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  return counts;
}
