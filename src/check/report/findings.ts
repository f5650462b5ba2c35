import type { Directives } from '../../cluster/directives';
import { givenPath, type Place } from '../../cluster/place';
import { ANNOTATIONS } from '../../kube/own-keys';
import { own } from '../../util/collections';
import { withoutQuotedCredentials } from '../../util/masking';
import { showPlaceholders } from '../../util/placeholder';
import type { Problem, Warning } from '../results/outcome';
import type { Finding, Hop, Patch, Severity } from '../results/report';

const MAX_TEXT = 1000;

/** Text for a report: credentials masked, placeholders spelt out, and a value of absurd length cut. */
export function presentable(sentence: string): string {
  const text = withoutQuotedCredentials(sentence);
  return showPlaceholders(
    text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)} ... ${text.slice(-MAX_TEXT / 2)}` : text,
  );
}

/** What a finding is made from. */
export interface Cause {
  /** The same for the same fault in another check. */
  readonly key: string;
  readonly problem: Problem;
  readonly at?: Place;
  readonly hop?: Hop;
  readonly severity: Severity;
  readonly scrapes: Set<number>;
}

/** What came of trying a finding's remedies. */
export interface Resolution {
  readonly fix: string;
  readonly patches?: Patch[];
  /** Set where the patches are unsafe. */
  readonly risk?: string;
}

/** Collects findings, so that each cause is reported once with all the scrapes that it affects. */
export class Findings {
  private readonly byKey = new Map<string, Cause>();

  add(severity: Severity, problem: Problem, at?: Place, scrapes: readonly number[] = [], hop = problem.rule.hop): void {
    const key = `${placeKeyOf({ problem, at })}\n${problem.message}`;
    const cause = this.byKey.get(severity + key) ?? { key, problem, at, hop, severity, scrapes: new Set() };
    // Another scrape may have met the fault first, and known no remedy.
    const isBetter = problem.remedies.length > cause.problem.remedies.length;
    this.byKey.set(severity + key, isBetter ? { ...cause, problem } : cause);
    for (const index of scrapes) cause.scrapes.add(index);
  }

  warn(warnings: readonly Warning[], scrapes?: readonly number[]): void {
    for (const warning of warnings) this.add('warning', warning.problem, warning.at, warning.scrapes ?? scrapes);
  }

  /** Errors first. A warning that repeats an error is left out. */
  causes(): Cause[] {
    return [...this.byKey.values()]
      .filter(({ key, severity }) => severity === 'error' || !this.byKey.has(`error${key}`))
      .sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
  }
}

/** The rule and the field. */
export function placeKeyOf({ problem, at }: Pick<Cause, 'problem' | 'at'>): string {
  return [problem.rule.id, at?.entry.id, at && givenPath(at).join()].join('\n');
}

export function isSuppressed({ problem: { rule }, at }: Cause, directives: Directives): boolean {
  const reason = own(at?.entry.annotations, ANNOTATIONS.suppressPrefix + rule.id);
  return directives.suppresses(rule.id, at?.entry.id) || !!reason?.trim();
}

/** A remedy that was not tried, as for a warning, still gives the sentence. */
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
    construct: origin?.construct,
    message: presentable(problem.message),
    fix: presentable(resolution?.fix ?? problem.remedies[0]?.text ?? problem.choices),
    patches: risk ? [] : patches,
    unsafePatches: risk ? patches : [],
    ...(risk && { risk: presentable(risk) }),
  };
}
