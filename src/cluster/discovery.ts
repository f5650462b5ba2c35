/** Service discovery, as Prometheus does it: from a job's selector to its routes. */

import { splitHostPort } from '../kube/address';
import type { Labels } from '../kube/core-shapes';
import {
  type LabelIndex,
  meets,
  meetsAsRelabeling,
  NamespacedIndex,
  type Requirement,
  requirementsOf,
} from '../kube/selector';
import { SERVICE_NAME } from '../kube/well-known';
import { isListed, type JobEndpoint } from '../prometheus/job';
import { append, gather, lazy, memoized, unique } from '../util/collections';
import type { Cluster } from './cluster';
import { lookUp, routesAt } from './dns';
import type { InputJob } from './jobs';
import { operatedWorkloadsOf } from './operated-workloads';
import {
  addressRoutes,
  leadsToPod,
  type PodRoute,
  podRoutes,
  portsFor,
  type Route,
  routesOf,
  type ServiceEntry,
  serviceRoutes,
} from './routes';
import type { Workload } from './workloads';

/** What a job's selector reaches. */
export interface Reach {
  /** The namespaces that are searched. Undefined means all. */
  readonly namespaces?: readonly string[];
  readonly services: readonly ServiceEntry[];
  readonly workloads: readonly Workload[];
  /** Whether the selector matches only by supposing that an unstated namespace is the right one. */
  readonly isUnplaced: boolean;
  /** The routes of each endpoint. */
  readonly routes: readonly (readonly Route[])[];
}

export class Discovery {
  readonly services: NamespacedIndex<ServiceEntry>;
  readonly workloads: NamespacedIndex<Workload>;
  /** The Services that EndpointSlices of the input belong to, each as `namespace/name`. */
  private readonly sliced = lazy(() => {
    const slices = this.cluster.all('EndpointSlice');
    return new Set(slices.map(({ namespace, labels }) => `${namespace}/${labels[SERVICE_NAME]}`));
  });

  /** The operator's pods count only for a Service that selects no others, since a live cluster's dump has the real ones. */
  private readonly operated = lazy(() => new NamespacedIndex(operatedWorkloadsOf(this.cluster)));

  constructor(
    private readonly cluster: Cluster,
    workloads: readonly Workload[],
  ) {
    this.services = new NamespacedIndex(cluster.all('Service'));
    this.workloads = new NamespacedIndex(workloads);
  }

  reachOf(job: InputJob, staysInNamespace: boolean): Reach {
    const { via, isSelectedByApi, isAtServiceAddress } = job.discovery;
    const asked = staysInNamespace ? undefined : job.discovery.namespaces;
    const namespaces = asked === 'all' ? undefined : asked?.length ? unique(asked) : [job.source.namespace];
    // Where a listed target leads is known only after relabeling.
    if (isListed(via)) return { namespaces, services: [], workloads: [], isUnplaced: false, routes: [] };
    const test = isSelectedByApi ? meets : meetsAsRelabeling;
    if (via === 'pods') {
      const { found, isUnplaced } = job.pods
        ? { found: job.pods, isUnplaced: false }
        : this.select(this.workloads, namespaces, job.requirements, test);
      const all = gather(found, podRoutes);
      const routes = job.endpoints.map((endpoint) => routesOf(endpoint, all));
      return { namespaces, services: [], workloads: found, isUnplaced, routes };
    }
    const { found, isUnplaced } = job.service
      ? { found: [job.service], isUnplaced: false }
      : this.select(this.services, namespaces, job.requirements, test);
    const all = gather(isAtServiceAddress ? [] : found, (service) =>
      gather(this.podsOf(service).workloads, (workload) => serviceRoutes(service, workload)),
    );
    return {
      namespaces,
      services: found,
      workloads: unique(gather(found, (service) => this.podsOf(service).workloads)),
      isUnplaced: isUnplaced || found.some((service) => this.podsOf(service).isUnplaced),
      routes: job.endpoints.map((endpoint) =>
        isAtServiceAddress ? gather(found, (service) => addressRoutes(service, endpoint)) : routesOf(endpoint, all),
      ),
    };
  }

