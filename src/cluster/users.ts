import { sourcesOf } from '../kube/containers';
import { objectId } from '../kube/names';
import { append, cached, gather } from '../util/collections';
import type { Cluster } from './cluster';
import { type Workload, workloadsOf } from './workloads';

const byCluster = new WeakMap<Cluster, Map<string, Workload[]>>();

/** The workloads that mount a ConfigMap or Secret, or run as an account. A change to it is one to them all. */
export function workloadsUsing(cluster: Cluster, kind: string, namespace: string, name: string): readonly Workload[] {
  return cached(byCluster, cluster, () => usersIn(cluster)).get(objectId(kind, namespace, name)) ?? [];
}

function usersIn(cluster: Cluster): Map<string, Workload[]> {
  const users = new Map<string, Workload[]>();
  for (const workload of workloadsOf(cluster)) {
    const { namespace, account, spec } = workload;
    append(users, objectId('ServiceAccount', namespace, account.name), workload);
    for (const { kind, projection } of gather(spec.volumes ?? [], sourcesOf)) {
      append(users, objectId(kind, namespace, projection.name ?? ''), workload);
    }
  }
  const oneForEachOwner = (workloads: Workload[]) => [...new Map(workloads.map((one) => [one.id, one])).values()];
  return new Map([...users].map(([used, workloads]) => [used, oneForEachOwner(workloads)]));
}
