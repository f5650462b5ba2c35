/** Reads a process whose program we know. */

import { joinHostPort } from '../../kube/address';
import { listValues, parseBool } from '../../kube/flags';
import { pathCovers } from '../../kube/rbac';
import { COMPONENT_OPEN_PATHS, DIALECTS, type Dialect } from '../../programs/dialects';
import { pathMatches } from '../../programs/path-pattern';
import { memoized } from '../../util/collections';
import { showAccount } from '../model/cluster';
import { podPlace } from '../model/pod-places';
import { fail, type Outcome, SETTLE, suspect, unknown } from '../outcome';
import { rules } from '../rules';
import { hasToken } from './api-access';
import { isKueues } from './config-file';
import type { Flags, Known } from './known';
import { gateConflict, visibilityDoubt } from './kueue';
import { type Listener, type Reading, readAddress } from './listener';
import type { Setting } from './process';
import { certificateOf } from './read-certificate';
import { portClash, refusedArgument, refusedCombination, refusedFlag, selfSigningFault } from './start-up';

export const flagsReadBy = memoized((dialect: Dialect): readonly string[] => {
  const names = Object.values(dialect.flags);
  // JobSet and LeaderWorkerSet let this flag override their config file.
  return dialect === DIALECTS.kueue ? [...names, 'metrics-bind-address'] : names;
});

export function readDialect(known: Known): Reading {
  const { process, dialect, statement } = known;
  const { stray, doubtful, end, flags } = process.line;
  const names = flagsReadBy(dialect);
  const ours = flags.filter(({ name }) => names.includes(name));
  const isBefore = (index: number | undefined) => index !== undefined && ours.some((flag) => flag.index > index);

  // A subcommand means a parser that skips stray words. Other programs share KServe's spellings but not its parser.
  const hasSubcommand = (flags[0]?.index ?? 0) > (process.container.command?.length ? 1 : 0);
  const stopsAtStray =
    dialect.parser === 'go' && !hasSubcommand && (!!statement || dialect !== DIALECTS['kserve-llmisvc']);
  const mayStop = dialect.parser !== 'pflag' && names.length > 0;
  const cutBy = stopsAtStray ? Math.min(stray ?? Infinity, end ?? Infinity) : end;
  const unsure = mayStop ? [stopsAtStray ? undefined : stray, doubtful].find(isBefore) : undefined;
  if (unsure !== undefined && !(cutBy !== undefined && cutBy < unsure)) {
    return {
      outcome: unknown(
        `container ${process.name} may stop reading flags at "${process.words[unsure]}"`,
        'join that word to its flag with =',
      ),
    };
  }
  if (process.isScript && names.length)
    return { outcome: unknown(`container ${process.name} runs a shell script, so its flags cannot be read`) };
  const flag: Flags = (name) => process.flag(name, cutBy);
  const obeyed = ours.filter(({ index }) => cutBy === undefined || index < cutBy);
  const refused =
    refusedFlag(known, obeyed) ??
    refusedArgument(known, flag, ours[0]?.index) ??
    refusedCombination(known, flag) ??
    gateConflict(known, flag);
  if (refused) return refused;

  const { setting, hostSetting, address } = addressOf(known, flag);
  if (address === undefined)
    return { outcome: unknown(`nothing states the metrics port of container ${process.name}`) };
  const read = readAddress(process, setting, address);
  if ('off' in read) return { ...read, cutBy: flag(dialect.flags.address) || !isBefore(cutBy) ? undefined : cutBy };
  if (!('port' in read)) return read;

  return (
    portClash(known, flag, read.port, setting) ?? serve(known, flag, { ...read, setting, hostSetting }, hasSubcommand)
  );
}

type Binding = Pick<Listener, 'host' | 'port' | 'setting' | 'hostSetting'>;

