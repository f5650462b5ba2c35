/** Where a known program listens. */

import { unknown } from '../check/results/outcome';
import { joinHostPort } from '../kube/address';
import { configuredAddress } from './config-files';
import { type BoundAddress, type Reading, readAddress } from './listener';
import type { Setting } from './process';
import type { KnownProcess } from './running-programs';

interface AddressSource {
  readonly setting: Setting;
  readonly hostSetting?: Setting;
  /** The `host:port` that the settings come to. Absent if nothing states one. */
  readonly address?: string;
}

/** The address of its metrics server, or why it has none. */
export function boundAddressOf(known: KnownProcess): BoundAddress | Reading {
  const { process, program, cutBy } = known;
  const { setting, hostSetting, address } = givenAddressOf(known) ?? fromDefaults(known);
  if (address === undefined) {
    return { outcome: unknown(`nothing states the metrics port of container ${process.name}`) };
  }
  const result = readAddress(process, setting, address);
  if ('port' in result) return { host: result.host, port: result.port, setting, hostSetting };
  if (!('off' in result)) return result;
  const isAddressCutOff = !known.flag(program.flags.address) && known.hasMetricsFlagAfter(cutBy);
  return isAddressCutOff ? { ...result, cutBy } : result;
}

export function givenAddressOf(known: KnownProcess): AddressSource | undefined {
  return fromAddressFlag(known) ?? fromConfigFile(known) ?? fromPortFlag(known);
}

function fromAddressFlag(known: KnownProcess): AddressSource | undefined {
  const { flags, configFile, emptyAddress } = known.program;
  const flag = known.flag(flags.address ?? configFile?.overridingFlag);
  return flag && { setting: known.process.setting(flag), address: flag.value || emptyAddress };
}

function fromConfigFile({ program: { configFile }, config }: KnownProcess): AddressSource | undefined {
  const setting = configFile && config && configuredAddress(config, configFile.addressKey);
  return setting && { setting, address: setting.value };
}

function fromPortFlag(known: KnownProcess): AddressSource | undefined {
  const { process, program } = known;
  const [host, port] = [known.flag(program.flags.host), known.flag(program.flags.port)];
  if (!port) return undefined;
  const address = port.value === '0' ? '0' : joinHostPort(host?.value ?? '', port.value ?? '');
  return { setting: process.setting(port), hostSetting: host && process.setting(host), address };
}

/** With no setting given, the one that a user would add stands for it. */
function fromDefaults(known: KnownProcess): AddressSource {
  const { process, program, statement, config } = known;
  const flag = program.flags.address ?? program.flags.port;
  const statedIn = statement?.isFromConfig ? "the checker's config file" : 'the dialect annotation';
  const name = flag ? `--${flag}` : (program.configFile?.addressKey ?? statedIn);
  const stated = statement?.port && !flag ? `:${statement.port}` : undefined;
  const hasUnreadFile = !config && !!known.flag(program.flags.config);
  const usual = hasUnreadFile ? undefined : (program.defaultAddress ?? stated);
  const host = known.flag(program.flags.host);
  const address = host?.value && usual?.startsWith(':') ? joinHostPort(host.value, usual.slice(1)) : usual;
  const setting = { name, value: usual ?? '', at: process.place('args') };
  return { setting, hostSetting: host && process.setting(host), address };
}
