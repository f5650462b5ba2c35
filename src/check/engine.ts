/** Runs the checker: objects in, report out. */

import { Cluster, type ClusterOptions } from '../cluster/cluster';
import type { Input, Origin } from '../cluster/entry';
import type { CollectorProfile } from '../collectors/profile';
import { isListed } from '../prometheus/job';
import { gather, memoized } from '../util/collections';
import type { Change } from './fixes/changes';
import { Offers } from './fixes/offers';
import type { Baseline } from './fixes/trial';
import { type Followed, follow } from './hops/follow';
import { type Cause, Findings, findingOf, notFollowedOf } from './report/findings';
import { groundsOf } from './report/grounds';
import { entriesOf, type ScrapeRecord, summarize } from './report/summarize';
import { type Only, onlyOf, type View, wholeOf } from './report/view';
import type { Finding, NotFollowed, Report } from './results/report';
import { ClusterIndex } from './scrape/cluster-index';
import { scrapesOf } from './scrape/scrape-context';
import { startWarningChecks } from './warnings/catalogue';
import { ambiguitiesOf, unlessAmbiguous } from './warnings/input-flaws';
import { nothingToCheck } from './warnings/unscraped';

export interface EngineOptions
  extends Pick<ClusterOptions, 'complete' | 'namespace' | 'directives' | 'paths' | 'live'> {
  readonly collectors?: readonly CollectorProfile[];
  /** The files and folders that the caller could not read. They come first in `report.notFollowed`. */
  readonly notFollowed?: readonly NotFollowed[];
  /** Whether those may hold objects, so that the input cannot count as complete. */
  readonly mayLackObjects?: boolean;
  /** Whether each scrape is an `ExplainedScrape`. */
  readonly explains?: boolean;
  /** Narrows the report to the scrapes of some objects. */
  readonly only?: Only;
  onProgress?(done: number, total: number): void;
}

export interface Examined extends Baseline {
  readonly options: EngineOptions;
  /** Each scrape in full. They take much memory, so they are kept only for a report that is narrowed or live. */
  readonly followed: readonly Followed[];
}

export interface Checked {
  readonly report: Report;
  /** The changes that would fix each finding. They are unsafe where the finding has a `risk`. */
  readonly changes: ReadonlyMap<Finding, readonly Change[]>;
  /** Where the monitor, Services and workloads of a scrape came from. */
  originsOf(scrape: number): Origin[];
}

/** The one engine behind synthesis, `checkManifests`, the matcher and the command. */
export function check(inputs: Iterable<Input>, options: EngineOptions): Checked {
  return conclude(examine(inputs, options));
}

export function indexOf(inputs: Iterable<Input>, options: EngineOptions): ClusterIndex {
  const complete = options.complete && !options.mayLackObjects;
  return new ClusterIndex(new Cluster(inputs, { ...options, complete }), options.collectors ?? []);
}

/** Follows every scrape, and looks for warnings. */
export function examine(inputs: Iterable<Input>, options: EngineOptions): Examined {
  const index = indexOf(inputs, options);
  const findings = new Findings();
  const checks = startWarningChecks(index);
  const records: ScrapeRecord[] = [];
  const kept: Followed[] | undefined = options.only || options.live ? [] : undefined;
  findings.warn(ambiguitiesOf(index));
  // Each scrape is summarized as soon as it is followed, so that little outlives it.
  for (const [i, job] of index.jobs.entries()) {
    options.onProgress?.(i, index.jobs.length);
    for (const scrape of scrapesOf(index, job)) {
      const followed = unlessAmbiguous(follow(scrape));
      const position = records.length;
      kept?.push(followed);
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
  return { index, records, causes: findings.causes(), options, followed: kept ?? [] };
}

/** Tries the remedies, and writes the report on what the view shows. */
export function conclude(baseline: Examined, given?: View): Checked {
  const { index, records, options } = baseline;
  const { results, causes, unfollowed } = given ?? (options.only ? onlyOf(baseline, options.only) : wholeOf(baseline));
  // A key is long, so each id is joined and hashed only once.
  const idOf = memoized(({ severity, key }: Cause) => severity + key, Infinity);
  const shown = new Set(gather(causes, (cause) => (cause.problem.remedies.length ? [idOf(cause)] : undefined)));
  const mendable = shown.size ? baseline.causes.filter((cause) => shown.has(idOf(cause))) : [];
  const offers = mendable.length ? new Offers(baseline, mendable) : undefined;
  const resolutions = new Map(mendable.map((cause) => [idOf(cause), offers?.resolutions.get(cause)]));

  const inBaseline = [...results.keys()];
  const inReport = new Map(inBaseline.map((position, i) => [position, i]));
  const findings = new Map(
    causes.map((cause) => {
      const finding = findingOf(cause, index.cluster.directives, resolutions.get(idOf(cause)));
      return [idOf(cause), { ...finding, scrapes: finding.scrapes.flatMap((one) => inReport.get(one) ?? []) }];
    }),
  );
  const changes = new Map(
    offers?.accepted.map(({ cause, changes }) => [findings.get(idOf(cause)) as Finding, changes]),
  );
  const scrapes = [...results.values()];
  const notFollowed = [...(options.notFollowed ?? []), ...notFollowedOf(unfollowed)];
  return {
    report: { version: 1, complete: !!options.complete, scrapes, findings: [...findings.values()], notFollowed },
    changes,
    originsOf: (position) => records[inBaseline[position] ?? -1]?.entries.map(({ origin }) => origin) ?? [],
  };
}
