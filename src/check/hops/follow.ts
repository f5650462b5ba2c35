/** Takes one scrape through the hops that apply to it. */

import { leadsToPod, type Route } from '../../cluster/routes';
import type { Listener } from '../../pods/listener';
import { gather } from '../../util/collections';
import { assuming, type Outcome, softened } from '../results/outcome';
import type { Hop } from '../results/report';
import type { ScrapeContext } from '../scrape/scrape-context';
import type { PodTarget, Target, TargetTo } from '../scrape/target';
import { accept } from './accept/accept';
import { auth } from './auth/auth';
import { discover } from './discover/discover';
import { unlessDoubted } from './doubts';
import { listen } from './listen/listen';
import { match } from './match/match';
import { FOR_PROXY, network } from './network/network';
import { port } from './port/port';
import { type Drop, relabel, type Survivor } from './relabel/relabel';
import { namingOldPods } from './rollouts';
import { select } from './select/select';
import { tls } from './tls/tls';
import { versionGap } from './versions';

export type Step = readonly [Hop, Outcome];

export interface FollowedTarget {
  readonly target: Target;
  readonly listener?: Listener;
  /** The hops from `relabel` on, as far as the target got. */
  readonly steps: readonly Step[];
}

export interface Followed {
  readonly scrape: ScrapeContext;
  /** The hops that all targets share. */
  readonly steps: readonly Step[];
  readonly targets: readonly FollowedTarget[];
  /** The routes that relabeling drops, or may drop. */
  readonly drops: readonly Drop[];
}

/** The hops that find a scrape's routes. If a hop gives no outcome, it and the later hops are skipped. */
const SHARED_HOPS: readonly [Hop, (scrape: ScrapeContext) => Outcome | undefined][] = [
  ['accept', accept],
  ['select', select],
  ['discover', discover],
  ['match', match],
  ['port', port],
];

/** Records the outcome of a hop, and says whether the target gets past it. A hop with no outcome is skipped. */
type Passes = (hop: Hop, outcome: Outcome | undefined) => boolean;

/** Takes a target through the hops after `relabel`, and gives the listener that it found. */
type TargetHops<T> = (scrape: ScrapeContext, target: T, passes: Passes) => Listener | undefined;

/** Where a target's route leads decides which hops apply. No hop can follow a route to a host that is no pod. */
const TARGET_HOPS: { readonly [To in Route['leadsTo']]?: TargetHops<TargetTo<To>> } = { pod: hopsToPod };

export const hasFailed = (steps: readonly Step[]) => steps.some((step) => step[1].status === 'fail');

export function follow(scrape: ScrapeContext): Followed {
  const followed = followHops(scrape);
  const hasProblem = ({ steps }: Followed | FollowedTarget) => steps.some((step) => step[1].problem);
  if (!hasProblem(followed) && !followed.targets.some(hasProblem)) return followed;
  const doubted = rejudged(followed, (outcome) => unlessDoubted(scrape, outcome));
  return { ...doubted, targets: namingOldPods(scrape.index, doubted.targets) };
}

function followHops(scrape: ScrapeContext): Followed {
  const steps: Step[] = [];
  const stop = { scrape, steps, targets: [], drops: [] };
  for (const [hop, run] of SHARED_HOPS) {
    const outcome = versionGap(scrape, hop) ?? run(scrape);
    if (outcome) steps.push([hop, outcome]);
    if (!outcome || outcome.status === 'fail') return stop;
  }
  // Only a pod's labels are known, so no other route can be relabeled.
  const routes = scrape.routes.filter(leadsToPod);
  if (!routes.length) return stop;
  const gap = versionGap(scrape, 'relabel');
  const { outcome, survivors, drops } = gap ? { outcome: gap, survivors: [], drops: [] } : relabel(scrape, routes);
  steps.push(['relabel', outcome]);
  if (outcome.status === 'fail') {
    return { ...stop, targets: survivors.map(({ target }) => ({ target, steps: [['relabel', outcome]] })) };
  }

  const targets = survivors.map((survivor) => followTarget(scrape, survivor));
  // A target that may be dropped cannot bring the scrape down, unless the scrape is down without it too.
  const allFail = targets.every((target) => hasFailed(target.steps));
  return {
    scrape,
    steps,
    targets: targets.map((target, i) => (survivors[i]?.doubt && !allFail ? withOutcomes(target, softened) : target)),
    drops: [...drops, ...gather(survivors, ({ doubt }) => doubt && [doubt])],
  };
}

function followTarget(scrape: ScrapeContext, { target, outcome: relabeled }: Survivor): FollowedTarget {
  const steps: Step[] = [['relabel', relabeled]];
  const passes: Passes = (hop, outcome) => {
    if (!outcome) return false;
    const gap = versionGap(scrape, hop);
    steps.push([hop, gap ? assuming(gap, outcome.assumptions ?? []) : outcome]);
    return !!gap || outcome.status !== 'fail';
  };
  const hops = TARGET_HOPS[target.route.leadsTo] as TargetHops<Target> | undefined;
  return { target, listener: hops?.(scrape, target, passes), steps };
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

/** Every step of the scrape and of its targets. */
export function stepsOf({ steps, targets }: Followed): Step[] {
  return [...steps, ...gather(targets, (target) => target.steps)];
}

/** The same scrape with a doubt at its first hop, and with each of its problems turned into `unknown`. */
export function inDoubt(followed: Followed, doubt: Outcome): Followed {
  const soft = rejudged(followed, softened);
  return { ...soft, steps: [['accept', doubt], ...soft.steps] };
}

type Judge = (outcome: Outcome) => Outcome;

/** The same scrape, with another outcome for each of its steps and of its targets' steps. */
function rejudged(followed: Followed, judge: Judge): Followed {
  return { ...withOutcomes(followed, judge), targets: followed.targets.map((target) => withOutcomes(target, judge)) };
}

function withOutcomes<T extends { readonly steps: readonly Step[] }>(followed: T, judge: Judge): T {
  return { ...followed, steps: followed.steps.map(([hop, outcome]): Step => [hop, judge(outcome)]) };
}
