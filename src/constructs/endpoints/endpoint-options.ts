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

/** Whether an endpoint has Kubernetes authenticate and authorize each scrape. */
export enum MetricsAuth {
  /** A scrape must send a bearer token, whose owner may `get` the metrics path. This needs HTTPS. */
  TOKEN = 'token',
  /** Kubernetes reviews no token. The app may still check credentials itself. */
  NONE = 'none',
}

/**
 * Where and how pods serve their metrics.
 *
 * In `Scrape` and `MetricsTarget.fromWorkload`, these options describe what a program already does, and change nothing.
 * In `MetricsOptions`, they say what the program is set up to do, and some defaults differ.
 */
export interface ServingOptions {
  /**
   * The number of the container port. A Service can reach a port that no container declares, but a PodMonitor cannot.
   *
   * Without `port` or `portName`, a workload's port is the one whose name contains `metric` or the word `prom`,
   * `prometheus` or `telemetry`. Failing that, it is the metrics port of a setting or a known program, and then the
   * only TCP port. The construct throws if several ports fit, or if the only port is evidently not HTTP, such as a
   * database's. Taking the only port is a guess, so set `port`, `portName` or `path` for the check to report the scrape
   * as `up`.
   *
   * @default - for a workload, chosen as described; in `MetricsOptions`, 8443 for HTTPS and 8080 for HTTP
   */
  readonly port?: number;

  /**
   * The name of the container port. For Services that someone else deploys, it is the name of their port.
   *
   * @default - the name that the port already has, or else `metrics`
   */
  readonly portName?: string;

  /**
   * The container that serves the metrics. It throws for pods that someone else deploys.
   *
   * @default - any container or sidecar; in `MetricsOptions`, the controller's container
   */
  readonly containerName?: string;

  /**
   * The URL path, with no query. Put a query in `params`.
   *
   * @default - the path of a known program, such as Spring Boot, or else `/metrics`
   */
  readonly path?: string;

  /**
   * Whether the endpoint serves HTTPS. In `MetricsOptions`, `false` also turns `tls` off; elsewhere, the two together
   * throw.
   *
   * @default - true with `tls` or token auth, or if a probe or a setting shows HTTPS; if neither shows the scheme, true
   * only for port 443 and for a port named `https`; in `MetricsOptions`, the default of `flags`
   */
  readonly secure?: boolean;

  /**
   * Whether the endpoint has Kubernetes review a token. For a password or token that the app checks, set only
   * `credentials`.
   *
   * In `MetricsOptions`, `TOKEN` also grants the pods the right to review tokens. Elsewhere, you must grant that right.
   *
   * @default - `MetricsAuth.NONE`; in `MetricsOptions` over HTTPS, the default of `flags`
   */
  readonly auth?: MetricsAuth;

  /**
   * Where the endpoint's certificate comes from, and so how a scrape verifies it.
   *
   * In `MetricsOptions`, the certificate is also mounted. A workload that is only read must already mount its Secret.
   *
   * @default - `MetricsTls.unverified()`; for `addresses`, the host name is verified with the CAs that the collector
   * trusts
   */
  readonly tls?: MetricsTls;
}

export const SERVING_OPTIONS = ['portName', 'port', 'containerName', 'path', 'secure', 'auth', 'tls'] as const;

/**
 * A metrics endpoint to set up. It throws if the program that `flags` names cannot serve this combination.
 *
 * By default it is kubebuilder's endpoint: unverified HTTPS with a token, on port 8443. `secure: false` gives plain
 * HTTP with no token, on port 8080.
 */
export interface MetricsOptions extends ServingOptions {
  /**
   * The flags or config file that tell the program how to serve metrics.
   *
   * @default MetricsFlags.kubebuilder()
   */
  readonly flags?: MetricsFlags;

  /**
   * The host to bind, with no port: an IP address, or a variable such as `$(POD_IP)`.
   *
   * Behind kube-rbac-proxy it must be a loopback address. Otherwise, a loopback address throws.
   *
   * @default - every interface; behind kube-rbac-proxy, 127.0.0.1
   */
  readonly bindAddress?: string;
}

/** `MetricsOptions`, validated and with the defaults filled in. */
export interface EndpointSettings {
  readonly flags: FlagsSpec;
  /** Whether adoption used the default flags, and nothing in the workload shows that the program takes them. */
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

/** Where the pods cannot be read, only the port's number and name suggest its scheme. */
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

/** The settings of a port on someone else's pods. `usualName` names a port that is given only by its number. */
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
