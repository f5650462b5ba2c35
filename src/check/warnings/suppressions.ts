import type { Cluster } from '../../cluster/cluster';
import { ignoredAnnotation, NO_LABELS } from '../../cluster/entry';
import { ANNOTATIONS } from '../../kube/own-keys';
import { gather } from '../../util/collections';
import type { Warning } from '../results/outcome';
import { isRuleId } from './catalogue';
import { annotationWarning } from './input-flaws';

/** Warns of suppressions and acceptances that have no effect. */
export function idleSuppressions(cluster: Cluster): Warning[] {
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
