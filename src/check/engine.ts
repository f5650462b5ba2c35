import type { CollectorProfile } from '../profiles/collectors';
import { Findings } from './findings';
import { follow } from './follow';
import { Cluster, type ClusterOptions } from './model/cluster';
import type { Input, Origin } from './model/entry';
import type { Report } from './report';
import { rules } from './rules';
import { scrapesOf } from './scrape';
import { summarize } from './summarize';
import { warnOfDuplicates } from './warnings/duplicates';
import { warnOfSuppressions } from './warnings/suppressions';
import { warnOfOverwrittenNamespace, warnOfTenantTokens } from './warnings/tenants';
import { warnOfWorkloads } from './warnings/workloads';
import { World } from './world';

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
  const world = new World(cluster, options.collectors ?? []);
  const followed = world.monitors.flatMap((monitor, i) => {
    options.onProgress?.(i, world.monitors.length);
    return scrapesOf(world, monitor).map(follow);
  });

  const findings = new Findings();
  const scrapes = followed.map((one, position) => {
    warnOfOverwrittenNamespace(one, position, findings);
    warnOfTenantTokens(one, position, findings);
    // A monitor that fails early still shows which workloads somebody means to scrape.
    if (!one.targets.length) for (const { id } of one.scrape.reach.workloads) world.intended.add(id);
    for (const { target } of one.targets) world.intended.add(target.route.workload.id);
    return summarize(one, position, findings);
  });
  if (!scrapes.length) findings.add('warning', rules.noMonitors({ objects: cluster.size }));
  warnOfDuplicates(world, followed, findings);
  warnOfWorkloads(world, findings);
  warnOfSuppressions(cluster, findings);
  for (const { problem, at } of cluster.warnings) findings.add('warning', problem, at);

  return {
    report: { version: 1, complete: cluster.isComplete, scrapes, findings: findings.list() },
    originsOf(position) {
      const scrape = followed[position]?.scrape;
      if (!scrape) return [];
      const { monitor, reach } = scrape;
      return [monitor.entry, ...reach.services, ...reach.workloads.map(({ entry }) => entry)].map(
        ({ origin }) => origin,
      );
    },
  };
}
