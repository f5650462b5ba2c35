/** How users describe a metrics endpoint: what is served, and what to set up so that it is. */

import type { MetricsFlags } from './metrics-flags';
import type { MetricsTls } from './metrics-tls';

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
   * @default MetricsTls.unverified()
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
