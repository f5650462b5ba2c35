/** Service discovery, as Prometheus does it: from a job's selector to ports on pods. */

import type { Container, ContainerPort, Service, ServicePort } from '../kube/core-shapes';
import {
  type LabelIndex,
  meets,
  meetsAsRelabeling,
  NamespacedIndex,
  type Requirement,
  requirementsOf,
} from '../kube/selector';
import { type JobEndpoint, portAskedFor } from '../prometheus/job';
import { Regex } from '../prometheus/regex';
import { gather, memoized, unique } from '../util/collections';
import type { Cluster } from './cluster';
import type { Entry } from './entry';
import type { InputJob } from './jobs';
import { runsToCompletion, type Workload } from './workloads';

export type ServiceEntry = Entry<Service>;

/** One target that discovery yields, before the job's own relabeling. */
export interface Route {
  readonly workload: Workload;
  readonly service?: ServiceEntry;
  readonly servicePort?: ServicePort;
  readonly container?: Container;
  readonly containerPort?: ContainerPort;
  /** Absent for a container that declares no ports. */
  readonly port?: number;
}

/** What a job's selector reaches. */
export interface Reach {
  /** Undefined for all namespaces. */
  readonly namespaces?: readonly string[];
  readonly services: readonly ServiceEntry[];
  readonly workloads: readonly Workload[];
  /** Whether it was reached only by supposing that an unstated namespace is the right one. */
  readonly isUnplaced: boolean;
  /** The routes of each endpoint. */
  readonly routes: readonly (readonly Route[])[];
}

export class Discovery {
  readonly services: NamespacedIndex<ServiceEntry>;
  readonly workloads: NamespacedIndex<Workload>;
  private sliced?: Set<string>;

  constructor(
    private readonly cluster: Cluster,
    workloads: readonly Workload[],
  ) {
    this.services = new NamespacedIndex(cluster.all('Service'), (service) => service.labels);
    this.workloads = new NamespacedIndex(workloads, (workload) => workload.labels);
  }

  reachOf(job: InputJob, staysInNamespace: boolean): Reach {
    const asked = staysInNamespace ? undefined : job.discovery.namespaces;
    return this.reach(job, asked === 'all' ? undefined : asked?.length ? unique(asked) : [job.source.namespace]);
  }

  readonly podsOf = memoized((service: ServiceEntry) => {
    const { selector, type } = service.body.spec ?? {};
    const requirements = type === 'ExternalName' ? [] : requirementsOf({ matchLabels: selector });
    if (!requirements.length) return { workloads: [], isUnplaced: false };
    const { found, isUnplaced } = this.select(this.workloads, [service.namespace], requirements, meets);
    return { workloads: found, isUnplaced };
  }, Infinity);

  /** Whether the input lists the Service's endpoints itself. */
  hasListedEndpoints({ namespace, name }: ServiceEntry): boolean {
    this.sliced ??= new Set(
      this.cluster
        .all('EndpointSlice')
        .map((slice) => `${slice.namespace}/${slice.labels['kubernetes.io/service-name']}`),
    );
    return !!this.cluster.get('Endpoints', namespace, name) || this.sliced.has(`${namespace}/${name}`);
  }

  private reach(job: InputJob, namespaces: readonly string[] | undefined): Reach {
    const test = job.discovery.isSelectedByApi ? meets : meetsAsRelabeling;
    if (job.discovery.via === 'pods') {
      const { found, isUnplaced } = job.pods
        ? { found: job.pods, isUnplaced: false }
        : this.select(this.workloads, namespaces, job.requirements, test);
      const all = gather(found, podRoutes);
      return {
        namespaces,
        services: [],
        workloads: found,
        isUnplaced,
        routes: job.endpoints.map((endpoint) => routesOf(endpoint, all)),
      };
    }
    const { found, isUnplaced } = job.service
      ? { found: [job.service], isUnplaced: false }
      : this.select(this.services, namespaces, job.requirements, test);
    const all = gather(job.discovery.isAtServiceAddress ? [] : found, (service) =>
      gather(this.podsOf(service).workloads, (workload) => serviceRoutes(service, workload)),
    );
    return {
      namespaces,
      services: found,
      workloads: unique(gather(found, (service) => this.podsOf(service).workloads)),
      isUnplaced: isUnplaced || found.some((service) => this.podsOf(service).isUnplaced),
      routes: job.endpoints.map((endpoint) => routesOf(endpoint, all)),
    };
  }

