/** Reads a workload that someone else wrote. */

import type { IConstruct } from 'constructs';
import type { Metadata } from '../../kube/core-shapes';
import { DNS_LABEL } from '../../kube/names';
import { type ContainerReading, readWorkloadAlone } from '../../pods/container-readings';
import { append, gather } from '../../util/collections';
import type { AppObject } from '../objects/app-object';
import type { WorkloadJson } from '../objects/rendered-shapes';
import { indexSoFar } from '../objects/whole-app';
import { checkName, misuse } from '../props/checks';

export function readWorkload(where: IConstruct, object: AppObject): WorkloadJson {
  const json = object.read<WorkloadJson>(where);
  const { template, workloadRef } = json.spec ?? {};
  const containers = template?.spec?.containers;
  if (Array.isArray(containers) && containers.length) return json;
  const fix = workloadRef ? `pass the Deployment ${workloadRef.name} that it refers to` : 'add them first';
  throw misuse(where, `${object.kind} ${object.name} has no containers; ${fix}`);
}

/** The workload's own namespace, or else the one that it is said to be applied to. */
export function namespaceOf(where: IConstruct, object: AppObject, json: WorkloadJson, given?: string) {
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

const configMapsAround = indexSoFar<AppObject[]>('ConfigMap', (index, one) => append(index, one.name, one));

/** What the containers do about metrics, given the ConfigMaps that the app has so far. */
export function readContainers(workload: AppObject, json: WorkloadJson): readonly ContainerReading[] {
  return readWorkloadAlone(json, (name) =>
    gather(configMapsAround(workload), (index) => index.get(name))
      .map((configMap) => configMap.tryRead<{ metadata: Metadata }>())
      .find((one) => one?.metadata.namespace === json.metadata.namespace),
  );
}
