/** What the readings of a pod's containers say about its servers. */

import { declaredPorts, type Workload } from '../cluster/workloads';
import type { ContainerPort } from '../kube/core-shapes';
import { SAYS_METRICS } from '../kube/well-known';
import { gather } from '../util/collections';
import type { ContainerReading, ContainerReadings } from './container-readings';
import type { Listener } from './listener';
import { probesOf } from './ports';
import type { Setting } from './process';

export function listenersOf(readings: readonly ContainerReading[]): Listener[] {
  return gather(readings, ({ listeners }) => listeners);
}

/** Whether a setting puts the metrics on a listener's port, so that the listener is more than a hint or a default. */
export function isSetForMetrics({ certainty }: Listener): boolean {
  return certainty !== 'hint' && certainty !== 'default';
}

/** The listeners that say where the containers serve their metrics. */
export function metricsListenersOf(readings: readonly ContainerReading[]): Listener[] {
  return listenersOf(readings).filter(isSetForMetrics);
}

/** The proxy in front of a server, or else the server. Bypassing the proxy would bypass its TLS and authentication. */
export function outerEndOf(readings: readonly ContainerReading[], server: Listener): Listener {
  const forwardsToIt = ({ upstream }: Listener) =>
    !!upstream && URL.canParse(upstream.value) && new URL(upstream.value).port === `${server.port}`;
  return listenersOf(readings).find(forwardsToIt) ?? server;
}

/** The listeners that answer a request to a proxy: the proxy itself, and the server to which it forwards. */
export function proxyChainOf(readings: readonly ContainerReading[], upstream: Setting): Listener[] {
  return listenersOf(readings).filter((one) => outerEndOf(readings, one).upstream === upstream);
}

/** Whether a port has nothing but metrics. For an unknown program, a name must say so, and no probe may call it. */
export function servesMetricsAlone(containers: ContainerReadings, workload: Workload, port: number): boolean {
  const readings = containers.of(workload);
  const outer = listenersOf(readings).find((one) => one.port === port);
  const server = outer?.upstream ? proxyChainOf(readings, outer.upstream).find((one) => one !== outer) : outer;
  if (server?.hasMetricsAlone !== undefined) return server.hasMetricsAlone;
  if (isProbed(workload, port)) return false;
  const isNamed = ({ containerPort, name = '' }: ContainerPort) => containerPort === port && SAYS_METRICS.test(name);
  return server?.certainty === 'named' || declaredPorts(workload).some(isNamed);
}

export function isProbed({ containers }: Workload, port: number): boolean {
  return gather(containers, probesOf).some((probe) => probe.port === port);
}
