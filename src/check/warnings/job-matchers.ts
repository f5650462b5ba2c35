/** Warns of a rule or panel that asks for a `job` which no scrape gives, and seems to mean one that some scrape does give. */

import type { InputJob } from '../../cluster/jobs';
import { SOME_VALUE } from '../../grafana/dashboard';
import { asWritten, isListed, type LocatedEndpoint } from '../../prometheus/job';
import { type Matcher, mayMatch } from '../../prometheus/promql';
import { append, cached, gather, lazy, memoized, unique } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import { isSimilar, withoutPunctuation } from '../../util/similar-words';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';
import type { AnyTarget } from '../scrape/target';
import { isOnJob, labelledTargetsIn, possibleJobsOf, type Query, queriesIn, selectorsOf } from './queries';
import { RULES, type WarningCheck } from './rules';

/** A `job` label that some scrape gives its series. */
interface KnownJob {
  readonly name: string;
  readonly namespace: string;
  /** The id of the monitor. */
  readonly monitor: string;
  /** The names that are easily mistaken for the job's own. */
  readonly lookalikes: readonly string[];
}

/** Finds the values of `job` matchers without parsing, so that most queries need not be parsed. */
const JOB_VALUE = /job["'`]?\s*=~?\s*["'`]([^"'`]*)/g;

export function jobMismatches(index: ClusterIndex): WarningCheck {
  const queries = queriesIn(index).filter(({ text }) => text.search(JOB_VALUE) >= 0);
  if (!queries.length) return {};
  // The values that the `job` label of some scrape has, or may have.
  const possible = new Set(gather(index.jobs, namesBehindDiscovery));
  const jobs = new Map<string, KnownJob>();
  const allow = (names: readonly string[]) => {
    for (const name of names) possible.add(name);
  };
  return {
    ofScrape(followed): undefined {
      const { scrape } = followed;
      const { source } = scrape.job;
      const targets = labelledTargetsIn(index)(followed);
      const isRenamed = scrape.endpoint.seriesRules?.some(({ targetLabel }) => targetLabel === 'job');
      let isOpen = !targets.length || isRenamed;
      for (const { target, labels } of targets) {
        const [name = '', namespace = source.namespace] = [labels.get('job'), labels.get('namespace')];
        const lookalikes = lookalikesOf(scrape, target);
        if (name && isKnown(name)) {
          possible.add(name);
          cached(jobs, `${namespace} ${name}`, () => ({ name, namespace, monitor: source.id, lookalikes }));
        } else {
          allow(lookalikes);
          isOpen = true;
        }
      }
      if (isOpen) allow(possibleJobsOf(scrape));
    },

    atEnd() {
      const search = lazy(() => searchAmong(jobs.values()));
      const meantBy: JobSearch = (name) => (possible.has(name) ? [] : search()(name));
      const asksForAnother = ({ text }: Query) =>
        [...text.matchAll(JOB_VALUE)].some(([, name = '']) => !possible.has(name) && !name.includes(SOME_VALUE));
      return gather(queries.filter(asksForAnother), (query) => mismatchesIn(query, meantBy));
    },
  };
}

function lookalikesOf({ job, endpoint }: ScrapeContext, { discovered }: AnyTarget): string[] {
  // A rule that names a prober, or the pods behind an address, may well mean a scrape of their own.
  if (!discovered || isListed(job.discovery.via)) return [job.source.name, job.kind.scrapePool(job, endpoint)];
  const { service, workload } = discovered;
  return [job.source.name, workload.entry.name, ...(service ? [service.name] : [])];
}

/** Discovery that we do not follow may make a job of any word in its object. */
function namesBehindDiscovery(job: InputJob): string[] {
  if (!job.kind.unreadDiscovery?.(job).length) return [];
  const words = JSON.stringify(asWritten(job.source)).match(/[\w./-]+/g) ?? [];
  return [...words, job.source.name, job.kind.scrapePool(job, { position: 0 } as LocatedEndpoint)];
}

function mismatchesIn(query: Query, meantBy: JobSearch): Warning[] {
  const selectors = selectorsOf(query);
  const onJob = selectors.flat().filter(isOnJob);
  const isMatched = memoized((name: string) => onJob.some((matcher) => mayMatch(matcher, name)));
  return gather(selectors, (matchers) => {
    const asked = matchers.find(isOnJob);
    // A regex with no special character is as good as a name.
    if (!asked || (asked.operator !== '=' && !/^[\w/-]+$/.test(asked.value))) return undefined;
    const meant = meantBy(asked.value).find((job) => matchers.every((one) => allowsNamespace(one, job)));
    // An expression that asks for both was written to work with either.
    if (!meant || isMatched(meant.name)) return undefined;
    const message = `${query.subject} asks for job "${asked.value}", which no scrape in the input has; the job of ${meant.monitor} is "${meant.name}"`;
    return [{ problem: RULES['job-mismatch'](message, `write job="${meant.name}"`), at: query.at }];
  });
}

function allowsNamespace(matcher: Matcher, { namespace }: KnownJob): boolean {
  const isOnNamespace = matcher.label === 'namespace' && matcher.operator.startsWith('=');
  return !isOnNamespace || !namespace || mayMatch(matcher, namespace);
}

/** Longer names are not searched for typos. */
const MAX_LENGTH = 128;
/** A name that is near more jobs than this says nothing about which was meant. */
const MAX_COMPARED = 64;

/** Gives the jobs that a name seems to be meant for, the likeliest first. */
type JobSearch = (name: string) => KnownJob[];

/** Indexes the jobs by the names that they are easily mistaken for. */
function searchAmong(jobs: Iterable<KnownJob>): JobSearch {
  const byShortening = new Map<string, KnownJob[]>();
  const byLookalike = new Map<string, KnownJob[]>();
  for (const job of jobs) {
    for (const key of shorteningsOf(job.name)) append(byShortening, key, job);
    for (const key of unique([...job.lookalikes, stemOf(job.name)])) append(byLookalike, key, job);
  }
  const few = (found: KnownJob[] = []) => (found.length > MAX_COMPARED ? [] : found);
  return (name) => [
    ...gather(shorteningsOf(name), (key) => few(byShortening.get(key))).filter((job) => isSimilar(job.name, name)),
    ...gather([name, stemOf(name)], (key) => few(byLookalike.get(key))),
  ];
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
