/** How users describe a metrics endpoint, and how that description is checked and given its defaults. */

import type { IConstruct } from 'constructs';
import { isEveryInterface, isLoopback } from '../../kube/address';
import { DNS_LABEL, PORT_NAME } from '../../kube/names';
import type { Mode } from '../../programs/dialect';
import { namesHttps } from '../../programs/protocols';
import {
  checkBoolean,
  checkInstance,
  checkMember,
  checkName,
  checkObject,
  checkPort,
  misuse,
  show,
  textRule,
} from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type FlagsSpec, MetricsFlags } from './metrics-flags';
import { MetricsTls, type TlsSpec } from './metrics-tls';

/** What an endpoint asks of a scrape. */
export enum MetricsAuth {
  /** A bearer token, whose owner may `get` the metrics path. */
  TOKEN = 'token',
  /** Nothing. */
  NONE = 'none',
}

/**
 * Where and how pods serve their metrics.
 *
 * On their own, these options describe what a program already does, and change nothing. As part of `MetricsOptions`,
 * they say what it is to do.
 */
export interface ServingOptions {
  /**
   * The container port. A workload that is only read need not declare it, unless a PodMonitor scrapes it.
   *
   * @default - the port that the workload's settings, program or port names show to have the metrics, or else its only
   * one; in `MetricsOptions`, 8443 for HTTPS and 8080 for HTTP
   */
  readonly port?: number;

  /**
   * The container port's name.
   *
   * @default - the name that the port has, or else `metrics`
   */
  readonly portName?: string;

  /**
   * The container that serves the metrics.
   *
   * @default - any that keeps running, sidecars included; in `MetricsOptions`, the controller's
   */
  readonly containerName?: string;

  /**
   * The URL path.
   *
   * @default - that of the workload's program, if it is a known one; otherwise `/metrics`
   */
  readonly path?: string;

  /**
   * Whether it serves HTTPS. In `MetricsOptions`, `false` also switches `tls` off.
   *
   * @default - true with `tls`, with token auth, or where a probe or a setting shows HTTPS; where neither shows the
   * scheme, true for port 443 and for one named `https`; in `MetricsOptions`, the dialect's
   */
  readonly secure?: boolean;

  /**
   * Whether it has Kubernetes review a token. For an app's own passwords and tokens, set only `credentials`.
   *
   * @default - none; in `MetricsOptions` over HTTPS, the dialect's
   */
  readonly auth?: MetricsAuth;

  /**
   * Where its certificate comes from.
   *
   * @default - `MetricsTls.unverified()`; for `addresses`, a CA that the collector trusts
   */
  readonly tls?: MetricsTls;
}

export const SERVING_OPTIONS = ['portName', 'port', 'containerName', 'path', 'secure', 'auth', 'tls'] as const;

/** A metrics endpoint to set up. A combination that the dialect cannot serve throws. */
export interface MetricsOptions extends ServingOptions {
  /**
   * The dialect: how the program is told to serve metrics.
   *
   * @default MetricsFlags.kubebuilder()
   */
  readonly flags?: MetricsFlags;

  /**
   * The host to bind, with no port: an IP address, or a variable such as `$(POD_IP)`.
   *
   * @default - every interface; behind kube-rbac-proxy, 127.0.0.1
   */
  readonly bindAddress?: string;
}

/** `MetricsOptions`, validated and with the defaults filled in. */
export interface EndpointSettings {
  readonly flags: FlagsSpec;
  /** Whether adoption fell back on the default flags, and nothing in the workload shows them. */
  readonly isGuessed?: boolean;
  readonly mode: Mode;
  readonly port: number;
  readonly portName: string;
  readonly path: string;
  /** The host that the controller binds. It is empty for every interface. */
  readonly host: string;
  /** This is absent over HTTP, and when scrapes do not verify the certificate. */
  readonly tls?: TlsSpec;
}

export const URL_PATH = textRule(
  "a path that starts with '/' and has only letters, digits and - . _ ~ : @ /; a query goes in params",
  /^\/[-.\w~:@/]*$/,
  /\/\/|\/\.\.?(\/|$)/,
);
const HOST = textRule(
  'an IP address or a variable such as $(POD_IP), with no port or brackets',
  /^(|localhost|\d{1,3}(\.\d{1,3}){3}|[\da-f]*(:[\da-f.]*){2,7}|\$\(\w+\))$/i,
);

const MODE_TEXT: Record<Mode, string> = {
  plain: 'plain HTTP (secure: false)',
  tls: 'HTTPS with no auth (secure: true, auth: MetricsAuth.NONE)',
  token: 'HTTPS with a token (secure: true, auth: MetricsAuth.TOKEN)',
};

export function resolveSettings(where: IConstruct, options: MetricsOptions): EndpointSettings {
  checkObject(where, 'metrics', options);
  checkKeys(where, options, ['flags', ...SERVING_OPTIONS, 'bindAddress'], 'metrics');
  const { flags: given = MetricsFlags.kubebuilder(), tls = MetricsTls.unverified() } = options;
  checkInstance(where, 'flags', given, MetricsFlags, 'MetricsFlags.kubebuilder()');
  checkInstance(where, 'tls', tls, MetricsTls, 'MetricsTls.certManager()');
  const flags = given._spec;
  const mode = modeAskedFor(where, flags, options);
  const { port = mode === 'plain' ? 8080 : 8443, portName = 'metrics', path = '/metrics' } = options;
  checkPort(where, 'metrics port', port);
  checkName(where, 'metrics portName', portName, PORT_NAME);
  checkPath(where, flags, path);
  if (flags.proxy?.upstreamPort === port) {
    throw misuse(where, `port ${port} is given to both the proxy and the controller; change port or upstreamPort`);
  }
  const host = bindHostOf(where, flags, options.bindAddress);
  return { flags, mode, port, portName, path, host, tls: mode === 'plain' ? undefined : tls._spec };
}

