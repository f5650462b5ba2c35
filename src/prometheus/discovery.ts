/** What Prometheus's Kubernetes discovery lists and watches. */

import type { PolicyRule } from '../kube/core-shapes';
import { append, unique } from '../util/collections';

export type EndpointsRole = 'endpoints' | 'endpointslice';

export interface WatchedResource {
  readonly group: string;
  readonly resource: string;
}

const core = (resource: string): WatchedResource => ({ group: '', resource });
const BEHIND_ENDPOINTS = [core('services'), core('pods')];

export const WATCHED: Record<EndpointsRole | 'pod' | 'node', readonly WatchedResource[]> = {
  pod: [core('pods')],
  endpoints: [core('endpoints'), ...BEHIND_ENDPOINTS],
  endpointslice: [{ group: 'discovery.k8s.io', resource: 'endpointslices' }, ...BEHIND_ENDPOINTS],
  node: [core('nodes')],
};

/** One rule for each API group. */
export function rulesToWatch(watched: readonly WatchedResource[], verbs = ['get', 'list', 'watch']): PolicyRule[] {
  const byGroup = new Map<string, string[]>();
  for (const { group, resource } of watched) append(byGroup, group, resource);
  return [...byGroup].map(([group, resources]) => ({
    apiGroups: [group],
    resources: unique(resources).sort(),
    verbs: [...verbs],
  }));
}
