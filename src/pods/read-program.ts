import { posix } from 'node:path';
import { dialectGuessed, metricsDisabled, tokenNotMounted } from '../check/hops/listen/rules';
import { asWarning, fail, type Outcome, SETTLE, suspect, unknown } from '../check/results/outcome';
import { showAccount } from '../cluster/cluster';
import { podPlace } from '../cluster/place';
import { setField } from '../cluster/remedy';
import { isIpAddress, isLoopback, joinHostPort, splitHostPort } from '../kube/address';
import { declares } from '../kube/containers';
import { TOKEN_DIR, TOKEN_FILE } from '../kube/well-known';
import { type Forwarding, tokenNeed } from '../programs/dialect';
import { commonProgramOfImage, SPELT_PROGRAMS } from '../programs/known/catalogue';
import type { CommonProgram, MetricsSwitch, Server } from '../programs/program';
import { gather } from '../util/collections';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { boundAddressOf } from './addresses';
import { accessRulesOf, guardsOf, invocationOf, modeOf } from './guards';
import { readCertificate, selfSigningFault, serverPairDoubt } from './key-pairs';
import { type BoundAddress, exits, type Listener, type Reading, readAddress } from './listener';
import { mountAt } from './mounts';
import type { Process, Setting } from './process';
import { GivenSettings, isKey, type KnownProcess, metricsFlagsOf } from './running-programs';
import { changeSetting, inPods, mountingToken } from './setting-changes';
import { portClash, refusedCommandLine } from './start-up';

/** Reads a process whose program we know: first its command line, then its address, then what it serves there. */

export function readProgram(known: KnownProcess): Reading {
  const reading = readSettings(known);
  return known.shownBy?.flags === false ? goingByImage(known, reading) : reading;
}

/** Only the address that it is given is sure. All else may differ in its release. */
function goingByImage(known: KnownProcess, reading: Reading): Reading {
  if ('outcome' in reading) return { outcome: asWarning(reading.outcome) };
  if (!('listener' in reading)) return reading;
  const { listener } = reading;
  const { address, port } = known.program.flags;
  const certainty = known.flag(address) || known.flag(port) ? listener.certainty : 'default';
  const paths = { paths: undefined, hasFixedPaths: false, likelyPaths: listener.paths };
  return { listener: { ...listener, ...paths, certainty, restsOnDefaults: true } };
}

function readSettings(known: KnownProcess): Reading {
  const obstacle = unreadableFlags(known) ?? refusedCommandLine(known);
  if (obstacle) return obstacle;
  const address = boundAddressOf(known);
  if (!('port' in address)) return address;
  return portClash(known, address) ?? readServer(known, address);
}

/** Why we cannot tell which of its metrics flags the program obeys, if we cannot. */
function unreadableFlags(known: KnownProcess): Reading | undefined {
  const { process, program } = known;
  if (!metricsFlagsOf(program).length) return undefined;
  if (process.isScript) {
    return { outcome: unknown(`container ${process.name} runs a shell script, so its flags cannot be read`) };
  }
  const stop = possibleStop(known);
  if (stop === undefined) return undefined;
  const reason = `container ${process.name} may stop reading flags at ${process.showWord(stop)}`;
  return { outcome: unknown(reason, 'join that word to its flag with =') };
}

/** The position of a word at which the parser may or may not stop, with metrics flags still to come. */
function possibleStop(known: KnownProcess): number | undefined {
  if (known.program.parser === 'pflag') return undefined;
  const { stray, doubtful } = known.process.line;
  const stop = !known.stopsAtStray && known.hasMetricsFlagAfter(stray) ? stray : doubtful;
  if (stop === undefined || !known.hasMetricsFlagAfter(stop)) return undefined;
  return stop <= (known.cutBy ?? Infinity) ? stop : undefined;
}

function readServer(known: KnownProcess, address: BoundAddress): Reading {
  const { process, program } = known;
  const { isSecure, needsToken } = modeOf(known, address.port);
  const invocation = invocationOf(known, !!needsToken);
  if (tokenNeed(program, invocation) === 'certain' && !hasToken(process)) {
    const at = podPlace(process.workload, 'automountServiceAccountToken');
    const remedy = inPods(process.workload, setField("the pod's automountServiceAccountToken", at, true));
    return {
      outcome: fail(tokenNotMounted({ container: process.name }, mountingToken(process.workload, remedy)), at),
    };
  }
  const { certificate, fault = selfSigningFault(known) } = isSecure ? readCertificate(known) : {};
  if (fault?.status === 'fail') return { outcome: fault };

  const listener: Listener = {
    process,
    ...address,
    isSecure,
    needsToken,
    certificate,
    keyPairFlags: program.flags,
    doubt: fault ?? serverPairDoubt(known) ?? dialectDoubt(known),
    assumptions: assumptionsOf(known),
    ...accessRulesOf(known, invocation),
    ...contentOf(known),
  };
  return { listener };
}

function assumptionsOf({ process, program, statement, config, shownBy }: KnownProcess): string[] {
  const who = `container ${process.name} of ${process.workload.id}`;
  const speaks = `${who} speaks the ${program.name} dialect`;
  if (shownBy?.image) return [`${speaks}, going by its image`];
  if (!statement) return [`${speaks}, going by its ${config?.apiVersion ? 'config file' : 'flags'}`];
  const assumptions = [
    `${speaks}, as ${statement.isFromConfig ? "the checker's config file" : 'its annotation'} states`,
  ];
  if (program.assumedNeeds) assumptions.push(`${who} has what else it needs to start: ${program.assumedNeeds}`);
  if (statement.path && statement.path !== '/metrics' && !program.paths && !program.forwarding) {
    assumptions.push(`${who} has code that serves metrics at ${statement.path}, as no flag sets that path`);
  }
  return assumptions;
}

