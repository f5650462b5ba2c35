import { type Place, place } from '../../cluster/place';
import { type Matcher, selectorsIn } from '../../prometheus/promql';
import { Regex } from '../../prometheus/regex';
import { gather, memoized } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import type { Followed } from '../hops/follow';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { ScrapeContext } from '../scrape/scrape-context';
import { seriesLabels } from '../scrape/target-labels';
import { type KnownJob, KnownJobs } from './known-jobs';
import { jobMismatch } from './rules';
import type { WarningCheck } from './warning-check';

interface Expression {
  readonly at: Place;
  readonly selectors: readonly (readonly Matcher[])[];
}

/** Warns of a rule that asks for a `job` which no scrape gives, and seems to mean one that some scrape does give. */
export class JobMatchers implements WarningCheck {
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
