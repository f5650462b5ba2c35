/**
 * What the API server refuses in the wiring of built-in objects, beyond fields of the wrong type. Only the first defect
 * is given. The source is kubernetes/kubernetes, pkg/apis/core/validation/validation.go.
 */

import { own } from '../util/collections';
import type { Path } from '../util/path';
import { variableIn } from '../util/placeholder';
import type { Defect } from '../util/shape';
import type {
  Binding,
  Container,
  LabelSelector,
  Labels,
  NetworkPolicySpec,
  Peer,
  PodSpec,
  PolicyPort,
  Role,
  Service,
  Volume,
  WorkloadSpec,
} from './core-shapes';
import { DNS_LABEL, isPort, LABEL_KEY, LABEL_VALUE, type NameRule, PORT_NAME } from './names';
import { isLabelKey, meetsAll, requirementsOf, selectorDefect } from './selector';
import { RBAC } from './well-known';

const SUBJECT_KINDS = ['ServiceAccount', 'User', 'Group'];
const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];
const SERVICE_TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'];
const LOAD_BALANCER_FIELDS = [
  'loadBalancerClass',
  'loadBalancerSourceRanges',
  'allocateLoadBalancerNodePorts',
] as const;
const NEEDS_NODE_PORTS = 'needs the type NodePort or LoadBalancer';
const LEAVES_VOLUME = /^\/|(^|\/)\.\.(\/|$)/;
const MUST_BE_RELATIVE = "must be a relative path with no '..'";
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

/** Adds a value to `earlier`, and returns whether it was there already. Two values with a variable may yet differ. */
function isRepeated(value: string, earlier: Set<string>): boolean {
  return earlier.size === earlier.add(value).size && !variableIn(value);
}

function nameDefect(name: string | undefined, rule: NameRule, earlier: Set<string>): Defect | undefined {
  if (!name) return undefined;
  if (isRepeated(name, earlier)) return defect('name', 'is used twice');
  return rule.test(name) ? undefined : defect('name', `must be ${rule.allows}`);
}

/** An empty value gets the default. */
function choiceDefect(field: string, value: string | undefined, allowed: readonly string[]): Defect | undefined {
  if (!value || allowed.includes(value)) return undefined;
  return defect(field, `is ${value} and must be ${allowed.length > 1 ? 'one of ' : ''}${allowed.join(', ')}`);
}

/** A label with a variable is assumed to be valid once the variable is filled in. */
export function labelsDefect(labels: Labels | undefined, path: Path): Defect | undefined {
  for (const key in labels) {
    const value = labels[key];
    if (!isLabelKey(key) && !variableIn(key))
      return { path: [...path, key], text: `must have a key of ${LABEL_KEY.allows}` };
    if (!LABEL_VALUE.test(value) && !variableIn(value))
      return { path: [...path, key], text: `must be ${LABEL_VALUE.allows}` };
  }
  return undefined;
}

type ServiceSpec = NonNullable<Service['spec']>;

export function serviceDefect({ spec = {} }: Service): Defect | undefined {
  return (
    choiceDefect('spec.type', spec.type, SERVICE_TYPES) ??
    choiceDefect('spec.externalTrafficPolicy', spec.externalTrafficPolicy, ['Cluster', 'Local']) ??
    clusterIpDefect(spec) ??
    exposureDefect(spec) ??
    labelsDefect(spec.selector, ['spec', 'selector']) ??
    servicePortsDefect(spec)
  );
}

export function hasNodePorts({ type }: ServiceSpec): boolean {
  return type === 'NodePort' || type === 'LoadBalancer';
}

function clusterIpDefect(spec: ServiceSpec): Defect | undefined {
  const { type, clusterIP } = spec;
  if (!clusterIP) return undefined;
  if (type === 'ExternalName' || (clusterIP === 'None' && hasNodePorts(spec))) {
    return defect('spec.clusterIP', `is ${clusterIP}, which a Service of type ${type} cannot have`);
  }
  const isValid = /^(None|[\d.]+)$|:/.test(clusterIP);
  return isValid ? undefined : defect('spec.clusterIP', `is ${clusterIP} and must be None or an IP address`);
}