/** A reason to think that the flags do not tell the whole story. */
function dialectDoubt(known: KnownProcess): Outcome | undefined {
  const { process } = known;
  const { name } = process;
  if (known.statement?.guessed) {
    const problem = dialectGuessed({ container: name, account: showAccount(process.workload.account) });
    return suspect(problem, process.place('args'), 'set flags in the metrics of MetricsTarget.adopt');
  }
  if (known.hasSubcommand && known.lookalikes.mayHaveSubcommands) {
    const reason = `container ${name} has words before its flags, where Go's flag package would stop reading`;
    return unknown(reason, SETTLE.dialect);
  }
  const variable = variableForFlag(known);
  if (!variable) return undefined;
  return unknown(`container ${name} also takes ${variable}, which is not read`, 'pass it as a flag');
}

/** A variable that the program takes in place of a metrics flag that it is not given. */
function variableForFlag(known: KnownProcess): string | undefined {
  if (!known.program.readsVariables) return undefined;
  return metricsFlagsOf(known.program)
    .filter((name) => !known.flag(name))
    .map((name) => name.toUpperCase().replaceAll('-', '_'))
    .find((name) => known.process.env().values.has(name));
}

/** Whether a token is mounted. A container's own mount at the token's folder takes the place of the automatic one. */
export function hasToken(process: Process): boolean {
  const { spec, account } = process.workload;
  const own = mountAt(process, TOKEN_FILE);
  if (own?.root === TOKEN_DIR) return process.file(TOKEN_FILE).kind !== 'missing';
  const byAccount = process.cluster.get('ServiceAccount', account.namespace, account.name)?.body;
  return (spec.automountServiceAccountToken ?? byAccount?.automountServiceAccountToken ?? true) || !!own;
}

/** Reads a container that runs one of the common programs. */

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
    gather(addressesOf(given, server), (address) => readCommonServer(common, server, address)),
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

function readCommonServer(common: CommonProcess, server: Server, address: GivenAddress): Reading[] {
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

/** What a known program answers on its port: at which paths, and with which series. */

type Content = Pick<
  Listener,
  | 'certainty'
  | 'paths'
  | 'hasFixedPaths'
  | 'redirects'
  | 'upstream'
  | 'forwardedPaths'
  | 'exportsNamespace'
  | 'hasGoMetrics'
  | 'hasMetricsAlone'
>;

export function contentOf(known: KnownProcess): Content {
  const { program, statement } = known;
  const exportsNamespace = !!known.exactProgram?.exportsNamespace;
  if (known.lookalikes.mayServeNoMetrics) return { certainty: 'hint', exportsNamespace, hasGoMetrics: false };
  return {
    certainty: program.describesOnePort ? 'named' : 'sole',
    hasFixedPaths: !!program.paths,
    redirects: program.redirects,
    exportsNamespace,
    hasGoMetrics: !!program.hasGoMetrics && !statement?.guessed,
    hasMetricsAlone:
      program.metricsServer && program.metricsServer === 'dedicated' && !program.forwarding && !statement?.guessed,
    ...(program.forwarding ? forwardingOf(known, program.forwarding) : { paths: metricsPathsOf(known) }),
  };
}

function forwardingOf(known: KnownProcess, { upstreamFlag, allowedPathsFlag }: Forwarding) {
  const upstream = known.flag(upstreamFlag);
  const allowed = known.listFlag(allowedPathsFlag);
  return {
    upstream: upstream && known.process.setting(upstream),
    forwardedPaths: allowed.length ? allowed : undefined,
  };
}

function metricsPathsOf({ program, statement }: KnownProcess): readonly string[] {
  const usual = program.paths ?? ['/metrics'];
  if (!statement?.path) return usual;
  return program.isDescribedByAnnotation ? [statement.path] : [statement.path, ...usual];
}

/** The paths at which a common program serves metrics. */

const USUAL = ['/metrics'];

export function pathsOf(
  given: GivenSettings,
  server: Server,
): Pick<Listener, 'likelyPaths' | 'movedPaths' | 'probePaths'> {
  const [moved, prefix] = [server.path, server.prefix].map((names) => given.last(names));
  const { paths: defaults = USUAL } = server;
  const isHidden = (!moved && given.mayHide(server.path)) || (!prefix && given.mayHide(server.prefix));
  if (isHidden || (!defaults.length && !moved && !prefix)) return {};
  const root = prefix?.value.replace(/^\w+:\/\/[^/]*/, '') ?? '';
  const likelyPaths = [moved?.value || (defaults[0] ?? '/metrics'), ...defaults.slice(1)].map((path) =>
    posix.join('/', root, path),
  );
  if (!likelyPaths.every(isKnown)) return {};
  const by = moved?.value ? moved : prefix;
  const probePaths = server.probePaths?.map((path) => posix.join('/', root, path));
  return { likelyPaths, probePaths, movedPaths: by && { from: defaults.length ? defaults : USUAL, by: by.name } };
}
