/** Finds the endpoints at which a workload shows metrics, and that a scrape with no credentials can read. */

import { type PodRoute, podRoutes, routesOf, serviceRoutes } from '../cluster/routes';
import { podDeclares, type Workload } from '../cluster/workloads';
import { podMonitorKind } from '../kinds/operator/kinds';
import { isTcp } from '../kube/address';
import type { Labels } from '../kube/core-shapes';
import { SAYS_METRICS, SCRAPE_ANNOTATION } from '../kube/well-known';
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

/** What points to metrics on a port. A program's default port counts only once the `listen` hop confirms it. */
type Sign = Partial<ShownEndpoint> & { readonly port?: number; readonly needsProof?: boolean };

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
  const says = (value: string, all: Labels[]) =>
    all.some((one) => own(one, SCRAPE_ANNOTATION)?.toLowerCase() === value);
  const ofServices =
    routesByWorkload(index)
      .get(workload)
      ?.map(({ service }) => service?.annotations ?? {}) ?? [];
  if (says('false', [workload.annotations, workload.entry.annotations])) return true;
  return says('false', ofServices) && !says('true', [workload.annotations, ...ofServices]);
}

export function shownEndpointsOf(index: ClusterIndex, workload: Workload): ShownEndpoint[] {
  const inPod = podRoutes(workload).filter((one) => one.port && workload.containers.some((c) => c === one.container));
  const throughServices = routesByWorkload(index).get(workload) ?? [];
  const routes = [...throughServices, ...inPod].filter((one) => isTcp(one.servicePort ?? one.containerPort ?? {}));
  const servers = listenersOf(index.containers.of(workload)).filter(({ certainty }) => certainty !== 'hint');
  const signs: Sign[] = [
    ...annotated(workload.annotations, inPod, () => true),
    ...gather(unique(throughServices.map(({ service }) => service)), (service) => {
      const ofService = throughServices.filter((one) => one.service === service);
      // A Service may select several workloads, or give its own port, so the pods must be known to have the port.
      const isOnlyOne = !!service && unique(index.discovery.podsOf(service).workloads.map(({ id }) => id)).length === 1;
      const hasPort = (port: number) =>
        podDeclares(workload, port) || (isOnlyOne && ofService.some((one) => one.port === port));
      return annotated(service?.annotations ?? {}, ofService, hasPort);
    }),
    ...routes.filter((one) => one.containerPort && isNamedForMetrics(one)).map(({ port }) => ({ port })),
    ...servers.map(({ port, certainty }) => ({ port, needsProof: certainty !== 'named' })),
  ];
  return unique(gather(signs, ({ port }) => (port ? [port] : []))).flatMap((port) => {
    const sign = signs.find((one) => one.port === port);
    const toPort = routes.filter((one) => one.port === port);
    const server = servers.find((one) => one.port === port);
    const probe = callsTo(workload.spec, port).find(({ scheme }) => scheme);
    const isNamedHttps = port === 443 || toPort.some((one) => namesHttps((one.servicePort ?? one.containerPort)?.name));
    const secure =
      sign?.secure ?? server?.https?.value ?? (probe ? probe.scheme === 'HTTPS' : isNamedHttps ? undefined : false);
    if (secure === undefined || (!server && toPort.some(isOtherProtocol))) return [];
    const endpoint = { port, path: sign?.path ?? server?.paths?.value[0] ?? '/metrics', secure };
    return wouldAnswer(index, workload, endpoint, !!sign?.needsProof) ? endpoint : [];
  });
}

/** Without a port, the annotations ask for every port, which tells where the metrics are only if there is one. */
function annotated(annotations: Labels, routes: readonly PodRoute[], hasPort: (port: number) => boolean): Sign[] {
  if (own(annotations, SCRAPE_ANNOTATION) !== 'true') return [];
  const { port: given, path, scheme } = scrapeAnnotationsIn(annotations) ?? {};
  const [only, second] = unique(routes.map(({ port }) => port));
  const port = given ?? (second || own(annotations, 'prometheus.io/port') ? undefined : only);
  const hasParams = Object.keys(annotations).some((key) => key.startsWith('prometheus.io/param_'));
  if (!port || !hasPort(port) || hasParams) return [];
  return [{ port, path, secure: scheme ? scheme.toLowerCase() === 'https' : undefined }];
}

/** A port with a name such as `statsd-metrics` takes metrics in, and serves none. */
function isNamedForMetrics({ servicePort, containerPort }: PodRoute): boolean {
  const { name = '' } = servicePort ?? containerPort ?? {};
  return SAYS_METRICS.test(name) && !protocolNamed(name);
}

function isOtherProtocol({ workload, port = 0, container, containerPort, servicePort }: PodRoute): boolean {
  if (servicePort) return !!otherProtocolInService(servicePort.name, servicePort.appProtocol);
  return !!otherProtocolOn(workload.spec, { port, name: containerPort?.name, container: { image: container?.image } });
}

/** Takes a scrape that nobody has written through the hops inside the pod. Nothing there may speak against it. */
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
