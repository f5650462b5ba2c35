/** Has the checker's reader tell what a workload of the app serves. */

import type { IConstruct } from 'constructs';
import { isLoopback } from '../../kube/address';
import type { Metadata } from '../../kube/core-shapes';
import { type ContainerReading, readWorkloadAlone } from '../../pods/container-readings';
import type { Listener } from '../../pods/listener';
import { isSet } from '../../pods/servers';
import { append, cached, gather } from '../../util/collections';
import { type ExistingObject, objectsIn, tryRead } from '../objects/existing-object';
import type { WorkloadJson } from './pod-json';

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