  readonly podsOf = memoized((service: ServiceEntry) => {
    const { selector, type } = service.body.spec ?? {};
    const requirements = type === 'ExternalName' ? [] : requirementsOf({ matchLabels: selector });
    if (!requirements.length) return { workloads: [], isUnplaced: false };
    const { found, isUnplaced } = this.select(this.workloads, [service.namespace], requirements, meets);
    const workloads = found.length ? found : matching(this.operated().in(service.namespace), requirements);
    return { workloads, isUnplaced };
  }, Infinity);

  /** The pods that an endpoint's addresses lead to. There are none if a prober or relabeling may redirect the scrape. */
  routesByAddress({ targetGroups = [], targetRules, prober }: JobEndpoint): PodRoute[] {
    return gather(prober || targetRules?.length ? [] : gather(targetGroups, ({ targets }) => targets), (address) => {
      const { host = '', port } = splitHostPort(address) ?? {};
      const { service, pod } = lookUp(this.cluster, host) ?? {};
      return service && routesAt(service, this.podsOf(service).workloads, Number(port), pod);
    });
  }

  /** Whether the input lists the Service's endpoints itself. */
  hasListedEndpoints({ namespace, name }: ServiceEntry): boolean {
    return !!this.cluster.get('Endpoints', namespace, name) || this.sliced().has(`${namespace}/${name}`);
  }

  private select<T extends Workload | ServiceEntry>(
    index: NamespacedIndex<T>,
    namespaces: readonly string[] | undefined,
    requirements: readonly Requirement[],
    test: typeof meets,
  ) {
    const search = (within: readonly string[] | undefined) =>
      within
        ? gather(within, (one) => matching(index.in(one), requirements, test))
        : matching(index.all, requirements, test);
    const found = search(namespaces);
    if (found.length || !namespaces || !this.cluster.hasUnplaced) return { found, isUnplaced: false };
    const possible = search(namespaces.includes('') ? undefined : ['']);
    return { found: possible, isUnplaced: possible.length > 0 };
  }
}

/** Which jobs get a target from which Service, workload or port. It is worked out on first use. */
export class Claims {
  private readonly byId = lazy(() => {
    const byId = new Map<string, InputJob[]>();
    for (const job of this.jobs) for (const id of this.claimedBy(job)) append(byId, id, job);
    return byId;
  });

  constructor(
    private readonly discovery: Discovery,
    private readonly jobs: readonly InputJob[],
  ) {}

  /** Whether some other job already gets a target from this Service or workload. */
  isClaimed(id: string, except?: InputJob): boolean {
    return this.claimantsOf(id).some(({ source }) => source !== except?.source);
  }

  /** The jobs that get a target from this Service or workload. */
  claimantsOf(id: string): readonly InputJob[] {
    return this.byId().get(id) ?? [];
  }

  isScraped(workload: Workload, port: number): boolean {
    return this.isClaimed(`${workload.id}:${port}`);
  }

  private *claimedBy(job: InputJob): Generator<string> {
    const { services, routes } = this.discovery.reachOf(job, false);
    for (const service of services) {
      if (job.endpoints.some((endpoint) => portsFor(service, endpoint).length)) yield service.id;
    }
    const byAddress = gather(job.endpoints, (endpoint) => this.discovery.routesByAddress(endpoint));
    for (const { workload, service, port } of [...routes.flat().filter(leadsToPod), ...byAddress]) {
      yield* [workload.id, `${workload.id}:${port}`];
      if (service) yield service.id;
    }
  }
}

/** The items of a scope that meet a selector's requirements. */
export function matching<T extends { readonly labels: Labels }>(
  scope: LabelIndex<T>,
  requirements: readonly Requirement[],
  test = meets,
): T[] {
  return scope.candidates(requirements).filter(({ labels }) => requirements.every((one) => test(one, labels)));
}
