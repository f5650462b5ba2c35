/**
 * Chooses the remedy that each finding is offered: the first that makes it go, and makes no scrape worse.
 *
 * A trial for each would take time with the square of the input. So all are tried at once, and again without those
 * that failed.
 */

import { cached, gather } from '../../util/collections';
import { type Cause, isSuppressed, type Resolution } from '../report/findings';
import { ChangedFields, changesOf, patchOf } from './changes';
import { type Proposal, type Setback, setbacksOf } from './review';
import type { Baseline } from './trial';

/** What is undecided after so many gets no patch. `fix` comes back to it, once the other patches are in. */
const MOST_TRIALS = 12;

export class Offers {
  /** Those that hold, also when all are made together. */
  readonly sound: Proposal[] = [];
  readonly resolutions = new Map<Cause, Resolution>();
  /** For each undecided finding, the proposals that have not failed. */
  private readonly queues = new Map<Cause, Proposal[]>();
  /** The findings that sit out until a trial has gone well. */
  private readonly excused = new Set<Cause>();

  constructor(baseline: Baseline, causes: readonly Cause[]) {
    const { directives } = baseline.index.cluster;
    for (const cause of causes) if (!isSuppressed(cause, directives)) this.enqueue(cause);
    for (let trials = 0; trials < MOST_TRIALS; trials++) {
      const batch = this.nextBatch();
      if (!batch.length && !this.excused.size) break;
      const setbacks = batch.length ? setbacksOf(baseline, batch, this.sound) : [];
      if (setbacks.length) this.blame(setbacks, batch);
      else this.accept(batch);
    }
  }

  private enqueue(cause: Cause): void {
    const proposals = proposalsFor(cause);
    const effective = proposals.filter(({ changes }) => changes.length);
    if (effective.length) this.queues.set(cause, effective);
    // What is so already cannot be the advice.
    else if (proposals[0]?.remedy.edits.length)
      this.resolutions.set(cause, { fix: cause.problem.choices, patches: [] });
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
      this.resolutions.set(cause, { fix: remedy.text, patches: structuredClone(changes.map(patchOf)) });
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
      cached(this.resolutions, cause, () => ({
        fix: `${cause.problem.choices}; to ${remedy.text} ${text}`,
        patches: [],
      }));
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
