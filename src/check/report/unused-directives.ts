import type { Directives, Written } from '../model/directives';
import { rules } from '../rules';
import type { Problem } from '../rules/rule';
import { presentable } from './findings';
import type { Finding, Report } from './report';

/** Adds a warning for each directive that applied to nothing, in any of the environments that the report covers. */
export function withUnusedDirectives(report: Report, directives: Directives): Report {
  const open = report.findings.filter(({ suppressed }) => !suppressed);
  const firstObjects = new Map(open.toReversed().map(({ rule, object }) => [rule, object]));
  const suppressions = directives.unusedSuppressions().map((one) => {
    return warningAt(one, rules.unusedSuppression({ ...one, foundOn: firstObjects.get(one.rule) }));
  });
  const dialects = directives.unusedDialects().map((one) => {
    return warningAt(one, rules.unusedDialect({ object: one.object, container: one.stated.statement.container }));
  });
  return { ...report, findings: [...report.findings, ...suppressions, ...dialects] };
}

function warningAt({ file, line }: Written, { rule, message, choices }: Problem): Finding {
  return {
    rule: rule.id,
    hop: undefined,
    severity: 'warning',
    suppressed: false,
    scrapes: [],
    object: undefined,
    file,
    line,
    construct: undefined,
    message: presentable(message),
    fix: presentable(choices),
    patches: [],
    unsafePatches: [],
  };
}
