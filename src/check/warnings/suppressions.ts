import { ANNOTATIONS } from '../../kube/own-keys';
import { gather } from '../../util/collections';
import type { Cluster } from '../model/cluster';
import { place } from '../model/place';
import type { Warning } from '../outcome';
import { isRuleId, rules } from '../rules';

/** Warns of suppressions that have no effect. */
export function idleSuppressions(cluster: Cluster): Warning[] {
  const { suppressPrefix } = ANNOTATIONS;
  return gather(cluster.entries(), (entry) =>
    gather(Object.entries(entry.annotations), ([key, reason]) => {
      if (!key.startsWith(suppressPrefix)) return undefined;
      const isKnown = isRuleId(key.slice(suppressPrefix.length));
      if (isKnown && reason.trim()) return undefined;
      const text = isKnown ? 'its value must give the reason' : 'no rule has that id';
      return [{ problem: rules.invalidAnnotation({ key, text }), at: place(entry, 'metadata', 'annotations', key) }];
    }),
  );
}
