import { append, gather, unique } from '../../util/collections';
import { isSimilar, withoutPunctuation } from '../../util/similar-words';

/** A `job` label that some scrape gives its series. */
export interface KnownJob {
  readonly name: string;
  readonly namespace: string;
  /** The id of the monitor. */
  readonly monitor: string;
}

/** Longer names are not searched for typos. */
const MAX_LENGTH = 128;
/** A name that is near more jobs than this says nothing about which was meant. */
const MAX_COMPARED = 64;

/** The jobs of the input, indexed by the names that they are easily mistaken for. */
export class KnownJobs {
  /** The names that are a job, or may be. */
  private readonly possible = new Set<string>();
  private readonly byId = new Map<string, KnownJob>();
  private readonly byLookalike = new Map<string, KnownJob[]>();
  /** Built when a name is first not found. */
  private byShortening?: Map<string, KnownJob[]>;

  /** `lookalikes` are the names of the objects behind the job. */
  add(job: KnownJob, lookalikes: readonly string[]): void {
    const id = `${job.namespace} ${job.name}`;
    if (this.byId.has(id)) return;
    this.byId.set(id, job);
    this.possible.add(job.name);
    for (const name of unique([...lookalikes, stemOf(job.name)])) append(this.byLookalike, name, job);
  }

  allow(names: readonly string[]): void {
    for (const name of names) this.possible.add(name);
  }

  /** The jobs that a name seems to be meant for, the likeliest first. None if it is a job itself, or may be. */
  mistakenFor(name: string): KnownJob[] {
    if (this.possible.has(name)) return [];
    const few = (jobs: KnownJob[] = []) => (jobs.length > MAX_COMPARED ? [] : jobs);
    this.byShortening ??= this.indexByShortening();
    const misspelt = gather(shorteningsOf(name), (key) => few(this.byShortening?.get(key)));
    return [
      ...misspelt.filter((job) => isSimilar(job.name, name)),
      ...gather([name, stemOf(name)], (key) => few(this.byLookalike.get(key))),
    ];
  }

  private indexByShortening(): Map<string, KnownJob[]> {
    const index = new Map<string, KnownJob[]>();
    for (const job of this.byId.values()) for (const key of shorteningsOf(job.name)) append(index, key, job);
    return index;
  }
}

/** A job's name without the namespace that a PodMonitor puts in front, or the suffix of a metrics Service. */
function stemOf(job: string): string {
  return job.replace(/^[^/]*\/|-metrics$/g, '');
}

/** The word, and each form of it with one letter less. Two words that differ by one typo share one of these. */
function shorteningsOf(name: string): string[] {
  const word = withoutPunctuation(name);
  if (word.length > MAX_LENGTH) return [word];
  return unique([word, ...Array.from(word, (_, i) => word.slice(0, i) + word.slice(i + 1))]);
}
