import type { Construct, IConstruct } from 'constructs';
import { extended } from '../../util/collections';
import type { ReachedService } from '../endpoints/certificate';
import { type IMetricsTarget, ServedEndpoint } from '../endpoints/served-endpoint';
import type { ExistingObject } from '../objects/existing-object';
import { needNamespace } from '../props/checks';
import { fromOtherCopy, misuse, show } from '../props/misuse';

/** A Service that leads to a metrics endpoint. */
export interface IMetricsService extends IConstruct {
  /** The Service's name. With `fromLabels` that is unknown, and this is the name that its monitor gets. */
  readonly name: string;
  /** The pods behind it. */
  readonly target: IMetricsTarget;
  /** The Service port that leads to the endpoint. */
  readonly port: number;
  /** That port's name. */
  readonly portName: string;
  /** Such as `https://name.namespace.svc:8443`. The port is left out where it is the scheme's own. */
  readonly baseUrl: string;
  /** `baseUrl` with the metrics path. */
  readonly metricsUrl: string;
}

/** Options for a metrics Service. */
export interface MetricsServiceOptions {
  /**
   * The Service port.
   *
   * @default - the container port; an adopted Service keeps its own
   */
  readonly port?: number;

  /**
   * The Service port's name.
   *
   * @default - the container port's; an adopted Service keeps its own
   */
  readonly portName?: string;
}

/** How a monitor finds a Service. The port and its name default to those of the endpoint. */
interface ServiceIdentity extends ReachedService {
  /** What a monitor selects it by. */
  readonly labels: Record<string, string>;
  /** Whether someone else deploys it, so that other Services may have those labels too. */
  readonly isExternal?: boolean;
  /** Any label of the Service, as far as it is known. */
  labelOf(key: string): string | undefined;
  readonly port?: number;
  readonly portName?: string;
  /** The Service, if it is in the app. */
  object?(): ExistingObject;
  /** Set where `name` is only a stem, and the labels may select several Services. */
  readonly isNameUnknown?: boolean;
  /** The port that leads to another endpoint of the same pods, added if need be. Absent if we may not change it. */
  portTo?(where: Construct, endpoint: ServedEndpoint): { port: number; portName: string };
}

/** What a monitor needs to know of a Service, however it came to be. */
export interface ServiceDescription extends ServiceIdentity {
  readonly endpoint: ServedEndpoint;
  readonly port: number;
  readonly portName: string;
  baseUrl(): string;
}

export function describeService(
  where: IConstruct,
  endpoint: ServedEndpoint,
  service: ServiceIdentity,
): ServiceDescription {
  const { name, port = endpoint.port, portName = endpoint.portName } = service;
  const baseUrl = () => {
    const namespace = needNamespace(where, endpoint.namespace, "a Service's URL names its namespace");
    const [scheme, usualPort] = endpoint.secure ? ['https', 443] : ['http', 80];
    return `${scheme}://${name}.${namespace}.svc${port === usualPort ? '' : `:${port}`}`;
  };
  return extended(service, { endpoint, port, portName, baseUrl });
}

/** The same Service, as it leads to an endpoint on another port of its pods. */
export function leadingTo(where: Construct, service: ServiceDescription, endpoint: ServedEndpoint): ServiceDescription {
  const { port, portName } = service.portTo?.(where, endpoint) ?? endpoint;
  if (!service.portTo) endpoint.certificate?.cover(where, service.name);
  return describeService(where, endpoint, { ...service, port, portName });
}

/** A name and number for the endpoint's port that none of a Service's ports has: its own, if they are free. */
export function freePortFor(endpoint: ServedEndpoint, ports: readonly { name?: string; port: number }[]) {
  let { port } = endpoint;
  while (ports.some((other) => other.port === port)) port = (port % 65535) + 1;
  const isNameTaken = ports.some(({ name }) => name === endpoint.portName);
  return { port, portName: isNameTaken ? `${endpoint.portName}-${port}` : endpoint.portName };
}

export function serviceOf(where: IConstruct, service: IMetricsService): ServiceDescription {
  const description = (service as { _description?: ServiceDescription } | undefined)?._description;
  if (description?.endpoint instanceof ServedEndpoint) return description;
  if (description) throw fromOtherCopy(where, 'service');
  throw misuse(
    where,
    `service is ${show(service)}, which leads to no metrics endpoint; pass a MetricsService, or wrap the Service with MetricsService.adopt`,
  );
}
