/** Finds the endpoints at which a workload shows metrics, and that a scrape with no credentials can read. */

import { theOnly } from '../cluster/remedy';
import { hasFinished, type PodRoute, podRoutes, routesOf, type ServiceEntry, serviceRoutes } from '../cluster/routes';
import { podDeclares, type Workload } from '../cluster/workloads';
import { podMonitorKind } from '../kinds/operator/kinds';
import { isTcp } from '../kube/address';
import { declares } from '../kube/containers';
import type { Labels } from '../kube/core-shapes';
import { isPort } from '../kube/names';
import { SAYS_METRICS, SCRAPE_ANNOTATION } from '../kube/well-known';
import type { Listener } from '../pods/listener';
import { callsTo, otherProtocolInService, otherProtocolOn } from '../pods/ports';
import { listenersOf } from '../pods/servers';
import { namesHttps, protocolNamed } from '../programs/protocols';
import { append, gather, own, unique } from '../util/collections';
import { auth } from './hops/auth/auth';
import { scrapeAnnotationsIn } from './hops/listen/evidence';
import { listen } from './hops/listen/listen';
import { tls } from './hops/tls/tls';
import { type ClusterIndex, perIndex } from './scrape/cluster-index';
import type { ScrapeContext } from './scrape/scrape-context';

export interface ShownEndpoint {
  readonly port: number;
  readonly path: string;
  readonly secure: boolean;
}

const routesByWorkload = perIndex(({ discovery }) => {
  const routes = new Map<Workload, PodRoute[]>();
  for (const service of discovery.services.all.items) {
    for (const workload of discovery.podsOf(service).workloads) {
      for (const route of serviceRoutes(service, workload)) if (route.servicePort) append(routes, workload, route);
    }
  }
  return routes;
});

/** A chart often turns scraping off on one Service and on at another, so a Service's "false" yields to any "true". */
export function optsOut(index: ClusterIndex, workload: Workload): boolean {
  const asked = (of?: { annotations: Labels }) => of && own(of.annotations, SCRAPE_ANNOTATION)?.toLowerCase();
  const onPods = [asked(workload), asked(workload.entry)];
  const all = [...onPods, ...(routesByWorkload(index).get(workload) ?? []).map(({ service }) => asked(service))];
  return onPods.includes('false') || (all.includes('false') && !all.includes('true'));
}

export function shownEndpointsOf(index: ClusterIndex, workload: Workload): ShownEndpoint[] {
  const inPod = podRoutes(workload).filter((one) => one.port && !hasFinished(one));
  const all = [...inPod, ...(routesByWorkload(index).get(workload) ?? [])];
  const routes = all.filter((one) => isTcp(one.servicePort ?? one.containerPort ?? {}));
  const requests = gather(unique([undefined, ...routes.map(({ service }) => service)]), (service) =>
    requestOf(
      index,
      workload,
      service,
      routes.filter((one) => one.service === service),
    ),
  );
  const servers = listenersOf(index.containers.of(workload)).filter(isSureToRun);
  const named = [...requests, ...routes.filter((one) => isNamedForMetrics(one) && hasPort(index, one))];
  return unique([...named, ...servers].flatMap(({ port }) => port ?? [])).flatMap((port) => {
    const request = requests.find((one) => one.port === port) ?? requests.find((one) => !one.port);
    const server = servers.find((one) => one.port === port);
    const toPort = routes.filter((one) => one.port === port);
    const secure = request?.secure ?? server?.https?.value ?? isSecure(workload, port, toPort);
    if (secure === undefined || request?.hasParams || (!server && toPort.some(isOtherProtocol))) return [];
    const paths = [request?.path, server?.paths?.value[0]].filter((path) => path !== undefined);
    const endpoints = (paths.length ? paths : ['/metrics']).map((path) => ({ port, path, secure }));
    // A known program may have its metrics turned off, so its port alone does not show them.
    const needsProof = server?.certainty !== 'named' && !named.some((one) => one.port === port);
    return endpoints.find((one) => wouldAnswer(index, workload, one, needsProof)) ?? [];
  });
}