  private select<T extends Workload | ServiceEntry>(
    index: NamespacedIndex<T>,
    namespaces: readonly string[] | undefined,
    requirements: readonly Requirement[],
    test: typeof meets,
  ) {
    const among = (scope: LabelIndex<T>) =>
      scope.candidates(requirements).filter(({ labels }) => requirements.every((r) => test(r, labels)));
    const search = (within: readonly string[] | undefined) =>
      within ? gather(within, (namespace) => among(index.in(namespace))) : among(index.all);
    const found = search(namespaces);
    if (found.length || !namespaces || !this.cluster.hasUnplaced) return { found, isUnplaced: false };
    const possible = search(namespaces.includes('') ? undefined : ['']);
    return { found: possible, isUnplaced: possible.length > 0 };
  }
}

/** The Service's ports that an endpoint asks for by name. */
export function portsFor(service: ServiceEntry, { port }: JobEndpoint): ServicePort[] {
  const asked = port?.service;
  return asked ? (service.body.spec?.ports ?? []).filter(({ name = '' }) => Regex.of(asked).test(name) !== false) : [];
}

/** Whether an endpoint could get a target from the Service, going by the names of its ports. */
export function isAskedFor(service: ServiceEntry, endpoint: JobEndpoint): boolean {
  return !endpoint.port?.service || portsFor(service, endpoint).length > 0;
}

/** A chart's Jobs often share its labels. One that does not declare the port is no target beside pods that stay. */
function routesOf(endpoint: JobEndpoint, all: readonly Route[]): Route[] {
  const number = endpoint.port?.number;
  const kept = number === undefined ? all.filter((route) => hasAskedPort(endpoint, route)) : routesTo(number, all);
  const meant = kept.filter(({ workload, containerPort }) => containerPort || !runsToCompletion(workload));
  return meant.length ? meant : kept;
}

/** A number replaces the port of every route, so that those of one pod become one. */
function routesTo(port: number, all: readonly Route[]): Route[] {
  const byPods = new Map<Workload, Route>();
  for (const one of all) {
    const { workload, service } = one;
    if (one.port === port && !hasFinished(one)) byPods.set(workload, one);
    else if (!byPods.has(workload)) byPods.set(workload, route(workload, port, undefined, service));
  }
  return [...byPods.values()];
}

/** Prometheus makes targets of init containers too, also of those that have long finished. */
function podRoutes(workload: Workload): Route[] {
  const { containers = [], initContainers } = workload.spec;
  return gather(initContainers ? [...containers, ...initContainers] : containers, (container): Route[] =>
    container.ports?.length
      ? container.ports.map((containerPort) =>
          route(workload, containerPort.containerPort, { container, containerPort }),
        )
      : [route(workload, undefined, { container })],
  );
}

function serviceRoutes(service: ServiceEntry, workload: Workload): Route[] {
  const declared = podRoutes(workload).filter(({ containerPort }) => containerPort);
  const routes: Route[] = [];
  for (const servicePort of service.body.spec?.ports ?? []) {
    const { targetPort, protocol = 'TCP' } = servicePort;
    const isNamed = (one: Route) =>
      one.containerPort?.name === targetPort &&
      (one.containerPort?.protocol ?? 'TCP') === protocol &&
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
  inPod: Pick<Route, 'container' | 'containerPort'> | undefined,
  service?: ServiceEntry,
  servicePort?: ServicePort,
): Route {
  return { workload, port, container: inPod?.container, containerPort: inPod?.containerPort, service, servicePort };
}

/** Whether the route comes from an init container that is no sidecar. */
export function hasFinished({ workload, container }: Route): boolean {
  return !!container && !workload.containers.includes(container);
}

/** Whether the route is to the port that the endpoint asks for. */
export function hasAskedPort(endpoint: JobEndpoint, { servicePort, containerPort }: Route): boolean {
  const asked = portAskedFor(endpoint);
  if (asked === undefined || endpoint.port?.number !== undefined) return true;
  if (typeof asked === 'number') return containerPort?.containerPort === asked;
  const name = endpoint.port?.service ? servicePort?.name : containerPort?.name;
  return Regex.of(asked).test(name ?? '') !== false;
}
