/** What others gain when a change lets them reach a server. */

import type { ServiceEntry } from '../../../cluster/routes';
import { podPortOf } from '../../../cluster/service-clients';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import type { ContainerPort } from '../../../kube/core-shapes';
import { SAYS_METRICS } from '../../../kube/well-known';
import type { Listener } from '../../../pods/listener';
import { probesOf } from '../../../pods/ports';
import { gather } from '../../../util/collections';
import type { ClusterIndex } from '../../scrape/cluster-index';
import { outerEndOf } from '../port/metrics-port';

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

/** For a program that we do not know, the word of a setting or of the port's name counts, unless a probe calls it. */
export function servesMetricsAlone({ containers }: ClusterIndex, workload: Workload, port: number): boolean {
  const listeners = gather(containers.of(workload), (reading) => reading.listeners);
  const outer = listeners.find((one) => one.port === port);
  const server = outer?.upstream
    ? listeners.find((one) => one !== outer && outerEndOf(containers.of(workload), one) === outer)
    : outer;
  if (server?.hasMetricsAlone !== undefined) return server.hasMetricsAlone;
  if (workload.containers.some((container) => probesOf(container).some((probe) => probe.port === port))) return false;
  const isNamed = ({ containerPort, name = '' }: ContainerPort) => containerPort === port && SAYS_METRICS.test(name);
  return server?.certainty === 'named' || declaredPorts(workload).some(isNamed);
}
