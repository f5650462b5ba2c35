/** Checks, makes the changes that are offered, and checks again, as one mended hop often uncovers the next. */
import type { Checked } from '../../check/engine';
import { type Change, distinctChanges } from '../../check/fixes/changes';
import type { Finding, Report } from '../../check/results/report';
import { givenObject } from '../../cluster/entry';
import type { Manifest } from '../../cluster/remedy';
import { ANNOTATIONS } from '../../kube/own-keys';
import { append, gather, unique } from '../../util/collections';
import { differences, patched, withValue } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import type { Source } from '../../yaml/source';
import { OffLimits } from '../edit/off-limits';
import { originOf, type TextChanges, textChangesOf } from '../edit/text-changes';
import type { Draft } from './draft';

/** This is far more rounds than the hops of a scrape need. */
const MOST_ROUNDS = 40;
const NOT_EDITABLE = 'no small edit to this text has that effect';
const NOT_SETTLED = 'other changes kept uncovering faults; run fix again';

/** Helm shows nothing of a post-renderer's standard error, so a changed object can say itself what was changed. */
const ANNOTATION = ['metadata', 'annotations', ANNOTATIONS.mended];

export interface MendOptions {
  check(sources: readonly Source[]): Checked;
  /** Whether each changed object gets an annotation that says what was changed. */
  readonly annotates: boolean;
  /** Why the output cannot hold a change, if it cannot. */
  obstacleTo?(change: Change): string | undefined;
}

export interface LeftFinding extends Finding {
  /** What keeps `fix` from mending it, with or without `--unsafe-fixes`. */
  readonly obstacle?: string;
}

export interface Mending {
  /** The findings that were mended, with their lines in the files as they were read. */
  readonly mended: readonly Finding[];
  /** The changes, in the order in which they were made. */
  readonly changes: readonly Change[];
  /** The report on the mended input. */
  readonly report: Report;
  /** The findings of that report which are not suppressed. */
  readonly left: readonly LeftFinding[];
}

type Offers = ReadonlyMap<Finding, readonly Change[]>;

export function mend(drafts: readonly Draft[], options: MendOptions): Mending {
  const obstacles = new Obstacles(drafts, options);
  const mended: Finding[][] = [];
  const made: Change[][] = [];
  for (;;) {
    const checked = options.check(drafts.map(({ source }) => source));
    const allowed = [...checked.changes].filter(([, changes]) => !obstacles.toMaking(changes));
    const { offers, changes, splices } = editable(new Map(allowed), options.annotates);
    if (!offers.size || mended.length === MOST_ROUNDS) {
      const obstacleOf = (finding: Finding) =>
        offers.has(finding) ? NOT_SETTLED : obstacles.toMending(finding, checked);
      const { report } = checked;
      const left = report.findings.flatMap((one) => (one.suppressed ? [] : { ...one, obstacle: obstacleOf(one) }));
      return { mended: mended.flat(), changes: made.flat(), report, left };
    }
    mended.push(atOriginalLines([...offers.keys()], drafts));
    made.push(changes);
    for (const draft of drafts) draft.apply(splices.get(draft.source) ?? []);
  }
}

/** Says what keeps a change from being made: its file, or the format of the output. */
class Obstacles {
  private readonly offLimits = new OffLimits();
  private readonly drafts: ReadonlyMap<string | undefined, Draft>;

  constructor(
    drafts: readonly Draft[],
    private readonly options: MendOptions,
  ) {
    this.drafts = new Map(drafts.map((draft) => [draft.file, draft]));
  }

  toMaking(changes: readonly Change[]): string | undefined {
    return changes.map((one) => this.offLimits.reasonAgainst(one) ?? this.options.obstacleTo?.(one)).find(Boolean);
  }

  /** Why a finding is left when no more text can be edited. */
  toMending(finding: Finding, { changes, withheld }: Checked): string | undefined {
    const own = changes.get(finding) ?? withheld.get(finding);
    if (own) return this.toMaking(own) ?? (changes.has(finding) ? NOT_EDITABLE : undefined);
    // The checker offers no change to an encrypted object, and the user is still to learn why.
    const draft = finding.severity === 'error' ? this.drafts.get(finding.file) : undefined;
    return draft && this.offLimits.encryptionAt(draft.source, finding.line ?? 1);
  }
}

/** A finding's changes are made whole or not at all. */
function editable(offers: Offers, annotates: boolean): { offers: Offers; changes: Change[] } & TextChanges {
  const changes = annotates ? annotatedChanges(offers) : distinctChanges(gather([...offers], ([, own]) => own));
  const text = textChangesOf(changes);
  if (!text.failed.size) return { offers, changes, ...text };
  const rest = [...offers].filter(([, own]) => !own.some((change) => text.failed.has(originOf(change).span)));
  return editable(new Map(rest), annotates);
}

export function atOriginalLines<T extends Finding>(findings: readonly T[], drafts: readonly Draft[]): T[] {
  const byFile = new Map(drafts.map((draft) => [draft.file, draft]));
  return findings.map((finding) => {
    const { file, line } = finding;
    return { ...finding, line: line && (byFile.get(file ?? '')?.originalLineOf(line) ?? line) };
  });
}

/** Helm 4 puts this annotation on each object that it hands to a post-renderer, and takes it off afterwards. */
export function isForHelm({ text }: Source): boolean {
  return text.includes('postrenderer.helm.sh/postrender-filename');
}

/** Joins the findings' changes into one change for each object, which also adds to that object's annotation. */
function annotatedChanges(offers: Offers): Change[] {
  const byObject = new Map<string, { change: Change; line: string }[]>();
  for (const [{ rule, fix, risk }, changes] of offers) {
    const line = `${fix} (${rule}${risk ? `; risk: ${risk}` : ''})`;
    for (const change of changes) {
      const object = 'create' in change ? change.create : change.entry.id;
      append(byObject, JSON.stringify([change.environments, object]), { change, line });
    }
  }
  return [...byObject.values()].map((own) => {
    const changes = distinctChanges(own.map(({ change }) => change));
    const lines = own.map(({ line }) => line);
    const first = changes[0] as Change;
    if ('create' in first) return { ...first, create: annotated(first.create, lines) as Manifest };
    const operations = changes.flatMap((change) => ('operations' in change ? change.operations : []));
    const changed = patched(givenObject(first.entry), operations);
    return { ...first, operations: [...operations, ...differences(changed, annotated(changed, lines))] };
  });
}

function annotated(object: unknown, lines: readonly string[]): unknown {
  const earlier = valueAt(object, ANNOTATION);
  return withValue(object, ANNOTATION, unique([...(earlier ? String(earlier).split('\n') : []), ...lines]).join('\n'));
}
