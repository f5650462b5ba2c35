/**
 * Chooses the remedy that each finding is offered: the first that removes the finding, and makes no scrape worse.
 *
 * A trial for each remedy would take time with the square of the input. So all are tried at once, and again without those
 * that failed. The safe ones are tried first, so that none of them works only thanks to an unsafe one.
 */

import { theOnly } from '../../cluster/remedy';
import { append, cached, gather } from '../../util/collections';
import { type Cause, isSuppressed, type Resolution } from '../report/findings';
import { ChangedFields, changesOf, reportedPatchesOf } from './changes';
import { failuresIn } from './failures';
import { evidentRisksOf, risksIn } from './risks';
import { type Baseline, type Drawback, type Proposal, Trial } from './trial';

/** A finding that is undecided after this many trials gets no patch. `fix` comes back to it, once the others are in. */
const MOST_TRIALS = 12;

export class Offers {
  /** The proposals that work, also when all are made together. */
  readonly accepted: Proposal[] = [];
  readonly resolutions = new Map<Cause, Resolution>();
  /** For each undecided finding, the proposals that have not failed. */
  private readonly queues = new Map<Cause, Proposal[]>();
  /** The findings that are left out of the trials until one has gone well. */
  private readonly postponed = new Set<Cause>();

  /** `causes` are those of the baseline that are to be fixed. */
  constructor(
    private readonly baseline: Baseline,
    causes: readonly Cause[],
  ) {
    const proposals = gather(causes, (cause) => this.proposalsFor(cause));
    const safe = proposals.filter(({ risks }) => !risks.size);
    this.decide(safe, { allowsRisks: false });
    // A proposal that its trial showed to be unsafe has risks by now, so it gets a second turn with the unsafe ones.
    const mended = new Set(this.accepted.map(({ cause }) => cause));
    const unsafe = proposals.filter(({ cause, risks }) => risks.size && !mended.has(cause));
    this.decide(unsafe, { allowsRisks: true });
  }

  private proposalsFor(cause: Cause): Proposal[] {
    const { problem, at, severity, scrapes } = cause;
    if (!problem.remedies.length || !at || !scrapes.size) return [];
    if (isSuppressed(cause, this.baseline.index.cluster.directives)) return [];
    const remedies = problem.remedies.filter(({ isHarmless }) => severity === 'error' || isHarmless);
    const proposals = remedies.flatMap((remedy) => {
      const changes = changesOf(remedy, at.entry);
      return changes.length ? { cause, remedy, changes, risks: new Set(evidentRisksOf(remedy, changes)) } : [];
    });
    // A remedy whose edits give no change is useless as advice, so the finding shows its general choices instead.
    if (!proposals.length && remedies[0]?.edits.length) this.resolutions.set(cause, { fix: problem.choices });
    return proposals;
  }

  private decide(proposals: readonly Proposal[], { allowsRisks }: { allowsRisks: boolean }): void {
    this.queues.clear();
    this.postponed.clear();
    for (const proposal of proposals) append(this.queues, proposal.cause, proposal);
    for (let trials = 0; trials < MOST_TRIALS; trials++) {
      const batch = this.nextBatch();
      if (!batch.length && !this.postponed.size) break;
      const failures = this.tryOut(batch);
      const risky = allowsRisks ? [] : batch.filter(({ risks }) => risks.size);
      if (risky.length) for (const { cause } of risky) this.queues.get(cause)?.shift();
      else if (failures.length) this.blame(failures, batch);
      else this.accept(batch);
    }
  }

  /** The next proposal for each finding, unless its changes clash with those of an accepted or an earlier one. */
  private nextBatch(): Proposal[] {
    if (!this.queues.size) return [];
    const fields = new ChangedFields();
    for (const { changes } of this.accepted) fields.tryAdd(changes);
    const next = gather([...this.queues], ([cause, queue]) => (this.postponed.has(cause) ? [] : queue.slice(0, 1)));
    return next.filter(({ changes }) => fields.tryAdd(changes));
  }

  /** Adds the risks that a trial shows to their proposals, and returns its other drawbacks. */
  private tryOut(batch: readonly Proposal[]): Drawback[] {
    if (!batch.length) return [];
    const trial = new Trial(this.baseline, batch, this.accepted);
    const drawbacks = [...failuresIn(trial), ...risksIn(trial)];
    for (const { suspects, text, isRisk } of drawbacks) if (isRisk) for (const { risks } of suspects) risks.add(text);
    return drawbacks.filter(({ suspects, isRisk }) => suspects.length && !isRisk);
  }

  private accept(batch: readonly Proposal[]): void {
    this.postponed.clear();
    for (const proposal of batch) {
      const { cause, remedy, changes, risks } = proposal;
      const risk = risks.size ? `the change ${[...risks].join(', and ')}` : undefined;
      this.accepted.push(proposal);
      this.queues.delete(cause);
      this.resolutions.set(cause, { fix: remedy.text, patches: reportedPatchesOf(changes), risk });
    }
  }

  /** Rejects a failure's only suspect. Of several suspects, the later half is postponed, to tell them apart. */
  private blame(failures: readonly Drawback[], batch: readonly Proposal[]): void {
    const rejected = new Set<Proposal>();
    for (const { suspects, text, replacesChoices } of failures) {
      const proposal = theOnly(suspects);
      if (!proposal || rejected.has(proposal)) continue;
      const { cause } = proposal;
      rejected.add(proposal);
      this.queues.get(cause)?.shift();
      const fix = [!replacesChoices && cause.problem.choices, text].filter(Boolean).join('; ');
      cached(this.resolutions, cause, () => ({ fix }));
    }
    // The suspects of all failures are sorted alike, or two of them could each be postponed for the other.
    const positions = new Map(batch.map((proposal, i) => [proposal, i]));
    for (const suspects of new Set(failures.map((failure) => failure.suspects))) {
      if (suspects.some((one) => rejected.has(one))) continue;
      const sorted = suspects.toSorted((a, b) => (positions.get(a) ?? 0) - (positions.get(b) ?? 0));
      for (const { cause } of sorted.slice(Math.ceil(suspects.length / 2))) this.postponed.add(cause);
    }
  }
}
