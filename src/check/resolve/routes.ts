/** Service discovery, as Prometheus does it: from a monitor's selector to ports on pods. */
import { append, cached, unique } from '../../kube/collections';
import type { Container, ContainerPort, Service, ServicePort } from '../../kube/core-shapes';
import { NamespacedIndex } from '../../kube/label-index';
import type { Endpoint } from '../../kube/monitor-shapes';
import { Regex } from '../../kube/regex';
import { meets, meetsAsRelabeling, type Requirement, requirementsOf } from '../../kube/selector';
import type { Cluster } from '../model/cluster';
import type { Entry } from '../model/entry';
import { type Monitor, portChoice } from '../model/monitors';
import { runsToCompletion, type Workload } from '../model/workloads';

export type ServiceEntry = Entry<Service>;

/** One target that discovery yields, before the monitor's own relabeling. */
export interface Route {
  readonly workload: Workload;
  readonly service?: ServiceEntry;
  readonly servicePort?: ServicePort;
  readonly container?: Container;
  readonly containerPort?: ContainerPort;
  /** Absent for a container that declares no ports. */
  readonly port?: number;
}

/** What a monitor's selector reaches. */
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
  private readonly backends = new Map<ServiceEntry, { workloads: Workload[]; isUnplaced: boolean }>();
  private readonly reaches = new Map<Monitor, Reach>();
  /** The monitors that get a target from each Service and workload, by id. */
  private readonly claims = new Map<string, Monitor[]>();
  private readonly scrapedPorts = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    workloads: readonly Workload[],
    monitors: readonly Monitor[],
  ) {
    this.services = new NamespacedIndex(cluster.all('Service'), (service) => service.labels);
    this.workloads = new NamespacedIndex(workloads, (workload) => workload.labels);
    for (const monitor of monitors) {
      const { services, routes } = this.reachOf(monitor, false);
      for (const service of services) {
        if (monitor.endpoints.some((endpoint) => portsFor(service, endpoint).length))
          append(this.claims, service.id, monitor);
      }
      for (const { workload, service, port } of routes.flat()) {
        append(this.claims, workload.id, monitor);
        if (service) append(this.claims, service.id, monitor);
        this.scrapedPorts.add(`${workload.id}:${port}`);
      }
    }
  }

  /** Whether some other monitor already gets a target from this Service or workload. */
  isClaimed(id: string, except?: Monitor): boolean {
    return !!this.claims.get(id)?.some((monitor) => monitor !== except);
  }

  isScraped(workload: Workload, port: number): boolean {
    return this.scrapedPorts.has(`${workload.id}:${port}`);
  }

  reachOf(monitor: Monitor, ownNamespaceOnly: boolean): Reach {
    const { any, matchNames } = monitor.spec.namespaceSelector ?? {};
    const own = [monitor.entry.namespace];
    if (ownNamespaceOnly && (any || matchNames?.length)) return this.reach(monitor, own);
    return cached(this.reaches, monitor, () =>
      this.reach(monitor, any ? undefined : matchNames?.length ? unique(matchNames) : own),
    );
  }

  podsOf(service: ServiceEntry) {
    return cached(this.backends, service, () => {
      const { selector, type } = service.body.spec ?? {};
      const requirements = type === 'ExternalName' ? [] : requirementsOf({ matchLabels: selector });
      if (!requirements.length) return { workloads: [], isUnplaced: false };
      const { found, isUnplaced } = this.select(this.workloads, [service.namespace], requirements, meets);
      return { workloads: found, isUnplaced };
    });
  }

  private reach(monitor: Monitor, namespaces: readonly string[] | undefined): Reach {
    const test = monitor.spec.selectorMechanism === 'RoleSelector' ? meets : meetsAsRelabeling;
    if (monitor.kind === 'PodMonitor') {
      const { found, isUnplaced } = this.select(this.workloads, namespaces, monitor.requirements, test);
      const all = found.flatMap(podRoutes);
      return {
        namespaces,
        services: [],
        workloads: found,
        isUnplaced,
        routes: monitor.endpoints.map((endpoint) => routesOf(endpoint, all)),
      };
    }
    const { found, isUnplaced } = this.select(this.services, namespaces, monitor.requirements, test);
    const all = found.flatMap((service) =>
      this.podsOf(service).workloads.flatMap((workload) => serviceRoutes(service, workload)),
    );
    return {
      namespaces,
      services: found,
      workloads: unique(found.flatMap((service) => this.podsOf(service).workloads)),
      isUnplaced: isUnplaced || found.some((service) => this.podsOf(service).isUnplaced),
      routes: monitor.endpoints.map((endpoint) => routesOf(endpoint, all)),
    };
  }

  private select<T extends Workload | ServiceEntry>(
    index: NamespacedIndex<T>,
    namespaces: readonly string[] | undefined,
    requirements: readonly Requirement[],
    test: typeof meets,
  ) {
    const search = (within: readonly string[] | undefined) =>
      (within?.map((namespace) => index.in(namespace)) ?? [index.all])
        .flatMap((scope) => scope.candidates(requirements))
        .filter(({ labels }) => requirements.every((requirement) => test(requirement, labels)));
    const found = search(namespaces);
    if (found.length || !namespaces || !this.cluster.hasUnplaced) return { found, isUnplaced: false };
    const possible = search(namespaces.includes('') ? undefined : ['']);
    return { found: possible, isUnplaced: possible.length > 0 };
  }
}

