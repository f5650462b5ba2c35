import { posix } from 'node:path';
import { type Outcome, SETTLE, unknown } from '../check/results/outcome';
import { isEveryInterface, isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { isPort } from '../kube/names';
import type { FlatSetting } from '../programs/config-files';
import {
  type AddressPart,
  type ListenName,
  listenNameOf,
  loosePartOf,
  METRICS_SERVER,
  meaningOf,
  type NameMeaning,
  suggestsAuth,
  suggestsTls,
  turnsMetricsOff,
} from '../programs/setting-names';
import { cached, gather, memoized } from '../util/collections';
import { ANYTHING, POD_IP } from '../util/placeholder';
import {
  type ConfigFile,
  configuredAddress,
  entriesOf,
  possibleFilesOf,
  type SettingsFile,
  settingIn,
} from './config-files';
import { type Listener, type Reading, readAddress } from './listener';
import type { Process, Setting } from './process';

/** Reads the settings that no known program accounts for, going by their names alone. */

/** The settings that seem to set up one server. */
interface ServerSettings extends Partial<Record<AddressPart, Setting>> {
  namesMetrics: boolean;
  saysListen: boolean;
  /** Whether they are variables, and not flags. */
  readonly isEnv: boolean;
}

type Servers = Map<string, ServerSettings>;

/** `taken` lists the flags and variables that belong to a known program. */
export function readByConvention(process: Process, taken: readonly string[], config?: ConfigFile): Reading[] {
  const servers: Servers = new Map();
  addFlags(servers, process, taken);
  addVariables(servers, process, taken);
  const address = config && configuredAddress(config);
  if (address && !servers.has(METRICS_SERVER)) {
    servers.set(METRICS_SERVER, { namesMetrics: true, saysListen: true, isEnv: false, address });
  }
  if (!servers.size && !taken.length) addLooseFlags(servers, process);
  if (!servers.size) return [];
  const doubt = commandLineDoubt(process);
  return [...servers.values()].flatMap((settings) => readServerSettings(process, settings, doubt) ?? []);
}

function addFlags(servers: Servers, process: Process, taken: readonly string[]): void {
  const { flags, end = Infinity } = process.line;
  for (const flag of flags) {
    const meaning = flag.index < end && !taken.includes(flag.name) && meaningOf(flag.name);
    if (meaning) addSetting(servers, meaning, process.setting(flag), false);
  }
}

/** A known program takes its address from flags, so there a variable is only a hint, or just fills in a flag. */
function addVariables(servers: Servers, process: Process, taken: readonly string[]): void {
  const hasKnownFlags = taken.length > 0;
  if (!process.container.env && !process.container.envFrom) return;
  for (const [name, value] of process.env().values) {
    const meaning = value !== ANYTHING && !taken.includes(name) && meaningOf(name);
    if (!meaning || (hasKnownFlags && process.isInArguments(name))) continue;
    const namesMetrics = meaning.namesMetrics && !hasKnownFlags;
    addSetting(servers, { ...meaning, namesMetrics }, process.variable(name) as Setting, true);
  }
}

function addSetting(servers: Servers, meaning: NameMeaning, setting: Setting, isEnv: boolean): void {
  const { server, part, namesMetrics, saysListen } = meaning;
  const settings = cached(servers, server, (): ServerSettings => ({ namesMetrics, saysListen, isEnv }));
  // Flags win over variables.
  if (isEnv && !settings.isEnv) return;
  settings.saysListen ||= saysListen;
  settings[part] = setting;
}

function addLooseFlags(servers: Servers, process: Process): void {
  for (const flag of process.line.flags) {
    const part = loosePartOf(flag.name, flag.value ?? '');
    if (!part || process.flag(flag.name) !== flag) continue;
    servers.set(flag.name, { namesMetrics: false, saysListen: false, isEnv: false, [part]: process.setting(flag) });
  }
}

function readServerSettings(process: Process, settings: ServerSettings, doubt?: Outcome): Reading | undefined {
  const source = joinAddress(settings);
  if (!source) return undefined;
  const { setting, hostSetting, address } = source;
  const isSure = settings.namesMetrics && !doubt;
  const result = readAddress(process, setting, address);
  if (!('port' in result)) return isSure ? result : undefined;
  if (setting === settings.address && mayBeRemote(settings, result.host)) return undefined;
  const assumptions = [`${setting.name} is where container ${process.name} of ${process.workload.id} serves metrics`];
  const certainty = isSure ? 'named' : 'hint';
  return { listener: { process, ...result, setting, hostSetting, certainty, assumptions, doubt } };
}

/** The `host:port` that the settings come to. Undefined for a bare host or number, which may be all a program wants. */
function joinAddress({ address, host, port }: ServerSettings) {
  const isWhole = address && (splitHostPort(address.value) || !port);
  const setting = isWhole ? address : port;
  if (!setting?.value) return undefined;
  const hostSetting = isWhole ? undefined : (host ?? address);
  const isComplete = setting.value === '0' || setting.value.includes(':');
  if (isWhole && !isComplete) return undefined;
  const joined = isComplete ? setting.value : joinHostPort(hostSetting?.value ?? '', setting.value);
  return { setting, hostSetting, address: joined.replace(/^https?:\/\/|\/tcp$/g, '') };
}

/** Whether an address may be that of something which the program connects to. */
function mayBeRemote({ namesMetrics, saysListen }: ServerSettings, host: string): boolean {
  return !namesMetrics && !saysListen && (isLoopback(host) || /[a-z]/i.test(host));
}

/** A reason to think that the program never reads these settings, or serves no metrics in spite of them. */
function commandLineDoubt(process: Process): Outcome | undefined {
  const { flags, stray } = process.line;
  if (stray !== undefined && flags.some(({ name, index }) => index > stray && meaningOf(name))) {
    return unknown(`container ${process.name} may stop reading flags at ${process.showWord(stray)}`, SETTLE.dialect);
  }
  return switchDoubt(process);
}

/** A flag or variable that seems to turn the metrics off. */
export function switchDoubt(process: Process): Outcome | undefined {
  const flag = process.line.flags.find(({ name, value }) => turnsMetricsOff(name, value));
  const isOff = ([name, value]: [string, string]) =>
    /metrics/i.test(name) && [name, name.replace(/^[^_]*_/, '')].some((one) => turnsMetricsOff(one, value));
  const name = flag ? `--${flag.name}` : [...process.env().values].find(isOff)?.[0];
  return name === undefined ? undefined : unknown(`${name} seems to turn off the metrics of container ${process.name}`);
}

/** The settings of a container that no known program accounts for, and the servers that they seem to set up. */

export interface OtherSetting extends Setting {
  /** The part of its name that says what it is for: all of it, or some steps of a config key. */
  readonly label: string;
  /** What holds it together with its neighbours: the command line, the environment, or a map in a file. */
  readonly scope: string;
  readonly file?: SettingsFile;
}

export interface OtherListener extends Listener {
  readonly server: ListenName['server'];
  readonly file?: SettingsFile;
}

const FLAGS = 'flags';
const EVERY_INTERFACE = /^(https?:\/\/)?(0\.0\.0\.0|\[::\]|[*+])?:\d+$/;

/** Of a flag that is repeated, only the last use. */
export function otherSettingsOf({ process, taken }: { process: Process; taken: readonly string[] }): OtherSetting[] {
  const { flags, end = Infinity } = process.line;
  const last = new Map(flags.filter(({ index }) => index < end).map((flag) => [flag.name, flag]));
  const variables = [...process.env().values.keys()].filter((name) => !process.isInArguments(name));
  const all = [
    ...[...last.values()].map((flag) => {
      return { ...process.setting({ ...flag, value: flag.value ?? 'true' }), label: flag.name, scope: FLAGS };
    }),
    ...variables.map((name) => ({ ...(process.variable(name) as Setting), label: name, scope: 'variables' })),
    ...gather(possibleFilesOf(process), (file) => settingsOfFile(process, file)),
  ];
  return all.filter(({ name }) => !taken.includes(name.replace(/^--/, '')));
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
      listenNameOf(label)?.namesAddress ||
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

type OtherServerSettings = { readonly meaning: ListenName } & Record<AddressPart, OtherSetting[]>;

export function otherListenersOf(process: Process, settings: readonly OtherSetting[]): OtherListener[] {
  const servers = new Map<string, OtherServerSettings>();
  for (const setting of settings) {
    const meaning = listenNameOf(setting.label);
    if (!meaning || !(meaning.namesAddress || EVERY_INTERFACE.test(setting.value))) continue;
    const server = cached(servers, `${setting.scope} ${meaning.stem}`, () => ({
      meaning,
      address: [],
      host: [],
      port: [],
    }));
    server[meaning.part].push(setting);
  }
  return gather([...servers.values()], ({ address, host, port }) => {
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

function listenerAt(process: Process, setting: OtherSetting, item: string, hostSetting?: Setting): OtherListener[] {
  const [, scheme, address = ''] = /^(?:(https?|tcp):\/\/)?([^\s/]*)/.exec(item) ?? [];
  const parts = splitHostPort(address);
  const { host, port } = parts ?? { host: hostSetting?.value ?? '', port: address };
  const { server, part, saysListen } = listenNameOf(setting.label) as ListenName;
  if (!parts && part !== 'port' && !saysListen) return [];
  // A program may well connect to a neighbour on loopback.
  const isPlainly = parts ? server === 'main' && setting.scope === FLAGS && !scheme : server !== 'side';
  const isOwn = !isLoopback(host) || saysListen || isPlainly;
  if (!/^\d+$/.test(port) || !isPort(Number(port)) || !isOwnHost(host) || !isOwn) return [];
  const { name, file } = setting;
  const listener: OtherListener = {
    process,
    host: isWildcard(host) ? '' : host,
    port: Number(port),
    setting,
    hostSetting: parts ? undefined : hostSetting,
    certainty: 'hint',
    server,
    file,
    isHostDoubtful: !!file && !process.words.some((word) => word.includes(file.path)),
    isSecure: scheme?.startsWith('http') ? scheme === 'https' : undefined,
    schemeShownBy: name,
    restsOnDefaults: true,
    assumptions: [`${name} is where container ${process.name} of ${process.workload.id} serves metrics`],
  };
  return [listener];
}
