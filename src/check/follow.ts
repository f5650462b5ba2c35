/** Takes one scrape through the ten hops. */
import { accept } from './hops/accept';
import { auth } from './hops/auth';
import { discover } from './hops/discover';
import { listen } from './hops/listen';
import { match } from './hops/match';
import { network } from './hops/network';
import { port } from './hops/port';
import { relabel, type Survivor } from './hops/relabel';
import { select } from './hops/select';
import { tls } from './hops/tls';
import { type Outcome, suspect } from './outcome';
import type { Listener } from './process/listener';
import type { Hop } from './report';
import type { PodTarget, Scrape, Target } from './scrape';

export type Step = readonly [Hop, Outcome];

export interface FollowedTarget {
  readonly target: Target;
  readonly listener?: Listener;
  /** From `relabel` on, as far as it got. */
  readonly steps: readonly Step[];
}

export interface Followed {
  readonly scrape: Scrape;
  /** The hops that all targets share. */
  readonly steps: readonly Step[];
  readonly targets: readonly FollowedTarget[];
}

const SHARED = Object.entries({ accept, select, discover, match, port }) as [
  Hop,
  (scrape: Scrape) => Outcome | undefined,
][];

export const hasFailed = (steps: readonly Step[]) => steps.some((step) => step[1].status === 'fail');

export function follow(scrape: Scrape): Followed {
  const steps: Step[] = [];
  for (const [hop, run] of SHARED) {
    const outcome = run(scrape);
    if (outcome) steps.push([hop, outcome]);
    if (!outcome || outcome.status === 'fail') return { scrape, steps, targets: [] };
  }
  if (!scrape.routes.length) return { scrape, steps, targets: [] };
  const { outcome, survivors } = relabel(scrape);
  steps.push(['relabel', outcome]);
  if (outcome.status === 'fail') return { scrape, steps, targets: [] };

  const targets = survivors.map((survivor) => followTarget(scrape, survivor));
  // A target that may be dropped cannot bring the scrape down, unless the scrape is down without it too.
  const allFail = targets.every((target) => hasFailed(target.steps));
  return {
    scrape,
    steps,
    targets: targets.map((target, i) => (survivors[i]?.mayBeDropped && !allFail ? softened(target) : target)),
  };
}

function followTarget(scrape: Scrape, { target, outcome, isFollowable }: Survivor): FollowedTarget {
  const steps: Step[] = [['relabel', outcome]];
  const passes = (hop: Hop, result: Outcome) => steps.push([hop, result]) && result.status !== 'fail';
  const pod = target as PodTarget;
  if (!isFollowable || !passes('network', network(scrape, pod))) return { target, steps };
  const { outcome: listening, listener } = listen(scrape, pod);
  if (passes('listen', listening) && listener && passes('tls', tls(scrape, pod, listener)))
    passes('auth', auth(scrape, pod, listener));
  return { target, listener, steps };
}

function softened(target: FollowedTarget): FollowedTarget {
  const soften = ([hop, outcome]: Step): Step => [
    hop,
    outcome.problem && outcome.at ? suspect(outcome.problem, outcome.at) : outcome,
  ];
  return { ...target, steps: target.steps.map(soften) };
}
