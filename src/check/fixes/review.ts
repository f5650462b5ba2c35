/** Reads from a trial which of the remedies in it do not hold. */

import { append, gather, unique } from '../../util/collections';
import type { Remedy } from '../remedies/remedy';
import { type Cause, placeKeyOf } from '../report/findings';
import type { ScrapeRecord } from '../report/scrape-record';
import type { Change } from './changes';
import { Comparison } from './comparison';
import { type Baseline, hasWideEffect, Trial } from './trial';

/** One remedy for one finding. */
export interface Proposal {
  readonly cause: Cause;
  readonly remedy: Remedy;
  readonly changes: readonly Change[];
}

/** Something that went wrong in a trial, and the proposals of which one or more did it. */
export interface Setback {
  readonly suspects: readonly Proposal[];
  /** It completes "to make this change ...". */
  readonly text: string;
}

/** Tries the proposals together with those that are already known to hold. */
export function setbacksOf(baseline: Baseline, proposals: readonly Proposal[], sound: readonly Proposal[]): Setback[] {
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

  const futile = proposals.filter((one) =>
    isFutile(
      one,
      left,
      gather(scrapesOf(one), (scrape) => comparison.successorsOf(scrape)),
    ),
  );
  const doubled = gather(all, (one): Setback[] | undefined => {
    const twins = one.remedy.isRedirection ? comparison.twinsOf(scrapesOf(one)) : undefined;
    const suspects = unique(gather(twins ?? [], (scrape) => suspectsAround(scrape, true)));
    return twins && suspects.length ? [{ suspects, text: `would repeat the scrape of ${showScrape(twins[1])}` }] : [];
  });
  const worse = baseline.records.filter((one) => trial.followed.has(one.result.monitor) && comparison.isWorse(one));
  return [
    ...futile.map((one) => ({ suspects: [one], text: 'is not enough' })),
    ...worse.map((scrape) => ({ suspects: suspectsAround(scrape), text: `would harm ${showScrape(scrape)}` })),
    ...doubled,
  ];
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
    const edited = proposal.changes.flatMap((change) => ('operations' in change ? change.entry : []));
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
