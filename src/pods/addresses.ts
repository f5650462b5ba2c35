import type { MaybeRemedy } from '../cluster/remedy';
import { isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { declares } from '../kube/containers';
import { isPort } from '../kube/names';
import type { Names, Server } from '../programs/program';
import { gather } from '../util/collections';
import { firstWordOf } from '../util/masking';
import { isKnown, POD_IP, showPlaceholders } from '../util/placeholder';
import { isKey } from './given-settings';
import { type BoundAddress, exits, type Obstacle, type TurnedOff, unreadable } from './listener';
import type { Process, Setting } from './process';
import type { RunningProgram } from './running-programs';
import { changeSetting } from './setting-changes';

/** Where a program's settings put its servers. */

/** An address as it is written: `host:port`, or a URL. */
export interface GivenAddress extends Omit<BoundAddress, 'host' | 'port'> {
  readonly text: string;
  /** Whether no setting gives the port. */
  readonly isDefault?: boolean;
}

export function addressesOf(running: RunningProgram, server: Server): GivenAddress[] {
  const { given } = running;
  const { address, takesList, completeAddress = (text) => text, defaultAddress, emptyAddress } = server;
  const uses = address instanceof RegExp ? [given.matching(address) ?? []].flat() : given.all(address);
  // An empty key of a dialect's config file is one that is not set.
  if (!uses.length || (running.inDialect && !uses.at(-1)?.value && isKey(uses[0]?.name ?? '')))
    return fromHostAndPort(running, server);
  return gather(takesList ? uses : uses.slice(-1), (setting): GivenAddress[] => {
    const value = setting.value || emptyAddress;
    if (!value) return defaultAddress ? [{ text: defaultAddress, setting, isDefault: true }] : [];
    return (takesList ? value.split(',') : [value]).map((item) => ({ text: completeAddress(item), setting }));
  });
}

function fromHostAndPort(running: RunningProgram, server: Server): GivenAddress[] {
  const { given, inDialect } = running;
  const { defaultAddress = '' } = server;
  const [hostSetting, port] = [given.last(server.host), given.last(server.port)];
  const usual = splitHostPort(defaultAddress);
  const host = hostSetting?.value.replace(/^\[(.*)\]$/, '$1') ?? usual?.host ?? '';
  if (port?.value) {
    // In every dialect, port 0 turns the server off. Any other program would choose a port at random.
    const text = inDialect && port.value === '0' ? '0' : joinHostPort(host, port.value);
    return [{ text, setting: port, hostSetting, isHostGuessed: !hostSetting }];
  }
  const names = server.port ?? (server.address instanceof RegExp ? [] : server.address) ?? [];
  if (!defaultAddress || (given.mayHide(names) && !isBorneOut(running, host, Number(usual?.port)))) return [];
  const text = usual ? joinHostPort(host, usual.port) : defaultAddress;
  return [{ text, setting: settingToAdd(running, names), hostSetting, isDefault: true }];
}

/** Whether a default is still a fair guess, though a setting that we cannot read may have moved it. */
function isBorneOut({ given, inDialect, isDialectGuessed }: RunningProgram, host: string, port: number): boolean {
  // The default of a dialect counts as known, which it cannot be here.
  if (isLoopback(host) || (inDialect && !isDialectGuessed)) return false;
  return (
    given.probes.some((probe) => probe.port === port) || (!given.isLayered && declares(given.process.container, port))
  );
}

/** With no setting given, the one that a user would add stands for it. */
export function settingToAdd({ given, inDialect, statement }: RunningProgram, names: Names): Setting {
  const at = given.process.place('args');
  if (statement && !names.length) {
    const name = statement.isFromConfig ? "the checker's config file" : 'the dialect annotation';
    return { name, value: `:${statement.port}`, at };
  }
  const key = inDialect || given.keys.length ? names.find(isKey) : undefined;
  return { name: key ?? names[0]?.replace('$', '') ?? '', value: '', at };
}

/** Reads the `host:port` that a setting comes to, or tells why the process does not listen there. */
export function readAddress(
  process: Process,
  setting: Setting,
  address: string,
): { host: string; port: number } | TurnedOff | Obstacle {
  if (address === '0') return { off: setting };
  const variable = /\$\(([^)$]*)\)|\$\{?(\w+)/.exec(address);
  const unexpanded = variable && unexpandedVariable(process, setting, variable);
  if (unexpanded) return unexpanded;

  const parts = splitHostPort(address);
  const isReadable = !variable && isKnown(parts ? parts.port : address.replaceAll(POD_IP, ''));
  // Port 0 is chosen at random, and Go looks a name such as `http` up in /etc/services.
  if (!isReadable || (parts && /^(0*|[a-z][a-z-]*)$/.test(parts.port))) {
    return unreadable(`${showSetting(setting)}, so the port is not known until the pod runs`);
  }
  if (!parts || !/^\d+$/.test(parts.port) || !isPort(Number(parts.port)) || /["'\s/]/.test(parts.host)) {
    const fix = 'write it as :PORT, with no quotes or spaces inside the value';
    return exits(process, setting, `${showSetting(setting)}, which is not an address`, fix, tidied(process, setting));
  }
  return { host: parts.host, port: Number(parts.port) };
}

/** A `$(NAME)` that the kubelet left as it was, or a `$NAME` that was written for a shell. */
function unexpandedVariable(
  process: Process,
  setting: Setting,
  [, forKubelet, forShell]: string[],
): Obstacle | undefined {
  if (forKubelet !== undefined) {
    const text = `${showSetting(setting)}, and no variable ${forKubelet} is defined before it`;
    return exits(process, setting, text, `add ${forKubelet} to env`);
  }
  if (!forShell || !process.env().values.has(forShell)) return undefined;
  const remedy = changeSetting(process, setting, `$(${forShell})`, /\$\{\w+\}|\$\w+/.exec(setting.value)?.[0]);
  return exits(process, setting, `${showSetting(setting)}, and no shell expands it`, `write $(${forShell})`, remedy);
}

/** For an address with quotes, spaces or a scheme around it, or a port with no colon. */
function tidied(process: Process, setting: Setting): MaybeRemedy {
  const bare = setting.value.replace(/^["'\s]{1,4}|["'\s]{1,4}$/g, '').replace(/^http:\/\/|\/$/g, '');
  const value = /^\d+$/.test(bare) && !/port$/i.test(setting.name) ? `:${bare}` : bare;
  return value !== setting.value && isPort(Number(/\d+$/.exec(value))) && changeSetting(process, setting, value);
}

function showSetting({ name, value }: Setting): string {
  return `${name} is ${JSON.stringify(showPlaceholders(firstWordOf(value)))}`;
}
