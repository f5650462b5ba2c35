/** Reasons to doubt that a program with no dialect serves as its settings say. Releases differ, so none is an error. */

import { SAYS_METRICS } from '../kube/well-known';
import { foreignFlags } from '../programs/known/catalogue';
import type { Doubt, Names, Server } from '../programs/program';
import { speaksOfMetrics } from '../programs/setting-names';
import { gather } from '../util/collections';
import { exits, type Obstacle, suspected, unreadable } from './listener';
import type { Setting } from './process';
import { isKey, type RunningProgram } from './running-program';

export const isOn = ({ value }: Setting) => !/^(|false|0|no|off)$/i.test(value);

/** Why the program seems to exit at start-up. */
export function likelyExit(running: RunningProgram, servers: readonly Server[]): Obstacle | undefined {
  if (!running.isByImage) return undefined;
  const exit = foreignFlag(running, servers) ?? refusedSpelling(running, servers) ?? unmetNeed(running, servers);
  return exit && suspected(exit);
}

function foreignFlag(running: RunningProgram, servers: readonly Server[]): Obstacle | undefined {
  const flag = running.last(foreignFlags(servers));
  return flag && exits(running.process, flag.at, `${running.program.name} has no flag ${flag.name}`, 'remove the flag');
}

function refusedSpelling(running: RunningProgram, servers: readonly Server[]): Obstacle | undefined {
  const { process, program } = running;
  if (!program.hasStrictFlags) return undefined;
  const short = process.line.flags.find(({ name, hasOneDash }) => hasOneDash && /^[a-z]+\.[a-z.-]+$/.test(name));
  if (short) {
    const text = `-${short.name} has only one dash`;
    return exits(process, process.wordPlace(short.index), text, 'give each long flag two dashes');
  }
  const single = gather(servers, (one) => [one.takesList ? [] : one.address, one.path, one.prefix, one.webConfig]);
  const again = single.map((names) => running.all(names)[1]).find(Boolean);
  return again && exits(process, again.at, `${again.name} is given twice`, `pass ${again.name} once`);
}

function unmetNeed(running: RunningProgram, servers: readonly Server[]): Obstacle | undefined {
  const { process, program, ownConfig } = running;
  const needs = servers.find(({ needs }) => needs && !running.last(needs) && !running.mayHide(needs))?.needs;
  if (!needs) return undefined;
  const names = needs.map((name) => name.replace('$', '')).join(' or ');
  const at = (needs.every(isKey) && ownConfig.file?.at) || process.place('args');
  return exits(process, at, `${program.name} needs ${names}`, `set ${names}`);
}

/** A flag for the metrics that has no effect, because the program's config file takes the place of its flags. */
export function ignoredFlag({ process, ignoresFlags, ownConfig }: RunningProgram): Obstacle | undefined {
  const flag = ignoresFlags && process.line.flags.find(({ name }) => speaksOfMetrics(name));
  if (!flag) return undefined;
  const { name, at } = process.setting(flag);
  const message = `container ${process.name} ignores ${name}, because it has a config file`;
  if (ownConfig.isUnread) return unreadable(message);
  return { kind: 'metrics-disabled', isKnown: false, message, choices: 'move that setting into the file', at };
}

/** Why one server of the program may not answer a scrape. */
export function serverDoubt(running: RunningProgram, server: Server): Obstacle | undefined {
  // Programs differ on an empty address: it may mean the default, any free port, or no server.
  const flags = server.emptyAddress ? [] : server.address?.filter((name) => name.startsWith('--'));
  const empty: Doubt = { names: flags ?? [], values: /^$/, effect: 'is given an empty address' };
  const reason = [empty, ...(server.doubts ?? [])].map((doubt) => showDoubt(running, doubt)).find(Boolean);
  return reason ? unreadable(`container ${running.process.name} ${reason}`) : undefined;
}

/** The result is undefined if the doubt does not apply. */
function showDoubt(running: RunningProgram, { names, values, since, effect }: Doubt): string | undefined {
  if (since && running.isBefore(since)) return undefined;
  if (!names) return effect;
  const setting = gather(names, (name) => running.all([name])).find((one) => values?.test(one.value) ?? isOn(one));
  return setting && `${effect} (${setting.name})`;
}

/** Whether an unreadable config file may guard the metrics or turn them off, and the pod does not rule that out. */
export function mayBeOverridden(running: RunningProgram, server: Server, port: number): boolean {
  const { host, switches = [], tls, webConfig, password, token } = server;
  const isHidden = (names: Names = []) => !running.last(names) && running.mayHide(names.filter(isKey));
  // A probe shows the host and the scheme, and says nothing of the metrics.
  const isProbed = running.probes.some((probe) => probe.port === port && probe.scheme);
  const open = [...switches.map(({ names }) => names), ...(isProbed ? [] : [host, tls, webConfig, password, token])];
  if (!open.some(isHidden)) return false;
  const declared = running.process.container.ports?.find(({ containerPort }) => containerPort === port);
  return !declared || !(server.hasMetricsAlone || SAYS_METRICS.test(declared.name ?? ''));
}
