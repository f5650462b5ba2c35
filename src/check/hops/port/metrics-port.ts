/** Which port of a pod a scrape was meant for. */

import { isSimilar } from '../../../cluster/near-miss';
import { theOnly } from '../../../cluster/remedy';
import { declaredPorts, type Workload } from '../../../cluster/workloads';
import { isLoopback } from '../../../kube/address';
import { declares } from '../../../kube/containers';
import type { Container } from '../../../kube/core-shapes';
import { NAMES_METRICS } from '../../../kube/well-known';
import type { ContainerReading } from '../../../pods/container-readings';
import type { Listener } from '../../../pods/listener';
import { isSet } from '../../../pods/servers';
import { gather, unique } from '../../../util/collections';

export interface MetricsPort {
  readonly workload: Workload;
  readonly container: Container;
  readonly port: number;
  /** Whether nothing speaks for it but that the pod declares no other. */
  readonly isGuess?: boolean;
}

/** Undefined where several are as likely. `asked` is the name that was looked for in vain. */
export function metricsPortOf(
  workload: Workload,
  readings: readonly ContainerReading[],
  asked: string,
): MetricsPort | undefined {
  const declared = declaredPorts(workload).filter(({ protocol = 'TCP' }) => protocol === 'TCP');
  const named = (test: (name: string) => boolean) =>
    declared.filter(({ name = '' }) => test(name)).map(({ containerPort }) => containerPort);
  const servers = gather(readings, ({ listeners }) => listeners).map((listener) => outerEndOf(readings, listener));
  const serving = (test: (listener: Listener) => boolean) => unique(servers.filter(test).map(({ port }) => port));
  const isOpen = (one: Listener) => isSet(one) && !isLoopback(one.host);
  const likely = [
    named((name) => !!name && isSimilar(name, asked)),
    serving(isOpen),
    serving(isSet),
    named((name) => NAMES_METRICS.test(name)),
    serving(({ certainty }) => certainty === 'default'),
  ].find((ports) => ports.length === 1);
  const port = theOnly(likely ?? named(() => true));
  const container =
    workload.containers.find((one) => port && declares(one, port)) ??
    servers.find((one) => one.port === port)?.process.container;
  return port && container ? { workload, container, port, isGuess: !likely } : undefined;
}

/** The proxy that stands in front of a server, or else the server. To go round a proxy would go round its guards. */
export function outerEndOf(readings: readonly ContainerReading[], server: Listener): Listener {
  const forwardsToIt = ({ upstream }: Listener) =>
    !!upstream && URL.canParse(upstream.value) && new URL(upstream.value).port === `${server.port}`;
  return gather(readings, ({ listeners }) => listeners).find(forwardsToIt) ?? server;
}
