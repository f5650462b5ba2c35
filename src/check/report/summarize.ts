import { type Followed, hasFailed, type Step } from '../follow';
import { type Findings, presentable } from './findings';
import {
  HOPS,
  type Hop,
  type HopStatus,
  type ScrapeResult,
  type TargetResult,
  type UnknownHop,
  type Verdict,
} from './report';

const HOP_RANK = { skipped: 0, pass: 1, unknown: 2, fail: 3 };
const VERDICT_RANK = { up: 0, unknown: 1, down: 2 };
const UNREACHED = Object.fromEntries(HOPS.map((hop) => [hop, 'skipped'])) as Record<Hop, HopStatus>;

function verdictOf(steps: readonly Step[]): Verdict {
  if (hasFailed(steps)) return 'down';
  return steps.some((step) => step[1].status === 'unknown') || steps.at(-1)?.[0] !== 'auth' ? 'unknown' : 'up';
}

/** The report's view of a followed scrape. Its problems go to `findings`. */
export function summarize({ scrape, steps, targets }: Followed, position: number, findings: Findings): ScrapeResult {
  const hops = { ...UNREACHED };
  const unknowns = new Map<string, UnknownHop>();
  const record = ([hop, { status, problem, at, reason = '', settle }]: Step) => {
    if (HOP_RANK[status] > HOP_RANK[hops[hop]]) hops[hop] = status;
    if (problem) findings.add(status === 'fail' ? 'error' : 'warning', problem, at, [position], hop);
    if (status === 'unknown') unknowns.set(hop + reason, { hop, reason: presentable(reason), settle: settle ?? null });
  };
  steps.forEach(record);
  for (const target of targets) target.steps.forEach(record);

  const byUrl = new Map<string, TargetResult>();
  let verdict: Verdict = targets.length ? 'up' : verdictOf(steps);
  for (const { target, steps: own } of targets) {
    const { route, port = null, scheme } = target;
    const path = target.rawPath ?? target.path;
    const result = { workload: route.workload.id, port, scheme, path, verdict: verdictOf([...steps, ...own]) };
    const key = targets.length > 1 ? `${result.workload} ${scheme} ${port} ${path}` : '';
    if (VERDICT_RANK[result.verdict] >= VERDICT_RANK[byUrl.get(key)?.verdict ?? 'up']) byUrl.set(key, result);
    if (VERDICT_RANK[result.verdict] > VERDICT_RANK[verdict]) verdict = result.verdict;
  }
  return {
    monitor: scrape.monitor.entry.id,
    endpoint: scrape.index,
    collector: scrape.collector?.id ?? null,
    verdict,
    hops,
    assumptions: [...scrape.assumptions].map(presentable),
    unknowns: [...unknowns.values()],
    targets: [...byUrl.values()],
  };
}
