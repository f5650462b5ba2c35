import { type Requirement, requirementsOf } from '../../kube/selector';
import type { Endpoint, MonitorKind, MonitorSpec } from '../../prometheus/operator/shapes';
import type { Path } from '../../util/path';
import type { Cluster } from './cluster';
import type { Entry } from './entry';
import { type Place, place } from './place';

export interface Monitor {
  readonly entry: Entry;
  readonly kind: MonitorKind;
  readonly spec: MonitorSpec;
  readonly requirements: readonly Requirement[];
  readonly endpoints: readonly Endpoint[];
}

export function monitorsOf(cluster: Cluster): Monitor[] {
  return cluster.all('ServiceMonitor', 'PodMonitor').map((entry) => withSpec(entry, entry.body.spec ?? {}));
}

export function withSpec(entry: Entry, spec: MonitorSpec): Monitor {
  const listed = spec.endpoints ?? spec.podMetricsEndpoints ?? [];
  // A refused monitor is reported as down even if none of its endpoints could be read.
  const endpoints = entry.defect && !listed.length ? [{}] : listed;
  return { entry, kind: entry.kind as MonitorKind, spec, requirements: requirementsOf(spec.selector), endpoints };
}

export function endpointPlace({ entry, kind }: Monitor, index: number, ...path: Path): Place {
  return place(entry, 'spec', kind === 'ServiceMonitor' ? 'endpoints' : 'podMetricsEndpoints', index, ...path);
}

/** The field that chooses the port, by the operator's precedence. With none, every port is scraped. */
export function portChoice({ port, portNumber, targetPort }: Endpoint) {
  if (port) return { field: 'port', value: port } as const;
  if (portNumber) return { field: 'portNumber', value: portNumber } as const;
  return targetPort ? ({ field: 'targetPort', value: targetPort } as const) : undefined;
}
