import type { IConstruct } from 'constructs';
import { isLoopback } from '../../kube/address';
import type { Metadata } from '../../kube/core-shapes';
import { DNS_LABEL } from '../../kube/names';
import { type ContainerReading, readWorkloadAlone } from '../../pods/container-readings';
import type { Listener } from '../../pods/listener';
import { isSet } from '../../pods/servers';
import { append, cached, gather } from '../../util/collections';
import { type ExistingObject, objectsIn, tryRead } from '../objects/existing-object';
import type { WorkloadJson } from '../objects/rendered-shapes';
import { checkName } from '../props/checks';
import { misuse } from '../props/misuse';

/** Reads a workload that someone else wrote. */

export function readWorkload(where: IConstruct, object: ExistingObject): WorkloadJson {
  const json = object.read<WorkloadJson>(where);
  const { template, workloadRef } = json.spec ?? {};
  const containers = template?.spec?.containers;
  if (Array.isArray(containers) && containers.length) return json;
  const fix = workloadRef ? `pass the Deployment ${workloadRef.name} that it refers to` : 'add them first';
  throw misuse(where, `${object.kind} ${object.name} has no containers; ${fix}`);
}

/** The workload's own namespace, or else the one that it is said to be applied to. */
export function namespaceOf(where: IConstruct, object: ExistingObject, json: WorkloadJson, given?: string) {
  const own = json.metadata.namespace || undefined;
  if (given !== undefined) checkName(where, 'namespace', given, DNS_LABEL);
  if (own && given && own !== given) {
    throw misuse(where, `namespace is ${given}, but ${object.kind} ${object.name} is in ${own}; remove namespace`);
  }
  return own ?? given;
}

/** A Service selects by equality alone, so each expression becomes the value that the pods have. */
export function podLabelsOf(where: IConstruct, { metadata, spec: { selector, template } }: WorkloadJson) {
  const labels = template.metadata?.labels ?? {};
  const keys = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  const selected = Object.entries(labels).filter(([key]) => keys.includes(key));
  if (!Object.keys(labels).length) throw misuse(where, `the pods of ${metadata.name} have no labels; add one`);
  return selected.length ? Object.fromEntries(selected) : labels;
}

/** Has the checker's reader tell what a workload of the app serves. */

/** What the containers do about metrics, given the ConfigMaps that the app has so far. */
export function readContainers(workload: ExistingObject, json: WorkloadJson): readonly ContainerReading[] {
  return readWorkloadAlone(json, (name) => {
    // The nearest scope wins, since charts for several clusters may each have a ConfigMap of this name.
    const named = gather(workload.holder.node.scopes.toReversed(), (scope) => configMapsIn(scope).get(name));
    const rendered = named.map((configMap) => tryRead<{ metadata: Metadata }>(configMap));
    return rendered.find((one) => one?.metadata.namespace === json.metadata.namespace);
  });
}

/** The metrics servers that a scrape can reach, each program's main one first. A mere hint at one does not count. */
export function knownServersOf(readings: readonly ContainerReading[]): Listener[] {
  const listeners = gather(readings, (reading) => reading.listeners);
  return listeners.filter((one) => (isSet(one) || one.certainty === 'default') && !isLoopback(one.host));
}

const seen = new WeakMap<IConstruct, { children: number; byName: Map<string, ExistingObject[]> }>();

/** Each scope is searched only for what is new in it. */
function configMapsIn(scope: IConstruct): ReadonlyMap<string, ExistingObject[]> {
  const known = cached(seen, scope, () => ({ children: 0, byName: new Map() }));
  const { children } = scope.node;
  for (const child of children.slice(known.children)) {
    for (const configMap of objectsIn(scope, child, ['ConfigMap'])) append(known.byName, configMap.name, configMap);
  }
  known.children = children.length;
  return known.byName;
}
