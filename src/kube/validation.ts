/** What the API server refuses in built-in objects, beyond fields of the wrong type. Only the first defect is given. */

import type { Path } from '../util/path';
import type { Defect } from '../util/shape';
import type {
  Binding,
  ContainerPort,
  NetworkPolicySpec,
  Peer,
  PodSpec,
  PolicyPort,
  Role,
  Service,
  VolumeMount,
} from './core-shapes';
import { DNS_LABEL, isPort, type NameRule, PORT_NAME } from './names';

const MUST_BE_PORT = 'must be between 1 and 65535';
const MUST_BE_TARGET_PORT = 'must be a port number without quotes, or the name of a container port';

function isTargetPort(port: number | string): boolean {
  return typeof port === 'string' ? PORT_NAME.test(port) : isPort(port);
}

/** The defect of a field, such as `roleRef.kind`. */
function defect(field: string, text: string): Defect {
  return { path: field.split('.'), text };
}

/** The first defect among the items of the list at `path`. */
function inList<T>(items: readonly T[] = [], path: Path, defectOf: (item: T) => Defect | undefined) {
  for (const [i, item] of items.entries()) {
    const found = defectOf(item);
    if (found) return { path: [...path, i, ...found.path], text: found.text };
  }
  return undefined;
}

/** `earlier` holds the names of the ports before this one, and gains this name. */
function portNameDefect(name: string | undefined, rule: NameRule, earlier: Set<string>): Defect | undefined {
  if (!name) return undefined;
  if (earlier.has(name)) return defect('name', 'is used twice');
  earlier.add(name);
  return rule.test(name) ? undefined : defect('name', `must be ${rule.allows}`);
}

export function serviceDefect({ spec: { ports = [] } = {} }: Service): Defect | undefined {
  const names = new Set<string>();
  return inList(ports, ['spec', 'ports'], ({ name, port, targetPort }) => {
    if (!isPort(port)) return defect('port', MUST_BE_PORT);
    if (targetPort && !isTargetPort(targetPort)) return defect('targetPort', MUST_BE_TARGET_PORT);
    if (!name && ports.length > 1) return defect('name', 'is required when a Service has several ports');
    return portNameDefect(name, DNS_LABEL, names);
  });
}

/** Pass `hasClaims` for a StatefulSet, whose claim templates are volumes too. */
export function podDefect({ containers, volumes }: PodSpec = {}, root: Path, hasClaims = false): Defect | undefined {
  const mountDefect = ({ name, mountPath }: VolumeMount) => {
    if (!mountPath) return defect('mountPath', 'is required');
    const hasVolume = hasClaims || volumes?.some((volume) => volume.name === name);
    return hasVolume ? undefined : defect('name', 'names no volume of the pod');
  };
  return inList(containers, [...root, 'containers'], ({ ports, volumeMounts }) => {
    const names = new Set<string>();
    const portDefect = ({ name, containerPort }: ContainerPort) =>
      isPort(containerPort) ? portNameDefect(name, PORT_NAME, names) : defect('containerPort', MUST_BE_PORT);
    return inList(ports, ['ports'], portDefect) ?? inList(volumeMounts, ['volumeMounts'], mountDefect);
  });
}

export function roleDefect({ rules }: Role, isNamespaced: boolean): Defect | undefined {
  return inList(rules, ['rules'], ({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }) => {
    if (!verbs?.length) return defect('verbs', 'is required');
    if (!nonResourceURLs?.length) {
      if (!apiGroups) return defect('apiGroups', 'is required');
      return resources?.length ? undefined : defect('resources', 'is required');
    }
    if (isNamespaced) return defect('nonResourceURLs', 'is allowed in a ClusterRole only');
    if (!apiGroups?.length && !resources?.length && !resourceNames?.length) return undefined;
    return defect('nonResourceURLs', 'needs a rule of its own, with no apiGroups or resources');
  });
}

export function clusterBindingDefect({ roleRef, subjects }: Binding): Defect | undefined {
  if (roleRef?.kind !== 'ClusterRole') return defect('roleRef.kind', 'must be ClusterRole');
  return inList(subjects, ['subjects'], ({ kind, namespace }) =>
    kind === 'ServiceAccount' && !namespace ? defect('namespace', 'is required') : undefined,
  );
}

export function policyDefect({ ingress, egress }: NetworkPolicySpec = {}): Defect | undefined {
  const ruleDefect = ({ ports, from, to }: { ports?: PolicyPort[]; from?: Peer[]; to?: Peer[] }) =>
    inList(ports, ['ports'], policyPortDefect) ?? inList(from, ['from'], peerDefect) ?? inList(to, ['to'], peerDefect);
  return inList(ingress, ['spec', 'ingress'], ruleDefect) ?? inList(egress, ['spec', 'egress'], ruleDefect);
}

function policyPortDefect({ port }: PolicyPort): Defect | undefined {
  return port === undefined || isTargetPort(port) ? undefined : defect('port', MUST_BE_TARGET_PORT);
}

function peerDefect({ ipBlock, podSelector, namespaceSelector }: Peer): Defect | undefined {
  const hasOneOfThem = !ipBlock !== !(podSelector ?? namespaceSelector);
  return hasOneOfThem ? undefined : { path: [], text: 'must have either an ipBlock or selectors' };
}
