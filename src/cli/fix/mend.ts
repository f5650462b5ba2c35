/** Checks, makes the changes that are offered, and checks again, as one mended hop often uncovers the next. */

import type { Checked } from '../../check/engine';
import { type Change, distinctChanges } from '../../check/fixes/changes';
import type { Finding, Report } from '../../check/report/report';
import { gather } from '../../util/collections';
import { originOf, type TextChanges, textChangesOf } from '../edit/text-changes';
import type { Source } from '../read/source';
import type { Draft } from './draft';

/** Far more than the hops of a scrape need. */
const MOST_ROUNDS = 40;

export interface Mending {
  /** With their lines in the files as they were read. */
  readonly mended: readonly Finding[];
  /** In the order in which they were made. */
  readonly changes: readonly Change[];
  /** On the mended input. A finding that still has patches is one whose text could not be edited. */
  readonly report: Report;
}

export function mend(drafts: readonly Draft[], check: (sources: readonly Source[]) => Checked): Mending {
  const mended: Finding[][] = [];
  const changes: Change[][] = [];
  for (;;) {
    const checked = check(drafts.map(({ source }) => source));
    const { offers, splices } = editable([...checked.changes]);
    if (!offers.length || mended.length === MOST_ROUNDS) {
      return { mended: mended.flat(), changes: changes.flat(), report: checked.report };
    }
    mended.push(
      atOriginalLines(
        offers.map(([finding]) => finding),
        drafts,
      ),
    );
    changes.push(distinctChanges(gather(offers, ([, own]) => own)));
    for (const draft of drafts) {
      const own = splices.get(draft.source);
      if (own) draft.apply(own);
    }
  }
}

type Offer = readonly [Finding, readonly Change[]];

/** A finding's changes are made whole or not at all. */
function editable(offers: readonly Offer[]): { offers: readonly Offer[]; splices: TextChanges['splices'] } {
  const { splices, failed } = textChangesOf(gather(offers, ([, changes]) => changes));
  if (!failed.size) return { offers, splices };
  return editable(offers.filter(([, changes]) => !changes.some((change) => failed.has(originOf(change).span))));
}

export function atOriginalLines(findings: readonly Finding[], drafts: readonly Draft[]): Finding[] {
  const byFile = new Map(drafts.map((draft) => [draft.file, draft]));
  return findings.map((finding) => {
    const { file, line } = finding;
    return { ...finding, line: line && (byFile.get(file ?? '')?.originalLineOf(line) ?? line) };
  });
}
