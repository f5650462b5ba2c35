/** Why a collector's selectors leave an object out, and how to make them take a monitor in. */

import type { Cluster } from '../../../cluster/cluster';
import type { Entry } from '../../../cluster/entry';
import { place } from '../../../cluster/place';
import { appended, below, type MaybeRemedy } from '../../../cluster/remedy';
import type { ObjectSelection } from '../../../collectors/profile';
import type { LabelSelector } from '../../../kube/core-shapes';
import { meets, type Requirement, requirementsOf, selects, showLabels, showRequirements } from '../../../kube/selector';
import { NAMESPACE_NAME } from '../../../kube/well-known';
import { own } from '../../../util/collections';
import { collectorPlace, type KnownCollector } from '../../scrape/collectors';

/** Why a collector does not select an object of a kind that it reads. `noun` is the word for such an object. */
export function whyLeftOut(
  cluster: Cluster,
  collector: KnownCollector,
  { objects, namespaces, fields }: ObjectSelection,
  { kind, labels, namespace }: Entry,
  noun: string,
): { text: string; fix: string } {
  const say = (text: string, fix: string) => ({ text: `${collector.id} ${text}`, fix });
  if (!objects) {
    return say(`has no ${fields.objects}, so it selects no ${kind}`, `set ${fields.objects} on it; {} selects all`);
  }
  const unmet = requirementsOf(objects).filter((requirement) => !meets(requirement, labels));
  if (unmet.length) {
    const has = unmet.map(({ key }) => (Object.hasOwn(labels, key) ? `${key}=${labels[key]}` : `no label ${key}`));
    const wanted = showRequirements(unmet);
    return say(
      `selects ${noun}s with ${wanted}, and this one has ${has.join(', ')}`,
      `give the ${noun} ${wanted}, or change ${fields.objects}`,
    );
  }
  if (!namespaces) {
    return say(
      `has no ${fields.namespaces}, so it selects ${noun}s in ${collector.account.namespace} only`,
      `set ${fields.namespaces} on it, or move the ${noun} there`,
    );
  }
  const known = cluster.namespaceLabels(namespace).labels;
  const wanted = showRequirements(requirementsOf(namespaces).filter((requirement) => !meets(requirement, known)));
  return say(
    `selects ${noun}s in namespaces with ${wanted}, and ${namespace} is not one`,
    `make Namespace ${namespace} meet ${wanted}, or change ${fields.namespaces}, or move the ${noun}`,
  );
}

/** Mends the first thing that keeps the monitor out. A later check finds the next. */
export function selecting(
  cluster: Cluster,
  collector: KnownCollector,
  selection: ObjectSelection,
  monitor: Entry,
): MaybeRemedy {
  const { objects, namespaces, fields } = selection;
  if (!objects) return selectingAsForOtherKind(collector, fields.objects, monitor);
  const unmet = requirementsOf(objects).filter((requirement) => !meets(requirement, monitor.labels));
  if (unmet.length) return labelling(monitor, 'the monitor', unmet);
  if (!namespaces) {
    const values = [collector.account.namespace, monitor.namespace];
    const selector = { matchExpressions: [{ key: NAMESPACE_NAME, operator: 'In', values }] };
    return values.every(Boolean) && settingSelector(collector, fields.namespaces, selector);
  }
  const known = cluster.namespaceLabels(monitor.namespace).labels;
  const lacking = requirementsOf(namespaces).filter((requirement) => !meets(requirement, known));
  if (lacking.some(({ key }) => key === NAMESPACE_NAME)) return listing(collector, selection, monitor.namespace);
  // A label that a namespace has already may mean something to others.
  const entry = cluster.get('Namespace', '', monitor.namespace);
  const isNew = lacking.every(({ key }) => !Object.hasOwn(known, key));
  return !!entry && isNew && labelling(entry, entry.id, lacking);
}

/**
 * Adds the labels that are asked for. Only a requirement with one value says what to write; one that excludes a label
 * was meant to keep things out.
 */
function labelling(entry: Entry, name: string, unmet: readonly Requirement[]): MaybeRemedy {
  if (!unmet.every(({ operator, values }) => operator === 'In' && values.length === 1)) return false;
  const replaced = Object.entries(entry.labels).filter(([key]) => unmet.some((one) => one.key === key));
  const foreign = replaced.filter(([key, value]) => key !== 'release' || !isOwnRelease(entry, value));
  const show = (labels: [string, string][]) => showLabels(Object.fromEntries(labels));
  return {
    text: `give ${name} ${showRequirements(unmet)}${replaced.length ? `, in place of ${show(replaced)}` : ''}`,
    edits: unmet.map(({ key, values }) => ({ at: place(entry, 'metadata', 'labels', key), value: values[0] })),
    risk: foreign.length
      ? `overwrites the label ${show(foreign)}, by which another collector may select it`
      : undefined,
  };
}

/**
 * Many charts label each object with their own release. Where nothing states the release, the object's name starts with
 * it.
 */
function isOwnRelease({ name, labels, annotations }: Entry, release: string): boolean {
  const stated = own(annotations, 'meta.helm.sh/release-name') ?? own(labels, 'app.kubernetes.io/instance');
  return stated === undefined ? `${name}-`.startsWith(`${release}-`) : stated === release;
}

function selectingAsForOtherKind(collector: KnownCollector, field: string, monitor: Entry): MaybeRemedy {
  const selector = Object.values(collector.reads).find(({ objects }) => objects && selects(objects, monitor))?.objects;
  return !!selector && settingSelector(collector, field, selector);
}

function selectorPlace(collector: KnownCollector, field: string) {
  return /^[\w.]+$/.test(field) ? collectorPlace(collector, ['spec', ...field.split('.')]) : undefined;
}

function settingSelector(collector: KnownCollector, field: string, value: LabelSelector): MaybeRemedy {
  const at = selectorPlace(collector, field);
  const text = `set ${field} of ${collector.id} to ${showRequirements(requirementsOf(value))}`;
  return at && { text, edits: [{ at, value }] };
}

/** Adds a namespace to those that a collector lists by name. */
function listing(collector: KnownCollector, { namespaces, fields }: ObjectSelection, namespace: string): MaybeRemedy {
  const at = selectorPlace(collector, fields.namespaces);
  const position = namespaces?.matchExpressions?.findIndex(
    (one) => one.key === NAMESPACE_NAME && one.operator === 'In',
  );
  if (!at || position === undefined || position < 0) return false;
  return {
    text: `add ${namespace} to the names in ${fields.namespaces} of ${collector.id}`,
    edits: [appended(below(at, 'matchExpressions', position, 'values'), namespace)],
  };
}
