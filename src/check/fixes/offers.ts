/**
 * Chooses the remedy that each finding is offered: the first that makes it go, and makes no scrape worse.
 *
 * A trial for each would take time with the square of the input. So all are tried at once, and again without those
 * that failed. The safe ones are tried first, so that none of them holds only thanks to an unsafe one.
 */

import { append, cached, gather, unique } from '../../util/collections';
import { type Cause, isSuppressed, type Resolution } from '../report/findings';
import { ChangedFields, changesOf, type Proposal, reportedPatchesOf } from './changes';
import { type Review, review, type Setback } from './review';
import { evidentRisksOf } from './risks';
import type { Baseline } from './trial';

/** What is undecided after so many gets no patch. `fix` comes back to it, once the other patches are in. */
const MOST_TRIALS = 12;
type Stage = 'safe' | 'unsafe';

const NOTHING_TRIED: Review = { setbacks: [], risks: new Map() };

export class Offers {
  /** Those that hold, also when all are made together. */
  readonly sound: Proposal[] = [];
  readonly resolutions = new Map<Cause, Resolution>();
  private readonly risks = new Map<Proposal, string[]>();
  /** For each undecided finding, the proposals that have not failed. */
  private readonly queues = new Map<Cause, Proposal[]>();
  /** The findings that sit out until a trial has gone well. */
  private readonly excused = new Set<Cause>();

  constructor(
    private readonly baseline: Baseline,
    causes: readonly Cause[],
  ) {
    const { directives } = baseline.index.cluster;
    const proposals = gather(causes, (cause) => (isSuppressed(cause, directives) ? [] : this.effectiveFor(cause)));
    for (const proposal of proposals) this.addRisks(proposal, evidentRisksOf(proposal));
    this.decide(proposals, 'safe');
    this.decide(proposals, 'unsafe');
  }

  private effectiveFor(cause: Cause): Proposal[] {
    const proposals = proposalsFor(cause);
    const effective = proposals.filter(({ changes }) => changes.length);
    // What is so already cannot be the advice.
    if (!effective.length && proposals[0]?.remedy.edits.length)
      this.resolutions.set(cause, { fix: cause.problem.choices });
    return effective;
  }

  private addRisks(proposal: Proposal, risks: readonly string[]): void {
    if (risks.length) this.risks.set(proposal, unique([...(this.risks.get(proposal) ?? []), ...risks]));
  }

  private decide(proposals: readonly Proposal[], stage: Stage): void {
    const decided = new Set(this.sound.map(({ cause }) => cause));
    this.queues.clear();
    this.excused.clear();
    for (const one of proposals) {
      if (!decided.has(one.cause) && this.risks.has(one) === (stage === 'unsafe')) append(this.queues, one.cause, one);
    }
    for (let trials = 0; trials < MOST_TRIALS; trials++) {
      const batch = this.nextBatch();
      if (!batch.length && !this.excused.size) break;
      this.tryOut(batch, stage);
    }
  }

  private tryOut(batch: readonly Proposal[], stage: Stage): void {
    const { setbacks, risks } = batch.length ? review(this.baseline, batch, this.sound) : NOTHING_TRIED;
    for (const [proposal, found] of risks) this.addRisks(proposal, found);
    const postponed = stage === 'safe' ? batch.filter((one) => this.risks.has(one)) : [];
    if (postponed.length) for (const { cause } of postponed) this.queues.get(cause)?.shift();
    else if (setbacks.length) this.blame(setbacks, batch);
    else this.accept(batch);
  }

  private nextBatch(): Proposal[] {
    const fields = new ChangedFields();
    for (const { changes } of this.sound) fields.tryAdd(changes);
    const next = gather([...this.queues], ([cause, queue]) => (this.excused.has(cause) ? [] : queue.slice(0, 1)));
    return next.filter(({ changes }) => fields.tryAdd(changes));
  }

  private accept(batch: readonly Proposal[]): void {
    this.excused.clear();
    for (const proposal of batch) {
      const { cause, remedy, changes } = proposal;
      this.sound.push(proposal);
      this.queues.delete(cause);
      const risks = this.risks.get(proposal);
      const risk = risks && `it ${risks.join(', and ')}`;
      this.resolutions.set(cause, { fix: remedy.text, patches: reportedPatchesOf(changes), risk });
    }
  }

  /** A lone suspect is guilty. Of several, the later half is excused from the next trial, to tell them apart. */
  private blame(setbacks: readonly Setback[], batch: readonly Proposal[]): void {
    const guilty = new Set<Proposal>();
    for (const { suspects, text } of setbacks) {
      const [proposal] = suspects;
      if (!proposal || suspects.length > 1 || guilty.has(proposal)) continue;
      const { cause, remedy } = proposal;
      guilty.add(proposal);
      this.queues.get(cause)?.shift();
      cached(this.resolutions, cause, () => ({ fix: `${cause.problem.choices}; to ${remedy.text} ${text}` }));
    }
    // All groups go by one order, or two suspects could each be excused for the other.
    const positions = new Map(batch.map((proposal, i) => [proposal, i]));
    for (const suspects of new Set(setbacks.map((setback) => setback.suspects))) {
      if (suspects.some((one) => guilty.has(one))) continue;
      const inOrder = suspects.toSorted((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0));
      for (const { cause } of inOrder.slice(Math.ceil(suspects.length / 2))) this.excused.add(cause);
    }
  }
}

function proposalsFor(cause: Cause): Proposal[] {
  const { problem, at, severity, scrapes } = cause;
  if (!problem.remedies.length || !at || !scrapes.size) return [];
  return problem.remedies
    .filter(({ isHarmless }) => severity === 'error' || isHarmless)
    .map((remedy) => ({ cause, remedy, changes: changesOf(remedy, at.entry) }));
}
