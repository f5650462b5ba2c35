/** The routes by which an endpoint reaches its targets, and how Prometheus finds those that lead to pods. */

import { allContainers } from '../kube/containers';
import type { Container, ContainerPort, Service, ServicePort } from '../kube/core-shapes';
import { type JobEndpoint, portAskedFor } from '../prometheus/job';
import { Regex } from '../prometheus/regex';
import { gather } from '../util/collections';
import type { Entry } from './entry';
import { runsToCompletion, type Workload } from './workloads';

export type ServiceEntry = Entry<Service>;

/** Where the requests of a scrape go. That decides which hops apply to it. */
export type Route = PodRoute | AddressRoute | ProbeRoute;

/** A route to a port on the pods of one workload. */
export interface PodRoute {
  readonly leadsTo: 'pod';
  readonly workload: Workload;
  readonly service?: ServiceEntry;
  readonly servicePort?: ServicePort;
  readonly container?: Container;
  readonly containerPort?: ContainerPort;
  /** Absent for a container that declares no ports. */
  readonly port?: number;
}

/** A route to a host that is not known to be one pod, such as a Service's own address or an HTTP proxy. */
export interface AddressRoute {
  readonly leadsTo: 'address';
  readonly host: string;
  readonly port?: number;
  readonly workload?: undefined;
}

/** A route to a prober, such as the blackbox exporter, which is asked to call something else. */
export interface ProbeRoute extends Omit<AddressRoute, 'leadsTo'> {
  readonly leadsTo: 'probe';
  /** The parameter `target`, which names what the prober calls. */
  readonly probed: string;
}

export function leadsToPod(route: Route): route is PodRoute {
  return route.leadsTo === 'pod';
}

/** The Service's ports that an endpoint asks for by name. */
export function portsFor(service: ServiceEntry, { port }: JobEndpoint): ServicePort[] {
  const asked = port?.service;
  return asked ? (service.body.spec?.ports ?? []).filter(({ name = '' }) => Regex.of(asked).test(name) !== false) : [];
}

/** Whether an endpoint could get a target from the Service, according to the names of its ports. */
export function isAskedFor(service: ServiceEntry, endpoint: JobEndpoint): boolean {
  return !endpoint.port?.service || portsFor(service, endpoint).length > 0;
}

/**
 * The routes to the port that an endpoint asks for. A chart's Jobs often share its labels, so a Job that does not
 * declare the port is left out where other pods remain.
 */
export function routesOf(endpoint: JobEndpoint, all: readonly PodRoute[]): PodRoute[] {
  const number = endpoint.port?.number;
  const kept = number === undefined ? all.filter((route) => hasAskedPort(endpoint, route)) : routesTo(number, all);
  const meant = kept.filter(({ workload, containerPort }) => containerPort || !runsToCompletion(workload));
  return meant.length ? meant : kept;
}

/** A port given by number replaces that of every route, so the routes to one workload become one. */
function routesTo(port: number, all: readonly PodRoute[]): PodRoute[] {
  const byPods = new Map<Workload, PodRoute>();
  for (const one of all) {
    const { workload, service } = one;
    if (one.port === port && !hasFinished(one)) byPods.set(workload, one);
    else if (!byPods.has(workload)) byPods.set(workload, route(workload, port, undefined, service));
  }
  return [...byPods.values()];
}

/** The routes to a Service's own address, for a collector that does not look behind it. */
export function addressRoutes(service: ServiceEntry, endpoint: JobEndpoint): AddressRoute[] {
  const host = `${service.name}.${service.namespace}.svc`;
  const ports = endpoint.port?.service ? portsFor(service, endpoint) : [undefined];
  return ports.map((one) => ({ leadsTo: 'address', host, port: one?.port }));
}

/** Prometheus makes targets of init containers too, also of those that have long finished. */
export function podRoutes(workload: Workload): PodRoute[] {
  return gather(allContainers(workload.spec), (container): PodRoute[] =>
    container.ports?.length
      ? container.ports.map((containerPort) =>
          route(workload, containerPort.containerPort, { container, containerPort }),
        )
      : [route(workload, undefined, { container })],
  );
}

export function serviceRoutes(service: ServiceEntry, workload: Workload): PodRoute[] {
  const declared = podRoutes(workload).filter(({ containerPort }) => containerPort);
  const routes: PodRoute[] = [];
  for (const servicePort of service.body.spec?.ports ?? []) {
    const { targetPort, protocol } = servicePort;
    const isNamed = (one: PodRoute) =>
      one.containerPort?.name === targetPort &&
      (one.containerPort?.protocol || 'TCP') === (protocol || 'TCP') &&
      !hasFinished(one);
    const port =
      targetPort && typeof targetPort === 'string'
        ? declared.find(isNamed)?.port
        : Number(targetPort) || servicePort.port;
    if (port === undefined) continue;
    // Of the containers that declare the port, the last gives the target its labels.
    const { container } = declared.findLast((one) => one.port === port) ?? {};
    const inPod = declared.find((one) => one.port === port && one.container === container);
    routes.push(route(workload, port, inPod, service, servicePort));
  }
  // Once a pod is among the endpoints, Prometheus also finds the ports that it declares and the Service leaves out.
  const extra = routes.length ? declared.filter(({ port }) => !routes.some((one) => one.port === port)) : [];
  for (const one of extra) routes.push(route(workload, one.port, one, service));
  return routes;
}

function route(
  workload: Workload,
  port: number | undefined,
  inPod: Pick<PodRoute, 'container' | 'containerPort'> | undefined,
  service?: ServiceEntry,
  servicePort?: ServicePort,
): PodRoute {
  return {
    leadsTo: 'pod',
    workload,
    port,
    container: inPod?.container,
    containerPort: inPod?.containerPort,
    service,
    servicePort,
  };
}

/** Whether the route comes from an init container that is no sidecar. */
export function hasFinished({ workload, container }: PodRoute): boolean {
  return !!container && !workload.containers.includes(container);
}

/** Whether the route is to the port that the endpoint asks for. */
export function hasAskedPort(endpoint: JobEndpoint, { servicePort, containerPort }: Partial<PodRoute>): boolean {
  const asked = portAskedFor(endpoint);
  if (asked === undefined || endpoint.port?.number !== undefined) return true;
  if (typeof asked === 'number') return containerPort?.containerPort === asked;
  const name = endpoint.port?.service ? servicePort?.name : containerPort?.name;
  return Regex.of(asked).test(name ?? '') !== false;
}
