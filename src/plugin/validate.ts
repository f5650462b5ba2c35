/** Checks the files that the cdk8s CLI wrote, and gives it the report in its own terms. */
import { NEEDS_REAL_SCRAPE, printable, scrapeTitle, showMessage, summary, WIRED } from '../check/report/text';
import {
  activeFindings,
  type Finding,
  fails,
  isUnsettled,
  type Report,
  type ScrapeResult,
  unaccepted,
} from '../check/results/report';
import { checkSources } from '../cli/check-sources';
import { readFiles, sourceOf } from '../cli/read/files';
import { readObjects } from '../cli/read/objects';
import { Field, readSettings, type Settings, withConfigFile } from '../cli/settings/config-file';
import { ANNOTATIONS } from '../kube/own-keys';
import { increment, isRecord, unique } from '../util/collections';
import { valueAt } from '../util/path';
import { Refusal } from '../util/refusal';
import type { Source } from '../yaml/source';

/** What we use of the plugin interface of cdk8s-cli, which is in its src/plugins/validation.ts. */
interface ValidationContext {
  /** The paths of the files that were written. */
  readonly manifests: readonly string[];
  readonly report: {
    addViolation(violation: Violation): void;
    submit(status: 'success' | 'failure', metadata?: Record<string, string>): void;
  };
}

interface Violation {
  readonly ruleName: string;
  readonly recommendation: string;
  readonly fix: string;
  readonly violatingResources: readonly {
    readonly resourceName: string;
    readonly manifestPath: string;
    readonly locations: readonly string[];
  }[];
}

export async function validate(properties: unknown, context: unknown): Promise<void> {
  const { manifests, report } = context as ValidationContext;
  try {
    const settings = settingsOf(properties);
    const sources = await readFiles(manifests, settings.excludes, process, sourceOf);
    const found = checkSources(sources, settings).report;
    for (const violation of violationsOf(found, sources)) report.addViolation(violation);
    report.submit(fails(found, settings.failOn) ? 'failure' : 'success', { Result: summary(found) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The CLI would print a stack trace for an error that reached it.
    report.addViolation(
      violation('error: nothing was checked', error.message, 'correct this error, and synthesize again'),
    );
    report.submit('failure');
  }
}

function settingsOf(properties: unknown): Settings {
  const fieldOf = (value: unknown) => new Field(value, () => ({ file: 'cdk8s.yaml' }), ['properties']);
  if (!isRecord(properties)) throw fieldOf(properties).refusal('must be a map');
  const { config, ...keys } = properties;
  const configFile = fieldOf({ config }).read({ config: 'string' }).config;
  return withConfigFile(configFile, readSettings(fieldOf(keys), ''));
}

const HOW_TO_ACCEPT = `to accept this, annotate the object with ${ANNOTATIONS.acceptUnknown} and the reason`;

/** A violation has no severity, so its name starts with the finding's severity. */
function violationsOf(report: Report, sources: readonly Source[]): Violation[] {
  const active = activeFindings(report.findings);
  const counts = nameCountsOf(active.length ? sources : []);
  return [
    ...active.map((finding) => findingViolation(finding, counts)),
    ...report.scrapes.filter(isUnsettled).map(unknownViolation),
    ...unaccepted(report).map(({ object, reason }) => violation('not followed', `${object}: ${reason}`, HOW_TO_ACCEPT)),
  ];
}

function findingViolation(finding: Finding, nameCounts: ReadonlyMap<unknown, number>): Violation {
  const { severity, rule, object, file, line, fix, docs } = finding;
  const general = violation(`${severity} ${rule}`, showMessage(finding), fix, docs);
  if (file === undefined) return general;
  // The CLI finds a construct by the object's bare name, so it would show the wrong one where objects share a name.
  const name = object?.split('/').at(-1);
  const resourceName = printable((nameCounts.get(name) === 1 ? name : object) ?? file);
  const locations = [line === undefined ? file : `${file}:${line}`].map(printable);
  return { ...general, violatingResources: [{ resourceName, manifestPath: printable(file), locations }] };
}

function unknownViolation(scrape: ScrapeResult): Violation {
  const reasons = scrape.unknowns.map(({ hop, reason }) => `${hop}: ${reason}`);
  const ways = unique(scrape.unknowns.map(({ settle }) => settle ?? NEEDS_REAL_SCRAPE));
  if (scrape.wired) return violation('wired scrape', `${scrapeTitle(scrape)}: ${WIRED}`, ways.join('; '));
  return violation('unknown scrape', `${scrapeTitle(scrape)}: ${reasons.join('; ')}`, ways.join('; '));
}

function violation(ruleName: string, recommendation: string, fix: string, docs?: string): Violation {
  const namesFlag = /--(complete|collector|namespace)\b/.test(fix);
  const remark = namesFlag ? ' (in cdk8s.yaml, set such flags as keys under properties)' : '';
  return {
    ruleName,
    recommendation: printable(recommendation),
    fix: printable(`${fix}${remark}${docs ? `; see ${docs}` : ''}`),
    violatingResources: [],
  };
}

function nameCountsOf(sources: readonly Source[]): Map<unknown, number> {
  const counts = new Map<unknown, number>();
  for (const source of sources) {
    for (const { object } of readObjects(source)) {
      const name = valueAt(object, ['metadata', 'name']);
      increment(counts, name);
    }
  }
  return counts;
}
