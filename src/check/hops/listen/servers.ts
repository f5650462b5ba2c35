/** What the readings of a pod's containers say about its servers. */

import { isLoopback } from '../../../kube/address';
import { gather } from '../../../util/collections';
import type { ContainerReading } from '../../listeners/container-readings';
import type { Listener } from '../../listeners/listener';
import { endpointPlace } from '../../model/jobs';
import type { Outcome } from '../../outcome';
import { assuming, fail, PASS, SETTLE, unknown } from '../../outcome';
import { rules } from '../../rules';
import type { PodTarget, ScrapeContext } from '../../scrape-context';

/** The first listener that can be reached from outside the pod, or else the first. */
export function outermost(listeners: readonly Listener[]): Listener | undefined {
  return listeners.find(({ host }) => !isLoopback(host)) ?? listeners[0];
}

/** The listeners that say where a container serves its metrics, and are more than hints. */
export function metricsListenersOf(readings: readonly ContainerReading[]): Listener[] {
  return gather(readings, ({ listeners }) => listeners).filter(({ certainty }) => certainty !== 'hint');
}

export function runs(readings: readonly ContainerReading[], { process, doubt, assumptions }: Listener): Outcome {
  const start = readings.find((reading) => reading.process === process)?.start;
  return assuming(start?.status === 'fail' ? start : (doubt ?? PASS), assumptions);
}

/** `path` is the target's, or what a proxy makes of it. */
export function servesPath(scrape: ScrapeContext, target: PodTarget, listener: Listener, path: string): Outcome {
  const { process, paths, hasFixedPaths } = listener;
  const stated = scrape.index.statements.about(scrape.job, target.route.workload, target.port);
  if (!hasFixedPaths && stated.some((one) => one.path === target.path)) return PASS;
  if (paths) {
    if (paths.includes(path)) return PASS;
    return fail(rules.wrongPath({ path, container: process.name, paths }), endpointPlace(scrape, 'path'));
  }
  if (path === '/metrics' || process.words.some((word) => word.endsWith(`=${path}`))) return PASS;
  return unknown(`nothing says that container ${process.name} serves metrics at ${path}`, SETTLE.dialect);
}

/** Whether we know where the container serves metrics, or that it serves none. */
export function isUnderstood(reading: ContainerReading): boolean {
  const { start, off } = reading;
  return start.status === 'fail' || (start.status === 'pass' && (!!off || metricsListenersOf([reading]).length > 0));
}

/** Whether some setting that we cannot read names the port. An address flag that a later one overrides does not count. */
export function mayServe({ process, listeners }: ContainerReading, port: number): boolean {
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
  if (off.cutBy === undefined)
    return fail(rules.metricsDisabled({ container, setting: off.off.name, port }), off.off.at);
  return fail(
    rules.flagsNotParsed({ container, word: process.words[off.cutBy] ?? '', flag: off.off.name }),
    process.wordPlace(off.cutBy),
  );
}
