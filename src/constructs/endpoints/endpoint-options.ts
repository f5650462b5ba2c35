import type { MetricsFlags } from './metrics-flags';
import type { MetricsTls } from './metrics-tls';

/** What an endpoint asks of a scrape. */
export enum MetricsAuth {
  /** A bearer token, whose owner may `get` the metrics path. */
  TOKEN = 'token',
  /** Nothing. */
  NONE = 'none',
}

/** The one description of a metrics endpoint. A combination that the dialect cannot serve throws. */
export interface MetricsOptions {
  /**
   * How the program is told to serve metrics.
   *
   * @default MetricsFlags.kubebuilder()
   */
  readonly flags?: MetricsFlags;

  /**
   * Whether it serves HTTPS. `false` also switches `tls` off.
   *
   * @default - the dialect's
   */
  readonly secure?: boolean;

  /**
   * What it asks of a scrape.
   *
   * @default - the dialect's; none over HTTP
   */
  readonly auth?: MetricsAuth;

  /**
   * The container port.
   *
   * @default - 8443 for HTTPS, 8080 for HTTP
   */
  readonly port?: number;

  /**
   * The container port's name.
   *
   * @default - `metrics`; an adopted port that has a name keeps it
   */
  readonly portName?: string;

  /**
   * The URL path.
   *
   * @default '/metrics'
   */
  readonly path?: string;

  /**
   * The host to bind, with no port: an IP address, or a variable such as `$(POD_IP)`.
   *
   * @default - every interface; behind kube-rbac-proxy, 127.0.0.1
   */
  readonly bindAddress?: string;

  /**
   * Where its certificate comes from.
   *
   * @default MetricsTls.unverified()
   */
  readonly tls?: MetricsTls;
}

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
