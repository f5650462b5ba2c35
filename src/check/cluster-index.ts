import type { CollectorProfile } from '../collectors/presets';
import { Collectors } from './collection/audience';
import { Operators } from './collection/operators';
import { Stoppages } from './collection/stoppages';
import { Claims } from './discovery/claims';
import { Discovery, type ServiceEntry } from './discovery/routes';
import { ContainerReadings } from './listeners/container-readings';
import type { Cluster } from './model/cluster';
import { type Monitor, monitorsOf } from './model/monitors';
import { Stores } from './model/stores';
import { type Workload, workloadsOf } from './model/workloads';
import { Policies } from './network/policies';

/** The input, resolved once and indexed. */
export class ClusterIndex {
  readonly monitors: readonly Monitor[];
  readonly workloads: readonly Workload[];
  readonly stores: Stores;
  readonly collectors: Collectors;
  readonly discovery: Discovery;
  readonly claims: Claims;
  readonly policies: Policies;
  readonly programs: ContainerReadings;
  readonly operators: Operators;
  readonly stoppages: Stoppages;
  /** The ids of the Services and workloads that some monitor reaches or was meant for. */
  readonly intended = new Set<string>();
  /** What selectors that matched nothing would match in another namespace. */
  readonly strays = new Map<string, ServiceEntry | Workload | undefined>();

  constructor(
    readonly cluster: Cluster,
    collectors: readonly CollectorProfile[],
  ) {
    this.monitors = monitorsOf(cluster);
    this.workloads = workloadsOf(cluster);
    this.stores = new Stores(cluster);
    this.collectors = new Collectors(cluster, collectors);
    this.discovery = new Discovery(cluster, this.workloads);
    this.claims = new Claims(this.discovery, this.monitors);
    this.policies = new Policies(cluster, this.discovery);
    this.programs = new ContainerReadings(cluster, this.stores, this.workloads);
    this.operators = new Operators(this.workloads, this.programs, cluster.isComplete);
    this.stoppages = new Stoppages(this);
  }
}
