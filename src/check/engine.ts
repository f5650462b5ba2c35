import type { CollectorProfile } from '../collectors/profile';
import { gather } from '../util/collections';
import { ClusterIndex } from './cluster-index';
import { follow } from './follow';
import { Cluster, type ClusterOptions } from './model/cluster';
import type { Input, Origin } from './model/entry';
import { Findings } from './report/findings';
import { type ExplainedScrape, groundsOf } from './report/grounds';
import type { Report } from './report/report';
import { summarize } from './report/summarize';
import type { ScrapeContext } from './scrape-context';
import { scrapesOf } from './scrape-context';
import { WARNING_CHECKS } from './warnings';
import { nothingToCheck } from './warnings/advice';
import { Ambiguities } from './warnings/ambiguity';

export interface EngineOptions extends ClusterOptions {
  readonly collectors?: readonly CollectorProfile[];
  /** Whether each scrape is an `ExplainedScrape`. */
  readonly explains?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface Checked {
  readonly report: Report;
  /** Where the monitor, Services and workloads of a scrape came from. */
  originsOf(scrape: number): Origin[];
}

/** The one engine behind synthesis, `checkManifests`, the matcher and the command. */
export function check(inputs: Iterable<Input>, options: EngineOptions): Checked {
  const cluster = new Cluster(inputs, options);
  const index = new ClusterIndex(cluster, options.collectors ?? []);
  const findings = new Findings();
  const ambiguities = new Ambiguities(cluster);
  const checks = WARNING_CHECKS.map((start) => start(index));
  const scrapes: ExplainedScrape[] = [];
  const origins: Origin[][] = [];
  findings.warn(ambiguities.warnings);
  // Each scrape is summarized as soon as it is followed, so that little outlives it.
  for (const [i, job] of index.jobs.entries()) {
    options.onProgress?.(i, index.jobs.length);
    for (const scrape of scrapesOf(index, job)) {
      const followed = ambiguities.appliedTo(follow(scrape));
      const position = scrapes.length;
      findings.warn(
        gather(checks, (one) => one.ofScrape?.(followed, position)),
        [position],
      );
      const result = summarize(followed, position, findings);
      scrapes.push(options.explains ? { ...result, grounds: groundsOf(followed) } : result);
      origins.push(originsOf(scrape));
    }
  }
  if (!scrapes.length) findings.add('warning', nothingToCheck(index));
  findings.warn(gather(checks, (one) => one.atEnd?.()));

  return {
    report: { version: 1, complete: cluster.isComplete, scrapes, findings: findings.list() },
    originsOf: (position) => origins[position] ?? [],
  };
}

function originsOf({ job, reach }: ScrapeContext): Origin[] {
  return [job.source, ...reach.services, ...reach.workloads.map(({ entry }) => entry)].map(({ origin }) => origin);
}
