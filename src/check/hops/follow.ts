/** Takes one scrape through the hops that apply to it. */

import { leadsToPod } from '../../cluster/routes';
import type { Listener } from '../../pods/listener';
import { isListed } from '../../prometheus/job';
import { gather, memoized } from '../../util/collections';
import { assuming, hasFailed, type Outcome, type Step, softened, withOutcomes } from '../results/outcome';
import type { Hop } from '../results/report';
import type { ScrapeContext } from '../scrape/scrape-context';
import type { PodTarget, Target } from '../scrape/target';
import { accept } from './accept/accept';
import { auth } from './auth/auth';
import { discover } from './discover/discover';
import { unlessDoubted } from './doubts';
import { destinationsOf, reaching } from './listed/destinations';
import { hasTargets } from './listed/list';
import { type FollowedAddress, followListed } from './listed/targets';
import { listen } from './listen/listen';
import { match } from './match/match';
import { FOR_PROXY, network } from './network/network';
import { port } from './port/port';
import { allDropped, type Drop, type Loss, relabel } from './relabel/relabel';
import { namingOldPods } from './rollouts';
import { select } from './select/select';
import { tls } from './tls/tls';
import { unlessUnseen } from './unseen';
import { versionGap } from './versions';

export interface FollowedTarget {
  readonly target: Target;
  readonly listener?: Listener;
  /** The hops from `relabel` on, up to the first that failed. */
  readonly steps: readonly Step[];
}

export interface Followed {
  /** For a job that lists its targets, its `reach` and `routes` are those that the addresses lead to. */
  readonly scrape: ScrapeContext;
  /** The hops that all targets share. */
  readonly steps: readonly Step[];
  readonly targets: readonly FollowedTarget[];
  readonly addresses: readonly FollowedAddress[];
  /** The routes that relabeling drops, or may drop. */
  readonly drops: readonly Drop[];
}

type SharedHops = readonly [Hop, (scrape: ScrapeContext) => Outcome | undefined][];

/** The hops that find a scrape's routes. If a hop gives no outcome, it and the later hops are skipped. */
const SHARED_HOPS: SharedHops = [
  ['accept', accept],
  ['select', select],
  ['discover', discover],
  ['match', match],
  ['port', port],
];
const HOPS_OF_LIST: SharedHops = [...SHARED_HOPS.slice(0, 3), ['match', hasTargets]];

/** Records the outcome of a hop, and says whether the target gets past it. A hop with no outcome is skipped. */
type Passes = (hop: Hop, outcome: Outcome | undefined) => boolean;

const hasProblem = ({ steps }: { readonly steps: readonly Step[] }) => steps.some((step) => step[1].problem);

export function follow(scrape: ScrapeContext): Followed {
  const followed = isListed(scrape.job.discovery.via) ? followList(scrape) : followHops(scrape);
  if (!hasProblem(followed) && !allTargetsOf(followed).some(hasProblem)) return followed;
  const judge = (one: Outcome) => unlessDoubted(followed.scrape, unlessUnseen(followed.scrape, one, undefined, []));
  // The targets of one prober share their outcomes.
  const doubted = rejudged(followed, memoized(judge));
  return { ...doubted, targets: namingOldPods(scrape.index, doubted.targets) };
}

/** Runs the hops that all targets share. The scrape `goesOn` unless one of them stops it. */
function start(scrape: ScrapeContext, hops: SharedHops) {
  const steps: Step[] = [];
  const goesOn = hops.every(([hop, run]) => {
    const found = versionGap(scrape, hop) ?? run(scrape);
    const outcome = found && unlessUnseen(scrape, found, hop);
    if (outcome) steps.push([hop, outcome]);
    return outcome && outcome.status !== 'fail';
  });
  return { goesOn, steps, stop: { scrape, steps, targets: [], addresses: [], drops: [] } };
}

