/** A target, and the parts of its URL that Prometheus fills in. */

import { posix } from 'node:path';
import type { PodRoute, Route } from '../../cluster/routes';

/** What relabeling makes of a discovered route. */
export interface Target {
  readonly discovered: PodRoute;
  /** Where the requests go. It is the discovered route unless relabeling or an HTTP proxy sends them elsewhere. */
  readonly route: Route;
  /** Undefined when relabeling gives a port that cannot be known. */
  readonly port?: number;
  readonly scheme: string;
  readonly path: string;
  /** The path as it is asked for, if a server must redirect that to `path`. */
  readonly rawPath?: string;
  /** The target's labels. Absent where no rule has changed them. */
  readonly labels?: ReadonlyMap<string, string>;
}

/** A target whose URL is known and leads to its own pod. */
export interface PodTarget extends Target {
  readonly route: PodRoute;
  readonly port: number;
}

/** A target whose route leads to a pod, an address or a probe. */
export type TargetTo<To extends Route['leadsTo']> = To extends 'pod' ? PodTarget : Target & { route: { leadsTo: To } };

export function defaultPort(scheme: string): number {
  return scheme === 'https' ? 443 : 80;
}

/** Go adds the leading slash, and its servers redirect a path with `//` or dots to the plain one. */
export function requestPathsOf(given: string): Pick<Target, 'path' | 'rawPath'> {
  const rawPath = given.startsWith('/') ? given : `/${given}`;
  const path = /\/[/.]/.test(rawPath) ? posix.normalize(rawPath) : rawPath;
  return path === rawPath ? { path } : { path, rawPath };
}
