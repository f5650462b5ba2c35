/** Works out the addresses of a program's servers from its settings. */

import type { MaybeRemedy } from '../cluster/remedy';
import { isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { declares } from '../kube/containers';
import { isPort } from '../kube/names';
import type { Names, Server } from '../programs/program';
import { gather } from '../util/collections';
import { firstWordOf } from '../util/masking';
import { isKnown, POD_IP, showPlaceholders } from '../util/placeholder';
import { type BoundAddress, exits, type Obstacle, type TurnedOff, unreadable } from './listener';
import type { Process, Setting } from './process';
import { isKey, type RunningProgram } from './running-program';
import { changeSetting } from './setting-changes';

/** An address as it is written: `host:port`, or a URL. */
export interface GivenAddress extends Omit<BoundAddress, 'host' | 'port'> {
  readonly text: string;
  /** Whether the port is the program's default, because no setting gives one. */
  readonly isDefault?: boolean;
}

export function addressesOf(running: RunningProgram, server: Server): GivenAddress[] {
  const { address, addressPattern, takesList, completeAddress = (text) => text, defaultAddress, emptyAddress } = server;
  const uses = addressPattern ? [running.matching(addressPattern) ?? []].flat() : running.all(address);
  const last = uses.at(-1);
  // In a dialect's config file, an empty key counts as one that is not set.
  if (!last || (running.dialect && !last.value && isKey(last.name))) return fromHostAndPort(running, server);
  return gather(takesList ? uses : [last], (setting): GivenAddress[] => {
    const value = setting.value || emptyAddress;
    if (!value) return defaultAddress ? [{ text: defaultAddress, setting, isDefault: true }] : [];
    return (takesList ? value.split(',') : [value]).map((item) => ({ text: completeAddress(item), setting }));
  });
}

function fromHostAndPort(running: RunningProgram, server: Server): GivenAddress[] {
  const names = server.port ?? server.address ?? [];
  // If the program has no setting for its port, the port in the dialect annotation is used as the default.
  const statedPort = names.length ? undefined : running.statement?.port;
  const { defaultAddress = statedPort ? `:${statedPort}` : '' } = server;
  const usual = splitHostPort(defaultAddress);
  const [hostSetting, port] = [running.last(server.host), running.last(server.port)];
  const host = hostSetting?.value.replace(/^\[(.*)\]$/, '$1') ?? usual?.host ?? '';
  if (port?.value) {
    // In every dialect, port 0 turns the server off. Any other program would choose a port at random.
    const text = running.dialect && port.value === '0' ? '0' : joinHostPort(host, port.value);
    return [{ text, setting: port, hostSetting, isHostGuessed: !hostSetting }];
  }
  const isLikely = () => isDefaultLikely(running, usual?.host ?? '', Number(usual?.port));
  if (!defaultAddress || (running.mayHide(names) && !isLikely())) return [];
  const text = usual ? joinHostPort(host, usual.port) : defaultAddress;
  return [{ text, setting: settingToAdd(running, names), hostSetting, isDefault: true }];
}

/** Whether a default address is still a fair guess, though a setting that we cannot read may have moved the server. */
function isDefaultLikely(running: RunningProgram, host: string, port: number): boolean {
  // The default of a recognised dialect would count as known, and here it is no more than a guess.
  if (isLoopback(host) || (running.dialect && !running.isDialectGuessed)) return false;
  const isProbed = running.probes.some((probe) => probe.port === port);
  return isProbed || (!running.ownConfig.isLayered && declares(running.process.container, port));
}

/** A placeholder for a setting that is not given, under the name by which a user would add it. */
export function settingToAdd(running: RunningProgram, names: Names): Setting {
  const { process, dialect, statement } = running;
  const at = process.place('args');
  if (statement && !names.length) {
    const name = statement.isFromConfig ? "the checker's config file" : 'the dialect annotation';
    return { name, value: `:${statement.port}`, at };
  }
  const key = dialect || running.keys.length ? names.find(isKey) : undefined;
  return { name: key ?? names[0]?.replace('$', '') ?? '', value: '', at };
}

/** Parses the `host:port` from a setting, or returns the reason why the process does not listen there. */
export function readAddress(process: Process, setting: Setting, address: string): BoundAddress | TurnedOff | Obstacle {
  if (address === '0') return { off: setting };
  const [variable, forKubelet, forShell] = /\$\(([^)$]*)\)|\$\{?(\w+)/.exec(address) ?? [];
  const refuse = (why: string, fix: string, remedy?: MaybeRemedy) =>
    exits(process, setting.at, `${showSetting(setting)}, ${why}`, fix, remedy);
  if (forKubelet !== undefined) {
    return refuse(`but the variable ${forKubelet} is not defined at that point`, `add ${forKubelet} to env`);
  }
  if (forShell && process.env.values.has(forShell)) {
    const remedy = changeSetting(process, setting, `$(${forShell})`, /\$\{\w+\}|\$\w+/.exec(setting.value)?.[0]);
    return refuse(`but there is no shell to expand $${forShell}`, `write $(${forShell})`, remedy);
  }

  const parts = splitHostPort(address);
  const isReadable = !variable && isKnown(parts ? parts.port : address.replaceAll(POD_IP, ''));
  // Port 0 is chosen at random, and Go looks a name such as `http` up in /etc/services.
  if (!isReadable || (parts && /^(0*|[a-z][a-z-]*)$/.test(parts.port))) {
    return unreadable(`${showSetting(setting)}, so the port is not known until the pod runs`);
  }
  if (!parts || !/^\d+$/.test(parts.port) || !isPort(Number(parts.port)) || /["'\s/]/.test(parts.host)) {
    const fix = 'write the address as :PORT, with no quotes or spaces inside the value';
    return refuse('which is not an address', fix, tidyingAddress(process, setting));
  }
  return { host: parts.host, port: Number(parts.port), setting };
}

/** Fixes an address that has quotes, spaces or a scheme around it, or a port that has no colon. */
function tidyingAddress(process: Process, setting: Setting): MaybeRemedy {
  const bare = setting.value.replace(/^["'\s]{1,4}|["'\s]{1,4}$/g, '').replace(/^http:\/\/|\/$/g, '');
  const value = /^\d+$/.test(bare) && !/port$/i.test(setting.name) ? `:${bare}` : bare;
  const port = Number(/(?<!\d)\d+$/.exec(value));
  return value !== setting.value && isPort(port) && changeSetting(process, setting, value);
}

function showSetting({ name, value }: Setting): string {
  return `${name} is ${JSON.stringify(showPlaceholders(firstWordOf(value)))}`;
}
