/** Who reaches pods through their Services, apart from the collectors. */

import type { ServicePort } from '../kube/core-shapes';
import { objectId } from '../kube/names';
import { SAYS_METRICS } from '../kube/well-known';
import { append, isRecord, unique } from '../util/collections';
import type { Cluster } from './cluster';
import type { Discovery } from './discovery';
import type { ServiceEntry } from './routes';
import { declaredPorts, type Workload } from './workloads';

export class ServiceClients {
  private services?: Map<string, ServiceEntry[]>;
  private backends?: Map<string, Backend[]>;

  constructor(
    private readonly cluster: Cluster,
    private readonly discovery: Discovery,
  ) {}

  /** The Services that select a workload's pods. */
  servicesOf({ id }: Pick<Workload, 'id'>): readonly ServiceEntry[] {
    if (!this.services) {
      this.services = new Map();
      for (const service of this.discovery.services.all.items) {
        const selected = unique(this.discovery.podsOf(service).workloads.map((workload) => workload.id));
        for (const workloadId of selected) append(this.services, workloadId, service);
      }
    }
    return this.services.get(id) ?? [];
  }

  /** The id of an Ingress or route that leads to the Service's port. */
  routeTo(service: ServiceEntry, { name, port: number }: ServicePort): string | undefined {
    this.backends ??= backendsOf(this.cluster);
    const leadsThere = ({ port }: Backend) => port === undefined || port === name || port === number;
    return this.backends.get(service.id)?.find(leadsThere)?.from;
  }

  /** Whether clients outside the cluster can reach the Service's port. */
  leavesCluster(service: ServiceEntry, port: ServicePort): boolean {
    const { type = 'ClusterIP', externalIPs = [] } = service.body.spec ?? {};
    return type !== 'ClusterIP' || externalIPs.length > 0 || !!this.routeTo(service, port);
  }

  /**
   * Whether a port stays in the cluster, and either it is named for metrics or it is the only port of a Service that
   * is.
   */
  isForCollectorsAlone(service: ServiceEntry, port: ServicePort): boolean {
    const isMetricsService = service.body.spec?.ports?.length === 1 && METRICS_SERVICE.test(service.name);
    return (isMetricsService || SAYS_METRICS.test(port.name ?? '')) && !this.leavesCluster(service, port);
  }
}

/**
 * The name of a metrics Service. The word has to end the name, since `metrics-server` and `metrics-api` serve other
 * clients.
 */
const METRICS_SERVICE = /(metrics?|exporter)(-service|-svc)?$/;

/** The port of the pods to which a Service's port leads. Undefined for a name that they do not declare. */
export function podPortOf({ port, targetPort }: ServicePort, workload: Workload): number | undefined {
  if (!targetPort || typeof targetPort !== 'string') return Number(targetPort) || port;
  return declaredPorts(workload).find(({ name }) => name === targetPort)?.containerPort;
}

interface Backend {
  readonly from: string;
  /** The Service's port, by name or number. Absent for any. */
  readonly port?: unknown;
}

/** The Ingresses and routes that lead to each Service, by the Service's id. */
function backendsOf(cluster: Cluster): Map<string, Backend[]> {
  const backends = new Map<string, Backend[]>();
  for (const { id, namespace, body } of cluster.all('Ingress', 'HTTPRoute', 'Route')) {
    for (const { name, port } of referencesIn(body.spec)) {
      const number = isRecord(port) ? (port.name ?? port.number) : port;
      append(backends, objectId('Service', namespace, String(name)), { from: id, port: number });
    }
  }
  return backends;
}

/** An Ingress names a Service under `service`, an HTTPRoute under `backendRefs`, and a Route under `to`. */
function referencesIn(value: unknown): Record<string, unknown>[] {
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    /^(service|backendRefs|to)$/.test(key) ? [inner].flat().filter(isRecord) : referencesIn(inner),
  );
}
