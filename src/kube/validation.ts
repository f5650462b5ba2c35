/** What the API server refuses in built-in objects, beyond fields of the wrong type. Each gives the first defect. */

import type { Path } from '../util/path';
import type { Defect } from '../util/shape';
import type { Binding, NetworkPolicySpec, Peer, PodSpec, PolicyPort, Role, Service } from './core-shapes';
import { DNS_LABEL, isPort, PORT_NAME } from './names';

const IN_RANGE = 'must be between 1 and 65535';

function isTargetPort(port: number | string): boolean {
  return typeof port === 'string' ? PORT_NAME.test(port) : isPort(port);
}

const TARGET_PORT = 'must be a port number without quotes, or the name of a container port';

export function serviceDefect({ spec }: Service): Defect | undefined {
  const ports = spec?.ports ?? [];
  const repeat = firstRepeat(ports);
  for (const [i, { name, port, targetPort }] of ports.entries()) {
    const at = (field: string, text: string) => ({ path: ['spec', 'ports', i, field], text });
    if (!isPort(port)) return at('port', IN_RANGE);
    if (targetPort && !isTargetPort(targetPort)) return at('targetPort', TARGET_PORT);
    if (!name && ports.length > 1) return at('name', 'is required when a Service has several ports');
    if (name && !DNS_LABEL.test(name)) return at('name', `must be ${DNS_LABEL.allows}`);
    if (i === repeat) return at('name', 'is used twice');
  }
  return undefined;
}

/** `hasClaims` is for a StatefulSet, whose claim templates are volumes too. */
export function podDefect(spec: PodSpec | undefined, root: Path, hasClaims = false): Defect | undefined {
  for (const [c, { ports = [], volumeMounts = [] }] of (spec?.containers ?? []).entries()) {
    const at = (text: string, ...path: Path) => ({ path: [...root, 'containers', c, ...path], text });
    const repeat = firstRepeat(ports);
    for (const [i, { name, containerPort }] of ports.entries()) {
      if (!isPort(containerPort)) return at(IN_RANGE, 'ports', i, 'containerPort');
      if (name && !PORT_NAME.test(name)) return at(`must be ${PORT_NAME.allows}`, 'ports', i, 'name');
      if (i === repeat) return at('is used twice', 'ports', i, 'name');
    }
    for (const [i, { name, mountPath }] of volumeMounts.entries()) {
      if (!mountPath) return at('is required', 'volumeMounts', i, 'mountPath');
      if (!hasClaims && !spec?.volumes?.some((volume) => volume.name === name))
        return at('names no volume of the pod', 'volumeMounts', i, 'name');
    }
  }
  return undefined;
}

function firstRepeat(ports: readonly { name?: string }[]): number {
  const names = new Set<string>();
  return ports.findIndex(({ name }) => name && names.size === names.add(name).size);
}

export function roleDefect({ rules = [] }: Role, isNamespaced: boolean): Defect | undefined {
  for (const [i, { verbs, apiGroups, resources, resourceNames, nonResourceURLs }] of rules.entries()) {
    const at = (field: string, text: string) => ({ path: ['rules', i, field], text });
    if (!verbs?.length) return at('verbs', 'is required');
    if (nonResourceURLs?.length) {
      if (isNamespaced) return at('nonResourceURLs', 'is allowed in a ClusterRole only');
      if (apiGroups?.length || resources?.length || resourceNames?.length)
        return at('nonResourceURLs', 'needs a rule of its own, with no apiGroups or resources');
    } else if (!apiGroups || !resources?.length) {
      return at(apiGroups ? 'resources' : 'apiGroups', 'is required');
    }
  }
  return undefined;
}

export function clusterBindingDefect({ roleRef, subjects = [] }: Binding): Defect | undefined {
  if (roleRef?.kind !== 'ClusterRole') return { path: ['roleRef', 'kind'], text: 'must be ClusterRole' };
  const homeless = subjects.findIndex(({ kind, namespace }) => kind === 'ServiceAccount' && !namespace);
  return homeless < 0 ? undefined : { path: ['subjects', homeless, 'namespace'], text: 'is required' };
}

export function policyDefect(spec: NetworkPolicySpec = {}): Defect | undefined {
  for (const list of ['ingress', 'egress'] as const) {
    const side = list === 'ingress' ? 'from' : 'to';
    const rules: { ports?: PolicyPort[]; from?: Peer[]; to?: Peer[] }[] = spec[list] ?? [];
    for (const [r, rule] of rules.entries()) {
      const port = rule.ports?.findIndex(({ port }) => port !== undefined && !isTargetPort(port)) ?? -1;
      if (port >= 0) return { path: ['spec', list, r, 'ports', port, 'port'], text: TARGET_PORT };
      const peer = rule[side]?.findIndex((p) => !p.ipBlock === !(p.podSelector ?? p.namespaceSelector)) ?? -1;
      if (peer >= 0) return { path: ['spec', list, r, side, peer], text: 'must have either an ipBlock or selectors' };
    }
  }
  return undefined;
}
