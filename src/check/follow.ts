/** Takes one scrape through the ten hops. */

import { versionGap } from './collection/version-gaps';
import { accept } from './hops/accept';
import { auth } from './hops/auth';
import { discover } from './hops/discover';
import { listen } from './hops/listen';
import { match } from './hops/match';
import { network } from './hops/network';
import { port } from './hops/port';
import { type Drop, relabel, type Survivor } from './hops/relabel';
import { select } from './hops/select';
import { tls, tlsFiles } from './hops/tls';
import type { Listener } from './listeners/listener';
import { type Outcome, suspect } from './outcome';
import type { Hop } from './report/report';
import type { PodTarget, Scrape, Target } from './scrape-context';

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
  /** The routes that relabeling drops, or may, beside those targets. */
  readonly drops: readonly Drop[];
}

const SHARED = Object.entries({ accept, select, discover, match, port }) as [
  Hop,
  (scrape: Scrape) => Outcome | undefined,
][];

export const hasFailed = (steps: readonly Step[]) => steps.some((step) => step[1].status === 'fail');

export function follow(scrape: Scrape): Followed {
  const steps: Step[] = [];
  const stop = { scrape, steps, targets: [], drops: [] };
  for (const [hop, run] of SHARED) {
    const outcome = versionGap(scrape, hop) ?? run(scrape);
    if (outcome) steps.push([hop, outcome]);
    if (!outcome || outcome.status === 'fail') return stop;
  }
  if (!scrape.routes.length) return stop;
  const gap = versionGap(scrape, 'relabel');
  const { outcome, survivors, drops } = gap ? { outcome: gap, survivors: [], drops: [] } : relabel(scrape);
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
    targets: targets.map((target, i) => (survivors[i]?.doubt && !allFail ? softened(target) : target)),
    drops: [...drops, ...survivors.flatMap(({ doubt }) => doubt ?? [])],
  };
}

function followTarget(scrape: Scrape, { target, outcome, isFollowable }: Survivor): FollowedTarget {
  const steps: Step[] = [['relabel', outcome]];
  const take = (hop: Hop, result: Outcome) => {
    const taken = versionGap(scrape, hop) ?? result;
    steps.push([hop, taken]);
    return taken.status !== 'fail';
  };
  const pod = target as PodTarget;
  if (!isFollowable || !take('network', network(scrape, pod))) return { target, steps };
  const { outcome: listening, listener } = listen(scrape, pod);
  if (!take('listen', listening)) return { target, listener, steps };

  if (!listener) {
    // A file that the collector lacks fails the scrape, whatever listens.
    const files = tlsFiles(scrape);
    if (files.status === 'fail') take('tls', files);
  } else if (take('tls', tls(scrape, pod, listener))) {
    take('auth', auth(scrape, pod, listener));
  }
  return { target, listener, steps };
}

/** The same scrape with a doubt at its first hop, and no failure that the doubt could undo. */
export function inDoubt(followed: Followed, doubt: Outcome): Followed {
  const steps = [['accept', doubt] as const, ...softened(followed).steps];
  return { ...followed, steps, targets: followed.targets.map(softened) };
}

function softened<T extends { readonly steps: readonly Step[] }>(taken: T): T {
  const soften = ([hop, outcome]: Step): Step => [
    hop,
    outcome.problem && outcome.at ? suspect(outcome.problem, outcome.at) : outcome,
  ];
  return { ...taken, steps: taken.steps.map(soften) };
}
