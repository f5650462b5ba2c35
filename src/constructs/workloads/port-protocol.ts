/** Keeps a port that the constructs choose from being one that speaks no HTTP, or from being scraped in the wrong way. */

import type { IConstruct } from 'constructs';
import { type OtherProtocol, otherProtocolInService } from '../../pods/ports';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { type ExistingObject, idOf } from '../objects/existing-object';
import { whenFinished } from '../objects/finished-app';
import { misuse } from '../props/misuse';
import { routesByWorkload, type ServiceRoute } from '../services/app-services';
import type { ContainerJson } from './pod-json';

export interface PodPort {
  readonly port: number;
  /** Absent if it has none. */
  readonly name?: string;
  /** Absent if no container declares the port, and any of several may serve it. */
  readonly container?: ContainerJson;
}

/** `owner` names the workload. */
export function notHttp(where: IConstruct, owner: string, port: number, { server, sign }: OtherProtocol): Error {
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
  const use = otherProtocolInService(name, appProtocol);
  if (use) throw notHttp(where, owner, endpoint.port, { ...use, sign: `${use.sign} in Service ${service}` });
  if (!isSchemeOpen || appProtocol?.toLowerCase() !== 'https') return;
  throw misuse(
    where,
    `Service ${service} gives port ${endpoint.port} of ${owner} the appProtocol ${appProtocol}, and it would be scraped over HTTP; set secure`,
  );
}
