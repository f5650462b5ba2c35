/** Makes some changes to a copy of the cluster, and follows again the scrapes that they can affect. */
import { Cluster } from '../../cluster/cluster';
import { type Entry, givenObject, type Input } from '../../cluster/entry';
import type { InputJob } from '../../cluster/jobs';
import { isTemplated, objectKindOf } from '../../cluster/object-kinds';
import type { Remedy } from '../../cluster/remedy';
import type { JobEndpoint } from '../../prometheus/job';
import { append, gather, unique } from '../../util/collections';
import { patched, withValue } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import { mayStopCollector } from '../hops/accept/accept';
import { credentialSentBy, type SentCredential } from '../hops/auth/credentials';
import { follow } from '../hops/follow';
import { type Cause, Findings } from '../report/findings';
import { entriesOf, type ScrapeRecord, summarize } from '../report/summarize';
import type { ScrapeResult } from '../results/report';
import { ClusterIndex } from '../scrape/cluster-index';
import { type ScrapeContext, scrapesOf } from '../scrape/scrape-context';
import { unlessAmbiguous } from '../warnings/input-flaws';
import { type Change, distinctChanges, editedBy } from './changes';

/** What the checker made of the input as it is. */
export interface Baseline {
  readonly index: ClusterIndex;
  readonly records: readonly ScrapeRecord[];
  readonly causes: readonly Cause[];
}

/** One remedy for one finding. */
export interface Proposal {
  readonly cause: Cause;
  readonly remedy: Remedy;
  readonly changes: readonly Change[];
  /** What makes it unsafe, as far as is known. Each trial may add to these. */
  readonly risks: Set<string>;
}

/** Something bad that a trial shows. At least one of the suspects caused it. */
export interface Drawback {
  readonly suspects: readonly Proposal[];
  /**
   * For a risk, a clause that starts with a verb and has the change as its subject. For any other drawback, what a person
   * should know before choosing, as a sentence that follows the finding's choices. It may be empty.
   */
  readonly text: string;
  /** Set if the drawback only makes the change unsafe. Any other drawback rules the change out. */
  readonly isRisk?: boolean;
  /** Set if the finding's own choices would lead to the same drawback, so that the text is all the advice. */
  readonly replacesChoices?: boolean;
}

/** A scrape as it is after the changes. */
export interface TriedScrape extends ScrapeRecord {
  readonly endpoint: JobEndpoint;
  readonly credential?: SentCredential;
}

/** One copy of the cluster with the changes of several proposals, and what became of its scrapes. */
export class Trial {
  /** The index of the changed cluster. */
  readonly index: ClusterIndex;
  readonly findings = new Findings();
  /** The scrapes that were followed again, as they were and as they are now. */
  readonly before: readonly ScrapeRecord[];
  readonly after: TriedScrape[] = [];
  private readonly followedMonitors = new Set<string>();
  private readonly jobs = new Map<string, InputJob[]>();
  private readonly byEndpoint = new Map<string, TriedScrape[]>();
  private readonly proposalsByEntry = new Map<string, Proposal[]>();
  private readonly wideProposals: readonly Proposal[];

  /** The changes of `accepted` are made too, but only `proposals` can be suspects. */
  constructor(
    readonly baseline: Baseline,
    readonly proposals: readonly Proposal[],
    readonly accepted: readonly Proposal[],
  ) {
    const all = [...accepted, ...proposals];
    const changes = gather(all, (one) => one.changes);
    const { cluster, givenCollectors } = baseline.index;
    const amended = new Cluster(inputsOf(changes), { amends: cluster, directives: cluster.directives });
    this.index = new ClusterIndex(amended, givenCollectors, baseline.index);
    for (const job of this.index.jobs) append(this.jobs, job.source.id, job);
    for (const one of proposals) for (const { id } of editedBy(one.changes)) append(this.proposalsByEntry, id, one);
    const isWide = (one: Proposal) => editedBy(one.changes).some((entry) => hasWideEffect(this.index, entry));
    this.wideProposals = proposals.filter(isWide);

    if (all.some(isWide)) {
      this.followAgain(baseline.records);
    } else {
      this.followAgain(gather(all, (one) => this.scrapesFor(one)));
      this.followThrough(editedBy(changes).map(({ id }) => id));
      // A scrape that now leads to another workload may repeat a scrape of that workload, so those are followed too.
      const targets = gather(this.after, ({ result }) => result.targets);
      this.followThrough(targets.map(({ workload }) => workload));
    }
    this.before = baseline.records.filter(({ result }) => this.followedMonitors.has(result.monitor));
  }

