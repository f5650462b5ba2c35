/** Compares the scrapes of a trial with what they were before it. */

import { actionOf } from '../../prometheus/relabel';
import { append, gather } from '../../util/collections';
import type { ScrapeRecord } from '../report/scrape-record';
import { HOPS, type ScrapeResult, type Verdict } from '../results/report';

const RANK: Readonly<Record<Verdict, number>> = { down: 0, unknown: 1, up: 2 };

const endpointKey = ({ monitor, endpoint }: ScrapeResult) => `${monitor} ${endpoint}`;

export class Comparison {
  private readonly byEndpoint = new Map<string, ScrapeRecord[]>();
  private readonly byTarget = new Map<string, ScrapeRecord[]>();

  constructor(after: readonly ScrapeRecord[]) {
    for (const record of after) {
      append(this.byEndpoint, endpointKey(record.result), record);
      for (const key of targetKeysOf(record)) append(this.byTarget, key, record);
    }
  }

  /** What has become of a scrape. One that no collector selected may now be that of several. */
  successorsOf({ result }: ScrapeRecord): ScrapeRecord[] {
    const all = this.byEndpoint.get(endpointKey(result)) ?? [];
    return all.filter((one) => result.collector === undefined || one.result.collector === result.collector);
  }

  isWorse(before: ScrapeRecord): boolean {
    const successors = this.successorsOf(before);
    return !successors.length || successors.some(({ result }) => hasDeclined(before.result, result));
  }

  /** One of these scrapes and one of another endpoint, which now store the same series. */
  twinsOf(scrapes: readonly ScrapeRecord[]): [ScrapeRecord, ScrapeRecord] | undefined {
    const own = new Set(scrapes.map(({ result }) => endpointKey(result)));
    const after = gather(scrapes, (scrape) => this.successorsOf(scrape));
    for (const scrape of after) {
      for (const key of targetKeysOf(scrape)) {
        const twin = this.byTarget.get(key)?.find(({ result }) => !own.has(endpointKey(result)));
        if (twin) return [scrape, twin];
      }
    }
    return undefined;
  }
}

function targetKeysOf({ result: { collector, targets }, endpoint: { params, seriesRules } }: ScrapeRecord): string[] {
  // Monitors that each keep some series, as those of tenants do, share a target on purpose.
  const kept = seriesRules?.filter((rule) => actionOf(rule) === 'keep') ?? [];
  return targets.map(({ workload, port, path }) => JSON.stringify([collector, workload, port, path, params, kept]));
}

/** A scrape that is down may well fail at another hop next, but must keep the targets that work. */
function hasDeclined(before: ScrapeResult, after: ScrapeResult): boolean {
  if (RANK[after.verdict] < RANK[before.verdict]) return true;
  const isLost = (hop: (typeof HOPS)[number]) => before.hops[hop] === 'pass' && after.hops[hop] !== 'pass';
  if (before.verdict !== 'down' && HOPS.some(isLost)) return true;
  const best = new Map<string, number>();
  for (const { workload, verdict } of after.targets)
    best.set(workload, Math.max(RANK[verdict], best.get(workload) ?? 0));
  return before.targets.some(({ workload, verdict }) => RANK[verdict] > (best.get(workload) ?? 0));
}
