/** What Prometheus's Kubernetes discovery lists and watches. */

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
