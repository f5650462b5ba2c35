/** Warns of objects of alerting and recording rules that no known collector evaluates, or that were written for an agent. */

import { showAccount } from '../../cluster/cluster';
import type { Entry } from '../../cluster/entry';
import { place } from '../../cluster/place';
import { ruleKindsOf } from '../../collectors/profile';
import { prometheusRuleKind } from '../../kinds/operator/kinds';
import { selects } from '../../kube/selector';
import { cached, unique } from '../../util/collections';
import { whyLeftOut } from '../hops/select/selectors';
import type { Warning } from '../results/outcome';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import { RULES } from './rules';

/**
 * A rule object is compared with the collectors in its own annotation, those that its namespace's monitors were written
 * for, and those of the whole check. It is enough that one of them, or a ThanosRuler, may select it.
 */
export function unselectedRules(index: ClusterIndex): Warning[] {
  const { cluster, collectors } = index;
  const all = cluster.ruleObjects();
  if (!all.length) return [];
  const byNamespace = collectorsOfMonitors(index);
  const rulers = cluster.all('ThanosRuler').flatMap(({ body }) => body.spec?.ruleSelector ?? []);
  const everyone = collectors.everyone.filter(readsRules);
  return all.flatMap((entry) => {
    if (rulers.some((selector) => selects(selector, entry) !== false)) return [];
    const declared = collectors.declaredBy(entry);
    // As with monitors, a vendor's kind may be there for that vendor's ruler, which we do not read.
    if (entry.kind !== prometheusRuleKind.kind && !declared.length) return [];
    const mayEvaluate = (collector: KnownCollector) => collectors.evaluates(collector, entry) !== false;
    const groups = [declared, [...(byNamespace.get(entry.namespace) ?? [])], everyone];
    const closest = groups.some((group) => group.some(mayEvaluate))
      ? undefined
      : groups.find(({ length }) => length)?.[0];
    // An agent may send its series to a collector that the rules were not written for, and that evaluates them.
    const mayReceive = (one: KnownCollector) => !declared.some(({ id }) => id === one.id) && mayEvaluate(one);
    const agents = agentsAmong(declared);
    const faulty = unique([
      ...(closest ? [closest] : []),
      ...(agents.length && everyone.some(mayReceive) ? [] : agents),
    ]);
    return faulty.map((collector) => {
      const { text, fix } = whyNotEvaluated(index, collector, entry);
      return { problem: RULES['rule-not-selected'](text, fix), at: place(entry, 'metadata', 'labels') };
    });
  });
}

/** The collectors that evaluate no rules. A preset covers all the collectors of one account, so any of those may do it. */
function agentsAmong(declared: readonly KnownCollector[]): KnownCollector[] {
  const evaluating = new Set(declared.filter(readsRules).map(({ account }) => showAccount(account)));
  return declared.filter(({ account }) => !evaluating.has(showAccount(account)));
}

/** A collector that reads no rules is no sign of a fault, since whatever stores its series may load the rules. */
function readsRules(collector: KnownCollector): boolean {
  return !!(collector.readsRules ?? collector.rulerReads);
}

/** For each namespace, the collectors that read rules and that its monitors were written for. */
export const collectorsOfMonitors = perIndex(({ jobs, collectors }) => {
  const byNamespace = new Map<string, Set<KnownCollector>>();
  for (const { source } of jobs) {
    for (const one of collectors.declaredBy(source).filter(readsRules)) {
      cached(byNamespace, source.namespace, () => new Set()).add(one);
    }
  }
  return byNamespace;
});

function whyNotEvaluated({ cluster }: ClusterIndex, collector: KnownCollector, entry: Entry) {
  const selection = collector.rulerReads ?? collector.readsRules;
  if (!selection) {
    const fix =
      "load these rules into whatever stores the collector's series, such as Mimir or a Prometheus, and then suppress this warning";
    return {
      text: `${collector.id} evaluates no rules, so these rules do not apply to the series that it scrapes`,
      fix,
    };
  }
  const kinds = ruleKindsOf(collector);
  if (kinds.includes(entry.kind)) return whyLeftOut(cluster, collector, selection, entry, entry.kind);
  const fix = `move the rules from this ${entry.kind} into a ${kinds[0]}`;
  return { text: `the stack of ${collector.id} reads no ${entry.kind}`, fix };
}
