import { joinHostPort } from '../../../kube/address';
import type { ContainerReading } from '../../../pods/container-readings';
import type { Listener, Obstacle } from '../../../pods/listener';
import { changeSetting, joinToFlag } from '../../../pods/setting-changes';
import { assuming, fail, type Outcome, PASS, suspect, unknown } from '../../results/outcome';
import { dialectGuessed, flagsNotParsed, metricsDisabled, processExits, tokenNotMounted } from './rules';

/** Turns what keeps a container from serving into the outcome of the hop. */

export function outcomeOf(obstacle: Obstacle | undefined): Outcome {
  if (!obstacle) return PASS;
  if (obstacle.kind === 'unreadable') return unknown(obstacle.reason, obstacle.settle);
  const { at, remedy, isKnown } = obstacle;
  if (obstacle.kind === 'dialect-guessed') {
    return suspect(dialectGuessed(obstacle), at, 'set flags in the metrics of MetricsTarget.adopt');
  }
  const verdict = isKnown ? fail : suspect;
  if (obstacle.kind === 'exits') return verdict(processExits(obstacle, remedy), at);
  return verdict(
    obstacle.kind === 'no-token' ? tokenNotMounted(obstacle, remedy) : metricsDisabled(obstacle, remedy),
    at,
  );
}

/** Whether a server's container starts, and runs that server. */
export function runs(readings: readonly ContainerReading[], { process, obstacle, assumptions }: Listener): Outcome {
  const ofProcess = readings.find((reading) => reading.process === process)?.obstacle;
  return assuming(outcomeOf(ofProcess?.isKnown ? ofProcess : obstacle), assumptions);
}

/** Why a container serves no metrics at all, if it serves none. */
export function servesNothing(
  reading: ContainerReading,
  port: number,
  isBehindProxy: () => boolean,
): Outcome | undefined {
  const { process, obstacle, off, listeners } = reading;
  if (obstacle?.isKnown) return outcomeOf(obstacle);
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