function serve(known: Known, flag: Flags, binding: Binding, hasSubcommand: boolean): Reading {
  const { process, dialect, statement, config } = known;
  const isProxy = dialect === DIALECTS['kube-rbac-proxy'];
  const isComponent = dialect === DIALECTS['kube-component'];
  const { isSecure, needsToken } = modeOf(known, flag, binding.port);
  const kubeconfig =
    flag(dialect.flags.reviewKubeconfig)?.value ||
    (dialect.needsApiServer && !isProxy && process.env().values.get('KUBECONFIG'));
  if ((dialect.needsApiServer || needsToken) && !kubeconfig && !hasToken(process)) {
    const at = podPlace(process.workload, 'automountServiceAccountToken');
    return { outcome: fail(rules.tokenNotMounted({ container: process.name }), at) };
  }
  const { certificate, certificateFault = selfSigningFault(known, flag) } = isSecure ? certificateOf(known, flag) : {};
  if (certificateFault?.status === 'fail') return { outcome: certificateFault };

  const upstream = isProxy ? flag('upstream') : undefined;
  const allowedPaths = isProxy ? listValues(process.line.flags, 'allow-paths') : [];
  const isRecognisedComponent = isComponent && !statement;
  const listener: Listener = {
    process,
    ...binding,
    isSecure,
    needsToken,
    certificate,
    certainty: isRecognisedComponent ? 'hint' : dialect === DIALECTS.none ? 'named' : 'sole',
    assumptions: assumptionsOf(known),
    doubt: certificateFault ?? visibilityDoubt(known, flag) ?? doubtOf(known, flag, hasSubcommand),
    paths: isProxy || isRecognisedComponent ? undefined : pathsOf(known),
    redirects: dialect.parser && !isRecognisedComponent ? !isComponent : undefined,
    isOpen: openPathsOf(known, flag),
    foreignAuth: kubeconfig
      ? `container ${process.name} reviews tokens through a kubeconfig, which may name another API server`
      : isProxy && (flag('config-file') || flag('auth-token-audiences') || flag('oidc-issuer'))
        ? `container ${process.name} has authorization settings of its own`
        : undefined,
    isTokenInferred: !statement && !!dialect.flags.secure && !dialect.flags.auth,
    acceptsClientCertificates: isComponent || !dialect.parser || !!flag('client-ca-file'),
    upstream: upstream && process.setting(upstream),
    forwardedPaths: allowedPaths.length ? allowedPaths : undefined,
    exportsNamespace: isKueues(config),
    hasGoMetrics: !!dialect.parser && !isProxy && !isRecognisedComponent && !statement?.guessed,
  };
  return { listener };
}

function assumptionsOf({ process, dialect, statement, config }: Known): string[] {
  const who = `container ${process.name} of ${process.workload.id}`;
  const evidence = statement
    ? 'as its annotation states'
    : `going by its ${config?.apiVersion ? 'config file' : 'flags'}`;
  const assumptions = [`${who} speaks the ${dialect.name} dialect, ${evidence}`];
  if (statement && dialect.needs) assumptions.push(`${who} has what else it needs to start: ${dialect.needs}`);
  if (statement?.path && statement.path !== '/metrics' && !dialect.paths && !dialect.flags.openPaths) {
    assumptions.push(`${who} has code that serves metrics at ${statement.path}, as no flag sets that path`);
  }
  return assumptions;
}

function doubtOf({ process, dialect, statement }: Known, flag: Flags, hasSubcommand: boolean): Outcome | undefined {
  const { name } = process;
  if (statement?.guessed) {
    const problem = rules.dialectGuessed({ container: name, account: showAccount(process.workload.account) });
    return suspect(problem, process.place('args'), 'set flags in the metrics of MetricsTarget.adopt');
  }
  if (hasSubcommand && !statement && dialect === DIALECTS.kubebuilder) {
    const reason = `container ${name} has words before its flags, where Go's flag package would stop reading`;
    return unknown(reason, SETTLE.dialect);
  }
  const unflagged = dialect.readsVariables ? Object.values(dialect.flags).filter((one) => !flag(one)) : [];
  const variable = unflagged
    .map((one) => one.toUpperCase().replaceAll('-', '_'))
    .find((one) => process.env().values.has(one));
  return variable
    ? unknown(`container ${name} also takes ${variable}, which is not read`, 'pass it as a flag')
    : undefined;
}

