/** Reads a program that we know: first its command line, then its addresses, then what it serves at each. */

import { isIpAddress } from '../kube/address';
import { declares } from '../kube/containers';
import type { Server } from '../programs/program';
import { gather } from '../util/collections';
import { isKnown } from '../util/placeholder';
import { addressesOf, type GivenAddress, readAddress } from './addresses';
import {
  type BoundAddress,
  exits,
  type Listener,
  type Obstacle,
  type Reading,
  STATE_DIALECT,
  suspected,
  unreadable,
} from './listener';
import type { Process } from './process';
import { ignoredFlag, likelyExit } from './program-doubts';
import { hasDialect, type RunningProgram } from './running-program';
import { serverBySettings } from './server-by-settings';
import { serverInDialect } from './server-in-dialect';
import { changeSetting } from './setting-changes';
import { commandLineObstacle } from './start-up';

export function readProgram(running: RunningProgram): Reading[] {
  const { servers } = running;
  const obstacle = hasDialect(running) && commandLineObstacle(running);
  const readAll = (server: Server) => gather(addressesOf(running, server), (one) => readServer(running, server, one));
  const found = obstacle ? [obstacle] : gather(servers, readAll);
  const readings = running.dialect ? found : withDoubts(running, servers, found);
  if (!readings.length) return whyNoServer(running);
  return running.isDialectGuessed ? readings.map((one) => ('kind' in one ? suspected(one) : one)) : readings;
}

/** Adds the doubts about the whole process. A likely exit also applies to each of its servers. */
function withDoubts(running: RunningProgram, servers: readonly Server[], readings: Reading[]): Reading[] {
  const exit = likelyExit(running, servers);
  if (!exit) return readings.concat(ignoredFlag(running) ?? []);
  return [exit, ...readings.map((one) => ('port' in one && !one.obstacle?.isKnown ? { ...one, obstacle: exit } : one))];
}

function whyNoServer(running: RunningProgram): Obstacle[] {
  const container = `container ${running.process.name}`;
  if (running.dialect) return [unreadable(`no setting gives the metrics port of ${container}`)];
  const reason = `${container} merges settings from several sources, and the checker cannot tell which apply`;
  return running.ownConfig.isLayered ? [unreadable(reason, STATE_DIALECT)] : [];
}

function readServer(running: RunningProgram, server: Server, address: GivenAddress): Reading[] {
  const { process, program, dialect, isByImage, flagsEnd } = running;
  const { text, setting, hostSetting, isDefault } = address;
  const [, scheme, rest = text] = (!dialect && /^(https?|unixs?|vsock):\/\/(.*)$/.exec(text)) || [];
  if (scheme && !scheme.startsWith('http')) return [];
  const bound = readAddress(process, setting, rest);
  // A related program may take forms of address that the program itself refuses.
  if ('kind' in bound) return dialect || (isByImage && bound.isKnown) ? [bound] : [];
  const cutBy = isDefault && running.hasMetricsFlagAfter(flagsEnd) ? flagsEnd : undefined;
  if ('off' in bound) return [{ off: setting, cutBy }];
  const refusal = server.needsHost && missingHost(process, text, bound);
  if (refusal) return [refusal];

  const listener: Listener = {
    process,
    program,
    host: bound.host,
    port: bound.port,
    setting,
    hostSetting,
    isHostGuessed: isHostGuessed(running, server, address),
    certainty: certaintyOf(running, server, address, bound.port),
    assumptions: assumptionsOf(running, address),
    loopbackFix: server.loopbackFix,
  };
  return [
    hasDialect(running) ? serverInDialect(running, listener) : serverBySettings(running, listener, server, scheme),
  ];
}

function missingHost(process: Process, text: string, { host, port, setting }: BoundAddress): Obstacle | undefined {
  if (!isKnown(host) || isIpAddress(host) || host === 'localhost') return undefined;
  const remedy = !host && changeSetting(process, setting, text.replace(/:\d+$/, `0.0.0.0:${port}`), text);
  const fix = 'add an IP address, such as 0.0.0.0 for every interface';
  return exits(process, setting.at, `${setting.name} has no IP address before its port`, fix, remedy);
}

function isHostGuessed(running: RunningProgram, server: Server, address: GivenAddress): boolean {
  return address.isHostGuessed || running.mayOverride(server.host ?? server.address);
}

function certaintyOf(running: RunningProgram, server: Server, { isDefault }: GivenAddress, port: number) {
  const { process, program, dialect, lookalikes, isDialectGuessed } = running;
  if (isDefault && (!dialect || isDialectGuessed)) return 'default';
  if (lookalikes.mayServeNoMetrics) return 'hint';
  if (dialect?.describesOnePort) return 'named';
  if (running.mayOverride(server.port ?? server.address)) {
    return declares(process.container, port) ? 'main' : 'hint';
  }
  return program.mayHaveOtherServers ? 'main' : 'sole';
}

function assumptionsOf(running: RunningProgram, { setting, isDefault }: GivenAddress): string[] {
  const { process, program, dialect, statement, config, isByImage } = running;
  const who = `container ${process.name} of ${process.workload.id}`;
  const is = `${who} ${dialect ? 'follows the metrics conventions of' : 'runs'} ${program.name}`;
  if (isByImage) return [`${is}, according to its image`];
  if (!dialect) return [`${is}, according to ${isDefault ? 'its settings and probes' : setting.name}`];
  if (!statement) return [`${is}, according to its ${config?.apiVersion ? 'config file' : 'flags'}`];
  const source = statement.isFromConfig ? "the checker's config file" : 'its annotation';
  const assumptions = [`${who} has the dialect ${program.name}, as ${source} states`];
  if (dialect.assumedNeeds) assumptions.push(`${who} also has what it needs to start: ${dialect.assumedNeeds}`);
  if (statement.path && statement.path !== '/metrics' && !dialect.paths && !dialect.forwarding) {
    assumptions.push(`${who} has code that serves metrics at ${statement.path}, because no flag sets that path`);
  }
  return assumptions;
}
