import { meets, requirementsOf, showRequirements } from '../../kube/selector';
import { type CollectorView, selectorsOf } from '../collection/audience';
import { place } from '../model/place';
import { fail, lacking, type Outcome, PASS, SETTLE, suspect, unknown } from '../outcome';
import { rules } from '../rules';
import type { Scrape } from '../scrape-context';

/** Does any collector select the monitor? */
export function select(scrape: Scrape): Outcome {
  const { world, monitor, collector, audience } = scrape;
  const at = place(monitor.entry, 'metadata', 'labels');
  if (collector) {
    const isSelected = world.collectors.selects(collector, monitor);
    if (isSelected === false) return fail(whyNot(scrape, collector), at);
    if (collector.spec.replicas === 0) return unknown(`${collector.id} is scaled to zero`);
    if (collector.spec.paused) return unknown(`${collector.id} is paused, so the operator does not reconfigure it`);
    const watched = world.operators.watch(collector, monitor.entry.namespace);
    if (watched.status !== 'pass') return watched;
    if (collector.lookalike) {
      return suspect(rules.collectorNotFound({ collector: collector.id, found: collector.lookalike.id }), at);
    }
    if (!collector.entry) scrape.assumptions.add(`${collector.id} is installed as its preset describes`);
    if (isSelected) return PASS;
    const { namespaces } = selectorsOf(collector, monitor);
    if (!monitor.entry.namespace || !namespaces)
      return unknown(`whether ${collector.id} selects the monitor depends on its namespace`, SETTLE.namespace);
    return unknown(
      `${collector.id} needs namespace ${monitor.entry.namespace} to have ${showRequirements(requirementsOf(namespaces))}`,
      SETTLE.namespaceObject,
    );
  }

  scrape.assumptions.add('the collector has no default scrape class that adds credentials, TLS settings or relabeling');
  const closest =
    audience.bystanders.find((view) => world.collectors.watchesNamespace(view, monitor) !== false) ??
    audience.bystanders[0];
  if (closest)
    return world.cluster.isComplete || audience.isClosed
      ? fail(whyNot(scrape, closest), at)
      : suspect(whyNot(scrape, closest), at, SETTLE.collector);
  const outcome = lacking(
    world.cluster.isComplete,
    rules.monitorNotSelected({ text: 'no collector is in the input', fix: SETTLE.collector }),
    place(monitor.entry),
  );
  return { ...outcome, settle: SETTLE.collector };
}

function whyNot({ world, monitor }: Scrape, collector: CollectorView) {
  const { field, selector, namespaces } = selectorsOf(collector, monitor);
  const { labels, namespace } = monitor.entry;
  const say = (text: string, fix: string) => rules.monitorNotSelected({ text: `${collector.id} ${text}`, fix });
  if (!selector)
    return say(
      `has no ${field}Selector, so it selects no ${monitor.kind}`,
      `set ${field}Selector on it; {} selects all`,
    );

  const unmet = requirementsOf(selector).filter((requirement) => !meets(requirement, labels));
  if (unmet.length) {
    const has = unmet.map(({ key }) => (Object.hasOwn(labels, key) ? `${key}=${labels[key]}` : `no label ${key}`));
    return say(
      `selects monitors with ${showRequirements(unmet)}, and this one has ${has.join(', ')}`,
      `give the monitor ${showRequirements(unmet)}`,
    );
  }
  if (!namespaces) {
    return say(
      `has no ${field}NamespaceSelector, so it selects monitors in ${collector.namespace} only`,
      `set ${field}NamespaceSelector on it, or move the monitor there`,
    );
  }
  const known = world.cluster.namespaceLabels(namespace).labels;
  const wanted = showRequirements(requirementsOf(namespaces).filter((requirement) => !meets(requirement, known)));
  return say(
    `selects monitors in namespaces with ${wanted}, and ${namespace} is not one`,
    `give Namespace ${namespace} the label ${wanted}`,
  );
}
