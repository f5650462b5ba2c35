/** Where the collector connects for a target: to an HTTP proxy, to its own pod, or to the target's address. */

import { endpointPlace } from '../../../cluster/jobs';
import type { AddressRoute } from '../../../cluster/routes';
import { isEveryInterface, isIpAddress, isLoopback, joinHostPort, splitHostPort } from '../../../kube/address';
import { isOlder } from '../../../prometheus/values';
import type { Maybe } from '../../../util/maybe';
import { SOME_NAME, variableIn } from '../../../util/placeholder';
import { assuming, fail, type Outcome, PASS, suspect, unknown } from '../../results/outcome';
import type { ScrapeContext } from '../../scrape/scrape-context';
import { type AnyTarget, defaultPort } from '../../scrape/target';
import { writtenSpecOf } from '../../scrape/written-spec';
import { RULES } from './rules';

/** The ports of Prometheus and its reloader, and those of Istio's and Linkerd's proxies. */
const TAKEN_PORT = /^(9090|808[01]|15\d{3}|41\d\d)$/;
/** The fields of a Prometheus that may put another program, or the variable HTTP_PROXY, into its pods. */
const ADDS_TO_PODS = ['containers', 'initContainers', 'thanos', 'hostNetwork', 'additionalArgs'];
const VIA_PROXY = 'the scrape goes through an HTTP proxy, which is not checked';

/** The target, with the route that its requests take. */
export function connected<T extends AnyTarget>(scrape: ScrapeContext, target: T): { target: T; outcome: Outcome } {
  const { proxyUrl, proxyFromEnvironment } = scrape.endpoint;
  if (!proxyUrl && !proxyFromEnvironment) return { target, outcome: directly(scrape, target) };
  if (!proxyUrl && hasPlainPods(scrape)) return { target, outcome: withPlainPods(scrape, directly(scrape, target)) };
  const isSpared = proxyUrl ? sparesTarget(scrape, target) : false;
  if (isSpared) return { target, outcome: directly(scrape, target) };

  const route = routeTo(proxyUrl);
  const proxied = { ...target, route };
  if (!leadsToNothing(scrape, route)) return { target: proxied, outcome: unknown(VIA_PROXY) };
  const message = `proxyUrl names ${inOwnPod(scrape, route)}, where nothing listens`;
  if (isSpared === undefined) {
    // Only a direct connection can work, so the later hops check that route.
    return { target, outcome: unknown(`${message}, and the input does not show whether noProxy covers the target`) };
  }
  const problem = RULES['collector-dials-itself'](message, "remove proxyUrl, or point it at the proxy's Service");
  return { target: proxied, outcome: withPlainPods(scrape, fail(problem, endpointPlace(scrape, 'proxyUrl'))) };
}

function directly(scrape: ScrapeContext, { route }: AnyTarget): Outcome {
  if (route.leadsTo === 'pod') return PASS;
  const isRefused = leadsToNothing(scrape, route);
  if (route.host && !isRefused) return PASS;
  const problem = RULES['collector-dials-itself'](
    `${scrape.dialled ? 'the scrape goes' : 'relabeling sends the scrape'} to ${inOwnPod(scrape, route)}${isRefused ? ', where nothing listens' : ''}`,
    scrape.dialled
      ? 'write the name of a Service, or of a host that the collector can reach'
      : "keep the pod's address in __address__; a capture group or a source label that does not exist expands to an empty string",
  );
  const at = scrape.dialled?.at ?? endpointPlace(scrape, 'targetRules');
  return isRefused ? withPlainPods(scrape, fail(problem, at)) : suspect(problem, at);
}

type HostAndPort = Pick<AddressRoute, 'host' | 'port'>;

function inOwnPod({ collector }: ScrapeContext, { host, port }: HostAndPort): string {
  return `"${joinHostPort(host, port ?? '')}", which is in the pod of ${collector?.id ?? 'the collector'} itself`;
}

/** Go treats an empty host, and one such as 0.0.0.0, as the local host. */
function leadsToNothing(scrape: ScrapeContext, { host, port }: HostAndPort): boolean {
  return (isLoopback(host) || isEveryInterface(host)) && !!port && !TAKEN_PORT.test(`${port}`) && hasPlainPods(scrape);
}

/** Whether the collector's own object shows that its pods contain only what the operator puts there. */
function hasPlainPods({ index, collector }: ScrapeContext): boolean {
  // Annotations are how a pod asks a webhook for a sidecar.
  if (!collector?.entry || !collector.isOperated || Object.keys(collector.pods.annotations ?? {}).length) return false;
  const spec = writtenSpecOf(index, collector);
  return !ADDS_TO_PODS.some((field) => [spec[field]].flat().some(Boolean));
}

function withPlainPods({ collector }: ScrapeContext, outcome: Outcome): Outcome {
  return assuming(outcome, [`no webhook adds a proxy to the pods of ${collector?.id}`]);
}

function routeTo(proxyUrl = ''): AddressRoute {
  if (!URL.canParse(proxyUrl)) return { leadsTo: 'address', host: SOME_NAME };
  const { protocol, hostname, port } = new URL(proxyUrl);
  const usualPort = protocol.startsWith('socks') ? 1080 : defaultPort(protocol.slice(0, -1));
  return { leadsTo: 'address', host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) || usualPort };
}

/** Whether `noProxy` covers the target. No host name covers a pod's address: golang/net, http/httpproxy/proxy.go. */
function sparesTarget({ endpoint: { noProxy }, collector }: ScrapeContext, { route }: AnyTarget): Maybe {
  if (!noProxy || isOlder(collector?.settings.version, 2, 43)) return false;
  const entries = noProxy.split(',').map((entry) => entry.trim());
  if (entries.includes('*')) return true;
  const isAddress = (entry: string) => entry.includes('/') || isIpAddress(splitHostPort(entry)?.host ?? entry);
  return route.leadsTo !== 'pod' || entries.some(isAddress) || variableIn(noProxy) ? undefined : false;
}
