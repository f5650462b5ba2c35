/** Reads a process whose program we know. */

import { joinHostPort } from '../../kube/address';
import { memoized } from '../../kube/collections';
import { type Flag, parseBool } from '../../kube/flags';
import { isKnown } from '../../kube/placeholder';
import { COMPONENT_OPEN_PATHS, DIALECTS, type Dialect } from '../../profiles/dialects';
import { fail, SETTLE, unknown } from '../outcome';
import { rules } from '../rules';
import type { Flags, Known } from './known';
import { exits, type Listener, type Reading, readAddress } from './listener';
import type { Setting } from './process';
import { certificateOf } from './read-certificate';

export const flagsReadBy = memoized((dialect: Dialect): readonly string[] => {
  const names = Object.values(dialect.flags);
  // JobSet and LeaderWorkerSet let this flag override their config file.
  return dialect === DIALECTS.kueue ? [...names, 'metrics-bind-address'] : names;
});

export function readDialect(known: Known): Reading {
  const { process, dialect, statement, config } = known;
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
  const refused = refusedFlag(
    known,
    ours.filter(({ index }) => cutBy === undefined || index < cutBy),
  );
  if (refused) return refused;

  const { setting, hostSetting, address } = addressOf(known, flag);
  if (address === undefined)
    return { outcome: unknown(`nothing states the metrics port of container ${process.name}`) };
  const read = readAddress(process, setting, address);
  if ('off' in read) return { ...read, cutBy: flag(dialect.flags.address) || !isBefore(cutBy) ? undefined : cutBy };
  if (!('port' in read)) return read;

  const { isSecure, needsToken } = modeOf(known, flag, read.port);
  const { certificate, certificateFault } = isSecure ? certificateOf(known, flag) : {};
  const kubeconfig =
    flag(dialect.flags.reviewKubeconfig)?.value || (dialect.needsApiServer && process.env().values.get('KUBECONFIG'));
  if ((dialect.needsApiServer || needsToken) && !kubeconfig && !process.hasToken) {
    const { entry, specPath } = process.workload;
    return {
      outcome: fail(rules.tokenNotMounted({ container: process.name }), {
        entry,
        path: [...specPath, 'automountServiceAccountToken'],
      }),
    };
  }
  if (certificateFault?.status === 'fail') return { outcome: certificateFault };
  const health = flag(dialect.flags.health)?.value ?? config?.health?.healthProbeBindAddress;
  if (dialect.parser === 'go' && health?.endsWith(`:${read.port}`)) {
    return exits(
      process,
      setting,
      `metrics and health probes both bind port ${read.port}`,
      'give them different ports',
    );
  }
  if (
    dialect === DIALECTS.kueue &&
    config?.apiVersion?.includes('kueue') &&
    flag('feature-gates') &&
    Object.keys(config.featureGates ?? {}).length
  ) {
    return exits(
      process,
      setting,
      'feature gates are set both by flag and in the config file',
      'keep them in one place',
    );
  }

  const isProxy = dialect === DIALECTS['kube-rbac-proxy'];
  const isComponent = dialect === DIALECTS['kube-component'];
  const list = (name: string | undefined) =>
    flag(name) ? flags.filter((f) => f.name === name).flatMap((f) => f.value?.split(',') ?? []) : undefined;
  const upstream = isProxy ? flag('upstream') : undefined;
  const listener: Listener = {
    process,
    host: read.host,
    port: read.port,
    setting,
    hostSetting,
    isSecure,
    needsToken,
    certificate,
    claim: !statement && isComponent ? 'hint' : dialect === DIALECTS.none ? 'named' : 'sole',
    assumption: statement
      ? `container ${process.name} of ${process.workload.id} speaks the ${dialect.name} dialect, as its annotation states`
      : `container ${process.name} of ${process.workload.id} speaks the ${dialect.name} dialect, going by its ${config?.apiVersion ? 'config file' : 'flags'}`,
    doubt:
      certificateFault ??
      (hasSubcommand && !statement && dialect === DIALECTS.kubebuilder
        ? unknown(
            `container ${process.name} has words before its flags, where Go's flag package would stop reading`,
            SETTLE.dialect,
          )
        : undefined),
    paths:
      isProxy || (isComponent && !statement)
        ? undefined
        : [
            ...(statement?.path ? [statement.path] : []),
            ...(dialect.paths ?? (statement?.path && !dialect.parser ? [] : ['/metrics'])),
          ],
    openPaths: list(dialect.flags.openPaths) ?? (isComponent ? COMPONENT_OPEN_PATHS : undefined),
    foreignAuth: kubeconfig
      ? `container ${process.name} reviews tokens through a kubeconfig, which may name another API server`
      : isProxy && (flag('config-file') || flag('auth-token-audiences') || flag('oidc-issuer'))
        ? `container ${process.name} has authorization settings of its own`
        : undefined,
    isTokenInferred: !statement && !!dialect.flags.secure && !dialect.flags.auth,
    acceptsClientCertificates: isComponent || !dialect.parser || !!flag('client-ca-file'),
    upstream: upstream && process.setting(upstream),
    forwardedPaths: isProxy ? list('allow-paths') : undefined,
    exportsNamespace: config?.apiVersion?.startsWith('config.kueue.'),
  };
  return { listener };
}

/** A flag that makes the parser exit. */
function refusedFlag({ process, dialect }: Known, flags: readonly Flag[]): Reading | undefined {
  const { secure, insecure, auth } = dialect.flags;
  for (const flag of flags) {
    const setting = process.setting(flag);
    const { name, value } = flag;
    if (flag.hasOneDash && dialect.parser === 'pflag')
      return exits(process, setting, `its parser refuses -${name}`, `write --${name}`);
    if (name !== secure && name !== insecure && name !== auth) {
      if (value === undefined) return exits(process, setting, `--${name} has no value`, `write --${name}=VALUE`);
    } else if (parseBool(value) === undefined) {
      if (!isKnown(setting.value) || setting.value.includes('${'))
        return { outcome: unknown(`--${name} is not known until the pod runs`) };
      return exits(
        process,
        setting,
        `--${name} is ${JSON.stringify(value)}, which is not a boolean`,
        'write true or false',
      );
    }
  }
  return undefined;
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
      address: addressFlag.value || (dialect.parser ? ':8080' : undefined),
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