/** Finds a field for traffic from outside the cluster, on a Service whose type gets no such traffic. */
function exposureDefect(spec: ServiceSpec): Defect | undefined {
  const { type, externalIPs, externalTrafficPolicy, healthCheckNodePort } = spec;
  const isExposed = hasNodePorts(spec) || (type !== 'ExternalName' && !!externalIPs?.length);
  if (externalTrafficPolicy && !isExposed) return defect('spec.externalTrafficPolicy', NEEDS_NODE_PORTS);
  if (healthCheckNodePort && (type !== 'LoadBalancer' || externalTrafficPolicy !== 'Local')) {
    return defect('spec.healthCheckNodePort', 'needs the type LoadBalancer and the externalTrafficPolicy Local');
  }
  const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : value !== undefined);
  const field = type !== 'LoadBalancer' && LOAD_BALANCER_FIELDS.find((one) => isSet(spec[one]));
  return field ? defect(`spec.${field}`, 'needs the type LoadBalancer') : undefined;
}

function servicePortsDefect({ type, clusterIP, ports = [] }: ServiceSpec): Defect | undefined {
  if (!ports.length && clusterIP !== 'None' && type !== 'ExternalName') {
    return defect('spec.ports', 'is required unless the Service is headless');
  }
  const [names, numbers] = [new Set<string>(), new Set<string>()];
  return inList(ports, ['spec', 'ports'], ({ name, port, targetPort, nodePort, protocol }) => {
    if (!isPort(port)) return defect('port', MUST_BE_PORT);
    if (targetPort && !isTargetPort(targetPort)) return defect('targetPort', MUST_BE_TARGET_PORT);
    if (!name && ports.length > 1) return defect('name', 'is required when a Service has several ports');
    if (nodePort && (type || 'ClusterIP') === 'ClusterIP') return defect('nodePort', NEEDS_NODE_PORTS);
    return (
      nameDefect(name, DNS_LABEL, names) ??
      choiceDefect('protocol', protocol, PROTOCOLS) ??
      numberDefect('port', port, protocol, numbers) ??
      numberDefect('nodePort', nodePort, protocol, numbers)
    );
  });
}

/** A port number may be used once with each protocol. Zero means that the port is not set. */
function numberDefect(field: string, port: number | undefined, protocol: string | undefined, earlier: Set<string>) {
  if (!port) return undefined;
  if (!isPort(port)) return defect(field, MUST_BE_PORT);
  const shown = `${port}/${protocol || 'TCP'}`;
  return isRepeated(field + shown, earlier) ? defect(field, `is ${shown}, which an earlier port uses`) : undefined;
}

export function workloadDefect({ selector, template, jobTemplate, volumeClaimTemplates = [] }: WorkloadSpec = {}) {
  const root = jobTemplate ? ['spec', 'jobTemplate', 'spec', 'template'] : ['spec', 'template'];
  const { metadata: { labels = {} } = {}, spec } = jobTemplate?.spec?.template ?? template ?? {};
  const claims = volumeClaimTemplates.map(({ metadata }) => metadata?.name);
  return (
    labelsDefect(labels, [...root, 'metadata', 'labels']) ??
    (template && selector && ownSelectorDefect(selector, labels)) ??
    podDefect(spec, [...root, 'spec'], claims)
  );
}

function ownSelectorDefect(selector: LabelSelector, labels: Labels): Defect | undefined {
  const requirements = requirementsOf(selector);
  const malformed = selectorDefect(requirements);
  if (!malformed && meetsAll(requirements, labels)) return undefined;
  if (variableIn(requirements.map(({ key, values }) => [key, values, own(labels, key)]))) return undefined;
  return defect('spec.selector', malformed ? `is malformed: ${malformed}` : "does not match the template's labels");
}

/** `claims` names the claim templates of a StatefulSet, which are volumes too. */
export function podDefect(spec: PodSpec = {}, root: Path, claims: (string | undefined)[] = []): Defect | undefined {
  const { containers, initContainers, volumes = [], hostNetwork } = spec;
  const [volumeNames, hostPorts] = [new Set<string>(), new Set<string>()];
  const mountable = new Set([...claims, ...volumes.map(({ name }) => name)]);
  const mayHaveAny = !!variableIn([...mountable]);
  const hasVolume = (name?: string) => mayHaveAny || mountable.has(name);
  const containerDefect = (container: Container, taken: Set<string>) =>
    containerPortsDefect(container, !!hostNetwork, taken) ?? mountsDefect(container, hasVolume);
  return (
    inList(volumes, [...root, 'volumes'], (one) => volumeDefect(one, volumeNames)) ??
    inList(containers, [...root, 'containers'], (one) => containerDefect(one, hostPorts)) ??
    // Init containers run one at a time, so they may share a host port.
    inList(initContainers, [...root, 'initContainers'], (one) => containerDefect(one, new Set()))
  );
}

