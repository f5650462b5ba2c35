import type { IConstruct } from 'constructs';
import { DNS_LABEL } from '../../kube/names';
import { namesHttps } from '../../programs/protocols';
import { checkName } from '../props/checks';
import { misuse } from '../props/misuse';
import type { MetricsTls } from '../tls/metrics-tls';
import { type EndpointSettings, resolveSettings } from './endpoint-settings';
import { MetricsFlags } from './metrics-flags';
import type { MetricsAuth } from './metrics-options';

/** How a program already serves its metrics. These describe it, and change nothing. */
export interface ServingOptions {
  /**
   * The URL path.
   *
   * @default - that of a workload's program, if it is a known one; otherwise `/metrics`
   */
  readonly path?: string;

  /**
   * Whether it serves HTTPS.
   *
   * @default - true with `tls`, with token auth, or where a probe or a known program's setting shows HTTPS; where
   * neither shows the scheme, true for port 443 and for one named `https`
   */
  readonly secure?: boolean;

  /**
   * Whether it has Kubernetes review a token. For an app's own passwords and tokens, set only `credentials`.
   *
   * @default MetricsAuth.NONE
   */
  readonly auth?: MetricsAuth;

  /**
   * Where its certificate comes from.
   *
   * @default MetricsTls.unverified()
   */
  readonly tls?: MetricsTls;
}

/** Which port of some pods serves metrics, and how. */
export interface ServingPortOptions extends ServingOptions {
  /**
   * The port's name.
   *
   * @default - the port whose name says metrics, or else that of a known program, or else the only one, unless that
   * shows itself to be no HTTP server's
   */
  readonly portName?: string;

  /**
   * The port's number. The pods need not declare it, unless a PodMonitor scrapes them.
   *
   * @default - as for `portName`
   */
  readonly port?: number;

  /**
   * The container whose ports to choose from.
   *
   * @default - all that keep running, sidecars included
   */
  readonly containerName?: string;
}

export const SERVING_PORT_OPTIONS = ['portName', 'port', 'containerName', 'path', 'secure', 'auth', 'tls'] as const;

/** Whether a port is taken to serve HTTPS where nothing else tells. */
export function looksSecure(port: number | undefined, name: string | undefined): boolean {
  return port === 443 || namesHttps(name);
}

/** The options for a port on pods that cannot be read, of which only its number and name tell the scheme. */
export function withLikelyScheme(options: ServingPortOptions): ServingPortOptions {
  return { ...options, secure: options.secure ?? (looksSecure(options.port, options.portName) || undefined) };
}

export function servingSettings(where: IConstruct, options: ServingPortOptions): EndpointSettings {
  const { portName, port, path, secure, auth, tls } = options;
  if (secure === false && tls?._spec)
    throw misuse(where, 'tls would be ignored, since secure is false; remove one of them');
  return resolveSettings(where, { flags: MetricsFlags.none(), portName, port, path, secure, auth, tls });
}

/** For someone else's Service, where `portName` names the Service's port. That may be longer than a container's. */
export function settingsBehindService(where: IConstruct, options: ServingPortOptions, isNameUnknown?: boolean) {
  if (options.portName === undefined) throw misuse(where, "no portName is given; pass the name of the Service's port");
  const portName = checkName(where, 'portName', options.portName, DNS_LABEL);
  const settings: EndpointSettings = {
    ...servingSettings(where, { ...withLikelyScheme(options), portName: undefined }),
    portName,
  };
  if (!isNameUnknown || !settings.tls || settings.tls.serverName) return settings;
  throw misuse(
    where,
    "labels do not give the name in the Service's certificate; pass serverName to MetricsTls.fromSecret or MetricsTls.openShiftServiceCa",
  );
}
