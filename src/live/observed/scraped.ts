/** Sets the targets that a collector has beside what the objects say of them. What was observed wins. */

import { allTargetsOf, type Followed, type FollowedTarget } from '../../check/hops/follow';
import { RULES as LISTEN } from '../../check/hops/listen/rules';
import type { Shown } from '../../check/report/view';
import { fail, flawed, hasFailed, type Outcome, PASS, type Step } from '../../check/results/outcome';
import { HOPS, type Hop } from '../../check/results/report';
import type { AnyTarget } from '../../check/scrape/target';
import { endpointPlace } from '../../cluster/jobs';
import { type Place, place } from '../../cluster/place';
import { theOnly } from '../../cluster/remedy';
import { sourcesOf } from '../../kube/containers';
import { gather, unique } from '../../util/collections';
import { type Failure, FIND_METRICS, isVague } from './errors';
import { type Group, groupsOf, missedPods } from './groups';
import { isDown, type Pool, type PoolTarget } from './pools';
import { quotable, reporting } from './quote';
import { confirmed, failedReloadOf } from './unscraped';

const rank = (hop: Hop) => HOPS.indexOf(hop);
const sizeOf = (targets: readonly PoolTarget[]) => targets.reduce((sum, { count }) => sum + count, 0);

/** `pool` has at least one target that has been scraped. */
export function withTargets(followed: Followed, pool: Pool): Shown {
  const { scrape } = followed;
  const groups = groupsOf(followed, pool);
  const judge = new Judge(followed, pool);
  const addresses = groups.map((group) => ({
    address: group.name,
    target: targetOf(group),
    steps: judge.stepsOf(group),
  }));
  const met = new Set(gather(unique(groups.map(({ expected }) => expected)), (expected) => expected));
  const unmet = allTargetsOf(followed).filter((one) => !met.has(one));
  // Healthy targets do not refute a fault of other pods, unless some target could not be matched to its workload.
  const standing = groups.every(({ expected }) => expected.length) ? unmet.filter(({ steps }) => hasFailed(steps)) : [];
  const stands = new Set(standing);
  const refuted = [followed, ...allTargetsOf(followed).filter((one) => !stands.has(one))];
  const failedReload =
    pool.hasFailedReload && confirmed(failedReloadOf(scrape), 'the collector keeps its earlier jobs');
  const reload: Step[] = failedReload ? [['accept', { ...failedReload, status: 'pass' }]] : [];
  const failed = pool.targets.find(isDown);
  return {
    ...followed,
    steps: [
      ...judge.leftOver(gather(refuted, ({ steps }) => steps)),
      ...reload,
      ...[
        ...gather(groups, ({ lag, failure }) => (lag && !failure ? [lag] : [])),
        ...missedPods(followed, pool, unmet),
      ].map((problem): Step => ['relabel', flawed(problem, endpointPlace(scrape))]),
    ],
    targets: standing.filter((one): one is FollowedTarget => !('address' in one)),
    addresses: [...addresses, ...standing.filter((one) => 'address' in one)],
    observed: {
      health: failed ? 'down' : 'up',
      targets: sizeOf(pool.targets),
      lastError: failed && quotable(failed.lastError),
    },
  };
}

function targetOf({ scheme, port, path, name }: Group): AnyTarget {
  return { scheme, port, path, route: { leadsTo: 'address', host: name, port } };
}

const fits = (hop: Hop, { problem, alsoAt = [] }: Failure) => hop === problem.rule.hop || alsoAt.includes(hop);

/** A step explains an error if its fault would cause that error, or if it suspects the very fault that the error shows. */
function explains([hop, { status, problem }]: Step, failure: Failure): boolean {
  // An answer, even one with an error, shows that no network policy is in the way. Only a mesh's proxy answers itself.
  if (failure.passed && problem?.rule.id === 'network-policy-blocks') return false;
  if (status === 'fail') return fits(hop, failure);
  // A guess about the contents of an answer adds nothing once the collector has read that answer.
  return status === 'unknown' && problem?.rule.id === failure.problem.rule.id && failure.passed !== 'auth';
}

/** Whether a doubt of the checker's is worth showing beside an error that has many causes. */
function mayExplain([hop, { status, problem }]: Step, failure: Failure): boolean {
  return status === 'unknown' && isVague(failure) && fits(hop, failure) && (!!problem || hop === 'network');
}

/** Decides which of the faults in the objects the collector confirms, and what is left of the others. */
class Judge {
  private readonly upheld = new Set<Outcome>();

  constructor(
    private readonly followed: Followed,
    private readonly pool: Pool,
  ) {}

