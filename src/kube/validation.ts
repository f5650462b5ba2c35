/** What the API server refuses in built-in objects, beyond fields of the wrong type. Only the first defect is given. */

import type { Path } from '../util/path';
import type { Defect } from '../util/shape';
import type {
  Binding,
  Container,
  NetworkPolicySpec,
  Peer,
  PodSpec,
  PolicyPort,
  PolicyRule,
  Role,
  Service,
} from './core-shapes';
import { DNS_LABEL, isPort, PORT_NAME } from './names';

const MUST_BE_PORT = 'must be between 1 and 65535';
const MUST_BE_TARGET_PORT = 'must be a port number without quotes, or the name of a container port';

function isTargetPort(port: number | string): boolean {
  return typeof port === 'string' ? PORT_NAME.test(port) : isPort(port);
}

export function serviceDefect({ spec }: Service): Defect | undefined {
  const ports = spec?.ports ?? [];
  const repeat = indexOfRepeatedName(ports);
  for (const [i, { name, port, targetPort }] of ports.entries()) {
    const at = (field: string, text: string) => ({ path: ['spec', 'ports', i, field], text });
    if (!isPort(port)) return at('port', MUST_BE_PORT);
    if (targetPort && !isTargetPort(targetPort)) return at('targetPort', MUST_BE_TARGET_PORT);
    if (!name && ports.length > 1) return at('name', 'is required when a Service has several ports');
    if (name && !DNS_LABEL.test(name)) return at('name', `must be ${DNS_LABEL.allows}`);
    if (i === repeat) return at('name', 'is used twice');
  }
  return undefined;
}

/** Pass `hasClaims` for a StatefulSet, whose claim templates are volumes too. */
export function podDefect(spec: PodSpec | undefined, root: Path, hasClaims = false): Defect | undefined {
  const hasVolume = (name?: string) => hasClaims || !!spec?.volumes?.some((volume) => volume.name === name);
  for (const [i, container] of (spec?.containers ?? []).entries()) {
    const defect = containerPortDefect(container) ?? mountDefect(container, hasVolume);
    if (defect) return under([...root, 'containers', i], defect);
  }
  return undefined;
}

function containerPortDefect({ ports = [] }: Container): Defect | undefined {
  const repeat = indexOfRepeatedName(ports);
  for (const [i, { name, containerPort }] of ports.entries()) {
    if (!isPort(containerPort)) return { path: ['ports', i, 'containerPort'], text: MUST_BE_PORT };
    if (name && !PORT_NAME.test(name)) return { path: ['ports', i, 'name'], text: `must be ${PORT_NAME.allows}` };
    if (i === repeat) return { path: ['ports', i, 'name'], text: 'is used twice' };
  }
  return undefined;
}

function mountDefect({ volumeMounts = [] }: Container, hasVolume: (name?: string) => boolean): Defect | undefined {
  for (const [i, { name, mountPath }] of volumeMounts.entries()) {
    if (!mountPath) return { path: ['volumeMounts', i, 'mountPath'], text: 'is required' };
    if (!hasVolume(name)) return { path: ['volumeMounts', i, 'name'], text: 'names no volume of the pod' };
  }
  return undefined;
}

/** The position of the first port that has the name of an earlier one, or -1. */
function indexOfRepeatedName(ports: readonly { name?: string }[]): number {
  const seen = new Set<string>();
  for (const [i, { name }] of ports.entries()) {
    if (!name) continue;
    if (seen.has(name)) return i;
    seen.add(name);
  }
  return -1;
}

function under(parent: Path, { path, text }: Defect): Defect {
  return { path: [...parent, ...path], text };
}

export function roleDefect({ rules = [] }: Role, isNamespaced: boolean): Defect | undefined {
  for (const [i, rule] of rules.entries()) {
    const defect = roleRuleDefect(rule, isNamespaced);
    if (defect) return under(['rules', i], defect);
  }
  return undefined;
}

function roleRuleDefect(rule: PolicyRule, isNamespaced: boolean): Defect | undefined {
  const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } = rule;
  if (!verbs?.length) return { path: ['verbs'], text: 'is required' };
  if (!nonResourceURLs?.length) {
    if (!apiGroups) return { path: ['apiGroups'], text: 'is required' };
    return resources?.length ? undefined : { path: ['resources'], text: 'is required' };
  }
  if (isNamespaced) return { path: ['nonResourceURLs'], text: 'is allowed in a ClusterRole only' };
  if (apiGroups?.length || resources?.length || resourceNames?.length) {
    return { path: ['nonResourceURLs'], text: 'needs a rule of its own, with no apiGroups or resources' };
  }
  return undefined;
}

export function clusterBindingDefect({ roleRef, subjects = [] }: Binding): Defect | undefined {
  if (roleRef?.kind !== 'ClusterRole') return { path: ['roleRef', 'kind'], text: 'must be ClusterRole' };
  const i = subjects.findIndex(({ kind, namespace }) => kind === 'ServiceAccount' && !namespace);
  return i < 0 ? undefined : { path: ['subjects', i, 'namespace'], text: 'is required' };
}

export function policyDefect(spec: NetworkPolicySpec = {}): Defect | undefined {
  for (const list of ['ingress', 'egress'] as const) {
    const side = list === 'ingress' ? 'from' : 'to';
    const rules: { ports?: PolicyPort[]; from?: Peer[]; to?: Peer[] }[] = spec[list] ?? [];
    for (const [r, rule] of rules.entries()) {
      const port = rule.ports?.findIndex(({ port }) => port !== undefined && !isTargetPort(port)) ?? -1;
      if (port >= 0) return { path: ['spec', list, r, 'ports', port, 'port'], text: MUST_BE_TARGET_PORT };
      const peer = rule[side]?.findIndex((one) => !isValidPeer(one)) ?? -1;
      if (peer >= 0) return { path: ['spec', list, r, side, peer], text: 'must have either an ipBlock or selectors' };
    }
  }
  return undefined;
}

function isValidPeer({ ipBlock, podSelector, namespaceSelector }: Peer): boolean {
  const hasSelector = !!(podSelector ?? namespaceSelector);
  return ipBlock ? !hasSelector : hasSelector;
}
