/** Keeps a port that the constructs choose from being one that speaks no HTTP, or from being scraped in the wrong way. */

import type { IConstruct } from 'constructs';
import { SAYS_METRICS } from '../../kube/well-known';
import { GRPC, namesHttp, type OtherServer, serverNamed, serverOfImage, serverOnPort } from '../../programs/protocols';
import { probesOf } from '../adoption/port-moves';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { type ExistingObject, idOf } from '../objects/existing-object';
import { whenFinished } from '../objects/finished-app';
import { misuse } from '../props/misuse';
import { routesByWorkload, type ServiceRoute } from '../services/app-services';
import type { ContainerJson, TemplateJson } from './pod-json';

export interface PodPort {
  readonly port: number;
  /** Absent if it has none. */
  readonly name?: string;
  /** Absent if no container declares the port, and any of several may serve it. */
  readonly container?: ContainerJson;
}

/** What a port seems to be for, and what shows that. */
export interface OtherUse {
  readonly server: Pick<OtherServer, 'name' | 'exporter'>;
  readonly sign: string;
}

const shownBy = (sign: string, server?: OtherUse['server']) => server && { server, sign };

/** Any `appProtocol` but those of HTTP counts against a port. */
function byProtocol(appProtocol: string | undefined): OtherUse | undefined {
  if (!appProtocol) return undefined;
  const server = serverNamed(appProtocol) ?? (namesHttp(appProtocol) ? undefined : { name: 'another protocol' });
  return shownBy(`the appProtocol ${appProtocol}`, server);
}

/** Undefined unless the pod shows that the port is no HTTP server's. */
export function otherUseOf(template: TemplateJson, { port, name, container }: PodPort): OtherUse | undefined {
  const probes = probesOf(template, port);
  if (probes.some(({ scheme }) => scheme)) return undefined;
  if (probes.some(({ isGrpc }) => isGrpc)) return shownBy('a probe', GRPC);
  const byImage = shownBy(`the image ${container?.image}`, serverOfImage(container?.image));
  const byNumber = shownBy('its number', serverOnPort(port));
  // Metrics are often served on a number that some database also has, so that alone does not outweigh the name.
  if (SAYS_METRICS.test(name ?? '')) return byImage?.server === byNumber?.server ? byImage : undefined;
  const appProtocol = container?.ports?.find(({ containerPort }) => containerPort === port)?.appProtocol;
  const named = serverNamed(name);
  const byName = namesHttp(name) && named !== GRPC ? undefined : shownBy(`its name ${name}`, named);
  const signs = [byImage, byName, byProtocol(appProtocol), namesHttp(name) ? undefined : byNumber];
  return signs.find((one) => one?.server.exporter) ?? signs.find(Boolean);
}

/** `owner` names the workload. */
export function notHttp(where: IConstruct, owner: string, port: number, { server, sign }: OtherUse): Error {
  const exporter = server.exporter ? `add ${server.exporter}` : 'add an exporter or a metrics server';
  return misuse(
    where,
    `port ${port} of ${owner} seems to be for ${server.name}, going by ${sign}, and not for HTTP; ${exporter} on a port named metrics, or set port to the one that serves metrics`,
  );
}

interface OnlyPort {
  readonly where: IConstruct;
  readonly workload: ExistingObject;
  readonly endpoint: ServedEndpoint;
  /** Whether it is scraped over HTTP only because nothing said otherwise. */
  readonly isSchemeOpen: boolean;
}

/** A container's port has no `appProtocol`, so synthesis throws on what the Services that lead to the port say. */
export const checkServicesOfOnlyPort = whenFinished<OnlyPort>((root, ports) => {
  const routes = routesByWorkload(root);
  for (const one of ports) {
    const { port, pods } = one.endpoint;
    const leads = ({ targetPort }: ServiceRoute) => targetPort === port || targetPort === pods.targetPort;
    for (const route of routes.get(idOf(one.workload))?.filter(leads) ?? []) refuseOtherProtocol(one, route);
  }
});

function refuseOtherProtocol({ where, workload, endpoint, isSchemeOpen }: OnlyPort, route: ServiceRoute): void {
  const { service, name, appProtocol } = route;
  const owner = `${workload.kind} ${workload.name}`;
  // A Service's port is often named after the app, or `tcp` for a load balancer's sake, so only gRPC counts there.
  const use = appProtocol ? byProtocol(appProtocol) : serverNamed(name) === GRPC && shownBy(`the name ${name}`, GRPC);
  if (use) throw notHttp(where, owner, endpoint.port, { ...use, sign: `${use.sign} in Service ${service}` });
  if (!isSchemeOpen || appProtocol?.toLowerCase() !== 'https') return;
  throw misuse(
    where,
    `Service ${service} gives port ${endpoint.port} of ${owner} the appProtocol ${appProtocol}, and it would be scraped over HTTP; set secure`,
  );
}
