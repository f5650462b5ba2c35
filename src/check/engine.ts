import { Cluster, type ClusterOptions } from '../cluster/cluster';
import type { Input, Origin } from '../cluster/entry';
import type { CollectorProfile } from '../collectors/profile';
import { gather } from '../util/collections';
import type { Change } from './fixes/changes';
import { Offers } from './fixes/offers';
import { Baseline } from './fixes/trial';
import { follow } from './hops/follow';
import { type Cause, Findings, findingOf } from './report/findings';
import { groundsOf } from './report/grounds';
import { recordOf, type ScrapeRecord } from './report/scrape-record';
import { summarize } from './report/summarize';
import type { Finding, Report } from './results/report';
import { ClusterIndex } from './scrape/cluster-index';
import { scrapesOf } from './scrape/scrape-context';
import { WARNING_CHECKS } from './warnings';
import { nothingToCheck } from './warnings/advice';
import { Ambiguities } from './warnings/ambiguity';

export interface EngineOptions extends Pick<ClusterOptions, 'complete' | 'namespace' | 'directives'> {
  readonly collectors?: readonly CollectorProfile[];
  /** Whether each scrape is an `ExplainedScrape`. */
  readonly explains?: boolean;
  /** Whether `Checked.changes` holds the unsafe changes too. */
  readonly unsafeFixes?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface Checked {
  readonly report: Report;
  /** For each finding that is to be mended, the changes with the objects that they are for. */
  readonly changes: ReadonlyMap<Finding, readonly Change[]>;
  /** The same for the findings whose changes are unsafe, and were not asked for. */
  readonly withheld: ReadonlyMap<Finding, readonly Change[]>;
  /** Where the monitor, Services and workloads of a scrape came from. */
  originsOf(scrape: number): Origin[];
}

/** The input with every scrape followed, and no remedy tried yet. */
export interface Examined {
  readonly baseline: Baseline;
  readonly causes: readonly Cause[];
}

/** The one engine behind synthesis, `checkManifests`, the matcher and the command. */
export function check(inputs: Iterable<Input>, options: EngineOptions): Checked {
  return conclude(examine(inputs, options), options);
}

export function examine(inputs: Iterable<Input>, options: EngineOptions): Examined {
  const cluster = new Cluster(inputs, options);
  const index = new ClusterIndex(cluster, options.collectors ?? []);
  const findings = new Findings();
  const ambiguities = new Ambiguities(cluster);
  const checks = WARNING_CHECKS.map((start) => start(index));
  const records: ScrapeRecord[] = [];
  findings.warn(ambiguities.warnings);
  // Each scrape is summarized as soon as it is followed, so that little outlives it.
  for (const [i, job] of index.jobs.entries()) {
    options.onProgress?.(i, index.jobs.length);
    for (const scrape of scrapesOf(index, job)) {
      const followed = ambiguities.appliedTo(follow(scrape));
      const position = records.length;
      findings.warn(
        gather(checks, (one) => one.ofScrape?.(followed, position)),
        [position],
      );
      const result = summarize(followed, position, findings);
      const explained = options.explains && { ...result, grounds: groundsOf(followed) };
      records.push(recordOf(scrape, explained || result));
    }
  }
  if (!records.length) findings.add('warning', nothingToCheck(index));
  findings.warn(gather(checks, (one) => one.atEnd?.()));
  return { baseline: new Baseline(index, records, ambiguities), causes: findings.causes() };
}

export function conclude({ baseline, causes }: Examined, { unsafeFixes }: EngineOptions): Checked {
  const { records, index } = baseline;
  const { sound, resolutions } = new Offers(baseline, causes);
  const { directives } = index.cluster;
  const findings = new Map(causes.map((cause) => [cause, findingOf(cause, directives, resolutions.get(cause))]));
  const scrapes = records.map(({ result }) => result);
  const offered = sound.map(({ cause, changes }) => [findings.get(cause) as Finding, changes] as const);
  const isWanted = ([{ risk }]: (typeof offered)[number]) => !risk || unsafeFixes;
  return {
    report: { version: 1, complete: index.cluster.isComplete, scrapes, findings: [...findings.values()] },
    changes: new Map(offered.filter(isWanted)),
    withheld: new Map(offered.filter((one) => !isWanted(one))),
    originsOf: (position) => records[position]?.entries.map(({ origin }) => origin) ?? [],
  };
}
