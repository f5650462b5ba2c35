import { flagsNotParsed, metricsDisabled } from '../check/hops/listen/rules';
import { assuming, fail, type Outcome, PASS } from '../check/results/outcome';
import { declaredPorts, type Workload } from '../cluster/workloads';
import { isLoopback, joinHostPort } from '../kube/address';
import { gather } from '../util/collections';
import { mentionsAnywhere } from './config-files';
import type { ContainerReading, ContainerReadings } from './container-readings';
import { otherListenersOf, otherSettingsOf } from './guesses';
import type { Listener } from './listener';
import { changeSetting, joinToFlag } from './setting-changes';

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

export function runs(readings: readonly ContainerReading[], { process, doubt, assumptions }: Listener): Outcome {
  const start = readings.find((reading) => reading.process === process)?.start;
  return assuming(start?.status === 'fail' ? start : (doubt ?? PASS), assumptions);
}

/** Whether we know where the container serves metrics, or that it serves none. */
export function isUnderstood(reading: ContainerReading): boolean {
  const { start, off } = reading;
  return start.status === 'fail' || (start.status === 'pass' && (!!off || metricsListenersOf([reading]).length > 0));
}

/** Whether some setting that we cannot read names the port. An address flag that a later one overrides does not count. */
export function mayServe({ process, listeners }: ContainerReading, port: number): boolean {
  if (listeners.some(({ certainty }) => certainty === 'main')) return mentionsAnywhere(process, port);
  const read = listeners
    .filter(({ certainty }) => certainty === 'sole')
    .map(({ setting }) => setting.name.replace(/^--/, ''));
  return process.mentions(port, read);
}

/** Why a container serves no metrics at all, if it serves none. */
export function servesNothing(
  reading: ContainerReading,
  port: number,
  isBehindProxy: () => boolean,
): Outcome | undefined {
  const { process, start, off, listeners } = reading;
  if (start.status === 'fail') return start;
  if (!off || listeners.length) return undefined;
  const { off: setting, cutBy } = off;
  const container = process.name;
  if (cutBy !== undefined) {
    const values = { container, word: process.showWord(cutBy), flag: setting.name };
    return fail(flagsNotParsed(values, joinToFlag(process, cutBy)), process.wordPlace(cutBy));
  }
  // On any other address, a client could go round the proxy.
  const host = isBehindProxy() ? '127.0.0.1' : '';
  const isPort = /port$/i.test(setting.name);
  const example = isPort ? `${port}` : joinHostPort(host, port);
  const opensTooMuch = host ? isPort : process.workload.spec.hostNetwork;
  // A program with another use for the port would not start.
  const isPlain = !opensTooMuch && !process.mentions(port, [setting.name.replace(/^--/, '')]);
  const values = { container, setting: setting.name, is: '0 or defaults to it', example };
  return fail(metricsDisabled(values, isPlain && changeSetting(process, setting, example)), setting.at);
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
