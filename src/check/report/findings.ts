import { ANNOTATIONS } from '../../kube/own-keys';
import { own } from '../../util/collections';
import { showPlaceholders } from '../../util/placeholder';
import type { Place } from '../model/place';
import { givenPath } from '../model/place';
import type { Warning } from '../outcome';
import type { Problem } from '../rules/rule';
import type { Finding, Hop, Severity } from './report';

const MAX_TEXT = 1000;

/** Text for a report: placeholders spelt out, and a value of absurd length cut. */
export function presentable(text: string): string {
  return showPlaceholders(
    text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT / 2)} ... ${text.slice(-MAX_TEXT / 2)}` : text,
  );
}

/** Collects findings, so that each cause is reported once with all the scrapes that it affects. */
export class Findings {
  private readonly byCause = new Map<
    string,
    { problem: Problem; at?: Place; hop: Hop | null; severity: Severity; scrapes: Set<number> }
  >();

  add(severity: Severity, problem: Problem, at?: Place, scrapes: readonly number[] = [], hop = problem.rule.hop): void {
    const key = [severity, problem.rule.id, at?.entry.id, at && givenPath(at).join(), problem.message].join('\n');
    const cause = this.byCause.get(key) ?? { problem, at, hop, severity, scrapes: new Set() };
    this.byCause.set(key, cause);
    for (const index of scrapes) cause.scrapes.add(index);
  }

  warn(warnings: readonly Warning[], scrapes?: readonly number[]): void {
    for (const warning of warnings) this.add('warning', warning.problem, warning.at, warning.scrapes ?? scrapes);
  }

  /** Errors first. A warning that repeats an error is left out. */
  list(): Finding[] {
    const causes = [...this.byCause].filter(
      ([key, { severity }]) => severity === 'error' || !this.byCause.has(key.replace('warning', 'error')),
    );
    return causes
      .map(([, { problem, at, hop, severity, scrapes }]): Finding => {
        const { id, origin, annotations } = at?.entry ?? {};
        return {
          rule: problem.rule.id,
          hop,
          severity,
          suppressed: !!own(annotations, ANNOTATIONS.suppressPrefix + problem.rule.id)?.trim(),
          scrapes: [...scrapes],
          object: id ?? null,
          file: origin?.file ?? null,
          line: (at && origin?.lineOf?.(givenPath(at))) ?? null,
          construct: origin?.construct ?? null,
          message: presentable(problem.message),
          fix: presentable(problem.fix),
        };
      })
      .sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
  }
}
