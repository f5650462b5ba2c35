import { posix } from 'node:path';
import { isEveryInterface, isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { isPort } from '../kube/names';
import { configText, type FlatSetting } from '../programs/config-files';
import {
  ADDRESS_KEYS,
  type AddressName,
  type AddressPart,
  addressNameOf,
  namesAddress,
  suggestsAuth,
  suggestsTls,
  turnsMetricsOff,
} from '../programs/setting-names';
import { cached, gather, memoized } from '../util/collections';
import { ANYTHING, POD_IP } from '../util/placeholder';
import { type GivenAddress, readAddress } from './addresses';
import { type ConfigFile, entriesOf, possibleFilesOf, type SettingsFile, settingIn } from './config-files';
import { guessed, type Listener, type Obstacle, type Reading, STATE_DIALECT, unreadable } from './listener';
import type { Process, Setting } from './process';

/** Guesses a container's servers from the names of the settings that no known program accounts for. */

export interface OtherSetting extends Setting {
  /** The part of its name that says what it is for: all of it, or some steps of a config key. */
  readonly label: string;
  /** What holds it together with its neighbours: the command line, the environment, or a map in a file. */
  readonly scope: string;
  readonly file?: SettingsFile;
}

/** The settings that seem to set up one server. */
type ServerSettings = Record<AddressPart, OtherSetting[]>;

const FLAGS = 'flags';
const VARIABLES = 'variables';
const EVERY_INTERFACE = /^(https?:\/\/)?(0\.0\.0\.0|\[::\]|[*+])?:\d+$/;

const isAboutMetrics = (name: string) => addressNameOf(name)?.server === 'metrics';
const isSure = (name: string) => addressNameOf(name)?.confidence === 'sure';

/** The servers of the flags and variables that speak of metrics. `taken` lists those that belong to a known program. */
export function guessMetricsServers(process: Process, taken: readonly string[], config?: ConfigFile): Reading[] {
  const settings = commandSettingsOf(process, taken, isAboutMetrics).filter(({ value }) => value !== ANYTHING);
  // A known program takes its address from flags, so there a variable is only a hint.
  const sure = settings.filter(({ label, scope }) => isSure(label) && (scope === FLAGS || !taken.length));
  const [inFlagsOrElseVariables] = serversAmong(sure);
  const address = inFlagsOrElseVariables
    ? joinedAddressOf(inFlagsOrElseVariables)
    : config && configuredAddress(config);
  const hints = guessListeners(
    process,
    settings.filter((one) => !sure.includes(one)),
  );
  if (!address && !hints.length) return [];
  const obstacle = commandLineDoubt(process);
  return [
    ...(address ? readMetricsAddress(process, address, obstacle) : []),
    ...hints.map((hint) => ({ ...hint, obstacle })),
  ];
}

/** All the settings of a container that no known program accounts for, those in its files included. */
export function otherSettingsOf({ process, taken }: { process: Process; taken: readonly string[] }): OtherSetting[] {
  const inFiles = gather(possibleFilesOf(process), (file) => settingsOfFile(process, file));
  return [...commandSettingsOf(process, taken, () => true), ...inFiles.filter(({ name }) => !taken.includes(name))];
}

/** Of a flag that is repeated, only the last use counts. A variable that fills in a flag is left to that flag. */
function commandSettingsOf(process: Process, taken: readonly string[], isWanted: (name: string) => boolean) {
  const { flags, end = Infinity } = process.line;
  const counts = (name: string) => isWanted(name) && !taken.includes(name);
  const last = new Map(flags.filter(({ name, index }) => index < end && counts(name)).map((flag) => [flag.name, flag]));
  const settings = [...last.values()].map((flag): OtherSetting => {
    return { ...process.setting({ ...flag, value: flag.value ?? 'true' }), label: flag.name, scope: FLAGS };
  });
  for (const name of process.env().values.keys()) {
    if (!counts(name) || (process.isInArguments(name) && (taken.length || !isSure(name)))) continue;
    settings.push({ ...(process.variable(name) as Setting), label: name, scope: VARIABLES });
  }
  return settings;
}

function settingsOfFile(process: Process, file: SettingsFile): OtherSetting[] {
  // A ConfigMap may be mounted as a directory of settings, one to a file.
  const isOneValue = /^[^\s=]+$/.test(file.text);
  const entries = isOneValue ? [[posix.basename(file.path), file.text] as const] : tellingAmong(entriesOf(file));
  return entries.map((entry) => {
    const steps = entry[0].split('.');
    const scope = `${file.path} ${steps.slice(0, -1)}`;
    return { ...settingIn(process, file, entry), label: labelOf(steps), scope, file };
  });
}

/** The few entries that may speak of an address, a path or a guard. Many pods may share a long file. */
const tellingAmong = memoized((entries: readonly FlatSetting[]) => {
  return entries.filter(([key, value]) => {
    const label = labelOf(key.split('.'));
    const isGuard = suggestsTls(label, false) || suggestsAuth(label, false);
    return (
      isGuard ||
      turnsMetricsOff(label, value) ||
      namesAddress(label) ||
      value.startsWith('/') ||
      EVERY_INTERFACE.test(value)
    );
  });
}, 64);

/** The last two steps, and any before them that speaks of metrics. */
function labelOf(steps: readonly string[]): string {
  return steps.filter((step, i) => i >= steps.length - 2 || /^(metrics?|prometheus)$/i.test(step)).join('.');
}

/** Whether it is about the program itself. A key in a list, or deep in a file, is about one of its parts or peers. */
export function isTopLevel({ name, file }: OtherSetting): boolean {
  const steps = name.split('.');
  return !file || (steps.length <= 3 && !steps.some((step) => /^\d+$/.test(step)));
}

function serversAmong(settings: readonly OtherSetting[]): ServerSettings[] {
  const servers = new Map<string, ServerSettings>();
  for (const setting of settings) {
    const { label, scope, value } = setting;
    const name = addressNameOf(label);
    if (!name || (name.confidence === 'none' && !EVERY_INTERFACE.test(value))) continue;
    const server = cached(servers, `${scope} ${name.stem}`, () => ({ address: [], host: [], port: [] }));
    server[name.part].push(setting);
  }
  return [...servers.values()];
}

/** The `host:port` that the settings come to. Undefined for a bare host or number, which may be all a program wants. */
function joinedAddressOf(settings: ServerSettings): GivenAddress | undefined {
  const [address, host, port] = [settings.address.at(-1), settings.host.at(-1), settings.port.at(-1)];
  const isWhole = address && (splitHostPort(address.value) || !port);
  const setting = isWhole ? address : port;
  if (!setting?.value) return undefined;
  const hostSetting = isWhole ? undefined : (host ?? address);
  const isComplete = setting.value === '0' || setting.value.includes(':');
  if (isWhole && !isComplete) return undefined;
  return {
    setting,
    hostSetting,
    text: isComplete ? setting.value : joinHostPort(hostSetting?.value ?? '', setting.value),
  };
}

function configuredAddress({ content, at }: ConfigFile): GivenAddress | undefined {
  const name = ADDRESS_KEYS.find((key) => configText(content, key));
  const text = name && configText(content, name);
  return text && (text === '0' || text.includes(':')) ? { setting: { name, value: text, at }, text } : undefined;
}

/** A name that says metrics and nothing else is trusted as a known program's is, unless the command line casts doubt. */
function readMetricsAddress(process: Process, address: GivenAddress, obstacle?: Obstacle): Reading[] {
  const { text, setting, hostSetting } = address;
  const result = readAddress(process, setting, text.replace(/^https?:\/\/|\/tcp$/g, ''));
  if (!('port' in result)) return obstacle ? [] : [result];
  const [addressName, assumptions] = [addressNameOf(setting.name), assumptionsOf(process, setting)];
  const certainty = obstacle ? 'hint' : 'named';
  return [{ process, ...result, setting, hostSetting, certainty, addressName, assumptions, obstacle }];
}

function assumptionsOf(process: Process, { name }: Setting): string[] {
  return [`${name} is where container ${process.name} of ${process.workload.id} serves metrics`];
}

/** The servers that settings seem to set up. Each is only a hint that its port is open. */
export function guessListeners(process: Process, settings: readonly OtherSetting[]): Listener[] {
  return gather(serversAmong(settings), ({ address, host, port }) => {
    // `--bind` and `--address` often take a host alone, beside a flag for the port.
    const hostSetting = [...host, ...address].find(({ value }) => isOwnHost(value) && !splitHostPort(value));
    return gather([...address, ...port], (setting) =>
      gather(setting.value.split(','), (item) => listenerAt(process, setting, item.trim(), hostSetting)),
    );
  });
}

const isWildcard = (host: string) => host === '*' || host === '+';

function isOwnHost(host: string): boolean {
  return isEveryInterface(host) || isWildcard(host) || host === POD_IP || isLoopback(host);
}

function listenerAt(process: Process, setting: OtherSetting, item: string, hostSetting?: Setting): Listener[] {
  const [, scheme, address = ''] = /^(?:(https?|tcp):\/\/)?([^\s/]*)/.exec(item) ?? [];
  const parts = splitHostPort(address);
  const { host, port } = parts ?? { host: hostSetting?.value ?? '', port: address };
  const addressName = addressNameOf(setting.label) as AddressName;
  const { server, part, saysListen } = addressName;
  if (!parts && part !== 'port' && !saysListen) return [];
  // A program may well connect to a neighbour on loopback.
  const isPlainly = parts ? server === 'main' && setting.scope === FLAGS && !scheme : server !== 'side';
  const isOwn = !isLoopback(host) || saysListen || isPlainly;
  if (!/^\d+$/.test(port) || !isPort(Number(port)) || !isOwnHost(host) || !isOwn) return [];
  const { name, file } = setting;
  const listener: Listener = {
    process,
    host: isWildcard(host) ? '' : host,
    port: Number(port),
    setting,
    hostSetting: parts ? undefined : hostSetting,
    isHostGuessed: !!file && !process.words.some((word) => word.includes(file.path)),
    certainty: 'hint',
    addressName,
    https: scheme?.startsWith('http') ? guessed(scheme === 'https', name) : undefined,
    assumptions: assumptionsOf(process, setting),
  };
  return [listener];
}

/** A reason to think that the program never reads these settings, or serves no metrics in spite of them. */
function commandLineDoubt(process: Process): Obstacle | undefined {
  const { flags, stray } = process.line;
  if (
    stray !== undefined &&
    flags.some(({ name, index }) => index > stray && isAboutMetrics(name) && namesAddress(name))
  ) {
    return unreadable(`container ${process.name} may stop reading flags at ${process.showWord(stray)}`, STATE_DIALECT);
  }
  return switchDoubt(process);
}

/** A flag or variable that seems to turn the metrics off. */
export function switchDoubt(process: Process): Obstacle | undefined {
  const flag = process.line.flags.find(({ name, value }) => turnsMetricsOff(name, value));
  const isOff = ([name, value]: [string, string]) =>
    /metrics/i.test(name) && [name, name.replace(/^[^_]*_/, '')].some((one) => turnsMetricsOff(one, value));
  const name = flag ? `--${flag.name}` : [...process.env().values].find(isOff)?.[0];
  return name === undefined
    ? undefined
    : unreadable(`${name} seems to turn off the metrics of container ${process.name}`);
}