function pathsOf({ dialect, statement }: Known): string[] {
  const stated = statement?.path ? [statement.path] : [];
  return [...stated, ...(dialect.paths ?? (statement?.path && !dialect.parser ? [] : ['/metrics']))];
}

function openPathsOf({ process, dialect }: Known, flag: Flags): Listener['isOpen'] {
  if (!dialect.flags.openPaths) return undefined;
  const listed = listValues(process.line.flags, dialect.flags.openPaths);
  if (dialect !== DIALECTS['kube-component']) return (path) => listed.some((pattern) => pathMatches(pattern, path));
  // A component takes a pattern with or without its leading slash.
  const patterns = flag(dialect.flags.openPaths) ? listed : COMPONENT_OPEN_PATHS;
  return (path) => patterns.some((pattern) => pathCovers(pattern.replace(/^\/?/, '/'), path));
}

function addressOf(
  { process, dialect, statement, config }: Known,
  flag: Flags,
): { setting: Setting; hostSetting?: Setting; address?: string } {
  const { address, host, port } = dialect.flags;
  const addressFlag = flag(dialect === DIALECTS.kueue ? 'metrics-bind-address' : address);
  if (addressFlag)
    return {
      setting: process.setting(addressFlag),
      // controller-runtime reads an empty address as its own default.
      address: addressFlag.value || (dialect.parser && dialect !== DIALECTS['kube-rbac-proxy'] ? ':8080' : undefined),
    };
  if (dialect === DIALECTS.kueue && config?.address) return { setting: config.address, address: config.address.value };

  const [hostFlag, portFlag] = [flag(host), flag(port)];
  if (portFlag) {
    const given = portFlag.value === '0' ? '0' : joinHostPort(hostFlag?.value ?? '', portFlag.value ?? '');
    return { setting: process.setting(portFlag), hostSetting: hostFlag && process.setting(hostFlag), address: given };
  }
  const name =
    address || port
      ? `--${address ?? port}`
      : dialect === DIALECTS.kueue
        ? 'metrics.bindAddress'
        : 'the dialect annotation';
  const isUnread = dialect === DIALECTS.kueue && !config && !!flag('config');
  const value = isUnread
    ? undefined
    : (dialect.defaultAddress ?? (statement?.port && !address && !port ? `:${statement.port}` : undefined));
  return { setting: { name, value: value ?? '', at: process.place('args') }, address: value };
}

function modeOf(
  { process, dialect, statement }: Known,
  flag: Flags,
  port: number,
): Pick<Listener, 'isSecure' | 'needsToken'> {
  const read = (name: string | undefined) => {
    const found = flag(name);
    return found && parseBool(found.value);
  };
  const { secure, insecure, auth } = dialect.flags;
  // A project that moves the scaffold off its HTTPS port has often changed its default too.
  const showsMode = process.line.flags.some(({ name }) => name === secure || name === dialect.flags.certDir);
  if (dialect === DIALECTS.kubebuilder && !statement && !showsMode && port !== 8443) return {};
  const mode = dialect.parser ? dialect.modes[0] : statement?.mode;
  const isSecure = read(secure) ?? (read(insecure) ? false : mode ? mode !== 'plain' : undefined);
  if (!isSecure) return { isSecure, needsToken: isSecure };
  if (auth) return { isSecure, needsToken: read(auth) ?? false };
  // `--secure-port` beside certificate flags is also how plain webhooks are configured.
  const showsAuth = ['authentication-kubeconfig', 'authorization-kubeconfig', 'authorization-always-allow-paths'].some(
    flag,
  );
  if (dialect === DIALECTS['kube-component'] && !statement && !showsAuth) return { isSecure };
  return { isSecure, needsToken: !mode || mode === 'plain' ? undefined : mode === 'token' };
}
