import type { Cluster } from '../../cluster/cluster';
import { Claims, Discovery, type Reach } from '../../cluster/discovery';
import { type InputJob, jobsOf } from '../../cluster/jobs';
import { ServiceClients } from '../../cluster/service-clients';
import { Stores } from '../../cluster/stores';
import { type Workload, workloadsOf } from '../../cluster/workloads';
import type { CollectorProfile } from '../../collectors/profile';
import { ContainerReadings } from '../../pods/container-readings';
import { JobStatements } from '../../pods/job-statements';
import { cached } from '../../util/collections';
import { Collectors } from './collectors';

/** The input, resolved once and indexed. The hops only read it. */
export class ClusterIndex {
  readonly jobs: readonly InputJob[];
  readonly unreadAnnotations: readonly InputJob[];
  readonly workloads: readonly Workload[];
  readonly stores: Stores;
  readonly collectors: Collectors;
  readonly discovery: Discovery;
  readonly clients: ServiceClients;
  readonly claims: Claims;
  readonly containers: ContainerReadings;
  readonly statements: JobStatements;

  /** `earlier` is the index of the cluster that this one amends. */
  constructor(
    readonly cluster: Cluster,
    readonly givenCollectors: readonly CollectorProfile[],
    readonly earlier?: ClusterIndex,
  ) {
    this.workloads = workloadsOf(cluster);
    const asked = jobsOf(cluster, this.workloads, earlier?.jobs);
    this.stores = new Stores(cluster);
    this.collectors = new Collectors(cluster, givenCollectors, asked);
    // Many charts carry annotations beside their monitors, so those count only for a collector that reads them.
    const isUnread = (job: InputJob) => job.kind.countsOnlyIfRead && !this.collectors.readersOf(job).length;
    this.unreadAnnotations = asked.filter(isUnread);
    this.jobs = asked.filter((job) => !isUnread(job));
    this.discovery = new Discovery(cluster, this.workloads);
    this.clients = new ServiceClients(cluster, this.discovery);
    this.claims = new Claims(this.discovery, this.jobs);
    this.containers = new ContainerReadings(cluster, this.stores, this.workloads);
    this.statements = new JobStatements(this.jobs);
  }
}

/** Caches a value that only one hop or warning needs. It is made on first use, once for each index. */
export function perIndex<T>(make: (index: ClusterIndex) => T): (index: ClusterIndex) => T {
  const made = new WeakMap<ClusterIndex, T>();
  return (index) => cached(made, index, () => make(index));
}

/** A monitor may have thousands of workloads, and a problem for each, so they are searched once for each question. */
export function perReach<T>(): (index: ClusterIndex, reach: Reach, question: string, search: () => T) => T {
  const answersOf = perIndex(() => new WeakMap<Reach['workloads'], Map<string, T>>());
  return (index, { workloads }, question, search) => {
    const answers = cached(answersOf(index), workloads, () => new Map<string, T>());
    return cached(answers, question, search);
  };
}
