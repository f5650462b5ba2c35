/** Reads the settings that no known program accounts for, going by their names alone. */

import { type Outcome, SETTLE, unknown } from '../check/results/outcome';
import { isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import {
  type AddressPart,
  loosePartOf,
  METRICS_SERVER,
  meaningOf,
  type NameMeaning,
  turnsMetricsOff,
} from '../programs/conventions';
import { cached } from '../util/collections';
import { ANYTHING } from '../util/placeholder';
import { type ConfigFile, configuredAddress } from './config-file';
import { type Reading, readAddress } from './listener';
import type { Process, Setting } from './process';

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
