/** Takes one scrape through the ten hops. */

import type { Listener } from '../../pods/listener';
import { gather } from '../../util/collections';
import { assuming, type Outcome, suspect, worst } from '../results/outcome';
import type { Hop } from '../results/report';
import type { PodTarget, ScrapeContext, Target } from '../scrape/scrape-context';
import { versionGap } from '../scrape/version-gaps';
import { accept } from './accept/accept';
import { auth } from './auth/auth';
import { discover } from './discover/discover';
import { listen } from './listen/listen';
import { match } from './match/match';
import { leadsToProxy, mergedByProxy, meshPassage } from './network/meshes';
import { network } from './network/network';
import { port } from './port/port';
import { type Drop, relabel, type Survivor } from './relabel/relabel';
import { select } from './select/select';
import { tls, tlsFiles } from './tls/tls';
import { unlessUnfilled } from './unfilled-variables';

export type Step = readonly [Hop, Outcome];

export interface FollowedTarget {
  readonly target: Target;
  readonly listener?: Listener;
  /** From `relabel` on, as far as it got. */
  readonly steps: readonly Step[];
}

export interface Followed {
  readonly scrape: ScrapeContext;
  /** The hops that all targets share. */
  readonly steps: readonly Step[];
  readonly targets: readonly FollowedTarget[];
  /** The routes that relabeling drops, or may, beside those targets. */
  readonly drops: readonly Drop[];
}

const SHARED = Object.entries({ accept, select, discover, match, port }) as [
  Hop,
  (scrape: ScrapeContext) => Outcome | undefined,
][];

export const hasFailed = (steps: readonly Step[]) => steps.some((step) => step[1].status === 'fail');

export function follow(scrape: ScrapeContext): Followed {
  const followed = followHops(scrape);
  if (!stepsOf(followed).some(([, { problem }]) => problem)) return followed;
  return rejudged(followed, ([hop, outcome]) => unlessUnfilled(scrape.index, hop, outcome));
}

function followHops(scrape: ScrapeContext): Followed {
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
    targets: targets.map((target, i) => (survivors[i]?.doubt && !allFail ? withOutcomes(target, softened) : target)),
    drops: [...drops, ...gather(survivors, ({ doubt }) => doubt && [doubt])],
  };
}

function followTarget(scrape: ScrapeContext, { target, outcome, isFollowable }: Survivor): FollowedTarget {
  const steps: Step[] = [['relabel', outcome]];
  if (!isFollowable) return { target, steps };
  const pod = target as PodTarget;
  const step = (hop: Hop, result: Outcome): Step => [hop, unlessTooOld(scrape, hop, result)];

  const merged = mergedByProxy(scrape, pod);
  if (merged) return { target, steps: [...steps, step('network', merged)] };
  const ofProxy = leadsToProxy(scrape, pod);
  const passage = ofProxy ? undefined : meshPassage(scrape, pod);
  const policed = network(scrape, pod);
  steps.push(step('network', passage ? worst([policed, passage.outcome]) : policed));
  if (hasFailed(steps)) return { target, steps };
  if (ofProxy) return { target, steps: [...steps, step('listen', ofProxy)] };
  const { outcome: listening, listener } = listen(scrape, pod);
  steps.push(step('listen', listening));
  if (hasFailed(steps)) return { target, listener, steps };
  const later = connectionSteps(scrape, pod, passage?.endsTls ? undefined : listener);
  return { target, listener, steps: [...steps, ...later] };
}

/** A file that the collector lacks fails the scrape, whatever listens. */
function connectionSteps(scrape: ScrapeContext, pod: PodTarget, server: Listener | undefined): Step[] {
  const handshake = server ? tls(scrape, pod, server) : tlsFiles(scrape);
  if (!server && handshake.status !== 'fail') return [];
  const steps: Step[] = [['tls', unlessTooOld(scrape, 'tls', handshake)]];
  if (server && !hasFailed(steps)) steps.push(['auth', unlessTooOld(scrape, 'auth', auth(scrape, pod, server))]);
  return steps;
}

function unlessTooOld(scrape: ScrapeContext, hop: Hop, outcome: Outcome): Outcome {
  const gap = versionGap(scrape, hop);
  return gap ? assuming(gap, outcome.assumptions ?? []) : outcome;
}

/** Every step of the scrape and of its targets. */
export function stepsOf({ steps, targets }: Followed): Step[] {
  return [...steps, ...gather(targets, (target) => target.steps)];
}

/** The same scrape with a doubt at its first hop, and no failure that the doubt could undo. */
export function inDoubt(followed: Followed, doubt: Outcome): Followed {
  const soft = rejudged(followed, softened);
  return { ...soft, steps: [['accept', doubt], ...soft.steps] };
}

function softened([, outcome]: Step): Outcome {
  const { problem, at, assumptions, meantFor } = outcome;
  return problem && at ? { ...suspect(problem, at), assumptions, meantFor } : outcome;
}

/** The same scrape, with another outcome for each of its steps and of its targets' steps. */
function rejudged(followed: Followed, judge: (step: Step) => Outcome): Followed {
  return { ...withOutcomes(followed, judge), targets: followed.targets.map((target) => withOutcomes(target, judge)) };
}

function withOutcomes<T extends { readonly steps: readonly Step[] }>(taken: T, judge: (step: Step) => Outcome): T {
  return { ...taken, steps: taken.steps.map((step): Step => [step[0], judge(step)]) };
}
