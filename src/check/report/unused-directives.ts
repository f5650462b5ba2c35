import type { Directives, Written } from '../../cluster/directives';
import type { Problem } from '../results/outcome';
import type { Finding, Report } from '../results/report';
import { unusedDialect, unusedSuppression } from '../warnings/rules';
import { presentable } from './findings';

/** Adds a warning for each directive that applied to nothing, in any of the environments that the report covers. */
export function withUnusedDirectives(report: Report, directives: Directives): Report {
  const open = report.findings.filter(({ suppressed }) => !suppressed);
  const firstObjects = new Map(open.toReversed().map(({ rule, object }) => [rule, object]));
  const suppressions = directives.unusedSuppressions().map((one) => {
    return warningAt(one, unusedSuppression({ ...one, foundOn: firstObjects.get(one.rule) }));
  });
  const dialects = directives.unusedDialects().map((one) => {
    return warningAt(one, unusedDialect({ object: one.object, container: one.stated.statement.container }));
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
