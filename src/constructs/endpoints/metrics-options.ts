import type { MetricsTls } from '../tls/metrics-tls';
import type { MetricsFlags } from './metrics-flags';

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
