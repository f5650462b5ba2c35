/** Collects the problems that hops and warnings raise, and turns them into the findings of a report. */

import { Directives } from '../../cluster/directives';
import type { Entry } from '../../cluster/entry';
import { givenPath, type Place } from '../../cluster/place';
import { ANNOTATIONS } from '../../kube/own-keys';
import { cached, compact, FEW_RESULTS, memoized, own } from '../../util/collections';
import { withoutQuotedCredentials } from '../../util/masking';
import { showPath } from '../../util/path';
import { showPlaceholders } from '../../util/placeholder';
import type { Problem, Warning } from '../results/outcome';
import type { Finding, Hop, NotFollowed, Patch, Report, Severity } from '../results/report';
import type { Unfollowed } from '../unfollowed/unfollowed';
import { unusedDirectives } from '../warnings/directives';

/** The page that findings link to. It may be a URL, but not an absolute path, because users snapshot reports. */
const RULES_PAGE = 'node_modules/cdk8s-scrape/docs/rules.md';

export const docsOf = (rule: string) => `${RULES_PAGE}#${rule}`;

const MAX_TEXT = 1000;

/** Text for a report: credentials masked, placeholders spelt out, and a value of absurd length cut. */
export const presentable = memoized((sentence: string): string => {
  const text = withoutQuotedCredentials(sentence);
  return showPlaceholders(
    text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)} ... ${text.slice(-MAX_TEXT / 2)}` : text,
  );
}, FEW_RESULTS);

/** A fault with the scrapes that it affects, from which a finding is made. */
export interface Cause {
  /** Identifies the fault, also across checks. */
  readonly key: string;
  readonly problem: Problem;
  readonly at?: Place;
  readonly hop?: Hop;
  readonly severity: Severity;
  readonly scrapes: Set<number>;
}

/** The result of trying a finding's remedies. */
export interface Resolution {
  readonly fix: string;
  readonly patches?: Patch[];
  /** Set where the patches are unsafe. */
  readonly risk?: string;
}

/** Collects findings, so that each cause is reported once with all the scrapes that it affects. */
export class Findings {
  private readonly bySeverity = { error: new Map<string, Cause>(), warning: new Map<string, Cause>() };

  add(severity: Severity, problem: Problem, at?: Place, scrapes: readonly number[] = [], hop = problem.rule.hop): void {
    const key = `${placeKeyOf({ problem, at })}\n${problem.message}`;
    const byKey = this.bySeverity[severity];
    const cause = cached(byKey, key, (): Cause => ({ key, problem, at, hop, severity, scrapes: new Set() }));
    // An earlier scrape may have raised the same fault with fewer remedies.
    if (problem.remedies.length > cause.problem.remedies.length) byKey.set(key, { ...cause, problem });
    for (const index of scrapes) cause.scrapes.add(index);
  }

  warn(warnings: readonly Warning[] = [], scrapes?: readonly number[]): void {
    for (const warning of warnings) this.add('warning', warning.problem, warning.at, warning.scrapes ?? scrapes);
  }

  /** Errors first. A warning that repeats an error is left out. */
  causes(): Cause[] {
    const { error, warning } = this.bySeverity;
    return [...error.values(), ...[...warning.values()].filter(({ key }) => !error.has(key))];
  }
}

/** Identifies a rule at one field, whatever its message says. */
export function placeKeyOf({ problem, at }: Pick<Cause, 'problem' | 'at'>): string {
  return at ? `${problem.rule.id}\n${at.entry.id}\n${givenPath(at)}` : problem.rule.id;
}

export function isSuppressed({ problem: { rule }, at }: Cause, directives: Directives): boolean {
  const reason = own(at?.entry.annotations, ANNOTATIONS.suppressPrefix + rule.id);
  return directives.suppresses(rule.id, at?.entry.id) || !!reason?.trim();
}

/** With no resolution, as for most warnings, the fix is the sentence of the first remedy, and there is no patch. */
export function findingOf(cause: Cause, directives: Directives, resolution?: Resolution): Finding {
  const { problem, at, hop, severity, scrapes } = cause;
  const { patches = [], risk } = resolution ?? {};
  const { id, origin } = at?.entry ?? {};
  return {
    rule: problem.rule.id,
    hop,
    severity,
    suppressed: isSuppressed(cause, directives),
    scrapes: [...scrapes],
    object: id,
    file: origin?.file,
    line: at && origin?.lineOf?.(givenPath(at)),
    ...(at?.path.length && origin?.isLive && { field: showPath(givenPath(at)) }),
    construct: origin?.construct,
    message: presentable(problem.observation ? `${problem.message}; ${problem.observation}` : problem.message),
    fix: presentable(resolution?.fix ?? problem.remedies[0]?.text ?? problem.choices),
    patches: risk ? [] : patches,
    unsafePatches: risk ? patches : [],
    ...(risk && { risk: presentable(risk) }),
    docs: docsOf(problem.rule.id),
  };
}

/**
 * The reason in the annotation with which an object accepts that its scrapes are unknown, or that it is not followed.
 *
 * `accept-unknown-target` counts only if `isOnlyTarget`, so that it hides no doubt about the collector or a Secret.
 */
export function acceptedBecause({ annotations }: Pick<Entry, 'annotations'>, isOnlyTarget = false): string | undefined {
  const reason =
    own(annotations, ANNOTATIONS.acceptUnknown)?.trim() ||
    (isOnlyTarget && own(annotations, ANNOTATIONS.acceptUnknownTarget)?.trim());
  return reason ? presentable(reason) : undefined;
}

/** Lists each object once for each reason, though its template and its live pods may both give that reason. */
export function notFollowedOf(all: readonly Unfollowed[]): NotFollowed[] {
  const listed = all.map(({ entry, reason }) => {
    const { id, origin } = entry;
    const { file, construct } = origin;
    return compact({
      object: id,
      reason: presentable(reason),
      file,
      line: origin.lineOf?.(['kind']),
      construct,
      accepted: acceptedBecause(entry),
    });
  });
  return [...new Map(listed.map((one) => [JSON.stringify(one), one])).values()];
}

/** Adds a warning for each entry of the config file that applied to nothing. */
export function withUnusedDirectives(report: Report, directives: Directives): Report {
  const warnings = unusedDirectives(report, directives).map(([{ file, line }, problem]) => {
    const finding = findingOf({ key: '', problem, severity: 'warning', scrapes: new Set() }, new Directives());
    return { ...finding, file, line };
  });
  return { ...report, findings: [...report.findings, ...warnings] };
}
