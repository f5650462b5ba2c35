import { sourcesOf } from '../../kube/mounts';
import { objectId } from '../../kube/names';
import { append, cached, gather, unique } from '../../util/collections';
import type { Cluster } from '../model/cluster';
import { workloadsOf } from '../model/workloads';

const byCluster = new WeakMap<Cluster, Map<string, string[]>>();

/** The ids of the workloads that mount a ConfigMap or Secret, or run as an account. A change to it is one to them all. */
export function workloadsUsing(cluster: Cluster, kind: string, namespace: string, name: string): readonly string[] {
  return cached(byCluster, cluster, () => usersIn(cluster)).get(objectId(kind, namespace, name)) ?? [];
}

function usersIn(cluster: Cluster): Map<string, string[]> {
  const users = new Map<string, string[]>();
  for (const { id, namespace, account, spec } of workloadsOf(cluster)) {
    append(users, objectId('ServiceAccount', namespace, account.name), id);
    for (const { kind, projection } of gather(spec.volumes ?? [], sourcesOf)) {
      append(users, objectId(kind, namespace, projection.name ?? ''), id);
    }
  }
  return new Map([...users].map(([used, ids]) => [used, unique(ids)]));
}
