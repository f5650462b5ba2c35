/** What the readings of a pod's containers say about its servers. */

import { isLoopback } from '../../kube/address';
import { gather } from '../../util/collections';
import type { Outcome } from '../outcome';
import { assuming, fail, PASS } from '../outcome';
import { rules } from '../rules';
import type { ContainerReading } from './container-readings';
import type { Listener } from './listener';
import { mentionsAnywhere } from './settings-files';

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
export function servesNothing({ process, start, off, listeners }: ContainerReading, port: number): Outcome | undefined {
  if (start.status === 'fail') return start;
  if (!off || listeners.length) return undefined;
  const container = process.name;
  if (off.cutBy === undefined) {
    const problem = rules.metricsDisabled({
      container,
      setting: off.off.name,
      is: '0 or defaults to it',
      example: `:${port}`,
    });
    return fail(problem, off.off.at);
  }
  return fail(
    rules.flagsNotParsed({ container, word: process.words[off.cutBy] ?? '', flag: off.off.name }),
    process.wordPlace(off.cutBy),
  );
}