function volumeDefect({ name, secret, configMap, emptyDir }: Volume, names: Set<string>): Defect | undefined {
  if (secret && !secret.secretName) return defect('secret.secretName', 'is required');
  if (configMap && !configMap.name) return defect('configMap.name', 'is required');
  if ([secret, configMap, emptyDir].filter(Boolean).length > 1) return { path: [], text: 'must have only one source' };
  const ofItems = inList((secret ?? configMap)?.items, [secret ? 'secret' : 'configMap', 'items'], ({ path }) =>
    path && !LEAVES_VOLUME.test(path) ? undefined : defect('path', MUST_BE_RELATIVE),
  );
  return ofItems ?? (variableIn(name) ? undefined : nameDefect(name, DNS_LABEL, names));
}

function containerPortsDefect({ ports }: Container, isOnHost: boolean, hostPorts: Set<string>): Defect | undefined {
  const names = new Set<string>();
  return inList(ports, ['ports'], ({ name, containerPort, hostPort, hostIP, protocol }) => {
    if (!isPort(containerPort)) return defect('containerPort', MUST_BE_PORT);
    if (isOnHost && hostPort && hostPort !== containerPort) {
      return defect('hostPort', 'must equal containerPort in a pod with hostNetwork');
    }
    // On the host's network, each containerPort becomes a hostPort.
    const [field, onHost] = isOnHost ? ['containerPort', containerPort] : ['hostPort', hostPort];
    return (
      nameDefect(name, PORT_NAME, names) ??
      choiceDefect('protocol', protocol, PROTOCOLS) ??
      numberDefect(field, hostIP ? undefined : onHost, protocol, hostPorts)
    );
  });
}

function mountsDefect({ volumeMounts }: Container, hasVolume: (name?: string) => boolean): Defect | undefined {
  const paths = new Set<string>();
  return inList(volumeMounts, ['volumeMounts'], ({ name, mountPath, subPath, subPathExpr }) => {
    if (!mountPath) return defect('mountPath', 'is required');
    if (!hasVolume(name)) return defect('name', 'names no volume of the pod');
    if (isRepeated(mountPath, paths)) return defect('mountPath', `is ${mountPath}, which an earlier mount uses`);
    if (subPath && subPathExpr) return defect('subPathExpr', 'cannot be combined with subPath');
    if (!LEAVES_VOLUME.test(subPath || subPathExpr || '')) return undefined;
    return defect(subPath ? 'subPath' : 'subPathExpr', MUST_BE_RELATIVE);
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

export function bindingDefect({ roleRef, subjects }: Binding, isNamespaced: boolean): Defect | undefined {
  if (!isNamespaced && roleRef?.kind !== 'ClusterRole') return defect('roleRef.kind', 'must be ClusterRole');
  const inSubjects = inList(subjects, ['subjects'], ({ apiGroup, kind, namespace }) => {
    if (kind !== 'ServiceAccount') {
      return choiceDefect('kind', kind, SUBJECT_KINDS) ?? choiceDefect('apiGroup', apiGroup, [RBAC]);
    }
    if (apiGroup) return defect('apiGroup', 'must be left out for a ServiceAccount');
    return namespace || isNamespaced ? undefined : defect('namespace', 'is required');
  });
  return choiceDefect('roleRef.apiGroup', roleRef?.apiGroup, [RBAC]) ?? inSubjects;
}

export function policyDefect({ ingress, egress }: NetworkPolicySpec = {}): Defect | undefined {
  const ruleDefect = ({ ports, from, to }: { ports?: PolicyPort[]; from?: Peer[]; to?: Peer[] }) =>
    inList(ports, ['ports'], policyPortDefect) ?? inList(from, ['from'], peerDefect) ?? inList(to, ['to'], peerDefect);
  return inList(ingress, ['spec', 'ingress'], ruleDefect) ?? inList(egress, ['spec', 'egress'], ruleDefect);
}

function policyPortDefect({ port, endPort, protocol }: PolicyPort): Defect | undefined {
  if (port !== undefined && !isTargetPort(port)) return defect('port', MUST_BE_TARGET_PORT);
  const isRange = endPort === undefined || (typeof port === 'number' && port <= endPort);
  return isRange
    ? choiceDefect('protocol', protocol, PROTOCOLS)
    : defect('endPort', 'must not be less than port, and port must be a number');
}

function peerDefect({ ipBlock, podSelector, namespaceSelector }: Peer): Defect | undefined {
  const hasOneOfThem = !ipBlock !== !(podSelector ?? namespaceSelector);
  return hasOneOfThem ? undefined : { path: [], text: 'must have either an ipBlock or selectors' };
}
