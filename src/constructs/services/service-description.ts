/** What the other constructs know of a Service that leads to a metrics endpoint. */

import { Construct, type IConstruct } from 'constructs';
import type { Labels } from '../../kube/core-shapes';
import { DNS_LABEL, SERVICE_NAME } from '../../kube/names';
import { own } from '../../util/collections';
import type { ReachedService } from '../endpoints/certificate';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import type { AppObject } from '../objects/app-object';
import { checkName, checkPort, misuse, needNamespace, show } from '../props/checks';

/**
 * One or more Services that a monitor can scrape.
 *
 * A construct of your own may implement it. A monitor then finds the Service by its name, beside the target's pods.
 */
export interface IMetricsServiceRef extends IConstruct {
  /** The Service's name. With `fromLabels` that is unknown, and this is the name that the monitor gets. */
  readonly name: string;
  /** The pods behind it. */
  readonly target: IMetricsTarget;
  /** The name of the Service port that leads to their endpoint. */
  readonly portName: string;
}

/** One Service that leads to a metrics endpoint, and whose address is known. */
export interface IMetricsService extends IMetricsServiceRef {
  /** The Service port that leads to the endpoint. */
  readonly port: number;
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

/** A port of a Service. */
export type NamedPort = Required<MetricsServiceOptions>;

/** What a monitor needs to know of a Service, however it came to be. */
export interface ServiceDescription extends ReachedService, NamedPort {
  readonly endpoint: ServedEndpoint;
  /** The labels that a monitor selects it by. */
  readonly labels: Labels;
  /** Any label of the Service, as far as it is known. */
  labelOf(key: string): string | undefined;
  /** Whether someone else deploys it, so that other Services may have those labels too. */
  readonly isExternal?: boolean;
  /** Set where `name` is only a stem, and the labels may select several Services. */
  readonly isNameUnknown?: boolean;
  /** The Service, if it is in the app. */
  object?(): AppObject;
  /** The port that leads to another endpoint of the same pods, added if need be. Absent if we may not change it. */
  portTo?(where: Construct, endpoint: ServedEndpoint): NamedPort;
}

export function serviceOf(where: IConstruct, service: IMetricsServiceRef): ServiceDescription {
  const description = (service as { _description?: ServiceDescription } | undefined)?._description;
  if (description) return description;
  if (Construct.isConstruct(service) && service.target) return externalService(where, service.target, service, {});
  throw misuse(
    where,
    `service is ${show(service)}, which leads to no metrics endpoint; pass a MetricsService, or wrap the Service with MetricsService.adopt`,
  );
}

/** A Service that someone else deploys, and whose name is known. */
export function externalService(
  where: IConstruct,
  target: IMetricsTarget,
  given: MetricsServiceOptions & { readonly name: string },
  labels: Labels,
): ServiceDescription {
  const endpoint = endpointOf(where, target);
  const name = checkName(where, 'name', given.name, SERVICE_NAME);
  endpoint.certificate?.cover(where, name);
  const labelOf = (key: string) => own(labels, key);
  return { endpoint, name, ...portFor(where, endpoint, given), labels, labelOf, isExisting: true, isExternal: true };
}

/** The Service port that the options ask for, which by default is the same as the container's. */
export function portFor(where: IConstruct, endpoint: ServedEndpoint, options: MetricsServiceOptions): NamedPort {
  const { port = endpoint.port, portName = endpoint.portName } = options;
  return { port: checkPort(where, 'port', port), portName: checkName(where, 'portName', portName, DNS_LABEL) };
}

/** The same Service, as it leads to an endpoint on another port of its pods. */
export function leadingTo(where: Construct, service: ServiceDescription, endpoint: ServedEndpoint): ServiceDescription {
  const { port, portName } = service.portTo?.(where, endpoint) ?? endpoint;
  if (!service.portTo) endpoint.certificate?.cover(where, service.name);
  return { ...service, endpoint, port, portName };
}

export function baseUrlOf(where: IConstruct, { endpoint, name, port }: ServiceDescription): string {
  const namespace = needNamespace(where, endpoint.namespace, "a Service's URL names its namespace");
  const [scheme, usualPort] = endpoint.secure ? ['https', 443] : ['http', 80];
  return `${scheme}://${name}.${namespace}.svc${port === usualPort ? '' : `:${port}`}`;
}
