/** Checks, makes the changes that are offered, and checks again, because one fix often uncovers the next fault. */
import type { Checked } from '../../check/engine';
import { type Change, distinctChanges } from '../../check/fixes/changes';
import { formatFinding, type Paint, summary } from '../../check/report/text';
import { activeFindings, type Finding, type Report } from '../../check/results/report';
import { givenObject } from '../../cluster/entry';
import type { Manifest } from '../../cluster/remedy';
import { ANNOTATIONS } from '../../kube/own-keys';
import { append, gather, unique } from '../../util/collections';
import { differences, patched, withValue } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import type { Source } from '../../yaml/source';
import { OffLimits } from '../edit/off-limits';
import { originOf, textChangesOf } from '../edit/text-changes';
import type { Draft } from './draft';

/** This is far more rounds than the hops of a scrape need. */
const MOST_ROUNDS = 40;
const NOT_EDITABLE = 'fix cannot make this change without rewriting the document; edit the file by hand';
const NOT_SETTLED = 'each round of changes uncovered more faults; run fix again';

/** Helm discards a post-renderer's standard error, so this annotation records the changes on the object itself. */
const ANNOTATION = ['metadata', 'annotations', ANNOTATIONS.mended];

/** Helm 4 puts this annotation on each object that it hands to a post-renderer, and takes it off afterwards. */
const POST_RENDERER_MARK = 'postrenderer.helm.sh/postrender-filename';

export interface MendOptions {
  check(sources: readonly Source[]): Checked;
  readonly unsafeFixes?: boolean;
  /** Whether the files will be overwritten, so that the findings which are left need their new lines. */
  readonly writes?: boolean;
  /** Whether each changed object gets an annotation that says what was changed. */
  readonly annotates?: boolean;
  /** Why the output format cannot express a change, if it cannot. */
  reasonAgainst?(change: Change): string | undefined;
}

export interface Mending {
  /** The findings that were fixed, with their lines in the files as they were read. */
  readonly mended: readonly Finding[];
  /** The changes, in the order in which they were made. */
  readonly changes: readonly Change[];
  /** The report on the fixed input. */
  readonly report: Report;
  /** The findings that remain, unless suppressed. `whyLeft` is set if even `--unsafe-fixes` cannot make the change. */
  readonly left: readonly (Finding & { readonly whyLeft?: string })[];
}

type Offer = readonly [Finding, readonly Change[]];

export function mend(drafts: readonly Draft[], options: MendOptions): Mending {
  const annotates = !!options.annotates || drafts.some(({ source }) => source.text.includes(POST_RENDERER_MARK));
  const byFile = new Map<string | undefined, Draft>(drafts.map((draft) => [draft.file, draft]));
  const originalLineOf = ({ file, line }: Finding) => line && (byFile.get(file)?.originalLineOf(line) ?? line);
  const offLimits = new OffLimits();
  const reasonAgainst = (changes: readonly Change[]) =>
    changes.map((one) => offLimits.reasonAgainst(one) ?? options.reasonAgainst?.(one)).find(Boolean);
  const isWanted = ({ risk }: Finding) => !risk || options.unsafeFixes;
  const whyLeftOf = (finding: Finding, changes?: readonly Change[]) => {
    if (changes) return reasonAgainst(changes) ?? (isWanted(finding) ? NOT_EDITABLE : undefined);
    // The checker offers no change to an encrypted object, but the user should still be told that this is the reason.
    const draft = finding.severity === 'error' ? byFile.get(finding.file) : undefined;
    return draft && offLimits.encryptionAt(draft.source, finding.line ?? 1);
  };

  const [mended, made]: [Finding[][], Change[][]] = [[], []];
  for (;;) {
    const { report, changes: offered } = options.check(drafts.map(({ source }) => source));
    const allowed = [...offered].filter(([finding, changes]) => isWanted(finding) && !reasonAgainst(changes));
    const { findings, changes, splices } = editable(allowed, annotates);
    if (!findings.size || mended.length === MOST_ROUNDS) {
      const active = activeFindings(report.findings);
      const left = active.map((finding) => ({
        ...finding,
        line: options.writes ? finding.line : originalLineOf(finding),
        whyLeft: findings.has(finding) ? NOT_SETTLED : whyLeftOf(finding, offered.get(finding)),
      }));
      return { mended: mended.flat(), changes: made.flat(), report, left };
    }
    mended.push([...findings].map((finding) => ({ ...finding, line: originalLineOf(finding) })));
    made.push(changes);
    for (const draft of drafts) draft.apply(splices.get(draft.source) ?? []);
  }
}

/** The findings whose text can be edited, with their changes and splices. A finding's changes are made all or none. */
function editable(offers: readonly Offer[], annotates: boolean) {
  const changes = annotates ? annotatedChanges(offers) : distinctChanges(gather(offers, ([, offered]) => offered));
  const { splices, failed } = textChangesOf(changes);
  if (!failed.size) return { findings: new Set(offers.map(([finding]) => finding)), changes, splices };
  const rest = offers.filter(([, offered]) => !offered.some((change) => failed.has(originOf(change).span)));
  return editable(rest, annotates);
}

/** Joins the findings' changes into one change for each object, which also adds to that object's annotation. */
function annotatedChanges(offers: readonly Offer[]): Change[] {
  const byObject = new Map<string, { change: Change; line: string }[]>();
  for (const [{ rule, fix, risk }, changes] of offers) {
    const line = `${fix} (${rule}${risk ? `; risk: ${risk}` : ''})`;
    for (const change of changes) {
      append(byObject, JSON.stringify([change.environments, change.create ?? change.entry.id]), { change, line });
    }
  }
  return [...byObject.values()].map((ofObject) => {
    const changes = distinctChanges(ofObject.map(({ change }) => change));
    const lines = ofObject.map(({ line }) => line);
    const first = changes[0] as Change;
    if (first.create) return { ...first, create: annotated(first.create, lines) as Manifest };
    const operations = changes.flatMap((change) => change.operations);
    const changed = patched(givenObject(first.entry), operations);
    return { ...first, operations: [...operations, ...differences(changed, annotated(changed, lines))] };
  });
}

function annotated(object: unknown, lines: readonly string[]): unknown {
  const earlier = valueAt(object, ANNOTATION);
  return withValue(object, ANNOTATION, unique([...(earlier ? String(earlier).split('\n') : []), ...lines]).join('\n'));
}

/** What `fix` says on standard error: what it changed, and what is left. */
export function formatMending({ mended, left, report }: Mending, paint: Paint, word = 'fixed'): string {
  const unsafe = left.filter(({ risk, whyLeft }) => risk && !whyLeft).length;
  const sections = [
    ...mended.map((finding) => formatFinding(finding, paint, paint('good', word))),
    ...left.map((finding) => formatFinding(finding, paint)),
    ...(unsafe ? [`--unsafe-fixes would fix ${unsafe} more; read each risk above first`] : []),
    `${mended.length} ${word}; ${summary(report)}`,
  ];
  return `${sections.join('\n\n')}\n`;
}
