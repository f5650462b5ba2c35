/** Reads a container that runs one of the common programs. */

import { metricsDisabled } from '../check/hops/listen/rules';
import { fail, type Outcome, SETTLE, suspect, unknown } from '../check/results/outcome';
import { isIpAddress, isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { declares } from '../kube/containers';
import { commonProgramOfImage, SPELT_PROGRAMS } from '../programs/common';
import type { CommonProgram, MetricsSwitch, Server } from '../programs/common/common-program';
import { gather } from '../util/collections';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { GivenSettings, isKey } from './given-settings';
import { type BoundAddress, exits, type Listener, type Reading, readAddress } from './listener';
import type { Process, Setting } from './process';
import { guardsOf } from './read-guards';
import { pathsOf } from './read-paths';
import { changeSetting } from './setting-changes';

export interface CommonProcess {
  readonly program: CommonProgram;
  readonly given: GivenSettings;
  readonly servers: readonly Server[];
  /** Otherwise the spelling of its settings shows it, which a relative may share. */
  readonly isByImage: boolean;
}

export function commonProcessOf(process: Process): CommonProcess | undefined {
  const settingsFor = ({ configFile }: CommonProgram) => new GivenSettings(process, configFile);
  const ofImage = commonProgramOfImage(process.container.image);
  const program = ofImage ?? SPELT_PROGRAMS.find((one) => one.isSpelt?.(settingsFor(one)));
  if (!program) return undefined;
  const given = settingsFor(program);
  const servers = typeof program.servers === 'function' ? program.servers(given) : program.servers;
  return { program, given, servers, isByImage: !!ofImage };
}

/** The flags and keys that say where its servers listen, less their dashes. */
export function addressNamesOf({ servers }: CommonProcess): string[] {
  const names = servers.flatMap(({ address, host, port }) =>
    [Array.isArray(address) ? address : [], host, port].flat(),
  );
  return names.flatMap((name) => name?.replace(/^(--|\$)/, '') ?? []);
}

export function readCommon(common: CommonProcess): Reading[] {
  const { given, servers } = common;
  const readings = gather(servers, (server) =>
    gather(addressesOf(given, server), (address) => readServer(common, server, address)),
  );
  if (readings.length || !given.isLayered) return readings;
  return [{ outcome: unknown(`container ${given.process.name} merges several layers of settings`, SETTLE.dialect) }];
}

interface GivenAddress {
  /** `host:port`, or a URL. */
  readonly text: string;
  readonly setting: Setting;
  readonly hostSetting?: Setting;
  /** Whether no setting gives the port, and whether none gives the host beside one that does. */
  readonly isDefault?: boolean;
  readonly hasDefaultHost?: boolean;
}

function addressesOf(given: GivenSettings, server: Server): GivenAddress[] {
  const { address, takesList, completeAddress = (text) => text, defaultAddress } = server;
  const uses = address instanceof RegExp ? [given.matching(address) ?? []].flat() : given.all(address);
  if (!uses.length) return fromHostAndPort(given, server);
  return gather(takesList ? uses : uses.slice(-1), (setting): GivenAddress[] => {
    if (!setting.value) return defaultAddress ? [{ text: defaultAddress, setting, isDefault: true }] : [];
    const items = takesList ? setting.value.split(',') : [setting.value];
    return items.map((item) => ({ text: completeAddress(item), setting }));
  });
}

function fromHostAndPort(given: GivenSettings, server: Server): GivenAddress[] {
  const { defaultAddress = '' } = server;
  const [hostSetting, port] = [server.host, server.port].map((names) => given.last(names));
  const usual = splitHostPort(defaultAddress);
  const host = hostSetting?.value.replace(/^\[(.*)\]$/, '$1') ?? usual?.host ?? '';
  if (port?.value)
    return [{ text: joinHostPort(host, port.value), setting: port, hostSetting, hasDefaultHost: !hostSetting }];

  const names = server.port ?? (server.address instanceof RegExp ? [] : server.address) ?? [];
  if (!defaultAddress || (given.mayHide(names) && !isBorneOut(given, host, Number(usual?.port)))) return [];
  const text = usual ? joinHostPort(host, usual.port) : defaultAddress;
  return [{ text, setting: settingToAdd(given, names), hostSetting, isDefault: true }];
}

/** Whether a default is still likely, though a setting that we cannot read may have moved it. */
function isBorneOut(given: GivenSettings, host: string, port: number): boolean {
  if (isLoopback(host)) return false;
  return (
    given.probes.some((probe) => probe.port === port) || (!given.isLayered && declares(given.process.container, port))
  );
}

/** With no setting given, the one that a user would add stands for it. */
function settingToAdd(given: GivenSettings, names: readonly string[]): Setting {
  const key = given.keys.length ? names.find(isKey) : undefined;
  return { name: key ?? names[0]?.replace('$', '') ?? '', value: '', at: given.process.place('args') };
}

function readServer(common: CommonProcess, server: Server, address: GivenAddress): Reading[] {
  const { process } = common.given;
  const { setting } = address;
  const [, scheme, rest = address.text] = /^(https?|unixs?|vsock):\/\/(.*)$/.exec(address.text) ?? [];
  if (scheme && !scheme.startsWith('http')) return [];
  const result = readAddress(process, setting, rest);
  // A relative of the program may take forms of address that it refuses.
  if ('outcome' in result) return common.isByImage && result.outcome.status === 'fail' ? [result] : [];
  if (!('port' in result)) return [result];
  const { host, port } = result;
  if (server.needsHost && isKnown(host) && !isIpAddress(host) && host !== 'localhost') {
    const text = `${setting.name} has no IP address before its port`;
    const remedy =
      !host && changeSetting(process, setting, address.text.replace(rest, `0.0.0.0:${port}`), address.text);
    return [exits(process, setting, text, 'write one, such as 0.0.0.0 for every interface', remedy)];
  }
  return [{ listener: listenerOf(common, server, { ...address, host, port }, scheme) }];
}

function listenerOf(
  { program, given, isByImage }: CommonProcess,
  server: Server,
  { host, port, setting, hostSetting, isDefault, hasDefaultHost }: GivenAddress & BoundAddress,
  scheme: string | undefined,
): Listener {
  const { process } = given;
  const who = `container ${process.name} of ${process.workload.id}`;
  return {
    process,
    host,
    port,
    setting,
    hostSetting,
    program,
    certainty: isDefault ? 'default' : program.mayHaveOtherServers ? 'main' : 'sole',
    assumptions: [
      `${who} runs ${program.name}, going by ${isByImage ? 'its image' : isDefault ? 'its settings and probes' : setting.name}`,
    ],
    doubt: server.switches?.map((one) => switchedOff(given, one)).find(Boolean) ?? strayWordDoubt(process, setting),
    hasMetricsAlone: !!server.hasMetricsAlone,
    loopbackFix: server.loopbackFix,
    isHostDoubtful: hasDefaultHost,
    ...pathsOf(given, server),
    ...guardsOf(given, server, scheme),
  };
}

function switchedOff(given: GivenSettings, { names, on, example, byDefault }: MetricsSwitch): Outcome | undefined {
  const container = given.process.name;
  const uses = given.all(names);
  if (uses.some(({ value }) => on.test(value)) || (!uses.length && byDefault === 'on')) return undefined;
  const setting = uses.at(-1) ?? settingToAdd(given, names);
  const { name, value, at } = setting;
  const isOpen = uses.length ? !isKnown(value) : byDefault === 'unknown' || given.mayHide(names);
  if (isOpen) return unknown(`nothing shows that ${name} turns on the metrics of container ${container}`);
  const is = uses.map((use) => firstWordOf(use.value)).join(', ') || 'not set';
  // Some examples only describe a value.
  const remedy = on.test(example) && !example.includes(' ') && changeSetting(given.process, setting, example);
  const problem = metricsDisabled({ container, setting: name, is, example }, remedy);
  return uses.length ? fail(problem, at) : suspect(problem, at);
}

/** Go's flag package stops at a word that is not a flag, and we do not know each program's parser. */
function strayWordDoubt(process: Process, { name }: Setting): Outcome | undefined {
  const { stray = Infinity } = process.line;
  const flag = process.flag(name.slice(2));
  if (!flag || flag.index < stray) return undefined;
  return unknown(`container ${process.name} may stop reading flags at ${process.showWord(stray)}`);
}
