/** Puts the input's Services and workloads to the tests of a near miss. */

import type { Claims } from '../../../cluster/claims';
import type { InputJob } from '../../../cluster/jobs';
import { type Candidate, type Nearest, nearest, neighbours } from '../../../cluster/near-miss';
import { type Discovery, hasAskedPort, portsFor, type Reach, type ServiceEntry } from '../../../cluster/routes';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import type { ServicePort } from '../../../kube/core-shapes';
import { type LabelIndex, meetsAll, type NamespacedIndex, type Requirement } from '../../../kube/selector';
import type { ContainerReadings } from '../../../pods/container-readings';
import type { JobEndpoint } from '../../../prometheus/job';
import { cached, gather } from '../../../util/collections';

type Selectable = ServiceEntry | Workload;

/** An endpoint whose job selects nothing. */
interface Search {
  readonly job: InputJob;
  readonly endpoint: JobEndpoint;
  readonly reach: Reach;
}

const PODS_LABELS = "the pods' labels, not their owner's";
const SERVICES_LABELS = "the Service's own labels, not its pods'";

export class Candidates {
  /** Copies of one chart in many namespaces all look for the same stray. */
  private readonly strays = new Map<string, Selectable[]>();

  constructor(
    private readonly discovery: Discovery,
    private readonly claims: Claims,
    private readonly containers: ContainerReadings,
    private readonly isComplete: boolean,
  ) {}

  /** What the job's selector would reach in namespaces where it does not look. `isConfined` says that it asks to. */
  strayedTargets(search: Search, isConfined: boolean): readonly Selectable[] {
    const { requirements, discovery, source } = search.job;
    if (!requirements.some(({ operator }) => operator === 'In')) return [];
    // A confined job counts among the claims on what it asks for, so its answer is not that of its copies.
    const question = JSON.stringify([discovery.via, requirements, search.endpoint.port, isConfined && source.id]);
    return cached(this.strays, question, () =>
      meeting(this.selectableBy(search).all, requirements).filter((item) => this.isAvailable(search, item)),
    );
  }

  /** What comes closest to the job's selector, where it does look. */
  nearestTarget(search: Search): Nearest | undefined {
    const { requirements, discovery } = search.job;
    const index = this.selectableBy(search);
    const scopes = search.reach.namespaces?.map((namespace) => index.in(namespace)) ?? [index.all];
    const nearby = gather(scopes, (scope) => neighbours(scope, requirements));
    const candidates = nearby.map((item) => this.asCandidate(search, item));
    return nearest(requirements, candidates, {
      whoseLabels: discovery.via === 'pods' ? PODS_LABELS : SERVICES_LABELS,
      isWhole: this.isComplete,
      selectedBy: (corrected) =>
        gather(scopes, (scope) => meeting(scope, corrected)).filter((item) => this.hasAskedPort(search.endpoint, item)),
    });
  }

  /** What comes closest to a Service's selector. */
  nearestPods(endpoint: JobEndpoint, service: ServiceEntry, requirements: readonly Requirement[]): Nearest | undefined {
    const asked = endpoint.port?.service ? portsFor(service, endpoint) : (service.body.spec?.ports ?? []);
    const scope = this.discovery.workloads.in(service.namespace);
    const candidates = neighbours(scope, requirements).map((workload) => {
      const { id, labels, entry } = workload;
      const isAvailable = asked.some((port) => this.serves(workload, port)) && !this.claims.isClaimed(id);
      return { id, labels, mistaken: [entry.labels], isAvailable, isNamesake: entry.name === service.name };
    });
    const selectedBy = (corrected: readonly Requirement[]) => meeting(scope, corrected);
    // A Service may be waiting for its pods, and has other clients that must not be sent to the wrong ones.
    return nearest(requirements, candidates, { whoseLabels: PODS_LABELS, isWhole: false, selectedBy });
  }

  private serves(workload: Workload, { port, targetPort = port }: ServicePort): boolean {
    return (
      declaredPorts(workload).some(({ name, containerPort }) => targetPort === name || targetPort === containerPort) ||
      this.containers.of(workload).some(({ listeners }) => listeners.some((listener) => listener.port === targetPort))
    );
  }

  private selectableBy({ job }: Search) {
    const { workloads, services } = this.discovery;
    return (job.discovery.via === 'pods' ? workloads : services) as NamespacedIndex<Selectable>;
  }

  private asCandidate(search: Search, item: Selectable): Candidate {
    const mistaken = isService(item)
      ? [
          item.body.spec?.selector ?? {},
          ...gather(this.discovery.podsOf(item).workloads, ({ labels, entry }) => [labels, entry.labels]),
        ]
      : [item.entry.labels];
    const isNamesake = (isService(item) ? item : item.entry).name === search.job.source.name;
    return { id: item.id, labels: item.labels, mistaken, isAvailable: this.isAvailable(search, item), isNamesake };
  }

  private isAvailable({ job, endpoint }: Search, item: Selectable): boolean {
    return !this.claims.isClaimed(item.id, job) && this.hasAskedPort(endpoint, item);
  }

  private hasAskedPort(endpoint: JobEndpoint, item: Selectable): boolean {
    if (!isService(item)) return declaresPort(item, endpoint);
    if (endpoint.port?.service) return portsFor(item, endpoint).length > 0;
    return this.discovery.podsOf(item).workloads.some((workload) => declaresPort(workload, endpoint));
  }
}

function meeting<T extends Selectable>(scope: LabelIndex<T>, requirements: readonly Requirement[]): T[] {
  return scope.candidates(requirements).filter(({ labels }) => meetsAll(requirements, labels));
}

function isService(item: Selectable): item is ServiceEntry {
  return 'body' in item;
}

function declaresPort(workload: Workload, endpoint: JobEndpoint): boolean {
  if (!endpoint.port) return true;
  return declaredPorts(workload).some((containerPort) => hasAskedPort(endpoint, { workload, containerPort }));
}
