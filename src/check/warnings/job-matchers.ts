/** Warns of a rule that asks for a `job` which no scrape gives, and seems to mean one that some scrape does give. */
import { type Place, place } from '../../cluster/place';
import { type Matcher, selectorsIn } from '../../prometheus/promql';
import { Regex } from '../../prometheus/regex';
import { append, gather, memoized, unique } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import { isSimilar, withoutPunctuation } from '../../util/similar-words';
import type { Followed } from '../hops/follow';
import { rule, type Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';
import { seriesLabels } from '../scrape/target';

export const jobMismatch = rule(
  'job-mismatch',
  undefined,
  'A rule asks for a `job` that no scrape in the input gives, and that is a near miss of one that some scrape does.',
  (v: { asked: string; job: string; monitor: string }) => [
    `the expression asks for job "${v.asked}", which no scrape in the input gives; that of ${v.monitor} is "${v.job}"`,
    `write job="${v.job}"`,
  ],
);

interface Expression {
  readonly at: Place;
  readonly selectors: readonly (readonly Matcher[])[];
}

export class JobMatchers {
  private readonly expressions: Expression[];
  private readonly jobs = new KnownJobs();

  constructor({ cluster }: ClusterIndex) {
    this.expressions = gather(cluster.ruleObjects(), (entry) =>
      gather(entry.body.spec?.groups ?? [], (group, i) =>
        gather(group.rules ?? [], ({ expr }, j) => {
          if (typeof expr !== 'string' || !/job["'`]?\s*=/.test(expr)) return undefined;
          return [{ at: place(entry, 'spec', 'groups', i, 'rules', j, 'expr'), selectors: selectorsIn(expr) }];
        }),
      ),
    );
  }

  ofScrape({ scrape, targets }: Followed): undefined {
    if (!this.expressions.length) return;
    const { job, endpoint } = scrape;
    const isRenamed = endpoint.seriesRules?.some(({ targetLabel }) => targetLabel === 'job');
    if (!targets.length || isRenamed) this.jobs.allow(possibleJobsOf(scrape));
    for (const { target } of targets) {
      const labels = seriesLabels(scrape, target);
      const [name = '', namespace = ''] = [labels.get('job'), labels.get('namespace')];
      const { service, workload } = target.discovered;
      const lookalikes = [job.source.name, workload.entry.name, ...(service ? [service.name] : [])];
      if (name && isKnown(name)) this.jobs.add({ name, namespace, monitor: job.source.id }, lookalikes);
      else this.jobs.allow([...lookalikes, ...possibleJobsOf(scrape)]);
    }
  }

  atEnd(): Warning[] {
    return gather(this.expressions, ({ at, selectors }) => {
      const onJob = selectors.flat().filter(isOnJob);
      const isAskedFor = memoized((name: string) => onJob.some((matcher) => mayMatch(matcher, name)));
      return gather(selectors, (matchers) => {
        const asked = matchers.find(isOnJob);
        // A regex with no special character is as good as a name.
        if (!asked || (asked.operator !== '=' && !/^[\w/-]+$/.test(asked.value))) return undefined;
        const isPossible = (job: KnownJob) => matchers.every((one) => allowsNamespace(one, job));
        const meant = this.jobs.mistakenFor(asked.value).find(isPossible);
        // An expression that asks for both was written to work with either.
        if (!meant || isAskedFor(meant.name)) return undefined;
        return [{ problem: jobMismatch({ asked: asked.value, job: meant.name, monitor: meant.monitor }), at }];
      });
    });
  }
}

function isOnJob({ label, operator }: Matcher): boolean {
  return label === 'job' && operator.startsWith('=');
}

function mayMatch({ operator, value }: Matcher, text: string): boolean {
  return operator === '=' ? value === text : Regex.of(value).test(text) !== false;
}

function allowsNamespace(matcher: Matcher, { namespace }: KnownJob): boolean {
  const isOnNamespace = matcher.label === 'namespace' && matcher.operator.startsWith('=');
  return !isOnNamespace || !namespace || !isKnown(namespace) || mayMatch(matcher, namespace);
}

/** What the job of a scrape may well be, where the input does not settle it. */
function possibleJobsOf({ job, endpoint, reach }: ScrapeContext): string[] {
  const { name, namespace } = job.source;
  const allRules = [...(endpoint.targetRules ?? []), ...(endpoint.seriesRules ?? [])];
  return [
    name,
    `${namespace}/${name}`,
    ...reach.services.map((service) => service.name),
    ...gather(job.requirements, ({ values }) => values),
    ...allRules.flatMap(({ replacement, regex }) => replacement ?? regex ?? []),
  ];
}

/** A `job` label that some scrape gives its series. */
interface KnownJob {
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
class KnownJobs {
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
