import { ANNOTATIONS } from '../../kube/own-keys';
import type { Cluster } from '../model/cluster';
import { NO_LABELS } from '../model/entry';
import { KINDS, type Kind } from '../model/kinds';
import { place } from '../model/place';
import type { Findings } from '../report/findings';
import { isRuleId, rules } from '../rules';

/** Warns of suppressions that have no effect. */
export function warnOfSuppressions(cluster: Cluster, findings: Findings): void {
  for (const entry of cluster.all(...(Object.keys(KINDS) as Kind[]))) {
    if (entry.annotations === NO_LABELS) continue;
    for (const key in entry.annotations) {
      if (!key.startsWith(ANNOTATIONS.suppressPrefix)) continue;
      const isKnown = isRuleId(key.slice(ANNOTATIONS.suppressPrefix.length));
      if (isKnown && entry.annotations[key]?.trim()) continue;
      const text = isKnown ? 'its value must give the reason' : 'no rule has that id';
      findings.add('warning', rules.invalidAnnotation({ key, text }), place(entry, 'metadata', 'annotations', key));
    }
  }
}
