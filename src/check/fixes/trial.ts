/** Makes some changes to a copy of the cluster, and follows again the scrapes that they can bear on. */

import { Cluster } from '../../cluster/cluster';
import { type Entry, givenObject, type Input } from '../../cluster/entry';
import type { InputJob } from '../../cluster/jobs';
import { isTemplated, objectKindOf } from '../../cluster/object-kinds';
import { append, gather } from '../../util/collections';
import { patched, withValue } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import { mayStopCollector } from '../hops/accept/accept';
import { follow } from '../hops/follow';
import { Findings } from '../report/findings';
import { recordOf, type ScrapeRecord } from '../report/scrape-record';
import { summarize } from '../report/summarize';
import { ClusterIndex } from '../scrape/cluster-index';
import { scrapesOf } from '../scrape/scrape-context';
import type { Ambiguities } from '../warnings/ambiguity';
import { type Change, distinctChanges, editedBy } from './changes';

/** The input, and what the checker made of it. */
export class Baseline {
  private byEntry?: Map<string, ScrapeRecord[]>;

  constructor(
    readonly index: ClusterIndex,
    readonly records: readonly ScrapeRecord[],
    readonly ambiguities: Ambiguities,
  ) {}

  /** The scrapes that lead through a monitor, Service or workload. */
  through(id: string): readonly ScrapeRecord[] {
    if (!this.byEntry) {
      this.byEntry = new Map();
      for (const record of this.records) for (const entry of record.entries) append(this.byEntry, entry.id, record);
    }
    return this.byEntry.get(id) ?? [];
  }
}

/** Whether a change to the object can bear on scrapes that do not lead through it. */
export function hasWideEffect(index: ClusterIndex, entry: Entry): boolean {
  const { id, asksForScrapes } = objectKindOf(entry);
  return asksForScrapes ? mayStopCollector(index, entry.id) : id !== 'Service' && id !== 'Pod' && !isTemplated(id);
}

export class Trial {
  readonly index: ClusterIndex;
  readonly findings = new Findings();
  readonly records: ScrapeRecord[] = [];
  /** The ids of the objects whose jobs were followed. */
  readonly followed = new Set<string>();
  private readonly jobs = new Map<string, InputJob[]>();

  /** `mended` holds the scrapes that the changes are for. */
  constructor(
    private readonly baseline: Baseline,
    changes: readonly Change[],
    mended: readonly ScrapeRecord[],
  ) {
    const { cluster, givenCollectors } = baseline.index;
    const amended = new Cluster(inputsOf(changes), { amends: cluster, directives: cluster.directives });
    this.index = new ClusterIndex(amended, givenCollectors, baseline.index);
    for (const job of this.index.jobs) append(this.jobs, job.source.id, job);

    const edited = editedBy(changes);
    if (edited.some((entry) => hasWideEffect(this.index, entry))) {
      this.followAgain(baseline.records);
      return;
    }
    this.followAgain([...mended, ...gather(edited, ({ id }) => baseline.through(id))]);
    // A scrape that now leads somewhere else may meet others there.
    const reached = new Set(gather(this.records, ({ result }) => result.targets.map(({ workload }) => workload)));
    this.followAgain(gather([...reached], (id) => baseline.through(id)));
  }

  private followAgain(earlier: readonly ScrapeRecord[]): void {
    for (const { result } of earlier) {
      if (this.followed.has(result.monitor)) continue;
      this.followed.add(result.monitor);
      for (const scrape of gather(this.jobs.get(result.monitor) ?? [], (job) => scrapesOf(this.index, job))) {
        const followed = this.baseline.ambiguities.appliedTo(follow(scrape));
        this.records.push(recordOf(scrape, summarize(followed, this.records.length, this.findings)));
      }
    }
  }
}

function inputsOf(changes: readonly Change[]): Input[] {
  const edited = new Map<Entry, unknown>();
  const created: Input[] = [];
  for (const change of distinctChanges(changes)) {
    const { entry } = change;
    if ('create' in change) created.push({ object: change.create, origin: {} });
    else edited.set(entry, patched(edited.get(entry) ?? givenObject(entry), change.operations));
  }
  return [...[...edited].map(([entry, object]) => ({ object: standalone(entry, object), origin: {} })), ...created];
}

/** An object may have left its namespace to an option, and its kind to the list that it was in. */
function standalone(entry: Entry, object: unknown): unknown {
  const { group, kind } = objectKindOf(entry);
  const placed = withValue(object, ['metadata', 'namespace'], entry.namespace || undefined) as object;
  return { apiVersion: valueAt(entry.body, ['apiVersion']) ?? `${group}/v1`, kind, ...placed };
}