  /** The outcome of each hop for a group's targets. */
  stepsOf(group: Group): Step[] {
    const { failure, expected, targets } = group;
    const passing = (end: number) => HOPS.slice(0, end).map((hop): Step => [hop, PASS]);
    if (!failure) return [...this.emptiness(group), ...passing(HOPS.length)];
    const steps = unique([...this.followed.steps, ...gather(expected, (one) => one.steps)]);
    const causes = steps.filter((step) => explains(step, failure));
    const lastError = targets[0]?.lastError ?? '';
    const quote = `${this.pool.collector} ${reporting(showTargets(targets, lastError), lastError)}`;
    const own: Step = [failure.problem.rule.hop as Hop, this.ownFault(group, failure)];
    const found = (causes.length ? causes : [own]).map(([hop, outcome]): Step => [hop, confirmed(outcome, quote)]);
    const reached = found.reduce((first, [hop]) => Math.min(first, rank(hop)), HOPS.length);
    const last = Math.max(reached, rank(failure.passed ?? 'accept'));
    // A later fault has had no chance to show yet.
    const later = steps.filter((step) => step[1].status === 'fail' && rank(step[0]) > last && !explains(step, failure));
    const suspicions = causes.length ? [] : steps.filter((step) => mayExplain(step, failure));
    for (const [, outcome] of [...causes, ...later]) this.upheld.add(outcome);
    return [...passing(last + 1), ...found, ...later, ...suspicions];
  }

  /** The fault that an error shows by itself. An error at a URL that the objects no longer ask for says nothing of them. */
  private ownFault(group: Group, { problem, at: field }: Failure): Outcome {
    const { scrape } = this.followed;
    if (group.lag) return this.pool.hasFailedReload ? failedReloadOf(scrape) : fail(group.lag, endpointPlace(scrape));
    const at =
      typeof field === 'string' ? endpointPlace(scrape, field) : (field?.(scrape) ?? this.certificatePlace(group));
    return fail(
      at.entry.id === group.name ? problem : { ...problem, message: `${group.name}: ${problem.message}` },
      at,
    );
  }

  /** The problems that no failing target confirms. Warnings stay as they are, and errors become warnings. */
  leftOver(steps: readonly Step[]): Step[] {
    const isUp = !this.pool.targets.some(isDown);
    const observation = `yet ${this.pool.collector} ${isUp ? 'scrapes the targets with no error' : 'reports no such error'}, so the collector or the pods may still run older settings`;
    return gather(steps, ([hop, outcome]): Step[] | undefined => {
      const { status, problem, at } = outcome;
      if (!problem || !at || status === 'unknown' || this.upheld.has(outcome)) return undefined;
      return [[hop, status === 'pass' ? outcome : flawed({ ...problem, observation }, at)]];
    });
  }

  /** The only Secret with a certificate that the pods mount, or else their workload. */
  private certificatePlace({ expected, targets }: Group): Place {
    const { scrape } = this.followed;
    const { spec, namespace = '' } = expected[0]?.target.discovered?.workload ?? {};
    const mounted = gather(spec?.volumes ?? [], sourcesOf).filter(({ kind }) => kind === 'Secret');
    const secrets = mounted.flatMap(
      ({ projection }) => scrape.index.cluster.get('Secret', namespace, projection.name ?? '') ?? [],
    );
    const secret = theOnly(unique(secrets).filter(({ body }) => body.data?.['tls.crt']));
    if (secret) return place(secret, 'data', 'tls.crt');
    return targets[0]?.workload ? place(targets[0].workload) : endpointPlace(scrape, 'tls');
  }

  /** vmagent passes over the lines that it cannot parse, so it calls a page of HTML up. */
  private emptiness({ name, targets }: Group): Step[] {
    if (!targets.every(({ isEmpty }) => isEmpty)) return [];
    const problem = LISTEN['not-metrics'](
      `${name}: the answer contains no metrics; it may be HTML or JSON`,
      FIND_METRICS,
    );
    const observation = `${this.pool.collector} reports ${showTargets(targets)} as up, with 0 samples`;
    return [['listen', flawed({ ...problem, observation }, endpointPlace(this.followed.scrape, 'path'))]];
  }
}

/** Names the first target and counts the others. The URL is not repeated if `error` has it. */
function showTargets(targets: readonly PoolTarget[], error = ''): string {
  const [{ pod, url }, others] = [targets[0] as PoolTarget, sizeOf(targets) - 1];
  const address = quotable(error).includes(quotable(url)) ? 'one target' : quotable(url);
  return `${pod ? `pod ${pod}` : address}${others ? ` and ${others} more` : ''}`;
}
