/** Runs the checker: objects in, report out. */
import { Cluster, type ClusterOptions } from '../cluster/cluster';
import type { Input, Origin } from '../cluster/entry';
import type { CollectorProfile } from '../collectors/profile';
import type { Change } from './fixes/changes';
import { Offers } from './fixes/offers';
import type { Baseline } from './fixes/trial';
import { follow } from './hops/follow';
import { Findings, findingOf } from './report/findings';
import { groundsOf } from './report/grounds';
import { entriesOf, type ScrapeRecord, summarize } from './report/summarize';
import type { Finding, Report } from './results/report';
import { ClusterIndex } from './scrape/cluster-index';
import { scrapesOf } from './scrape/scrape-context';
import { startWarningChecks } from './warnings/catalogue';
import { ambiguitiesOf, unlessAmbiguous } from './warnings/input-flaws';
import { nothingToCheck } from './warnings/unscraped';

export interface EngineOptions extends Pick<ClusterOptions, 'complete' | 'namespace' | 'directives'> {
  readonly collectors?: readonly CollectorProfile[];
  /** Whether each scrape is an `ExplainedScrape`. */
  readonly explains?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface Checked {
  readonly report: Report;
  /** The changes that would mend each finding. They are unsafe where the finding has a `risk`. */
  readonly changes: ReadonlyMap<Finding, readonly Change[]>;
  /** Where the monitor, Services and workloads of a scrape came from. */
  originsOf(scrape: number): Origin[];
}

/** The one engine behind synthesis, `checkManifests`, the matcher and the command. */
export function check(inputs: Iterable<Input>, options: EngineOptions): Checked {
  return conclude(examine(inputs, options));
}

/** Follows every scrape, and looks for warnings. */
export function examine(inputs: Iterable<Input>, options: EngineOptions): Baseline {
  const index = new ClusterIndex(new Cluster(inputs, options), options.collectors ?? []);
  const findings = new Findings();
  const checks = startWarningChecks(index);
  const records: ScrapeRecord[] = [];
  findings.warn(ambiguitiesOf(index));
  // Each scrape is summarized as soon as it is followed, so that little outlives it.
  for (const [i, job] of index.jobs.entries()) {
    options.onProgress?.(i, index.jobs.length);
    for (const scrape of scrapesOf(index, job)) {
      const followed = unlessAmbiguous(follow(scrape));
      const position = records.length;
      for (const one of checks) findings.warn(one.ofScrape?.(followed, position), [position]);
      const result = summarize(followed, position, findings);
      const explained = options.explains && { ...result, grounds: groundsOf(followed) };
      records.push({ result: explained || result, entries: entriesOf(scrape) });
    }
  }
  if (!records.length) findings.add('warning', nothingToCheck(index));
  for (const one of checks) findings.warn(one.atEnd?.());
  return { index, records, causes: findings.causes() };
}

/** Tries the remedies, and writes the report. */
export function conclude(baseline: Baseline): Checked {
  const { index, records, causes } = baseline;
  const { directives, isComplete } = index.cluster;
  const offers = causes.some(({ problem }) => problem.remedies.length) ? new Offers(baseline) : undefined;
  const findings = new Map(
    causes.map((cause) => [cause, findingOf(cause, directives, offers?.resolutions.get(cause))]),
  );
  const changes = new Map(offers?.accepted.map(({ cause, changes }) => [findings.get(cause) as Finding, changes]));
  const scrapes = records.map(({ result }) => result);
  return {
    report: { version: 1, complete: isComplete, scrapes, findings: [...findings.values()] },
    changes,
    originsOf: (position) => records[position]?.entries.map(({ origin }) => origin) ?? [],
  };
}
