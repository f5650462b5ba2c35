/** What others gain when a change lets them reach a server. */

import type { ServiceEntry } from '../../../cluster/routes';
import { podPortOf } from '../../../cluster/service-clients';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import type { Listener } from '../../../pods/listener';
import type { ClusterIndex } from '../../scrape/cluster-index';

/** Undefined where they gain the metrics alone, and only from inside the cluster. */
export function riskOfOpening(index: ClusterIndex, listener: Listener): string | undefined {
  const { process, port, hasMetricsAlone } = listener;
  const outsiders = outsidersOf(index, process.workload, port);
  const neighbour = process.workload.containers.find((container) => container !== process.container);
  const doubts = [
    !hasMetricsAlone && 'its server may have more than metrics',
    neighbour && `container ${neighbour.name} may be meant to guard it`,
  ].filter(Boolean);
  const opens = `opens port ${port} of container ${process.name} to ${outsiders ?? 'other pods'}`;
  return doubts.length ? `${opens}, though ${doubts.join(' and ')}` : outsiders && opens;
}

/** Who reaches a port of the pods from outside the cluster, if anybody does. */
function outsidersOf({ clients }: ClusterIndex, workload: Workload, port: number): string | undefined {
  const hasHostPort = declaredPorts(workload).some(({ containerPort, hostPort }) => hostPort && containerPort === port);
  if (hasHostPort || workload.spec.hostNetwork) return "the node's network";
  const leadsInFromOutside = (service: ServiceEntry) =>
    service.body.spec?.ports?.some((one) => podPortOf(one, workload) === port && clients.leavesCluster(service, one));
  const outer = clients.servicesOf(workload).find(leadsInFromOutside);
  return outer && `the clients of ${outer.id} outside the cluster`;
}