/** What the annotations of the pods, or of a Service, ask for. The port is undefined if they name none and there are several. */
function requestOf(index: ClusterIndex, workload: Workload, service: ServiceEntry | undefined, routes: PodRoute[]) {
  const { annotations } = service ?? workload;
  if (own(annotations, SCRAPE_ANNOTATION) !== 'true') return undefined;
  const { port: given, path, scheme } = scrapeAnnotationsIn(annotations) ?? {};
  // Charts often put the Service's own port in its annotation.
  const behind = routes.find(({ port }) => port === given) ?? routes.find((one) => one.servicePort?.port === given);
  const only = own(annotations, 'prometheus.io/port') ? undefined : theOnly(unique(routes.map((one) => one.port)));
  const port = given ? (behind?.port ?? given) : only;
  if (port && !hasPort(index, { workload, service, port })) return undefined;
  const hasParams = Object.keys(annotations).some((key) => key.startsWith('prometheus.io/param_'));
  return [{ port, path, hasParams, secure: scheme ? scheme.toLowerCase() === 'https' : undefined }];
}

/** A Service may select further workloads, and then only those that declare a port are known to have it. */
function hasPort({ discovery }: ClusterIndex, { workload, service, port }: Omit<PodRoute, 'leadsTo'>): boolean {
  if (!isPort(port)) return false;
  return (
    !service || podDeclares(workload, port) || discovery.podsOf(service).workloads.every(({ id }) => id === workload.id)
  );
}

/** One image may have several commands, so with a subcommand the default port counts only if the container declares it. */
function isSureToRun({ certainty, port, process: { container } }: Listener): boolean {
  const words = [...(container.command?.slice(1) ?? []), ...(container.args ?? [])];
  if (certainty === 'default') return declares(container, port) || words.every((word) => word.startsWith('-'));
  return certainty !== 'hint';
}

/** The result is undefined where only the port's name or number suggests HTTPS. */
function isSecure({ spec }: Workload, port: number, routes: readonly PodRoute[]): boolean | undefined {
  const probe = callsTo(spec, port).find(({ scheme }) => scheme);
  if (probe) return probe.scheme === 'HTTPS';
  return port === 443 || routes.some((one) => namesHttps((one.servicePort ?? one.containerPort)?.name))
    ? undefined
    : false;
}

/** A port with a name such as `statsd-metrics` receives metrics, and serves none. */
function isNamedForMetrics({ servicePort, containerPort }: PodRoute): boolean {
  const { name = '' } = servicePort ?? containerPort ?? {};
  return SAYS_METRICS.test(name) && !protocolNamed(name);
}

function isOtherProtocol({ workload, port = 0, container, containerPort, servicePort }: PodRoute): boolean {
  // Some charts give every port the appProtocol TCP, which does not rule out HTTP.
  if (servicePort) return !!otherProtocolInService(servicePort.name, servicePort.appProtocol?.replace(/^tcp$/i, ''));
  return !!otherProtocolOn(workload.spec, { port, name: containerPort?.name, container: { image: container?.image } });
}

/** Runs the hops `listen`, `tls` and `auth` on a made-up PodMonitor for the endpoint. None of them may find a problem. */
function wouldAnswer(index: ClusterIndex, workload: Workload, shown: ShownEndpoint, needsProof: boolean): boolean {
  const { port, path, secure } = shown;
  const scheme = secure ? 'https' : 'http';
  const podMetricsEndpoints = [
    { portNumber: port, path, scheme, tlsConfig: secure ? { insecureSkipVerify: true } : undefined },
  ];
  const [read] = podMonitorKind.read({ ...workload.entry, body: { spec: { podMetricsEndpoints } } });
  const [route] = routesOf({ port: { number: port } }, podRoutes(workload));
  const endpoint = read?.endpoints[0];
  if (!endpoint || !route) return false;
  const job = { ...read, source: workload.entry, kind: podMonitorKind, requirements: [] };
  const reach = { services: [], workloads: [workload], isUnplaced: false, routes: [[route]] };
  const scrape: ScrapeContext = {
    index,
    job,
    writtenJob: job,
    endpoint,
    readers: [],
    hasUnseenClass: false,
    reach,
    routes: [route],
  };
  const target = { discovered: route, route, port, scheme, path };
  const { outcome, listener } = listen(scrape, target);
  if (needsProof && outcome.status !== 'pass') return false;
  const outcomes = [outcome, tls(scrape, target, listener), listener && auth(scrape, target, listener)];
  return outcomes.every((one) => !one || (!one.problem && (one.status === 'pass' || one.isUnconfirmed)));
}
