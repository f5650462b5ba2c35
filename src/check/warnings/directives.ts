/** Warns of suppressions, acceptances and dialects that have no effect, in annotations and in the config file. */

import type { Directives, Written } from '../../cluster/directives';
import { ignoredAnnotation, NO_LABELS } from '../../cluster/entry';
import { ANNOTATIONS } from '../../kube/own-keys';
import { gather } from '../../util/collections';
import { type Problem, rule, type Warning } from '../results/outcome';
import type { Report } from '../results/report';
import type { ClusterIndex } from '../scrape/cluster-index';
import { annotationWarning } from './input-flaws';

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

export const unusedSuppression = rule(
  'unused-suppression',
  undefined,
  'A suppression in the config file matches no finding.',
  (v: { rule: string; object?: string; foundOn?: string }) => [
    `no finding of ${v.rule} is on ${v.object ?? 'the input as a whole'}${v.foundOn ? `, though one is on ${v.foundOn}` : ''}`,
    'remove the suppression, or name the object as the finding does',
  ],
);

export const unusedDialect = rule(
  'unused-dialect',
  undefined,
  'A dialect in the config file is for a workload or container that the input lacks.',
  (v: { object: string; container?: string }) => [
    `the input has no workload ${v.object}${v.container ? ` that runs a container ${v.container}` : ''}`,
    'remove the dialect, or name the workload as the report does',
  ],
);

/** The entries of the config file that applied to nothing, in any of the environments that the report covers. */
export function unusedDirectives({ findings }: Report, directives: Directives): [Written, Problem][] {
  const open = findings.filter(({ suppressed }) => !suppressed);
  const firstObjects = new Map(open.toReversed().map(({ rule, object }) => [rule, object]));
  const suppressions = directives.unusedSuppressions().map((one): [Written, Problem] => {
    return [one, unusedSuppression({ ...one, foundOn: firstObjects.get(one.rule) })];
  });
  const dialects = directives.unusedDialects().map((one): [Written, Problem] => {
    return [one, unusedDialect({ object: one.object, container: one.stated.statement.container })];
  });
  return [...suppressions, ...dialects];
}
