import { Claims } from '../../cluster/claims';
import type { Cluster } from '../../cluster/cluster';
import { type InputJob, jobsOf } from '../../cluster/jobs';
import { Discovery } from '../../cluster/routes';
import { ServiceClients } from '../../cluster/service-clients';
import { Stores } from '../../cluster/stores';
import { type Workload, workloadsOf } from '../../cluster/workloads';
import type { CollectorProfile } from '../../collectors/profile';
import { ContainerReadings } from '../../pods/container-readings';
import { JobStatements } from '../../pods/job-statements';
import { Relays } from '../../pods/servers';
import { Stoppages } from '../hops/accept/stoppages';
import { Candidates } from '../hops/match/candidates';
import { MeshPolicies } from '../hops/network/meshes/mesh-policies';
import { Policies } from '../hops/network/policies';
import { Operators } from '../hops/select/operators';
import { Collectors } from './audience';
import { type OperatedPods, operatedPodsOf } from './operated-pods';

/** The input, resolved once and indexed. The hops only read it. */
export class ClusterIndex {
  readonly jobs: readonly InputJob[];
  readonly unreadAnnotations: readonly InputJob[];
  readonly workloads: readonly Workload[];
  readonly stores: Stores;
  readonly collectors: Collectors;
  readonly discovery: Discovery;
  readonly clients: ServiceClients;
  readonly operatedPods: readonly OperatedPods[];
  readonly claims: Claims;
  readonly policies: Policies;
  readonly meshPolicies: MeshPolicies;
  readonly containers: ContainerReadings;
  readonly relays: Relays;
  readonly statements: JobStatements;
  readonly candidates: Candidates;
  readonly operators: Operators;
  readonly stoppages: Stoppages;

  /** `earlier` is the index of the cluster that this one amends. */
  constructor(
    readonly cluster: Cluster,
    readonly givenCollectors: readonly CollectorProfile[],
    earlier?: ClusterIndex,
  ) {
    this.workloads = workloadsOf(cluster);
    const asked = jobsOf(cluster, this.workloads, earlier?.jobs);
    this.stores = new Stores(cluster);
    this.collectors = new Collectors(cluster, givenCollectors, asked);
    // Many charts carry annotations beside their monitors, so those count only for a collector that reads them.
    const isUnread = (job: InputJob) => job.kind.countsOnlyIfRead && !this.collectors.audienceOf(job).collectors.length;
    this.unreadAnnotations = asked.filter(isUnread);
    this.jobs = asked.filter((job) => !isUnread(job));
    this.discovery = new Discovery(cluster, this.workloads);
    this.clients = new ServiceClients(cluster, this.discovery);
    this.operatedPods = operatedPodsOf(cluster, this.collectors.installed);
    this.claims = new Claims(this.discovery, this.jobs);
    this.policies = new Policies(cluster, this.discovery, earlier?.policies);
    this.meshPolicies = new MeshPolicies(cluster, this.discovery);
    this.containers = new ContainerReadings(cluster, this.stores, this.workloads);
    this.relays = new Relays(this.workloads, this.containers);
    this.statements = new JobStatements(this.jobs);
    this.candidates = new Candidates(this.discovery, this.claims, this.containers, cluster.isComplete);
    this.operators = new Operators(this.workloads, this.containers, cluster.isComplete);
    this.stoppages = new Stoppages(this.stores, this.jobs, this.collectors, this.operators);
  }
}
