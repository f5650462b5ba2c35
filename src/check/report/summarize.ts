/** Reduces a followed scrape to its result in the report. */

import type { Entry } from '../../cluster/entry';
import { gather, unique } from '../../util/collections';
import { withoutQuotedCredentials } from '../../util/masking';
import { allTargetsOf, type Followed, stepsOf } from '../hops/follow';
import { hasFailed, type Step } from '../results/outcome';
import {
  type Hop,
  NO_HOP_REACHED,
  type ScrapeResult,
  type TargetResult,
  type UnknownHop,
  type Verdict,
} from '../results/report';
import type { ScrapeContext } from '../scrape/scrape-context';
import { acceptedBecause, type Findings, presentable } from './findings';

/** What is kept of a scrape once it has been followed. The rest is dropped to save memory. */
export interface ScrapeRecord {
  readonly result: ScrapeResult;
  /** Its monitor, Services and workloads. */
  readonly entries: readonly Entry[];
}

export function entriesOf({ job, reach }: ScrapeContext): Entry[] {
  return [job.source, ...reach.services, ...reach.workloads.map(({ entry }) => entry)];
}

const HOP_RANK = { skipped: 0, pass: 1, unknown: 2, fail: 3 };
const VERDICT_RANK = { up: 0, unknown: 1, down: 2 };

function verdictOf(steps: readonly Step[]): Verdict {
  if (hasFailed(steps)) return 'down';
  return steps.some((step) => step[1].status === 'unknown') || steps.at(-1)?.[0] !== 'auth' ? 'unknown' : 'up';
}

/** Every target was followed as far as its program, and only that program's behaviour is unconfirmed. */
function isWired(followed: Followed, steps: readonly Step[]): boolean {
  const targets = allTargetsOf(followed);
  const reachesProgram = (target: (typeof targets)[number]) => target.steps.some(([hop]) => hop === 'listen');
  const isSound = ([, { status, isUnconfirmed }]: Step) => status === 'pass' || isUnconfirmed;
  return targets.length > 0 && targets.every(reachesProgram) && steps.every(isSound);
}

/** The report's view of a followed scrape. Its problems go to `findings`. */
export function summarize(followed: Followed, position: number, findings: Findings): ScrapeResult {
  const { scrape, steps } = followed;
  const hops = { ...NO_HOP_REACHED };
  const unknowns = new Map<string, UnknownHop>();
  const all = stepsOf(followed);
  for (const [hop, { status, problem, at, reason = '', settle }] of all) {
    if (HOP_RANK[status] > HOP_RANK[hops[hop]]) hops[hop] = status;
    if (problem) findings.add(status === 'fail' ? 'error' : 'warning', problem, at, [position], hop);
    if (status === 'unknown') unknowns.set(hop + reason, unknownHopOf(hop, reason, settle));
  }
  const targets = targetResultsOf(followed);
  const verdict = targets.length ? targets.map((target) => target.verdict).reduce(worse) : verdictOf(steps);
  const result: ScrapeResult = {
    monitor: scrape.job.source.id,
    endpoint: scrape.endpoint.position,
    collector: scrape.collector?.id,
    verdict,
    wired: verdict === 'unknown' && isWired(followed, all),
    hops,
    assumptions: unique(gather(all, ([, { assumptions }]) => assumptions)).map(presentable),
    unknowns: [...unknowns.values()],
    targets,
  };
  const isTakenUp = hops.accept === 'pass' && hops.select === 'pass' && hops.discover === 'pass';
  const accepted = verdict === 'unknown' && acceptedBecause(scrape.job.source, isTakenUp);
  return accepted ? { ...result, accepted } : result;
}

function unknownHopOf(hop: Hop, reason: string, settle?: string): UnknownHop {
  return { hop, reason: presentable(reason), settle: settle ? presentable(settle) : undefined };
}

/** One result for each workload and URL, with the worst verdict of the routes that lead there. */
function targetResultsOf(followed: Followed): TargetResult[] {
  const byUrl = new Map<string, TargetResult>();
  for (const one of allTargetsOf(followed)) {
    const { port, scheme, rawPath, path: plainPath } = one.target;
    const workload = 'address' in one ? presentable(one.address) : one.target.discovered.workload.id;
    const path = rawPath ?? plainPath;
    const key = `${workload} ${scheme} ${port} ${path}`;
    const verdict = worse(verdictOf([...followed.steps, ...one.steps]), byUrl.get(key)?.verdict ?? 'up');
    byUrl.set(key, { workload, port, scheme, path: withoutQuotedCredentials(path), verdict });
  }
  return [...byUrl.values()];
}

function worse(a: Verdict, b: Verdict): Verdict {
  return VERDICT_RANK[b] > VERDICT_RANK[a] ? b : a;
}
