import type { Cluster } from '../../../../cluster/cluster';
import type { Workload } from '../../../../cluster/workloads';
import type { Maybe } from '../../../../util/maybe';
import type { Outcome } from '../../../results/outcome';
import type { PodTarget, ScrapeContext } from '../../../scrape/scrape-context';

/** A service mesh, which puts a proxy in front of a pod. */
export interface Mesh {
  /** Matches the names and numbers of the proxy's container and ports, which are added at admission. */
  readonly proxyNames: RegExp;
  /** Whether the pod gets a proxy of this mesh. */
  covers(cluster: Cluster, workload: Workload): Maybe;
  /** Undefined where the mesh has no say in the scrape. */
  /** Whether it points a covered pod's `prometheus.io` annotations at its proxy. */
  mergesMetrics?(workload: Workload): boolean;
  admit(scrape: ScrapeContext, target: PodTarget): Passage | undefined;
}

export interface Passage {
  readonly outcome: Outcome;
  /** Whether the proxy may be the one to answer the scrape's TLS, so that the program's own scheme says nothing. */
  readonly endsTls?: boolean;
}

/** Whether a list such as `80,9000-9100` has the port. */
export function listsPort(list: string | undefined, port: number): boolean {
  return !!list?.split(',').some((item) => {
    const [from = 0, to = from] = item.split('-').map(Number);
    return from <= port && port <= to;
  });
}
