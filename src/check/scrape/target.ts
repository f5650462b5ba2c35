/** A target, and what Prometheus makes of the labels that say where and how often to scrape it. */

import { posix } from 'node:path';
import type { PodRoute, Route } from '../../cluster/routes';
import { splitHostPort } from '../../kube/address';
import { isPort } from '../../kube/names';
import { parseDuration } from '../../prometheus/values';
import { isKnown, POD_IP, showPlaceholders } from '../../util/placeholder';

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

type TargetLabels = ReadonlyMap<string, string>;
const TIMING = ['__scrape_interval__', '__scrape_timeout__'] as const;

export function defaultPort(scheme: string): number {
  return scheme === 'https' ? 443 : 80;
}

/** Go adds the leading slash, and its servers redirect a path with `//` or dots to the plain one. */
export function requestPathsOf(given: string): Pick<Target, 'path' | 'rawPath'> {
  const rawPath = given.startsWith('/') ? given : `/${given}`;
  const path = /\/[/.]/.test(rawPath) ? posix.normalize(rawPath) : rawPath;
  return path === rawPath ? { path } : { path, rawPath };
}

export function urlOf(labels: TargetLabels) {
  const address = labels.get('__address__') ?? '';
  const scheme = (labels.get('__scheme__') ?? '').toLowerCase();
  const { host, port } = splitHostPort(address) ?? { host: address, port: '' };
  const number = port ? Number(port) : defaultPort(scheme);
  return { address, scheme, host, port: isPort(number) ? number : undefined, portText: port };
}

/** What is wrong with the URL that the labels give, if it is sure to be no URL. */
export function urlDefect(labels: TargetLabels): string | undefined {
  const { address, scheme, host, port, portText } = urlOf(labels);
  const hasTwoPorts = host.startsWith(`${POD_IP}:`);
  if (!address || address.includes('/') || hasTwoPorts || (!port && isKnown(portText))) {
    return `the address "${showPlaceholders(address)}"`;
  }
  return isKnown(scheme) && scheme !== 'http' && scheme !== 'https' ? `the scheme "${scheme}"` : undefined;
}

/** What is wrong with the interval and timeout that the labels give, if something is sure to be. */
export function timingDefect(labels: TargetLabels): string | undefined {
  const [interval = '', timeout = ''] = TIMING.map((name) => labels.get(name));
  const bad = TIMING.find((name) => isKnown(labels.get(name) ?? '') && !parseDuration(labels.get(name)));
  if (bad) return `${bad} the value "${labels.get(bad) ?? ''}", which is no duration above 0`;
  const isTooLong = (parseDuration(timeout) ?? 0) > (parseDuration(interval) ?? Infinity);
  return isTooLong ? `a timeout of ${timeout}, which is longer than the interval of ${interval}` : undefined;
}

export function isTimingKnown(labels: TargetLabels): boolean {
  return TIMING.every((name) => isKnown(labels.get(name) ?? ''));
}

export function hasOtherTiming(labels: TargetLabels, before: Record<(typeof TIMING)[number], string>): boolean {
  return TIMING.some((name) => labels.get(name) !== before[name]);
}
