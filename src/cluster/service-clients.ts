/** Who reaches pods through their Services, apart from the collectors. */

import type { Service, ServicePort } from '../kube/core-shapes';
import { objectId } from '../kube/names';
import type { LabelIndex } from '../kube/selector';
import { SAYS_METRICS } from '../kube/well-known';
import { append, isRecord, lazy, memoized } from '../util/collections';
import type { Cluster } from './cluster';
import type { Discovery } from './discovery';
import type { ServiceEntry } from './routes';
import { declaredPorts, type Workload } from './workloads';

export class ServiceClients {
  private readonly backends = lazy(() => backendsOf(this.cluster));

  constructor(
    private readonly cluster: Cluster,
    private readonly discovery: Discovery,
  ) {}

  /** The Services that select a workload's pods. */
  servicesOf({ id }: Pick<Workload, 'id'>): readonly ServiceEntry[] {
    const { services } = this.discovery;
    // Where every object has a namespace, the id has one too, and only the Services there can select the pods.
    const scope = this.cluster.hasUnplaced ? services.all : services.in(id.split('/')[1] as string);
    return this.servicesByWorkload(scope).get(id) ?? [];
  }

  private readonly servicesByWorkload = memoized((scope: LabelIndex<ServiceEntry>) => {
    const byWorkload = new Map<string, ServiceEntry[]>();
    for (const service of scope.items) {
      for (const { id } of this.discovery.podsOf(service).workloads) {
        if (byWorkload.get(id)?.at(-1) !== service) append(byWorkload, id, service);
      }
    }
    return byWorkload;
  }, Infinity);

  /** The id of an Ingress or route that leads to the Service's port. */
  routeTo(service: ServiceEntry, { name, port: number }: ServicePort): string | undefined {
    const leadsThere = ({ port }: Backend) => port === undefined || port === name || port === number;
    return this.backends().get(service.id)?.find(leadsThere)?.from;
  }

  /** Whether clients outside the cluster can reach the Service's port. */
  leavesCluster(service: ServiceEntry, port: ServicePort): boolean {
    return !!exposureOf(service.body.spec) || !!this.routeTo(service, port);
  }

  /**
   * Whether a port stays in the cluster, and either is named for metrics or is the only port of a Service that is named
   * for metrics.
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

/** What takes a Service out of the cluster, as a clause for a message. Undefined for a plain ClusterIP Service. */
export function exposureOf({ type, externalIPs }: Service['spec'] = {}): string | undefined {
  if (type && type !== 'ClusterIP') return `is of type ${type}`;
  return externalIPs?.length ? 'has externalIPs' : undefined;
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
