/** Sets the targets that a collector has beside what the objects say of them. What was observed wins. */

import { allTargetsOf, type Followed, type FollowedTarget } from '../../check/hops/follow';
import type { FollowedAddress } from '../../check/hops/listed/targets';
import { RULES as LISTEN } from '../../check/hops/listen/rules';
import type { Shown } from '../../check/report/view';
import { fail, flawed, hasFailed, type Outcome, PASS, type Problem, type Step } from '../../check/results/outcome';
import { HOPS, type Hop } from '../../check/results/report';
import { type AnyTarget, defaultPort } from '../../check/scrape/target';
import { RULES } from '../../check/warnings/rules';
import { endpointPlace } from '../../cluster/jobs';
import { type Place, place } from '../../cluster/place';
import { theOnly } from '../../cluster/remedy';
import { sourcesOf } from '../../kube/containers';
import { isListed } from '../../prometheus/job';
import { attempt } from '../../util/attempt';
import { append, cached, gather, unique } from '../../util/collections';
import { isKnown } from '../../util/placeholder';
import { type Failure, failureOf, isVague } from './errors';
import { isDown, type Pool, type PoolTarget } from './pools';
import { quotable } from './quote';
import { confirmed, failedReloadOf } from './unscraped';

type Expected = FollowedTarget | FollowedAddress;
type Url = Pick<AnyTarget, 'scheme' | 'port' | 'path'>;

/** The targets of one workload or host that have one URL and one fate. */
interface Group extends Url {
  readonly name: string;
  /** What the objects say of the same workload or host. */
  readonly expected: readonly Expected[];
  readonly failure?: Failure;
  /** Set where the objects ask for another URL, so that the collector's configuration is behind them. */
  readonly lag?: Problem;
  readonly targets: PoolTarget[];
}

const rank = (hop: Hop) => HOPS.indexOf(hop);
const sizeOf = (targets: readonly PoolTarget[]) => targets.reduce((sum, { count }) => sum + count, 0);
const MAY_BE_OLD = 'if the objects have just changed, give the collector a few minutes to follow, and check again';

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
  // A fault of pods that the collector has no target for is not refuted by the others, unless they could not be told apart.
  const standing = groups.every(({ expected }) => expected.length) ? unmet.filter(({ steps }) => hasFailed(steps)) : [];
  const refuted = [followed, ...allTargetsOf(followed).filter((one) => !standing.includes(one))];
  const reload: Step[] = pool.hasFailedReload
    ? [['accept', { ...confirmed(failedReloadOf(scrape), 'it goes on with the jobs that it had'), status: 'pass' }]]
    : [];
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

function groupsOf(followed: Followed, pool: Pool): Group[] {
  const { scrape } = followed;
  const isList = isListed(scrape.job.discovery.via);
  const hostIn = (address = '') => attempt(() => new URL(`http://${address}`).hostname) ?? address;
  const byKey = new Map<string | undefined, Expected[]>();
  for (const one of allTargetsOf(followed)) {
    append(byKey, isList ? hostIn(one.target.labels?.get('__address__')) : one.target.discovered?.workload.id, one);
  }
  const groups = new Map<string, Group>();
  for (const target of pool.targets.filter(({ health }) => health !== 'unscraped')) {
    const url = attempt(() => new URL(target.url));
    const expected = byKey.get(isList ? url?.hostname : target.workload?.id) ?? [];
    const { scheme, port, path } = url ? partsOf(url) : (expected[0]?.target ?? { scheme: 'http', path: '' });
    const name = target.workload?.id ?? expected[0]?.target.discovered?.workload.id ?? url?.host ?? 'some pods';
    const failure = target.health === 'down' ? failureOf(scrape, scheme, target.lastError) : undefined;
    const key = `${name} ${isList && url?.host} ${scheme} ${port} ${path} ${failure?.problem.message}`;
    const group = { name, scheme, port, path, expected, failure, targets: [] };
    cached(groups, key, () => ({ ...group, lag: lagOf(followed, pool, group) })).targets.push(target);
  }
  return [...groups.values()];
}

function partsOf({ protocol, port, pathname }: URL): Url {
  const scheme = protocol.slice(0, -1);
  return {
    scheme,
    port: Number(port) || defaultPort(scheme),
    path: attempt(() => decodeURIComponent(pathname)) ?? pathname,
  };
}

/** Decides which of the faults in the objects the collector confirms, and what is left of the others. */
class Judge {
  private readonly upheld = new Set<Outcome>();

  constructor(
    private readonly followed: Followed,
    private readonly pool: Pool,
  ) {}

