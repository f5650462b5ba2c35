import { posix } from 'node:path';
import { isIpAddress } from '../kube/address';
import type { MetricsSwitch, Server } from '../programs/program';
import { gather } from '../util/collections';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { addressesOf, type GivenAddress, readAddress, settingToAdd } from './addresses';
import type { GivenSettings } from './given-settings';
import { accessRulesOf, guardsOf, invocationOf, modeOf } from './guards';
import { readCertificate, selfSigningObstacle, serverPairDoubt } from './key-pairs';
import {
  type BoundAddress,
  exits,
  guessed,
  type Listener,
  type Obstacle,
  type Reading,
  STATE_DIALECT,
  suspected,
  unreadable,
} from './listener';
import type { Process, Setting } from './process';
import type { DialectCommand, RunningProgram } from './running-programs';
import { changeSetting } from './setting-changes';
import { commandLineObstacle, dialectDoubt, missingToken, portClash } from './start-up';

/** Reads a program that we know: first its command line, then its addresses, then what it serves at each. */

export function readProgram(running: RunningProgram): Reading[] {
  const { given, servers, inDialect, isDialectGuessed } = running;
  const obstacle = inDialect && commandLineObstacle(inDialect);
  const readings = obstacle
    ? [obstacle]
    : gather(servers, (server) => gather(addressesOf(running, server), (one) => readServer(running, server, one)));
  if (readings.length)
    return isDialectGuessed ? readings.map((one) => ('kind' in one ? suspected(one) : one)) : readings;
  const container = `container ${given.process.name}`;
  if (inDialect) return [unreadable(`nothing states the metrics port of ${container}`)];
  return given.isLayered ? [unreadable(`${container} merges several layers of settings`, STATE_DIALECT)] : [];
}

function readServer(running: RunningProgram, server: Server, address: GivenAddress): Reading[] {
  const { given, inDialect, isByImage } = running;
  const { process } = given;
  const { text, setting, isDefault } = address;
  const [, scheme, rest = text] = (!inDialect && /^(https?|unixs?|vsock):\/\/(.*)$/.exec(text)) || [];
  if (scheme && !scheme.startsWith('http')) return [];
  const result = readAddress(process, setting, rest);
  // A relative of the program may take forms of address that the program itself refuses.
  if ('kind' in result) return inDialect || (isByImage && result.isKnown) ? [result] : [];
  if ('off' in result) return [{ ...result, cutBy: isDefault ? inDialect?.cutOff : undefined }];
  const refusal = server.needsHost && missingHost(process, address, result);
  return [refusal || listenerOf(running, server, { ...address, ...result }, scheme)];
}

function missingHost(
  process: Process,
  { text, setting }: GivenAddress,
  { host, port }: { host: string; port: number },
) {
  if (!isKnown(host) || isIpAddress(host) || host === 'localhost') return undefined;
  const remedy = !host && changeSetting(process, setting, text.replace(/:\d+$/, `0.0.0.0:${port}`), text);
  const fix = 'write one, such as 0.0.0.0 for every interface';
  return exits(process, setting, `${setting.name} has no IP address before its port`, fix, remedy);
}

function listenerOf(
  running: RunningProgram,
  server: Server,
  address: GivenAddress & BoundAddress,
  scheme?: string,
): Reading {
  const { given, inDialect } = running;
  const { process } = given;
  const { host, port, setting, hostSetting, isHostGuessed } = address;
  const listener: Listener = {
    process,
    program: running.program,
    host,
    port,
    setting,
    hostSetting,
    isHostGuessed,
    certainty: certaintyOf(running, address),
    assumptions: assumptionsOf(running, address),
    loopbackFix: server.loopbackFix,
  };
  if (inDialect) return withDialect(listener, inDialect, server, running.isDialectGuessed);
  const obstacle =
    server.switches?.map((one) => switchedOff(running, one)).find(Boolean) ?? strayWordDoubt(process, setting);
  return {
    ...listener,
    obstacle,
    hasMetricsAlone: !!server.hasMetricsAlone,
    ...pathsOf(given, server),
    ...guardsOf(given, server, scheme),
  };
}

function certaintyOf({ program, inDialect, isDialectGuessed }: RunningProgram, { isDefault }: GivenAddress) {
  if (isDefault && (!inDialect || isDialectGuessed)) return 'default';
  if (inDialect?.lookalikes.mayServeNoMetrics) return 'hint';
  if (inDialect?.dialect.describesOnePort) return 'named';
  return program.mayHaveOtherServers ? 'main' : 'sole';
}

