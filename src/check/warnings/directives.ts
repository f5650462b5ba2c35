/** Warns of suppressions, acceptances and dialects that have no effect, in annotations and in the config file. */

import type { Directives, Written } from '../../cluster/directives';
import { ignoredAnnotation, NO_LABELS } from '../../cluster/entry';
import { ANNOTATIONS } from '../../kube/own-keys';
import { gather } from '../../util/collections';
import type { Problem, Warning } from '../results/outcome';
import { activeFindings, type Report } from '../results/report';
import type { ClusterIndex } from '../scrape/cluster-index';
import { annotationWarning } from './input-flaws';
import { RULES } from './rules';

/** Warns of an annotation that suppresses or accepts nothing, because it gives no reason or names no rule. */
export function idleAnnotations({ cluster }: ClusterIndex, isRuleId: (id: string) => boolean): Warning[] {
  const { suppressPrefix, acceptUnknown } = ANNOTATIONS;
  const annotated = cluster.entries().filter(({ annotations }) => annotations !== NO_LABELS);
  return gather(annotated, (entry) =>
    gather(Object.entries(entry.annotations), ([key, reason]) => {
      if (key !== acceptUnknown && !key.startsWith(suppressPrefix)) return undefined;
      const isKnown = key === acceptUnknown || isRuleId(key.slice(suppressPrefix.length));
      if (isKnown && reason.trim()) return undefined;
      const text = isKnown ? 'its value must give the reason' : 'no rule has that id';
      return [annotationWarning(ignoredAnnotation(entry, key, text))];
    }),
  );
}

/** The entries of the config file that applied to nothing, in any of the environments that the report covers. */
export function unusedDirectives({ findings }: Report, directives: Directives): [Written, Problem][] {
  const unsuppressed = activeFindings(findings);
  const firstObjects = new Map(unsuppressed.toReversed().map(({ rule, object }) => [rule, object]));
  const suppressions = directives.unusedSuppressions().map((one): [Written, Problem] => {
    const foundOn = firstObjects.get(one.rule);
    const message = `no finding of ${one.rule} is on ${one.object ?? 'the input as a whole'}${foundOn ? `, though ${foundOn} has such a finding` : ''}`;
    const choices = 'remove the suppression, or name the object as the finding does';
    return [one, RULES['unused-suppression'](message, choices)];
  });
  const dialects = directives.unusedDialects().map((one): [Written, Problem] => {
    const { container } = one.stated.statement;
    const message = `the input has no workload ${one.object}${container ? ` that runs a container ${container}` : ''}`;
    return [one, RULES['unused-dialect'](message, 'remove the dialect, or name the workload as the report does')];
  });
  return [...suppressions, ...dialects];
}
