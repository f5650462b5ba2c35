/** Why a collector's selectors leave an object out, and how to make them select it. */

import type { Cluster } from '../../../cluster/cluster';
import type { Entry } from '../../../cluster/entry';
import { place } from '../../../cluster/place';
import { appended, below, type MaybeRemedy, risking } from '../../../cluster/remedy';
import type { ObjectSelection } from '../../../collectors/profile';
import type { LabelSelector, Labels } from '../../../kube/core-shapes';
import {
  meets,
  type Requirement,
  requirementsOf,
  selects,
  showLabels,
  showLabelsFor,
  showRequirements,
} from '../../../kube/selector';
import { NAMESPACE_NAME } from '../../../kube/well-known';
import { own } from '../../../util/collections';
import { collectorPlace, type KnownCollector } from '../../scrape/collectors';

/**
 * The first thing that keeps an object out of a collector that reads its kind, and how to fix that. A later check
 * finds the next. `noun` is the word for such an object.
 */
export function whyLeftOut(
  cluster: Cluster,
  collector: KnownCollector,
  selection: ObjectSelection,
  entry: Entry,
  noun: string,
): { text: string; fix: string; remedy?: MaybeRemedy } {
  const { objects, namespaces, fields } = selection;
  const { kind, labels, namespace } = entry;
  const { id, account, reads } = collector;
  if (!objects) {
    const ofOtherKind = Object.values(reads).find((other) => other.objects && selects(other.objects, entry))?.objects;
    const remedy = ofOtherKind && settingSelector(collector, fields.objects, ofOtherKind);
    const text = `${id} has no ${fields.objects}, so it selects no ${kind}`;
    return { text, fix: `set ${fields.objects} on the collector; the empty selector {} selects every ${kind}`, remedy };
  }
  const unmet = unmetBy(labels, objects);
  if (unmet.length) {
    const has = showLabelsFor(unmet, labels);
    const wanted = showRequirements(unmet);
    const text = `${id} selects ${noun}s with ${wanted}, but this ${noun} has ${has.join(', ')}`;
    const remedy = labelling(entry, `the ${noun}`, unmet);
    return { text, fix: `give the ${noun} labels that match ${wanted}, or change ${fields.objects}`, remedy };
  }
  if (!namespaces) {
    const values = [account.namespace, namespace];
    const selector = { matchExpressions: [{ key: NAMESPACE_NAME, operator: 'In', values }] };
    const remedy = values.every(Boolean) && settingSelector(collector, fields.namespaces, selector);
    const text = `${id} has no ${fields.namespaces}, so it selects ${noun}s in ${account.namespace} only`;
    const fix = `set ${fields.namespaces} on the collector, or move the ${noun} to the collector's namespace`;
    return { text, fix, remedy };
  }
  const missing = unmetBy(cluster.namespaceLabels(namespace).labels, namespaces);
  const wanted = showRequirements(missing);
  const isByName = missing.some(({ key }) => key === NAMESPACE_NAME);
  return {
    text: `${id} selects ${noun}s in namespaces with ${wanted}, and ${namespace} does not match`,
    fix: `make Namespace ${namespace} match ${wanted}, change ${fields.namespaces}, or move the ${noun}`,
    remedy: isByName ? listing(collector, selection, namespace) : labellingNamespace(cluster, namespace, missing),
  };
}

function unmetBy(labels: Labels, selector: LabelSelector): Requirement[] {
  return requirementsOf(selector).filter((requirement) => !meets(requirement, labels));
}

/** A label that a namespace has already may mean something to others, so only new ones are set. */
function labellingNamespace(cluster: Cluster, namespace: string, unmet: readonly Requirement[]): MaybeRemedy {
  const entry = cluster.get('Namespace', '', namespace);
  const { labels } = cluster.namespaceLabels(namespace);
  return entry && unmet.every(({ key }) => !Object.hasOwn(labels, key)) && labelling(entry, entry.id, unmet);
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
  const text = `label ${name} with ${showRequirements(unmet)}${replaced.length ? `, in place of ${show(replaced)}` : ''}`;
  const edits = unmet.map(({ key, values }) => ({ at: place(entry, 'metadata', 'labels', key), value: values[0] }));
  const risk =
    foreign.length > 0 && `overwrites the label ${show(foreign)}, which another collector may use to select ${name}`;
  return risking({ text, edits }, risk);
}

/**
 * Whether a `release` label only names the object's own Helm release, as it does in many charts. If no metadata states
 * that release, the object's name must start with the label's value.
 */
function isOwnRelease({ name, labels, annotations }: Entry, release: string): boolean {
  const stated = own(annotations, 'meta.helm.sh/release-name') ?? own(labels, 'app.kubernetes.io/instance');
  return stated === undefined ? `${name}-`.startsWith(`${release}-`) : stated === release;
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
  const expressions = namespaces?.matchExpressions ?? [];
  const position = expressions.findIndex(({ key, operator }) => key === NAMESPACE_NAME && operator === 'In');
  if (!at || position < 0) return false;
  const text = `add ${namespace} to the names in ${fields.namespaces} of ${collector.id}`;
  return { text, edits: [appended(below(at, 'matchExpressions', position, 'values'), namespace)] };
}
