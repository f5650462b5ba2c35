/** What the other constructs know of a Service, and how a Service that someone else deploys is described to them. */

import { Construct, type IConstruct } from 'constructs';
import type { Labels } from '../../kube/core-shapes';
import { DNS_LABEL, SERVICE_NAME } from '../../kube/names';
import { own } from '../../util/collections';
import { defaultServiceName, type ReachedService } from '../endpoints/certificate';
import { type MetricsAuth, type ServingOptions, settingsBehindService } from '../endpoints/endpoint-options';
import { type ExternalPods, podsNamedBy } from '../endpoints/endpoint-pods';
import type { MetricsTls } from '../endpoints/metrics-tls';
import { endpointOf, externalEndpoint, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import type { AppObject } from '../objects/app-object';
import { checkLabels, checkName, checkPort, misuse, needNamespace, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { MetricsTarget } from '../workloads/metrics-target';

/**
 * One or more Services that a monitor can scrape.
 *
 * Your own construct may implement this. A monitor then selects every Service in the pods' namespace, and drops all but
 * the one with this name.
 */
export interface IMetricsServiceRef extends IConstruct {
  /**
   * The Service's name. With `fromLabels` the Services' names are unknown, and this is the name that the monitor gets.
   */
  readonly name: string;
  /** The pods behind the Service. */
  readonly target: IMetricsTarget;
  /** The name of the Service port that leads to the metrics endpoint. */
  readonly portName: string;
}

/** One Service that leads to a metrics endpoint, and whose address is known. */
export interface IMetricsService extends IMetricsServiceRef {
  /** The Service port that leads to the endpoint. */
  readonly port: number;
  /** The Service's URL, such as `https://name.namespace.svc:8443`. Port 80 for HTTP and 443 for HTTPS are left out. */
  readonly baseUrl: string;
  /** The URL of the metrics, which is `baseUrl` followed by the metrics path. */
  readonly metricsUrl: string;
}

/** Options for a metrics Service. */
export interface MetricsServiceOptions {
  /**
   * The Service port.
   *
   * @default - the container port; an adopted Service keeps its existing port
   */
  readonly port?: number;

  /**
   * The Service port's name.
   *
   * @default - the container port's name; an adopted Service keeps its existing name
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
  /** The value of one of the Service's labels, if it is known. */
  labelOf(key: string): string | undefined;
  /** Whether someone else deploys it, so that other Services may have those labels too. */
  readonly isExternal?: boolean;
  /** Set where `name` is only a stem, and the labels may select several Services. */
  readonly isNameUnknown?: boolean;
  /** The Service, if it is in the app. */
  object?(): AppObject;
  /** Finds or adds the port that leads to another endpoint of the same pods. A Service that we may not change lacks this. */
  portTo?(where: Construct, endpoint: ServedEndpoint): NamedPort;
}

export function serviceOf(where: IConstruct, service: IMetricsServiceRef): ServiceDescription {
  const description = (service as { _description?: ServiceDescription } | undefined)?._description;
  if (description) return description;
  if (Construct.isConstruct(service) && service.target) return externalService(where, service, {});
  throw misuse(
    where,
    `service is ${show(service)}, which leads to no metrics endpoint; pass a MetricsService, or wrap the Service with MetricsService.adopt`,
  );
}

/** A Service that someone else deploys, and whose name is known. */
function externalService(where: IConstruct, given: Omit<MetricsServiceAttributes, 'labels'>, labels: Labels) {
  const endpoint = endpointOf(where, given?.target);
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
export function withEndpoint(
  where: Construct,
  service: ServiceDescription,
  endpoint: ServedEndpoint,
): ServiceDescription {
  const { port, portName } = service.portTo?.(where, endpoint) ?? endpoint;
  if (!service.portTo) endpoint.certificate?.cover(where, service.name);
  return { ...service, endpoint, port, portName };
}

export function baseUrlOf(where: IConstruct, { endpoint, name, port }: ServiceDescription): string {
  const namespace = needNamespace(where, endpoint.namespace, "the Service's URL includes a namespace");
  const [scheme, usualPort] = endpoint.secure ? ['https', 443] : ['http', 80];
  return `${scheme}://${name}.${namespace}.svc${port === usualPort ? '' : `:${port}`}`;
}

/** A Service that someone else deploys. It must be in the pods' namespace. */
export interface MetricsServiceAttributes extends MetricsServiceOptions {
  /** The Service's name. */
  readonly name: string;
  /** Labels that the Service has. A monitor selects by them, and then drops any other Service that has them too. */
  readonly labels: Record<string, string>;
  /** The pods that the Service selects. */
  readonly target: IMetricsTarget;
}

export function describeNamedService(where: Construct, attributes: MetricsServiceAttributes): ServiceDescription {
  checkKeys(where, attributes, ['name', 'labels', 'target', 'port', 'portName']);
  const service = externalService(where, attributes, { ...attributes?.labels });
  checkLabels(where, 'label', attributes.labels);
  if (Object.keys(service.labels).length) return service;
  throw misuse(where, 'labels is empty; pass the labels that the Service has');
}

/** Properties for `MetricsService.fromLabels`. */
export interface LabelledServicesProps {
  /** The labels that select the Services. Every Service that has these labels and the port is scraped. */
  readonly labels: Record<string, string>;
  /** The name of the Services' port. */
  readonly portName: string;

  /**
   * The Services' namespace.
   *
   * @default - the chart's namespace
   */
  readonly namespace?: string;

  /**
   * The start of the names of the objects that are made for these Services, such as `<name>-metrics`.
   *
   * @default - the value of the label `app.kubernetes.io/name`, or else the values of all the labels, joined by `-`
   */
  readonly name?: string;

  /**
   * The URL path.
   *
   * @default '/metrics'
   */
  readonly path?: string;

  /**
   * Whether the pods serve HTTPS.
   *
   * @default - true with `tls`, with token auth, or for a port named `https`
   */
  readonly secure?: boolean;

  /**
   * Whether the pods have Kubernetes review a token.
   *
   * @default MetricsAuth.NONE
   */
  readonly auth?: MetricsAuth;

  /**
   * Where the pods' certificate comes from. Verified TLS needs a `serverName`.
   *
   * @default MetricsTls.unverified()
   */
  readonly tls?: MetricsTls;
}

/** Services that are known by a selector alone. */
export class LabelledServices extends Construct implements IMetricsServiceRef {
  readonly name: string;
  readonly target: IMetricsTarget;
  readonly portName: string;
  readonly _description: ServiceDescription;

  constructor(scope: Construct, id: string, options: ServingOptions, podsOf: (where: Construct) => ExternalPods) {
    super(scope, id);
    const pods = podsOf(this);
    const settings = settingsBehindService(this, options, true);
    this.target = MetricsTarget._create(this, 'Target', (target) => externalEndpoint(target, settings, pods, options));
    this.name = defaultServiceName(pods.name);
    this.portName = settings.portName;
    const labels = pods.selection?.selector.matchLabels ?? {};
    this._description = { ...externalService(this, this, labels), isNameUnknown: true };
  }
}

export function podsBehindLabels(where: Construct, props: LabelledServicesProps): ExternalPods {
  checkKeys(where, props, ['labels', 'portName', 'namespace', 'name', 'path', 'secure', 'auth', 'tls']);
  checkLabels(where, 'label', props?.labels);
  const matchLabels = { ...props?.labels };
  if (!Object.keys(matchLabels).length) {
    throw misuse(where, 'labels is empty, which selects every Service; pass the labels of the Services to scrape');
  }
  return { ...podsNamedBy(where, matchLabels, props), selection: { via: 'services', selector: { matchLabels } } };
}
