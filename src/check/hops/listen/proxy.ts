import { posix } from 'node:path';
import { endpointPlace } from '../../../cluster/jobs';
import { risking } from '../../../cluster/remedy';
import { isLoopback, joinHostPort } from '../../../kube/address';
import type { ContainerReading } from '../../../pods/container-readings';
import type { Listener } from '../../../pods/listener';
import type { Process, Setting } from '../../../pods/process';
import { isUnderstood, mayServe, metricsListenersOf } from '../../../pods/servers';
import { changeSetting } from '../../../pods/setting-changes';
import { pathMatches } from '../../../programs/path-patterns';
import { gather } from '../../../util/collections';
import { POD_IP, showPlaceholders } from '../../../util/placeholder';
import { assuming, asWarning, fail, type Outcome, PASS, SETTLE, unknown, worst } from '../../results/outcome';
import { defaultPort } from '../../scrape/target';
import type { Evidence } from './evidence';
import { runs, servesNothing } from './obstacles';
import { servesPath, wrongPathProblem } from './paths';
import { brokenUpstream } from './rules';

/** Follows a proxy sidecar to the server behind it. */
export function forwards(evidence: Evidence, proxy: Listener, upstream: Setting): Outcome {
  const {
    scrape,
    target: { path },
    readings,
  } = evidence;
  const { forwardedPaths, process } = proxy;
  if (forwardedPaths && !forwardedPaths.some((pattern) => pathMatches(pattern, path))) {
    const values = { path, container: process.name, paths: forwardedPaths, isProxy: true };
    const problem = wrongPathProblem(scrape, evidence.target, values);
    return fail(problem, endpointPlace(scrape, 'path'));
  }
  const url = urlInPod(upstream.value);
  if (!url) return unknown(`container ${process.name} forwards to something outside the pod`);

  const port = Number(url.port) || defaultPort(url.protocol.replace(':', ''));
  const behind = readings.filter(({ listeners }) => !listeners.some((one) => one.upstream));
  const broken = (server: Listener) => upstreamFault(process, upstream, url, server);
  const server = gather(behind, ({ listeners }) => listeners).find((listener) => listener.port === port);
  if (!server) return nothingBehind(behind, port, broken);
  if (server.host === POD_IP || server.https?.value === (url.protocol === 'http:')) {
    return assuming(
      !server.https?.isKnown && server.host !== POD_IP ? asWarning(broken(server)) : broken(server),
      server.assumptions,
    );
  }
  if (server.https?.value) {
    const reason = `the proxy speaks HTTPS to container ${server.process.name}, with settings that are not followed`;
    return assuming(unknown(reason), server.assumptions);
  }
  const served = servesPath(evidence, server, posix.join(url.pathname, path));
  return worst([runs(behind, server), served, letsProxyIn(server)]);
}

function upstreamFault(proxy: Process, upstream: Setting, url: URL, server: Listener): Outcome {
  const values = { upstream: url.origin, container: server.process.name, serves: showUrl(server) };
  const isOtherPort = !!url.port && url.port !== `${server.port}`;
  const remedy = isOtherPort && changeSetting(proxy, upstream, joinHostPort(hostOf(url), server.port), url.host);
  const risk =
    !server.hasMetricsAlone &&
    `leads the proxy to port ${server.port} of container ${server.process.name}, whose server may have more than metrics`;
  return fail(brokenUpstream(values, risking(remedy, risk)), upstream.at);
}

function letsProxyIn({ demands, process }: Listener): Outcome {
  const [demand] = demands ?? [];
  if (!demand) return PASS;
  return unknown(
    `container ${process.name} needs credentials (${demand.by}), and nothing shows that the proxy sends them`,
  );
}

function urlInPod(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.host && (isLoopback(hostOf(url)) || hostOf(url) === '0.0.0.0') ? url : undefined;
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

function nothingBehind(
  behind: readonly ContainerReading[],
  port: number,
  broken: (server: Listener) => Outcome,
): Outcome {
  const isSure = behind.every((reading) => isUnderstood(reading) && !mayServe(reading, port));
  const dead = behind.map((reading) => servesNothing(reading, port, () => true)).find(Boolean);
  if (dead && (isSure || behind.length === 1)) return dead;
  const [actual] = metricsListenersOf(behind);
  if (actual && isSure) return broken(actual);
  return unknown(`nothing says what listens on ${port}, behind the proxy`, SETTLE.dialect);
}

function showUrl({ https, host, port }: Listener): string {
  const scheme = https?.value ? 'https://' : 'http://';
  return `${https ? scheme : ''}${showPlaceholders(joinHostPort(host, port))}`;
}
