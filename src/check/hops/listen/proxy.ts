/** Follows a proxy sidecar to the server behind it. */

import { posix } from 'node:path';
import { risking } from '../../../cluster/remedy';
import { isLoopback, joinHostPort } from '../../../kube/address';
import type { ContainerReading } from '../../../pods/container-readings';
import type { Listener } from '../../../pods/listener';
import type { Process, Setting } from '../../../pods/process';
import { listenersOf, metricsListenersOf } from '../../../pods/servers';
import { changeSetting } from '../../../pods/setting-changes';
import { pathMatches } from '../../../programs/path-patterns';
import { POD_IP, showPlaceholders } from '../../../util/placeholder';
import { assuming, asWarning, fail, type Outcome, PASS, unknown, worst } from '../../results/outcome';
import { defaultPort } from '../../scrape/target';
import type { Evidence } from './evidence';
import { notForwarded, servesMetrics } from './paths';
import { RULES } from './rules';
import { serverRuns, servesNothing, unsure } from './running';
import { isUnderstood, mayServe } from './wrong-port';

/** Whether a proxy passes the scrape on, and the server behind it answers. */
export function forwards(evidence: Evidence, proxy: Listener, upstream: Setting): Outcome {
  const { path } = evidence.target;
  const { forwardedPaths: paths, process } = proxy;
  if (paths?.length && !paths.some((pattern) => pathMatches(pattern, path))) {
    return notForwarded(evidence, process, paths);
  }
  const url = URL.canParse(upstream.value) ? new URL(upstream.value) : undefined;
  if (!url?.host || !(isLoopback(hostOf(url)) || hostOf(url) === '0.0.0.0')) {
    return unknown(`container ${process.name} forwards to something outside the pod`);
  }

  const port = Number(url.port) || defaultPort(url.protocol.replace(':', ''));
  const behind = evidence.readings.filter(({ listeners }) => !listeners.some((one) => one.upstream));
  const misses = (server: Listener) => upstreamFault(process, upstream, url, server);
  const server = listenersOf(behind).find((listener) => listener.port === port);
  if (!server) return nothingBehind(behind, port, misses);
  const { host, https, assumptions, demands: [demand] = [] } = server;
  const container = `container ${server.process.name}`;
  if (host === POD_IP || https?.value === (url.protocol === 'http:')) {
    return assuming(host === POD_IP || https?.isKnown ? misses(server) : asWarning(misses(server)), assumptions);
  }
  if (https?.value) {
    const reason = `the proxy speaks HTTPS to ${container}, and the proxy's upstream TLS settings are not checked`;
    return assuming(unknown(reason), assumptions);
  }
  return worst([
    serverRuns(evidence, server),
    servesMetrics(evidence, server, posix.join(url.pathname, path)),
    demand ? unknown(`${container} needs credentials (${demand.by}), and the proxy may not send them`) : PASS,
  ]);
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** The outcome where no container behind the proxy is known to listen on the port that the proxy forwards to. */
function nothingBehind(behind: ContainerReading[], port: number, misses: (server: Listener) => Outcome): Outcome {
  const isSure = behind.every((reading) => isUnderstood(reading) && !mayServe(reading, port));
  const dead = behind.map((reading) => servesNothing(reading, port, true)).find(Boolean);
  if (dead && (isSure || behind.length === 1)) return dead;
  const [actual] = metricsListenersOf(behind);
  return actual && isSure
    ? misses(actual)
    : unsure(`the input does not show what listens on port ${port} behind the proxy`);
}

/** Fails the scrape, because the proxy's upstream URL does not reach the server. */
function upstreamFault(proxy: Process, upstream: Setting, url: URL, server: Listener): Outcome {
  const { process, https, host, port, hasMetricsAlone } = server;
  const scheme = https?.value ? 'https://' : 'http://';
  const serves = `${https ? scheme : ''}${showPlaceholders(joinHostPort(host, port))}`;
  const isOtherPort = !!url.port && url.port !== `${port}`;
  const remedy = isOtherPort && changeSetting(proxy, upstream, joinHostPort(hostOf(url), port), url.host);
  const risk = `points the proxy at port ${port} of container ${process.name}, which may serve more than metrics`;
  const message = `the proxy forwards to ${url.origin}, but container ${process.name} serves ${serves}`;
  const choices = 'make --upstream and the metrics address agree, with plain HTTP on loopback';
  return fail(RULES['broken-upstream'](message, choices, risking(remedy, !hasMetricsAlone && risk)), upstream.at);
}
