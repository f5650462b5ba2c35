/** Guesses a container's servers from the names of the settings that no known program accounts for. */

import { posix } from 'node:path';
import { isEveryInterface, isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { isPort } from '../kube/names';
import { configText, type FlatSetting } from '../programs/config-files';
import {
  ADDRESS_KEYS,
  type AddressName,
  type AddressPart,
  addressNameOf,
  listsHosts,
  mayKeepMetricsAway,
  namesAddress,
  namesMetrics,
  suggestsAuth,
  suggestsTls,
  turnsMetricsOff,
} from '../programs/setting-names';
import { cached, gather, memoized } from '../util/collections';
import { ANYTHING, POD_IP } from '../util/placeholder';
import { type GivenAddress, readAddress } from './addresses';
import { type ConfigFile, possibleFilesOf } from './config-files';
import { guessed, type Listener, mayStopAt, type Obstacle, type Reading, STATE_DIALECT, unreadable } from './listener';
import type { Process, Setting } from './process';

export interface OtherSetting extends Setting {
  /** The part of the name that says what the setting is for: a whole flag or variable, or some steps of a key. */
  readonly label: string;
  /** Settings of one server have the same scope: the command line, the environment, or one map in a file. */
  readonly scope: string;
  readonly file?: ConfigFile;
}

/** The settings that seem to set up one server. */
type ServerSettings = Record<AddressPart, OtherSetting[]>;

const FLAGS = 'flags';
const EVERY_INTERFACE = /^(https?:\/\/)?(0\.0\.0\.0|\[::\]|[*+])?:\d+$/;

const isAboutMetrics = (name: string) => addressNameOf(name)?.server === 'metrics';
const isSure = (name: string) => addressNameOf(name)?.confidence === 'sure';

/** The servers set up by flags and variables whose names mention metrics. `taken` lists a known program's settings. */
export function guessMetricsServers(process: Process, taken: readonly string[], config?: ConfigFile): Reading[] {
  const settings = commandSettingsOf(process, taken, isAboutMetrics).filter(({ value }) => value !== ANYTHING);
  if (!settings.length && !config) return [];
  // A known program takes its address from flags, so a variable beside such a program is only a hint.
  const isTrusted = ({ label, scope }: OtherSetting) => isSure(label) && (scope === FLAGS || !taken.length);
  // Flags come before variables in the list, and win over them.
  const [trusted] = serversAmong(settings.filter(isTrusted));
  const address = trusted ? joinedAddressOf(trusted) : config && configuredAddress(config);
  const others = settings.filter((one) => !isTrusted(one));
  const obstacle = switchDoubt(process, commandSettingsOf(process, [])) ?? unreachedFlagDoubt(process);
  return [
    ...(address ? readMetricsAddress(process, address, obstacle) : []),
    ...guessListeners(process, others).map((hint) => ({ ...hint, obstacle })),
  ];
}

/** All the settings of a container that no known program accounts for, those in its files included. */
export function otherSettingsOf(process: Process, taken: readonly string[]): OtherSetting[] {
  const inFiles = gather(possibleFilesOf(process), fileSettingsOf).filter(({ name }) => !taken.includes(name));
  return [...commandSettingsOf(process, taken), ...inFiles];
}

/** Only the last use of a repeated flag counts. A variable that fills in a flag is read through that flag. */
function commandSettingsOf(process: Process, taken: readonly string[], isWanted?: (name: string) => boolean) {
  const { flags, end = Infinity } = process.line;
  const counts = (name: string) => (!isWanted || isWanted(name)) && !taken.includes(name);
  const settings = new Map<string, OtherSetting>();
  for (const flag of flags) {
    if (flag.index > end || !counts(flag.name)) continue;
    settings.set(`--${flag.name}`, { ...process.setting(flag, 'true'), label: flag.name, scope: FLAGS });
  }
  for (const name of process.env.values.keys()) {
    if (!counts(name) || (process.isInArguments(name) && (taken.length || !isSure(name)))) continue;
    settings.set(`$${name}`, { ...(process.variable(name) as Setting), label: name, scope: 'variables' });
  }
  return [...settings.values()];
}

function fileSettingsOf(file: ConfigFile): OtherSetting[] {
  // A ConfigMap may be mounted as a directory of settings, with one value in each file.
  const isOneValue = /^[^\s={<]+$/.test(file.text);
  const entries = isOneValue ? [[posix.basename(file.path), file.text] as const] : relevantAmong(file.entries);
  return entries.map((entry) => keyedSetting(file.setting(entry), file));
}

/** A setting whose name is a key with dots. Its scope is the map that holds it. */
export function keyedSetting({ name, value, at }: Setting, file?: ConfigFile): OtherSetting {
  return { name, value, at, label: labelOf(name), scope: `${file?.path} ${name.split('.').slice(0, -1)}`, file };
}

/** The entries that may give an address, a path, a guard or a switch. The result is kept, as pods may share a long file. */
const relevantAmong = memoized((entries: readonly FlatSetting[]) => entries.filter(isRelevant), 64);

function isRelevant([key, value]: FlatSetting): boolean {
  const label = labelOf(key);
  const isGuard = suggestsTls(label, 'main', value) || suggestsAuth(label, 'main') || listsHosts(label);
  const isAddress = namesAddress(label) || /port/i.test(label) || EVERY_INTERFACE.test(value) || !!loopbackIn(value);
  return (
    isGuard || isAddress || value.startsWith('/') || turnsMetricsOff(label, value) || mayKeepMetricsAway(label, value)
  );
}

/** The last two steps of a key, and any earlier step that names metrics. */
function labelOf(key: string): string {
  const steps = key.split('.');
  return steps.filter((step, i) => i >= steps.length - 2 || /^(metrics?|prometheus)$/i.test(step)).join('.');
}

/** Whether a setting is about the program itself. A key in a list, or deep in a file, is about a part or a peer. */
export function isTopLevel({ name, file }: OtherSetting): boolean {
  const steps = name.split('.');
  return !file || (steps.length <= 3 && !steps.some((step) => /^\d+$/.test(step)));
}

function serversAmong(settings: readonly OtherSetting[]): ServerSettings[] {
  const servers = new Map<string, ServerSettings>();
  for (const setting of settings) {
    const name = addressNameOf(setting.label);
    if (!name || (name.confidence === 'none' && !EVERY_INTERFACE.test(setting.value))) continue;
    const server = cached(servers, `${setting.scope} ${name.stem}`, () => ({ address: [], host: [], port: [] }));
    server[name.part].push(setting);
  }
  return [...servers.values()];
}

const isWholeAddress = (value: string) => value === '0' || value.includes(':');

/** Joins one server's settings into `host:port`. A bare host or number as the address gives undefined. */
function joinedAddressOf(settings: ServerSettings): GivenAddress | undefined {
  const [address, host, port] = [settings.address.at(-1), settings.host.at(-1), settings.port.at(-1)];
  if (address && (splitHostPort(address.value) || !port)) {
    return isWholeAddress(address.value) ? { setting: address, text: address.value } : undefined;
  }
  if (!port?.value) return undefined;
  const hostSetting = host ?? address;
  const text = isWholeAddress(port.value) ? port.value : joinHostPort(hostSetting?.value ?? '', port.value);
  return { setting: port, hostSetting, text };
}

function configuredAddress({ content, at }: ConfigFile): GivenAddress | undefined {
  const name = ADDRESS_KEYS.find((key) => configText(content, key));
  const text = name && configText(content, name);
  return text && isWholeAddress(text) ? { setting: { name, value: text, at }, text } : undefined;
}

/** A setting such as `--metrics-port` is trusted as much as a known program's setting, unless there is an obstacle. */
function readMetricsAddress(process: Process, address: GivenAddress, obstacle?: Obstacle): Reading[] {
  const { text, setting, hostSetting } = address;
  const bound = readAddress(process, setting, text.replace(/^https?:\/\/|\/tcp$/g, ''));
  if (!('port' in bound)) return obstacle ? [] : [bound];
  const [addressName, assumptions] = [addressNameOf(setting.name), assumptionsOf(process, setting)];
  const certainty = obstacle ? 'hint' : 'named';
  return [{ process, ...bound, hostSetting, certainty, addressName, assumptions, obstacle }];
}

function assumptionsOf(process: Process, { name }: Setting): string[] {
  const does = namesMetrics(name) ? 'serves metrics' : 'listens';
  return [`${name} is where container ${process.name} of ${process.workload.id} ${does}`];
}

/** The servers that settings seem to set up. Each is only a hint that its port is open. */
export function guessListeners(process: Process, settings: readonly OtherSetting[]): Listener[] {
  return gather(serversAmong(settings), ({ address, host, port }) => {
    // `--bind` and `--address` often take a host alone, beside a flag for the port.
    const hostSetting = [...host, ...address].find(({ value }) => isOwnHost(value) && !splitHostPort(value));
    return gather([...address, ...port], (setting) =>
      setting.value.split(',').flatMap((item) => listenerAt(process, setting, item.trim(), hostSetting) ?? []),
    );
  });
}

const isWildcard = (host: string) => host === '*' || host === '+';
const isOwnHost = (host: string) => isEveryInterface(host) || isWildcard(host) || host === POD_IP || isLoopback(host);

/** Reads one item of a setting's value, which is a URL, a `host:port` or a port. */
function listenerAt(
  process: Process,
  setting: OtherSetting,
  item: string,
  hostSetting?: Setting,
): Listener | undefined {
  const { name, label, scope, file } = setting;
  const [, scheme, address = ''] = /^(?:(https?|tcp):\/\/)?([^\s/]*)/.exec(item) ?? [];
  const parts = splitHostPort(address);
  const { host, port } = parts ?? { host: hostSetting?.value ?? '', port: address };
  const addressName = addressNameOf(label) as AddressName;
  const { server, part, saysListen } = addressName;
  if (!/^\d+$/.test(port) || !isPort(Number(port)) || !isOwnHost(host)) return undefined;
  if (!saysListen && !parts && part !== 'port') return undefined;
  // A loopback address often belongs to a sidecar that the program connects to, so it counts only if clearly its own.
  const isPlainlyOwn = parts ? server === 'main' && scope === FLAGS && !scheme : server !== 'side';
  if (!saysListen && isLoopback(host) && !isPlainlyOwn) return undefined;
  return {
    process,
    host: isWildcard(host) ? '' : host,
    port: Number(port),
    setting,
    hostSetting: parts ? undefined : hostSetting,
    // The program may never read a mounted file that no argument names.
    isHostGuessed: !!file && !process.words.some((word) => word.includes(file.path)),
    certainty: 'hint',
    addressName,
    https: scheme?.startsWith('http') ? guessed(scheme === 'https', name) : undefined,
    assumptions: assumptionsOf(process, setting),
  };
}

/** The loopback address that a value consists of, as a host alone, with a port, or in a URL. */
export function loopbackIn(value: string): { port?: number; isUrl: boolean } | undefined {
  const [, scheme, address = ''] = /^(\w+:\/\/)?([^\s/]*)/.exec(value) ?? [];
  const parts = splitHostPort(address);
  if (!isLoopback(parts?.host ?? value)) return undefined;
  return { port: parts && Number(parts.port), isUrl: !!scheme?.startsWith('http') };
}

/** The program may never read a metrics flag that comes after a word that is not a flag. */
function unreachedFlagDoubt(process: Process): Obstacle | undefined {
  const { flags, stray = Infinity } = process.line;
  const cutOff = flags.find(({ name, index }) => index > stray && isAboutMetrics(name) && namesAddress(name));
  if (!cutOff) return undefined;
  // A plain word is mostly a subcommand with flags of its own. A boolean is the misplaced value of the flag before it.
  if (!/^(?!true$|false$)[a-z][a-z-]*$/.test(process.words[stray] ?? ''))
    return mayStopAt(process, stray, STATE_DIALECT);
  const reason = `nothing shows that container ${process.name} reads --${cutOff.name}, which follows a subcommand`;
  return { kind: 'unconfirmed', isKnown: false, reason };
}

/** Finds a setting that seems to turn the metrics off. */
export function switchDoubt(process: Process, settings: readonly OtherSetting[]): Obstacle | undefined {
  const found = settings.find(({ label, value }) => turnsMetricsOff(label, value));
  return found && unreadable(`${found.name} may turn off the metrics of container ${process.name}`, STATE_DIALECT);
}
