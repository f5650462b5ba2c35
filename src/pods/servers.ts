import { declaredPorts, type Workload } from '../cluster/workloads';
import { isLoopback } from '../kube/address';
import type { ContainerPort } from '../kube/core-shapes';
import { SAYS_METRICS } from '../kube/well-known';
import { gather } from '../util/collections';
import { mentionsAnywhere } from './config-files';
import type { ContainerReading, ContainerReadings } from './container-readings';
import { guessListeners, otherSettingsOf } from './guesses';
import type { Listener } from './listener';
import { probesOf } from './ports';

/** What the readings of a pod's containers say about its servers. */

/** The first listener that can be reached from outside the pod, or else the first. */
export function outermost(listeners: readonly Listener[]): Listener | undefined {
  return listeners.find(({ host }) => !isLoopback(host)) ?? listeners[0];
}

/** Whether it rests on a setting that puts the metrics there, and is more than a hint or a default. */
export function isSet({ certainty }: Listener): boolean {
  return certainty !== 'hint' && certainty !== 'default';
}

/** The listeners that say where a container serves its metrics. */
export function metricsListenersOf(readings: readonly ContainerReading[]): Listener[] {
  return gather(readings, ({ listeners }) => listeners).filter(isSet);
}

/** Whether we know where the container serves metrics, or that it serves none. */
export function isUnderstood(reading: ContainerReading): boolean {
  const { obstacle, off } = reading;
  return obstacle ? obstacle.isKnown : !!off || reading.listeners.some(isSet);
}

/** Whether some setting that we cannot read names the port. An address flag that a later one overrides does not count. */
export function mayServe({ process, listeners }: ContainerReading, port: number): boolean {
  if (listeners.some(({ certainty }) => certainty === 'main')) return mentionsAnywhere(process, port);
  const read = listeners
    .filter(({ certainty }) => certainty === 'sole')
    .map(({ setting }) => setting.name.replace(/^--/, ''));
  return process.mentions(port, read);
}

/** Pods on the host's network share its loopback address, so one of them can pass a port on to another. */
export class Relays {
  private byPort?: Map<number, Workload>;

  constructor(
    private readonly workloads: readonly Workload[],
    private readonly readings: ContainerReadings,
  ) {}

  /** A workload on the host's network that seems to take this port, and is not known to bind it on loopback. */
  on(port: number): Workload | undefined {
    this.byPort ??= new Map(
      this.workloads
        .filter(({ spec }) => spec.hostNetwork)
        .flatMap((workload) => this.openPortsOf(workload).map((one) => [one, workload] as const)),
    );
    return this.byPort.get(port);
  }

  private openPortsOf(workload: Workload): number[] {
    const readings = this.readings.of(workload);
    const listeners = readings.flatMap((reading) => [
      ...reading.listeners,
      ...guessListeners(reading.process, otherSettingsOf(reading)),
    ]);
    const closed = listeners.filter(({ host }) => isLoopback(host)).map(({ port }) => port);
    const declared = declaredPorts(workload).map(({ containerPort = 0 }) => containerPort);
    const inWords = readings.flatMap(({ process }) =>
      process.words.flatMap((word) => /listen:(\d+)/i.exec(word)?.[1] ?? []),
    );
    const bound = listeners
      .filter(({ host, certainty }) => !isLoopback(host) && certainty !== 'default')
      .map(({ port }) => port);
    return [...bound, ...inWords.map(Number), ...declared.filter((port) => !closed.includes(port))];
  }
}

/** The proxy that stands in front of a server, or else the server. To go round a proxy would go round its guards. */
export function outerEndOf(readings: readonly ContainerReading[], server: Listener): Listener {
  const forwardsToIt = ({ upstream }: Listener) =>
    !!upstream && URL.canParse(upstream.value) && new URL(upstream.value).port === `${server.port}`;
  return gather(readings, ({ listeners }) => listeners).find(forwardsToIt) ?? server;
}

/** For a program that we do not know, the word of a setting or of the port's name counts, unless a probe calls it. */
export function servesMetricsAlone(containers: ContainerReadings, workload: Workload, port: number): boolean {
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
