/** The settings of a container that no known program accounts for, and the servers that they seem to set up. */

import { posix } from 'node:path';
import { isEveryInterface, isLoopback, splitHostPort } from '../kube/address';
import { isPort } from '../kube/names';
import { type AddressPart, turnsMetricsOff } from '../programs/conventions';
import type { FlatSetting } from '../programs/flat-settings';
import { type ListenName, listenNameOf, suggestsAuth, suggestsTls } from '../programs/listen-names';
import { cached, gather, memoized } from '../util/collections';
import { POD_IP } from '../util/placeholder';
import type { ContainerReading } from './container-readings';
import type { Listener } from './listener';
import type { Process, Setting } from './process';
import { entriesOf, possibleFilesOf, type SettingsFile, settingIn } from './settings-files';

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
export function otherSettingsOf({ process, taken }: ContainerReading): OtherSetting[] {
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

type ServerSettings = { readonly meaning: ListenName } & Record<AddressPart, OtherSetting[]>;

export function otherListenersOf(process: Process, settings: readonly OtherSetting[]): OtherListener[] {
  const servers = new Map<string, ServerSettings>();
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
