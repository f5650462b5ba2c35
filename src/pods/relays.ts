import { declaredPorts, type Workload } from '../cluster/workloads';
import { isLoopback } from '../kube/address';
import type { ContainerReadings } from './container-readings';
import { otherListenersOf, otherSettingsOf } from './other-settings';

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
      ...otherListenersOf(reading.process, otherSettingsOf(reading)),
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