export function checkPath(where: IConstruct, flags: FlagsSpec, path: string): void {
  checkName(where, 'metrics path', path, URL_PATH);
  const { dialect, call } = flags.proxy?.upstream ?? flags;
  if (dialect.paths?.includes(path) === false) {
    throw misuse(where, `MetricsFlags.${call} serves nothing at ${path}; set path to ${dialect.paths.join(' or ')}`);
  }
}

function modeAskedFor(where: IConstruct, { call, dialect }: FlagsSpec, { secure, auth, tls }: MetricsOptions): Mode {
  checkBoolean(where, 'secure', secure);
  checkMember(where, 'auth', auth, MetricsAuth);
  if (secure === false && auth === MetricsAuth.TOKEN) {
    throw misuse(where, 'auth is TOKEN and secure is false, so a token would travel over HTTP; remove one of them');
  }
  const [usual] = dialect.modes;
  const isSecure = secure ?? (usual !== 'plain' || auth === MetricsAuth.TOKEN || !!tls?._spec);
  const hasToken = auth ? auth === MetricsAuth.TOKEN : usual === 'token';
  const mode = !isSecure ? 'plain' : hasToken ? 'token' : 'tls';
  if (dialect.modes.includes(mode)) return mode;
  const possible = dialect.modes.map((one) => MODE_TEXT[one]).join(' or ');
  const proxy = dialect.modes.includes('plain') ? ', or put MetricsFlags.kubeRbacProxy in front of the program' : '';
  throw misuse(where, `MetricsFlags.${call} cannot serve ${MODE_TEXT[mode].split(' (')[0]}; use ${possible}${proxy}`);
}

function bindHostOf(where: IConstruct, flags: FlagsSpec, given: string | undefined): string {
  if (given === undefined) return flags.proxy ? '127.0.0.1' : '';
  const host = checkName(where, 'bindAddress', given, HOST);
  if (flags.proxy) {
    if (isLoopback(host)) return host;
    throw misuse(where, `bindAddress ${show(host)} would let clients bypass the proxy; remove it, or use 127.0.0.1`);
  }
  if (isLoopback(host)) {
    throw misuse(
      where,
      `bindAddress ${host} is loopback, which nothing outside the pod can reach; remove it, or put MetricsFlags.kubeRbacProxy in front of the program`,
    );
  }
  const { address, host: hostFlag, config } = flags.dialect.flags;
  // The kubelet expands `$(NAME)` in flags, but not in a config file.
  const canBind = address || hostFlag || (config && !host.startsWith('$'));
  if (!canBind && !isEveryInterface(host)) {
    throw misuse(
      where,
      `MetricsFlags.${flags.call} cannot pass bindAddress ${host} to the program; remove bindAddress`,
    );
  }
  return host;
}

/** Whether a port's number or name is reason enough to scrape it over HTTPS, where no probe or setting shows a scheme. */
export function portSuggestsHttps(port: number | undefined, name: string | undefined): boolean {
  return port === 443 || namesHttps(name);
}

/** Where the pods cannot be read, only a port's number and name tell its scheme. */
function withLikelyScheme(options: ServingOptions): ServingOptions {
  return { ...options, secure: options.secure ?? (portSuggestsHttps(options.port, options.portName) || undefined) };
}

/** The settings of an endpoint that is only described, so that no flags are written. */
export function servingSettings(where: IConstruct, options: ServingOptions): EndpointSettings {
  const { portName, port, path, secure, auth, tls } = options;
  if (secure === false && tls?._spec)
    throw misuse(where, 'tls would be ignored, because secure is false; remove one of them');
  return resolveSettings(where, { flags: MetricsFlags.none(), portName, port, path, secure, auth, tls });
}

/** The settings of a port on someone else's pods. `usualName` is for one that is given by its number alone. */
export function settingsOnPods(where: IConstruct, options: ServingOptions, usualName: string): EndpointSettings {
  const { port, portName } = options;
  if (port === undefined && portName === undefined) {
    throw misuse(where, 'the metrics port is not given; set portName or port');
  }
  const name = checkName(where, 'metrics portName', portName ?? usualName, PORT_NAME);
  return servingSettings(where, { ...withLikelyScheme(options), portName: name });
}

/**
 * Behind someone else's Service, `portName` names the Service's port, whose name may be longer than a container's.
 *
 * For Services that a selector finds, `port` alone may give the container's port instead.
 */
export function settingsBehindService(where: IConstruct, options: ServingOptions, isNameUnknown?: boolean) {
  const { port, portName = isNameUnknown && port !== undefined ? `metrics-${port}` : undefined } = options;
  if (portName === undefined) throw misuse(where, "no portName is given; pass the name of the Service's port");
  checkName(where, 'portName', portName, DNS_LABEL);
  const settings = servingSettings(where, { ...withLikelyScheme(options), portName: undefined });
  if (!isNameUnknown || !settings.tls || settings.tls.serverName) return { ...settings, portName };
  throw misuse(
    where,
    'the Services are selected by labels, so the name in their certificate is unknown; pass serverName to MetricsTls.fromSecret or MetricsTls.openShiftServiceCa',
  );
}
