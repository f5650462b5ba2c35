/** The proxies in a pod that stand in front of its servers, such as kube-rbac-proxy. */

import { declaredPorts, type Workload } from '../../cluster/workloads';
import type { ContainerPort } from '../../kube/core-shapes';
import { SAYS_METRICS } from '../../kube/well-known';
import type { ContainerReading } from '../../pods/container-readings';
import type { Listener } from '../../pods/listener';
import { probesOf } from '../../pods/ports';
import { gather } from '../../util/collections';
import type { ClusterIndex } from './cluster-index';

/** The proxy that stands in front of a server, or else the server. To go round a proxy would go round its guards. */
export function outerEndOf(readings: readonly ContainerReading[], server: Listener): Listener {
  const forwardsToIt = ({ upstream }: Listener) =>
    !!upstream && URL.canParse(upstream.value) && new URL(upstream.value).port === `${server.port}`;
  return gather(readings, ({ listeners }) => listeners).find(forwardsToIt) ?? server;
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
