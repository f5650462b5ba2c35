/** Reads from a trial which of the remedies in it do not hold, and what the others put at risk. */

import { append, gather, unique } from '../../util/collections';
import { placeKeyOf } from '../report/findings';
import type { ScrapeRecord } from '../report/scrape-record';
import { editedBy, type Proposal } from './changes';
import { Comparison } from './comparison';
import { type Exposure, exposureOnConnecting, exposureToNewPods } from './exposures';
import { AccessComparison } from './risks';
import { type Baseline, hasWideEffect, Trial } from './trial';

/** Something that went wrong in a trial, and the proposals of which one or more did it. */
export interface Setback {
  readonly suspects: readonly Proposal[];
  /** It completes "to make this change ...". */
  readonly text: string;
}

export interface Review {
  readonly setbacks: readonly Setback[];
  /** The risks that only the trial shows. */
  readonly risks: ReadonlyMap<Proposal, readonly string[]>;
}

/** Tries the proposals together with those that are already known to hold. */
export function review(baseline: Baseline, proposals: readonly Proposal[], sound: readonly Proposal[]): Review {
  const all = [...sound, ...proposals];
  const scrapesOf = ({ cause }: Proposal) => [...cause.scrapes].map((i) => baseline.records[i] as ScrapeRecord);
  const trial = new Trial(
    baseline,
    gather(all, ({ changes }) => changes),
    gather(all, scrapesOf),
  );
  const comparison = new Comparison(trial.records);
  const left = new Set(gather(trial.findings.causes(), (cause) => [cause.key, placeKeyOf(cause)]));
  const suspectsAround = suspectFinder(trial, proposals);
  const successorsOf = (proposal: Proposal) => gather(scrapesOf(proposal), (one) => comparison.successorsOf(one));

  const futile = proposals.filter((one) => isFutile(one, left, successorsOf(one)));
  const doubled = gather(all, (one) =>
    one.remedy.isRedirection ? repeats(comparison.twinsOf(scrapesOf(one)), suspectsAround) : [],
  );
  const followed = baseline.records.filter((one) => trial.followed.has(one.result.monitor));
  const worse = followed.filter((one) => comparison.isWorse(one));
  const exposures = [
    ...gather(proposals, (one) => blame([one], successorsOf(one), (after) => exposureOnConnecting(one.cause, after))),
    ...gather(followed, (one) =>
      blame(suspectsAround(one, true), comparison.successorsOf(one), (after) => exposureToNewPods(one, after)),
    ),
  ];

  const access = new AccessComparison(baseline.index, trial.index);
  const risks = new Map(proposals.map((one) => [one, access.risksOf(one)]));
  for (const { suspects, risk } of exposures) for (const one of suspects) append(risks, one, risk);
  const forbidden = exposures.filter(({ isForbidden }) => isForbidden);
  const setbacks = [
    ...futile.map((one) => ({ suspects: [one], text: 'is not enough' })),
    ...worse.map((scrape) => ({ suspects: suspectsAround(scrape), text: `would harm ${showScrape(scrape)}` })),
    ...doubled,
    ...forbidden.map(({ suspects }) => ({ suspects, text: 'would send a token over plain HTTP' })),
  ];
  return { setbacks, risks };
}

/** The first exposure of these scrapes, with the proposals that may have caused it. */
function blame(
  suspects: readonly Proposal[],
  scrapes: readonly ScrapeRecord[],
  exposureOf: (scrape: ScrapeRecord) => Exposure | undefined,
) {
  const exposures = suspects.length ? scrapes.flatMap((scrape) => exposureOf(scrape) ?? []) : [];
  const exposure = exposures.find(({ isForbidden }) => isForbidden) ?? exposures[0];
  return exposure ? [{ ...exposure, suspects }] : [];
}

function repeats(
  twins: [ScrapeRecord, ScrapeRecord] | undefined,
  suspectsAround: ReturnType<typeof suspectFinder>,
): Setback[] {
  const suspects = unique(gather(twins ?? [], (scrape) => suspectsAround(scrape, true)));
  return twins && suspects.length ? [{ suspects, text: `would repeat the scrape of ${showScrape(twins[1])}` }] : [];
}

function showScrape({ result: { monitor, endpoint } }: ScrapeRecord): string {
  return `${monitor}[${endpoint}]`;
}

/** A grant for one namespace or workload may bring out the same rule, at the same place, for the next. */
function isFutile({ cause, remedy }: Proposal, left: ReadonlySet<string>, after: readonly ScrapeRecord[]): boolean {
  if (left.has(remedy.creates ? cause.key : placeKeyOf(cause))) return true;
  return !!remedy.isGuess && after.some(({ result }) => result.hops.listen !== 'pass');
}

/** The suspects of a harm to a scrape are those that edit its objects, and those whose effect is wide. */
function suspectFinder(trial: Trial, proposals: readonly Proposal[]) {
  const byEntry = new Map<string, Proposal[]>();
  const wide: Proposal[] = [];
  for (const proposal of proposals) {
    const edited = editedBy(proposal.changes);
    for (const { id } of edited) append(byEntry, id, proposal);
    if (edited.some((entry) => hasWideEffect(trial.index, entry))) wide.push(proposal);
  }
  return ({ entries }: ScrapeRecord, isRedirected = false): readonly Proposal[] => {
    const near = unique(gather(entries, ({ id }) => byEntry.get(id)));
    if (isRedirected) return near.filter(({ remedy }) => remedy.isRedirection);
    if (near.length) return wide.length ? unique([...near, ...wide]) : near;
    return wide.length ? wide : proposals;
  };
}
