import type { CollectorProfile } from '../collectors/presets';
import { ClusterIndex } from './cluster-index';
import { follow } from './follow';
import { startUpWarnings } from './listeners/warnings';
import { Cluster, type ClusterOptions } from './model/cluster';
import type { Input, Origin } from './model/entry';
import { Findings } from './report/findings';
import type { Report, ScrapeResult } from './report/report';
import { summarize } from './report/summarize';
import { rules } from './rules';
import { type Scrape, scrapesOf } from './scrape-context';
import { Ambiguities } from './warnings/ambiguity';
import { CutOffs } from './warnings/cut-offs';
import { Duplicates } from './warnings/duplicates';
import { warnOfSuppressions } from './warnings/suppressions';
import { warnOfOverwrittenNamespace, warnOfTenantTokens } from './warnings/tenants';
import { noteIntent, warnOfWorkloads } from './warnings/workloads';
import { wrongDataOf } from './warnings/wrong-data';

export interface EngineOptions extends ClusterOptions {
  readonly collectors?: readonly CollectorProfile[];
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
  const world = new ClusterIndex(cluster, options.collectors ?? []);
  const findings = new Findings();
  const duplicates = new Duplicates(world);
  const ambiguities = new Ambiguities(cluster, findings);
  const cutOffs = new CutOffs(world);
  const scrapes: ScrapeResult[] = [];
  const origins: Origin[][] = [];
  // Each scrape is summarized as soon as it is followed, so that little outlives it.
  for (const [i, monitor] of world.monitors.entries()) {
    options.onProgress?.(i, world.monitors.length);
    for (const scrape of scrapesOf(world, monitor)) {
      const followed = ambiguities.appliedTo(follow(scrape));
      const position = scrapes.length;
      warnOfOverwrittenNamespace(followed, position, findings);
      warnOfTenantTokens(followed, position, findings);
      for (const { problem, at } of wrongDataOf(followed, monitor)) findings.add('warning', problem, at, [position]);
      cutOffs.note(followed, position);
      duplicates.note(followed, position);
      noteIntent(followed);
      scrapes.push(summarize(followed, position, findings));
      origins.push(originsOf(scrape));
    }
  }
  if (!scrapes.length) findings.add('warning', rules.noMonitors({ objects: cluster.size }));
  duplicates.warn(findings);
  cutOffs.warn(findings);
  for (const { problem, at } of startUpWarnings(world.workloads, world.programs)) findings.add('warning', problem, at);
  warnOfWorkloads(world, findings);
  warnOfSuppressions(cluster, findings);
  for (const { problem, at } of [...cluster.warnings, ...world.programs.warnings]) findings.add('warning', problem, at);

  return {
    report: { version: 1, complete: cluster.isComplete, scrapes, findings: findings.list() },
    originsOf: (position) => origins[position] ?? [],
  };
}

function originsOf({ monitor, reach }: Scrape): Origin[] {
  return [monitor.entry, ...reach.services, ...reach.workloads.map(({ entry }) => entry)].map(({ origin }) => origin);
}