function followHops(scrape: ScrapeContext): Followed {
  const { goesOn, steps, stop } = start(scrape, SHARED_HOPS);
  if (!goesOn) return stop;
  // Only a pod's labels are known, so no other route can be relabeled.
  const routes = scrape.routes.filter(leadsToPod);
  if (!routes.length) return stop;
  const gap = versionGap(scrape, 'relabel');
  const { outcome, survivors, drops } = gap ? { outcome: gap, survivors: [], drops: [] } : relabel(scrape, routes);
  steps.push(['relabel', outcome]);
  if (outcome.status === 'fail') {
    return { ...stop, targets: survivors.map(({ target }) => ({ target, steps: [['relabel', outcome]] })) };
  }

  const targets = survivors.map(({ target, outcome }) => followTarget(scrape, target, [['relabel', outcome]]));
  // A target that may be dropped cannot bring the scrape down, unless the scrape is down without it too.
  const allFail = targets.every((target) => hasFailed(target.steps));
  return {
    ...stop,
    targets: targets.map((target, i) => (survivors[i]?.doubt && !allFail ? withOutcomes(target, softened) : target)),
    drops: [...drops, ...gather(survivors, ({ doubt }) => doubt && [doubt])],
  };
}

function followList(written: ScrapeContext): Followed {
  const located = destinationsOf(written);
  const kept = located.filter((one) => 'target' in one);
  const { goesOn, steps, stop } = start(reaching(written, kept), HOPS_OF_LIST);
  if (!goesOn) return stop;
  const { scrape } = stop;
  const gap = versionGap(scrape, 'relabel');
  if (gap || !kept.length)
    return { ...stop, steps: [...steps, ['relabel', gap ?? allDropped(scrape, located[0] as Loss)]] };

  return { ...stop, ...followListed(scrape, kept, (dialling, target) => followTarget(dialling, target, [])) };
}

/** Appends the remaining hops to `steps`. They apply only to a route that ends at a pod. */
function followTarget(scrape: ScrapeContext, target: Target, steps: Step[]): FollowedTarget {
  const workloads = [(target as PodTarget).route.workload];
  const passes: Passes = (hop, found) => {
    if (!found) return false;
    const outcome = unlessUnseen(scrape, found, hop, workloads);
    const gap = versionGap(scrape, hop);
    steps.push([hop, gap ? assuming(gap, outcome.assumptions ?? []) : outcome]);
    return !!gap || outcome.status !== 'fail';
  };
  const listener = leadsToPod(target.route) ? hopsToPod(scrape, target as PodTarget, passes) : undefined;
  return { target, listener, steps };
}

function hopsToPod(scrape: ScrapeContext, target: PodTarget, passes: Passes): Listener | undefined {
  const { outcome: admitted, meshRole } = network(scrape, target);
  if (!passes('network', admitted) || meshRole === 'fetches-metrics') return undefined;
  if (meshRole === 'is-target') {
    passes('listen', FOR_PROXY);
    return undefined;
  }
  const { outcome, listener } = listen(scrape, target);
  // Where a mesh's proxy answers in place of the program, what the program serves does not count.
  const server = meshRole === 'ends-tls' ? undefined : listener;
  const isConnected = passes('listen', outcome) && passes('tls', tls(scrape, target, server));
  if (isConnected && server) passes('auth', auth(scrape, target, server));
  return listener;
}

/** The targets that were followed to pods, and then the addresses that were not. */
export function allTargetsOf({ targets, addresses }: Followed): (FollowedTarget | FollowedAddress)[] {
  return [...targets, ...addresses];
}

/** Every step of the scrape and of its targets. */
export function stepsOf(followed: Followed): Step[] {
  return [...followed.steps, ...gather(allTargetsOf(followed), (target) => target.steps)];
}

/** The same scrape with a doubt at its first hop, and with each of its problems turned into `unknown`. */
export function inDoubt(followed: Followed, doubt: Outcome): Followed {
  const soft = rejudged(followed, softened);
  return { ...soft, steps: [['accept', doubt], ...soft.steps] };
}

/** Applies `judge` to the outcome of every step of the scrape and of its targets. */
export function rejudged(followed: Followed, judge: (outcome: Outcome) => Outcome): Followed {
  const targets = followed.targets.map((target) => withOutcomes(target, judge));
  const addresses = followed.addresses.map((address) => withOutcomes(address, judge));
  return { ...withOutcomes(followed, judge), targets, addresses };
}