  /** The hops that a group's targets take. */
  stepsOf(group: Group): Step[] {
    const { failure, expected, targets } = group;
    const passing = (end: number) => HOPS.slice(0, end).map((hop): Step => [hop, PASS]);
    if (!failure) return [...this.emptiness(group), ...passing(HOPS.length)];
    const steps = unique([...this.followed.steps, ...gather(expected, (one) => one.steps)]);
    const ownHop = failure.problem.rule.hop as Hop;
    const fits = ([hop]: Step) => hop === ownHop || failure.alsoAt.includes(hop);
    // The objects explain an error by a fault that gives it, or by the suspicion of that very fault. What the
    // checker guesses of an answer's contents is of no use beside the answer.
    const explains = (step: Step) =>
      step[1].status === 'fail'
        ? fits(step) && !this.isRefuted(step, failure)
        : step[1].status === 'unknown' &&
          step[1].problem?.rule.id === failure.problem.rule.id &&
          failure.passed !== 'auth';
    const causes = steps.filter(explains);
    const lastError = quotable(targets[0]?.lastError ?? '');
    const quote = `${this.pool.collector} reports for ${showSome(targets, lastError)}: ${lastError}`;
    const own: Step = [ownHop, this.ownFault(group, failure)];
    const found = (causes.length ? causes : [own]).map(([hop, outcome]): Step => [hop, confirmed(outcome, quote)]);
    const reached = Math.max(Math.min(...found.map(([hop]) => rank(hop))), rank(failure.passed ?? 'accept'));
    // A later fault has had no chance to show yet.
    const isOpen = ([hop, { status, problem }]: Step) =>
      status === 'fail'
        ? rank(hop) > reached
        : !causes.length &&
          isVague(failure) &&
          status === 'unknown' &&
          fits([hop, PASS]) &&
          (!!problem || hop === 'network');
    const open = steps.filter((step) => !explains(step) && isOpen(step));
    for (const [, outcome] of [...causes, ...open]) this.upheld.add(outcome);
    return [...passing(reached + 1), ...found, ...open];
  }

  /** The fault that an error shows by itself. An error at a URL that the objects no longer ask for says nothing of them. */
  private ownFault(group: Group, { problem, placeIn }: Failure): Outcome {
    const { scrape } = this.followed;
    if (group.lag) return this.pool.hasFailedReload ? failedReloadOf(scrape) : fail(group.lag, endpointPlace(scrape));
    const at = placeIn?.(scrape) ?? this.certificatePlace(group);
    return fail(
      at.entry.id === group.name ? problem : { ...problem, message: `${group.name}: ${problem.message}` },
      at,
    );
  }

  /** An answer, even one with an error, shows that the network lets the scrape through. Only a mesh's proxy answers itself. */
  private isRefuted([, { problem }]: Step, { passed }: Failure): boolean {
    return !!passed && problem?.rule.id === 'network-policy-blocks';
  }

  /** Of the problems that no failing target upholds, warnings of wrong data stay, and faults become warnings. */
  leftOver(steps: readonly Step[]): Step[] {
    const isUp = !this.pool.targets.some(isDown);
    const observation = `yet ${this.pool.collector} ${isUp ? 'scrapes the targets with no error' : 'shows no sign of that'}, so it or the pods may still run older settings`;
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
      `${name}: the answer holds no metrics; it may be HTML or JSON`,
      'set the path on which the server has its metrics, or scrape another port',
    );
    const observation = `${this.pool.collector} calls ${showSome(targets)} up, with 0 samples`;
    return [['listen', flawed({ ...problem, observation }, endpointPlace(this.followed.scrape, 'path'))]];
  }
}

/** `error` may name the URL already. */
function showSome(targets: readonly PoolTarget[], error = ''): string {
  const [{ pod, url }, others] = [targets[0] as PoolTarget, sizeOf(targets) - 1];
  const address = error.includes(quotable(url)) ? 'one target' : quotable(url);
  return `${pod ? `pod ${pod}` : address}${others ? ` and ${others} more` : ''}`;
}

/** Only relabeling that was followed to its end says which targets there should be. */
function isPredicted({ scrape, steps }: Followed, { isSampled }: Pool): boolean {
  const isSelected = steps.some(([hop, { status }]) => hop === 'select' && status === 'pass');
  return isSelected && !scrape.hasUnseenClass && !isListed(scrape.job.discovery.via) && !isSampled;
}

const disagreement = ({ collector }: Pool, text: string) =>
  RULES['collector-disagrees'](`${collector} ${text}`, MAY_BE_OLD);

function lagOf(followed: Followed, pool: Pool, group: Group): Problem | undefined {
  const show = ({ scheme, port, path }: Url) => `${scheme} :${port}${path}`;
  const urls = unique(group.expected.map(({ target }) => (target.port ? show(target) : '')));
  const differs = urls.length > 0 && urls.every((url) => url && isKnown(url) && url !== show(group));
  if (!differs || !isPredicted(followed, pool)) return undefined;
  return disagreement(
    pool,
    `scrapes ${group.name} at ${show(group)}, though the objects ask for ${urls.join(' and ')}`,
  );
}

/** The running pods that the objects select, and that the collector has no target for. */
function missedPods(followed: Followed, pool: Pool, unmet: readonly Expected[]): Problem[] {
  const present = new Set(pool.targets.map(({ workload }) => workload?.id));
  if (followed.drops.length || present.has(undefined) || !isPredicted(followed, pool)) return [];
  const running = gather(unmet, ({ target: { discovered }, steps }) =>
    discovered?.workload.livePod?.body.status?.podIP && !hasFailed(steps) ? [discovered.workload.id] : undefined,
  );
  return unique(running)
    .filter((id) => !present.has(id))
    .map((id) => disagreement(pool, `has no target for the pods of ${id}, though the objects select them`));
}