function assumptionsOf(running: RunningProgram, { setting, isDefault }: GivenAddress): string[] {
  const { program, given, inDialect, statement, isByImage } = running;
  const who = `container ${given.process.name} of ${given.process.workload.id}`;
  const is = inDialect ? `${who} speaks the ${program.name} dialect` : `${who} runs ${program.name}`;
  if (isByImage) return [`${is}, going by its image`];
  if (!inDialect) return [`${is}, going by ${isDefault ? 'its settings and probes' : setting.name}`];
  if (!statement) return [`${is}, going by its ${inDialect.config?.apiVersion ? 'config file' : 'flags'}`];
  const { assumedNeeds, paths, forwarding } = inDialect.dialect;
  const assumptions = [`${is}, as ${statement.isFromConfig ? "the checker's config file" : 'its annotation'} states`];
  if (assumedNeeds) assumptions.push(`${who} has what else it needs to start: ${assumedNeeds}`);
  if (statement.path && statement.path !== '/metrics' && !paths && !forwarding) {
    assumptions.push(`${who} has code that serves metrics at ${statement.path}, as no flag sets that path`);
  }
  return assumptions;
}

const USUAL_PATHS = ['/metrics'];

/** The paths of a program with no dialect are only guessed, as it may have more in another release. */
function pathsOf(given: GivenSettings, server: Server): Pick<Listener, 'paths' | 'movedFrom' | 'probePaths'> {
  const { paths: defaults = USUAL_PATHS } = server;
  const [moved, prefix] = [given.last(server.path), given.last(server.prefix)];
  const isHidden = (!moved && given.mayHide(server.path)) || (!prefix && given.mayHide(server.prefix));
  if (isHidden || (!defaults.length && !moved && !prefix)) return {};
  const root = prefix?.value.replace(/^\w+:\/\/[^/]*/, '') ?? '';
  const underRoot = (path: string) => posix.join('/', root, path);
  const paths = [moved?.value || (defaults[0] ?? '/metrics'), ...defaults.slice(1)].map(underRoot);
  if (!paths.every(isKnown)) return {};
  const by = moved?.value ? moved : prefix;
  const movedFrom = by && (defaults.length ? defaults : USUAL_PATHS);
  return { paths: guessed(paths, by?.name), movedFrom, probePaths: server.probePaths?.map(underRoot) };
}

/** Adds what the dialect tells of a server, unless it tells that the process exits. */
function withDialect(listener: Listener, command: DialectCommand, server: Server, isGuessed: boolean): Reading {
  const { isSecure, needsToken } = modeOf(command, listener.port);
  const invocation = invocationOf(command, !!needsToken);
  const exit = portClash(command, listener) ?? missingToken(command, invocation);
  if (exit) return exit;
  const { certificate, obstacle = selfSigningObstacle(command) } = isSecure ? readCertificate(command) : {};
  if (obstacle?.isKnown) return obstacle;

  const fact = <T>(value?: T) => (value === undefined ? undefined : { value, isKnown: !isGuessed });
  return Object.assign(listener, accessRulesOf(command, invocation), contentOf(command), {
    obstacle: obstacle ?? serverPairDoubt(command) ?? dialectDoubt(command),
    https: fact(isSecure),
    needsToken: fact(needsToken),
    certificate,
    paths: fact(server.paths?.length && !command.lookalikes.mayServeNoMetrics ? server.paths : undefined),
  });
}

/** What else a program with a dialect answers on its port. */
function contentOf(command: DialectCommand): Partial<Listener> {
  const { process, dialect, statement, lookalikes } = command;
  const { metricsServer, forwarding } = dialect;
  if (lookalikes.mayServeNoMetrics) return {};
  if (statement?.guessed) return { hasMetricsAlone: false };
  const upstream = command.flag(forwarding?.upstreamFlag);
  const forwardedPaths = command.listFlag(forwarding?.allowedPathsFlag);
  return {
    dialect,
    exportsNamespace: command.exactDialect?.exportsNamespace,
    hasMetricsAlone: metricsServer && metricsServer === 'dedicated' && !forwarding,
    upstream: upstream && process.setting(upstream),
    forwardedPaths: forwardedPaths.length ? forwardedPaths : undefined,
  };
}

function switchedOff(running: RunningProgram, { names, on, example, byDefault }: MetricsSwitch): Obstacle | undefined {
  const { given } = running;
  const container = given.process.name;
  const uses = given.all(names);
  if (uses.some(({ value }) => on.test(value)) || (!uses.length && byDefault === 'on')) return undefined;
  const setting = uses.at(-1) ?? settingToAdd(running, names);
  const { name, value, at } = setting;
  const isOpen = uses.length ? !isKnown(value) : byDefault === 'unknown' || given.mayHide(names);
  if (isOpen) return unreadable(`nothing shows that ${name} turns on the metrics of container ${container}`);
  const is = uses.map((use) => firstWordOf(use.value)).join(', ') || 'not set';
  // Some examples only describe a value.
  const remedy = on.test(example) && !example.includes(' ') && changeSetting(given.process, setting, example);
  return { kind: 'switched-off', isKnown: uses.length > 0, container, setting: name, is, example, at, remedy };
}

/** Go's flag package stops at a word that is not a flag, and we do not know each program's parser. */
function strayWordDoubt(process: Process, { name }: Setting): Obstacle | undefined {
  const { stray = Infinity } = process.line;
  const flag = process.flag(name.slice(2));
  if (!flag || flag.index < stray) return undefined;
  return unreadable(`container ${process.name} may stop reading flags at ${process.showWord(stray)}`);
}