/** The Service's ports that an endpoint asks for by name. */
export function portsFor(service: ServiceEntry, { port }: Endpoint): ServicePort[] {
  return port ? (service.body.spec?.ports ?? []).filter(({ name = '' }) => Regex.of(port).test(name) !== false) : [];
}

/** A chart's Jobs often share its labels. One that does not declare the port is no target beside pods that stay. */
function routesOf(endpoint: Endpoint, all: readonly Route[]): Route[] {
  const kept = all.filter((route) => keeps(endpoint, route));
  const meant = kept.filter(({ workload, containerPort }) => containerPort || !runsToCompletion(workload));
  return meant.length ? meant : kept;
}

function podRoutes(workload: Workload): Route[] {
  return workload.containers.flatMap(({ container }): Route[] =>
    container.ports?.length
      ? container.ports.map((containerPort) => ({
          workload,
          container,
          containerPort,
          port: containerPort.containerPort,
        }))
      : [{ workload, container }],
  );
}

function serviceRoutes(service: ServiceEntry, workload: Workload): Route[] {
  const declared = podRoutes(workload).filter((route) => route.containerPort);
  const routes = (service.body.spec?.ports ?? []).flatMap((servicePort): Route[] => {
    const { targetPort, protocol = 'TCP' } = servicePort;
    const isNamed = typeof targetPort === 'string' && targetPort !== '';
    const port = isNamed
      ? declared.find(
          ({ containerPort }) => containerPort?.name === targetPort && (containerPort.protocol ?? 'TCP') === protocol,
        )?.port
      : Number(targetPort) || servicePort.port;
    return port === undefined
      ? []
      : [{ ...declared.find((route) => route.port === port), workload, service, servicePort, port }];
  });
  // Once a pod is among the endpoints, Prometheus also finds the ports that it declares and the Service leaves out.
  const extra = routes.length ? declared.filter(({ port }) => !routes.some((route) => route.port === port)) : [];
  return [...routes, ...extra.map((route) => ({ ...route, service }))];
}

export function keeps(endpoint: Endpoint, { service, servicePort, containerPort }: Route): boolean {
  const choice = portChoice(endpoint);
  if (!choice) return true;
  if (typeof choice.value === 'number') return containerPort?.containerPort === choice.value;
  const name = service && choice.field === 'port' ? servicePort?.name : containerPort?.name;
  return Regex.of(choice.value).test(name ?? '') !== false;
}
