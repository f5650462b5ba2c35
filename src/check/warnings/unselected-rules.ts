/** Warns of objects of alerting and recording rules that no known collector evaluates. */

import type { Entry } from '../../cluster/entry';
import { place } from '../../cluster/place';
import { ruleKindsOf } from '../../collectors/profile';
import { prometheusRuleKind } from '../../kinds/operator/kinds';
import { selects } from '../../kube/selector';
import { cached } from '../../util/collections';
import { whyLeftOut } from '../hops/select/selectors';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import { RULES } from './rules';

export function unselectedRules(index: ClusterIndex): Warning[] {
  const { cluster, collectors } = index;
  const all = cluster.ruleObjects();
  if (!all.length) return [];
  const byNamespace = collectorsOfMonitors(index);
  const rulers = cluster.all('ThanosRuler').flatMap(({ body }) => body.spec?.ruleSelector ?? []);
  const everyone = collectors.everyone.filter(readsRules);
  return all.flatMap((entry) => {
    const declared = collectors.declaredBy(entry);
    const groups = [declared, [...(byNamespace.get(entry.namespace) ?? [])], everyone];
    const closest = groups.find((group) => group.length)?.[0];
    const mayEvaluate = (collector: KnownCollector) => collectors.evaluates(collector, entry) !== false;
    if (!closest || groups.some((group) => group.some(mayEvaluate))) return [];
    // As with monitors, a vendor's kind may be there for that vendor's ruler, which we do not read.
    if (entry.kind !== prometheusRuleKind.kind && !declared.length) return [];
    if (rulers.some((selector) => selects(selector, entry) !== false)) return [];
    const { text, fix } = whyNotEvaluated(index, closest, entry);
    return { problem: RULES['rule-not-selected'](text, fix), at: place(entry, 'metadata', 'labels') };
  });
}

/** A collector that reads no rules is no sign of a fault, since whatever stores its series may load the rules. */
function readsRules(collector: KnownCollector): boolean {
  return !!(collector.readsRules ?? collector.rulerReads);
}

/** By namespace, the collectors that its monitors were written for, and that read rules. */
function collectorsOfMonitors({ jobs, collectors }: ClusterIndex): Map<string, Set<KnownCollector>> {
  const byNamespace = new Map<string, Set<KnownCollector>>();
  for (const { source } of jobs) {
    for (const one of collectors.declaredBy(source).filter(readsRules)) {
      cached(byNamespace, source.namespace, () => new Set()).add(one);
    }
  }
  return byNamespace;
}

function whyNotEvaluated({ cluster }: ClusterIndex, collector: KnownCollector, entry: Entry) {
  const selection = collector.rulerReads ?? collector.readsRules;
  if (!selection) {
    const fix = 'install something that evaluates rules, such as Prometheus, or suppress this warning if you have that';
    return { text: `${collector.id} evaluates no rules`, fix };
  }
  const kinds = ruleKindsOf(collector);
  if (kinds.includes(entry.kind)) return whyLeftOut(cluster, collector, selection, entry, entry.kind);
  const fix = `move the rules from this ${entry.kind} into a ${kinds[0]}`;
  return { text: `the stack of ${collector.id} reads no ${entry.kind}`, fix };
}