  /** The scrapes that a proposal is meant to fix, as they were before. */
  scrapesFor({ cause }: Proposal): ScrapeRecord[] {
    return [...cause.scrapes].map((position) => this.baseline.records[position] as ScrapeRecord);
  }

  /** What has become of some scrapes. An endpoint that no collector selected may now be scraped by several. */
  successorsOf(before: readonly ScrapeRecord[]): TriedScrape[] {
    return gather(before, ({ result }) => {
      const all = this.byEndpoint.get(showEndpoint(result));
      return all?.filter((one) => result.collector === undefined || one.result.collector === result.collector);
    });
  }

  /** The proposals that may have harmed a scrape: those that edit its objects, and those whose effect is wide. */
  suspectsOf(scrape: ScrapeRecord): readonly Proposal[] {
    const near = this.proposalsOn(scrape);
    if (near.length) return unique([...near, ...this.wideProposals]);
    return this.wideProposals.length ? this.wideProposals : this.proposals;
  }

  /** The proposals that may have sent a scrape somewhere else. */
  redirectionsOf(scrape: ScrapeRecord): Proposal[] {
    return this.proposalsOn(scrape).filter(({ remedy }) => remedy.isRedirection);
  }

  private proposalsOn({ entries }: ScrapeRecord): Proposal[] {
    return unique(gather(entries, ({ id }) => this.proposalsByEntry.get(id)));
  }

  /** Follows again the scrapes that lead through some monitors, Services or workloads. */
  private followThrough(ids: readonly string[]): void {
    const wanted = new Set(ids);
    this.followAgain(this.baseline.records.filter(({ entries }) => entries.some(({ id }) => wanted.has(id))));
  }

  private followAgain(before: readonly ScrapeRecord[]): void {
    for (const { result } of before) {
      if (this.followedMonitors.has(result.monitor)) continue;
      this.followedMonitors.add(result.monitor);
      const jobs = this.jobs.get(result.monitor) ?? [];
      for (const scrape of gather(jobs, (job) => scrapesOf(this.index, job))) this.follow(scrape);
    }
  }

  private follow(scrape: ScrapeContext): void {
    const followed = unlessAmbiguous(follow(scrape));
    // Nothing asks which scrapes a trial's findings affect, so any position will do.
    const result = summarize(followed, 0, this.findings);
    const credential = credentialSentBy(followed.scrape, result.targets);
    const tried = { result, entries: entriesOf(followed.scrape), endpoint: scrape.endpoint, credential };
    append(this.byEndpoint, showEndpoint(result), tried);
    this.after.push(tried);
  }
}

export function showEndpoint({ monitor, endpoint }: ScrapeResult): string {
  return `${monitor}[${endpoint}]`;
}

/** Whether a change to the object can affect scrapes that do not lead through it. */
function hasWideEffect(index: ClusterIndex, entry: Entry): boolean {
  const { id, asksForScrapes } = objectKindOf(entry);
  return asksForScrapes ? mayStopCollector(index, entry.id) : id !== 'Service' && id !== 'Pod' && !isTemplated(id);
}

function inputsOf(changes: readonly Change[]): Input[] {
  const edited = new Map<Entry, unknown>();
  const created: Input[] = [];
  for (const { entry, operations, create } of distinctChanges(changes)) {
    if (create) created.push({ object: create, origin: {} });
    else edited.set(entry, patched(edited.get(entry) ?? givenObject(entry), operations));
  }
  const changed = [...edited].map(([entry, object]) => {
    return { object: standalone(entry, object), origin: { collectors: entry.origin.collectors } };
  });
  return [...changed, ...created];
}

/** Fills in an object's namespace and kind, which may have come from an option or from the list that it was in. */
function standalone(entry: Entry, object: unknown): unknown {
  const { group, kind } = objectKindOf(entry);
  const placed = withValue(object, ['metadata', 'namespace'], entry.namespace || undefined) as object;
  return { apiVersion: valueAt(entry.body, ['apiVersion']) ?? `${group}/v1`, kind, ...placed };
}
