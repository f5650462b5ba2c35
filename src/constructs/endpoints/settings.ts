import type { IConstruct } from 'constructs';
import { isEveryInterface, isLoopback } from '../../kube/address';
import { type NameRule, PORT_NAME } from '../../kube/names';
import { dialectOf, type Mode } from '../../programs/dialects';
import { checkMember, checkName, checkObject, checkPort } from '../props/checks';
import { fromOtherCopy, isTwinOf, misuse, show } from '../props/misuse';
import { MetricsTls, type TlsSpec } from '../tls/metrics-tls';
import { type FlagsSpec, MetricsFlags } from './metrics-flags';
import { MetricsAuth, type MetricsOptions } from './metrics-options';

/** What a `MetricsFlags` holds, with this copy's own dialects, whichever installed copy of the package made it. */
export interface OwnFlags extends Omit<FlagsSpec, 'proxy'> {
  readonly proxy?: Omit<NonNullable<FlagsSpec['proxy']>, 'upstream'> & { readonly upstream: OwnFlags };
}

/** An endpoint's description, valid and with its defaults filled in. */
export interface Settings {
  readonly flags: OwnFlags;
  /** Whether adoption fell back on the default flags, and nothing in the workload shows them. */
  readonly isGuessed?: boolean;
  readonly mode: Mode;
  readonly port: number;
  readonly portName: string;
  readonly path: string;
  /** What the controller binds. Empty is every interface. */
  readonly host: string;
  /** Absent over HTTP, and when nothing is verified. */
  readonly tls?: TlsSpec;
}

export const URL_PATH: NameRule = {
  allows: "a path that starts with '/' and has only letters, digits and - . _ ~ : @ /; a query goes in params",
  test: (path) => typeof path === 'string' && /^\/[-.\w~:@/]*$/.test(path) && !/\/\/|\/\.\.?(\/|$)/.test(path),
};
const HOST: NameRule = {
  allows: 'an IP address or a variable such as $(POD_IP), with no port or brackets',
  test: (host) =>
    typeof host === 'string' && /^(|localhost|\d{1,3}(\.\d{1,3}){3}|[\da-f]*(:[\da-f.]*){2,7}|\$\(\w+\))$/i.test(host),
};

const SERVES: Record<Mode, string> = {
  plain: 'plain HTTP (secure: false)',
  tls: 'HTTPS with no auth (secure: true, auth: MetricsAuth.NONE)',
  token: 'HTTPS with a token (secure: true, auth: MetricsAuth.TOKEN)',
};

export function settingsOf(where: IConstruct, options: MetricsOptions): Settings {
  checkObject(where, 'metrics', options);
  const { flags: given = MetricsFlags.kubebuilder(), tls = MetricsTls.unverified() } = options;
  const flags = ownFlags(where, given);
  if (!(tls instanceof MetricsTls)) {
    if (isTwinOf(tls, MetricsTls)) throw fromOtherCopy(where, 'tls');
    throw misuse(where, `tls is ${show(tls)}; pass one such as MetricsTls.certManager()`);
  }
  const mode = modeOf(where, flags, options);
  const { port = mode === 'plain' ? 8080 : 8443, portName = 'metrics', path = '/metrics' } = options;
  checkPort(where, 'metrics port', port);
  checkName(where, 'metrics portName', portName, PORT_NAME);
  checkName(where, 'metrics path', path, URL_PATH);

  const { proxy } = flags;
  const program = proxy?.upstream ?? flags;
  if (program.dialect.paths?.includes(path) === false) {
    const paths = program.dialect.paths.join(' or ');
    throw misuse(where, `MetricsFlags.${program.call} serves nothing at ${path}; set path to ${paths}`);
  }
  if (proxy?.upstreamPort === port) {
    throw misuse(where, `port ${port} is given to both the proxy and the controller; change port or upstreamPort`);
  }
  const host = hostOf(where, flags, options.bindAddress);
  return { flags, mode, port, portName, path, host, tls: mode === 'plain' ? undefined : tls._spec };
}

function ownFlags(where: IConstruct, flags: MetricsFlags): OwnFlags {
  const spec = flags?._spec;
  if (!spec?.dialect) throw misuse(where, `flags is ${show(flags)}; pass one such as MetricsFlags.kubebuilder()`);
  const dialect = dialectOf({ dialect: spec.dialect.name, flags: spec.dialect.flags });
  if (!dialect) throw fromOtherCopy(where, 'flags');
  return { ...spec, dialect, proxy: spec.proxy && { ...spec.proxy, upstream: ownFlags(where, spec.proxy.upstream) } };
}

function modeOf(where: IConstruct, { call, dialect }: OwnFlags, { secure, auth, tls }: MetricsOptions): Mode {
  checkMember(where, 'secure', secure, { on: true, off: false });
  checkMember(where, 'auth', auth, MetricsAuth);
  if (secure === false && auth === MetricsAuth.TOKEN) {
    throw misuse(where, 'auth is TOKEN and secure is false, so a token would travel over HTTP; remove one of them');
  }
  const [usual] = dialect.modes;
  const isSecure = secure ?? (usual !== 'plain' || auth === MetricsAuth.TOKEN || !!tls?._spec);
  const hasToken = auth ? auth === MetricsAuth.TOKEN : usual === 'token';
  const mode = !isSecure ? 'plain' : hasToken ? 'token' : 'tls';
  if (dialect.modes.includes(mode)) return mode;
  const possible = dialect.modes.map((one) => SERVES[one]).join(' or ');
  const proxy = dialect.modes.includes('plain') ? ', or put MetricsFlags.kubeRbacProxy in front of it' : '';
  throw misuse(where, `MetricsFlags.${call} cannot serve ${SERVES[mode].split(' (')[0]}; use ${possible}${proxy}`);
}

function hostOf(where: IConstruct, flags: OwnFlags, given: string | undefined): string {
  if (given === undefined) return flags.proxy ? '127.0.0.1' : '';
  const host = checkName(where, 'bindAddress', given, HOST);
  if (flags.proxy) {
    if (isLoopback(host)) return host;
    throw misuse(where, `bindAddress ${show(host)} lets scrapes go around the proxy; remove it, or use 127.0.0.1`);
  }
  if (isLoopback(host)) {
    throw misuse(
      where,
      `bindAddress ${host} is loopback, which nothing outside the pod can reach; remove it, or put MetricsFlags.kubeRbacProxy in front`,
    );
  }
  const { address, host: hostFlag, config } = flags.dialect.flags;
  // A config file is not expanded as flags are.
  const canBind = address || hostFlag || (config && !host.startsWith('$'));
  if (!canBind && !isEveryInterface(host)) {
    throw misuse(where, `MetricsFlags.${flags.call} cannot pass bindAddress ${host} to the program; remove it`);
  }
  return host;
}
