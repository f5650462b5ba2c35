/** Runs the checker: objects in, report out. */

import { Cluster, type ClusterOptions } from '../cluster/cluster';
import type { Input, Origin } from '../cluster/entry';
import type { CollectorProfile } from '../collectors/profile';
import { isListed } from '../prometheus/job';
import type { Change } from './fixes/changes';
import { Offers } from './fixes/offers';
import type { Baseline } from './fixes/trial';
import { follow } from './hops/follow';
import { Findings, findingOf, notFollowedOf } from './report/findings';
import { groundsOf } from './report/grounds';
import { entriesOf, type ScrapeRecord, summarize } from './report/summarize';
import type { Finding, NotFollowed, Report } from './results/report';
import { ClusterIndex } from './scrape/cluster-index';
import { scrapesOf } from './scrape/scrape-context';
import { annotationsPassedOver, unfollowedIn } from './unfollowed/unfollowed';
import { startWarningChecks } from './warnings/catalogue';
import { ambiguitiesOf, unlessAmbiguous } from './warnings/input-flaws';
import { nothingToCheck } from './warnings/unscraped';

export interface EngineOptions extends Pick<ClusterOptions, 'complete' | 'namespace' | 'directives' | 'paths'> {
  readonly collectors?: readonly CollectorProfile[];
  /** The files and folders that the caller could not read. They head the report's list. */
  readonly notFollowed?: readonly NotFollowed[];
  /** Whether those may hold objects, so that the input cannot count as complete. */
  readonly mayLackObjects?: boolean;
  /** Whether each scrape is an `ExplainedScrape`. */
  readonly explains?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface Examined extends Baseline {
  readonly options: EngineOptions;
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
export function examine(inputs: Iterable<Input>, options: EngineOptions): Examined {
  const complete = options.complete && !options.mayLackObjects;
  const index = new ClusterIndex(new Cluster(inputs, { ...options, complete }), options.collectors ?? []);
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
      const explained = options.explains && {
        ...result,
        grounds: groundsOf(followed),
        isListed: isListed(job.discovery.via),
      };
      records.push({ result: explained || result, entries: entriesOf(followed.scrape) });
    }
  }
  if (!records.length) findings.add('warning', nothingToCheck(index, !!options.notFollowed?.length));
  for (const one of checks) findings.warn(one.atEnd?.());
  return { index, records, causes: findings.causes(), options };
}

/** Tries the remedies, and writes the report. */
export function conclude(baseline: Examined): Checked {
  const { index, records, causes, options } = baseline;
  const { directives } = index.cluster;
  const offers = causes.some(({ problem }) => problem.remedies.length) ? new Offers(baseline) : undefined;
  const findings = new Map(
    causes.map((cause) => [cause, findingOf(cause, directives, offers?.resolutions.get(cause))]),
  );
  const changes = new Map(offers?.accepted.map(({ cause, changes }) => [findings.get(cause) as Finding, changes]));
  const scrapes = records.map(({ result }) => result);
  const unfollowed = [...unfollowedIn(index), ...annotationsPassedOver(index, records)];
  const notFollowed = [...(options.notFollowed ?? []), ...notFollowedOf(unfollowed)];
  return {
    report: { version: 1, complete: !!options.complete, scrapes, findings: [...findings.values()], notFollowed },
    changes,
    originsOf: (position) => records[position]?.entries.map(({ origin }) => origin) ?? [],
  };
}
