/** Finds the remedies of a trial that fail: they leave their finding, or harm or repeat another scrape. */

import { actionOf } from '../../prometheus/relabel';
import { append, gather, unique } from '../../util/collections';
import { placeKeyOf } from '../report/findings';
import { HOPS, type Hop, type ScrapeResult, type Verdict } from '../results/report';
import { type Drawback, type Proposal, showEndpoint, type Trial, type TriedScrape } from './trial';

/** A remedy's first failure is the one that is reported, so those that tell the user most come first. */
export function failuresIn(trial: Trial): Drawback[] {
  return [...harmedScrapes(trial), ...repeatedScrapes(trial), ...futileRemedies(trial)];
}

function futileRemedies(trial: Trial): Drawback[] {
  const left = new Set(gather(trial.findings.causes(), (cause) => [cause.key, placeKeyOf(cause)]));
  // A grant for one namespace or workload may bring out the same rule, at the same place, for the next.
  const isFutile = ({ cause, remedy }: Proposal) => left.has(remedy.creates ? cause.key : placeKeyOf(cause));
  return trial.proposals.filter(isFutile).map((proposal) => ({ suspects: [proposal], text: '' }));
}

function harmedScrapes(trial: Trial): Drawback[] {
  return gather(trial.before, (scrape) => {
    const successors = trial.successorsOf([scrape]);
    if (successors.length && !successors.some(({ result }) => isWorse(result, scrape.result))) return undefined;
    const endpoint = showEndpoint(scrape.result);
    const text =
      scrape.result.verdict === 'down'
        ? `other targets of ${endpoint} need the present settings, so first give those targets a monitor of their own`
        : `then check again, because the change may break ${endpoint}`;
    return [{ suspects: trial.suspectsOf(scrape), text }];
  });
}

const RANK: Readonly<Record<Verdict, number>> = { down: 0, unknown: 1, up: 2 };

/** A scrape that is down may well fail at another hop next, but must keep the targets that work. */
function isWorse(after: ScrapeResult, before: ScrapeResult): boolean {
  if (RANK[after.verdict] < RANK[before.verdict]) return true;
  const isLost = (hop: Hop) => before.hops[hop] === 'pass' && after.hops[hop] !== 'pass';
  if (before.verdict !== 'down' && HOPS.some(isLost)) return true;
  const best = new Map<string, number>();
  for (const { workload, verdict } of after.targets)
    best.set(workload, Math.max(RANK[verdict], best.get(workload) ?? 0));
  return before.targets.some(({ workload, verdict }) => RANK[verdict] > (best.get(workload) ?? 0));
}

/** A redirected scrape may now store the same series as that of another endpoint. */
function repeatedScrapes(trial: Trial): Drawback[] {
  const redirections = [...trial.accepted, ...trial.proposals].filter(({ remedy }) => remedy.isRedirection);
  if (!redirections.length) return [];
  const bySeries = new Map<string, TriedScrape[]>();
  for (const scrape of trial.after) for (const key of seriesKeysOf(scrape)) append(bySeries, key, scrape);

  // One scrape may have a proposal for each of its targets, and all of those would find the same repeat.
  const byScrapes = new Map(redirections.map((proposal) => [[...proposal.cause.scrapes].join(), proposal]));
  return gather([...byScrapes.values()], (proposal) => {
    const before = trial.scrapesFor(proposal);
    const endpoints = new Set(before.map(({ result }) => showEndpoint(result)));
    for (const scrape of trial.successorsOf(before)) {
      const [other] = seriesKeysOf(scrape).flatMap(
        (key) => bySeries.get(key)?.find(({ result }) => !endpoints.has(showEndpoint(result))) ?? [],
      );
      if (!other) continue;
      const suspects = unique([...trial.redirectionsOf(scrape), ...trial.redirectionsOf(other)]);
      const ports = unique(other.result.targets.map(({ port }) => port)).join(', ');
      const text = `remove this endpoint or point it at other metrics, because ${showEndpoint(other.result)} already scrapes port ${ports} of the pods`;
      return [{ suspects, text, replacesChoices: true }];
    }
    return undefined;
  });
}

/** A key for each target, which is the same for scrapes that store the same series. */
function seriesKeysOf({ result: { collector, targets }, endpoint }: TriedScrape): string[] {
  const { params, seriesRules, prober, targetGroups, targetRules } = endpoint;
  // One prober serves many jobs, each with targets of its own.
  if (prober || (targetGroups && targetRules?.length)) return [];
  // Monitors that each keep some series, as those of tenants do, share a target on purpose.
  const kept = seriesRules?.filter((rule) => actionOf(rule) === 'keep') ?? [];
  return targets.map(({ workload, port, path }) => JSON.stringify([collector, workload, port, path, params, kept]));
}
