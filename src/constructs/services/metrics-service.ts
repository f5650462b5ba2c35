import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { Construct } from 'constructs';
import { DNS_LABEL, SERVICE_NAME } from '../../kube/names';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { extended } from '../../util/collections';
import { defaultServiceName } from '../endpoints/certificate';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import { AppObject } from '../objects/app-object';
import { emit, MetricsResource } from '../objects/emit';
import { checkMetadata, checkName, checkPort, misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type AdoptServiceProps, adoptService } from './service-adoption';
import {
  baseUrlOf,
  describeNamedService,
  type IMetricsService,
  type IMetricsServiceRef,
  LabelledServices,
  type LabelledServicesProps,
  type MetricsServiceAttributes,
  type MetricsServiceOptions,
  type NamedPort,
  podsBehindLabels,
  portFor,
  type ServiceDescription,
} from './service-description';

/** Properties for `MetricsService`. */
export interface MetricsServiceProps extends MetricsServiceOptions {
  /** The pods that serve the metrics. */
  readonly target: IMetricsTarget;

  /**
   * The Service's metadata. The Service does not inherit the workload's labels.
   *
   * @default - named `<workload>-metrics`, in the pods' namespace
   */
  readonly metadata?: ApiObjectMetadata;
}

/** A port of the Service that is not scraped. */
export interface ExtraServicePort {
  /** The Service port's name. */
  readonly name: string;
  /** The Service port. */
  readonly port: number;

  /**
   * The container port.
   *
   * @default - the same as `port`
   */
  readonly targetPort?: number;
}

/**
 * A Service for a metrics endpoint.
 *
 * It has a label that no other Service has, so that its monitor does not also select another Service, such as a
 * webhook's.
 */
export class MetricsService extends MetricsResource implements IMetricsService {
  /**
   * Labels a Service of the app, and finds its port that leads to the endpoint.
   *
   * That port is named if it has no name, and is added if there is none. The selector and each existing `targetPort`
   * never change. Only a ClusterIP Service with no `externalIPs` gets a new port. Any other throws, because the port
   * could expose the metrics outside the cluster.
   */
  static adopt(scope: Construct, id: string, props: AdoptServiceProps): IMetricsService {
    return new ExistingService(scope, id, props?.target, (where) => adoptService(where, props));
  }

  /** Describes a Service that someone else deploys, by its name and labels. The Service is not changed. */
  static fromAttributes(scope: Construct, id: string, attributes: MetricsServiceAttributes): IMetricsService {
    return new ExistingService(scope, id, attributes?.target, (where) => describeNamedService(where, attributes));
  }

  /**
   * Describes Services that someone else deploys, by their labels. By default they serve plain HTTP.
   *
   * The result has no `port` or URLs. The check reports its scrapes as `unknown`, and prints them unless the monitor
   * has `acceptUnknown`.
   */
  static fromLabels(scope: Construct, id: string, props: LabelledServicesProps): IMetricsServiceRef {
    return new LabelledServices(scope, id, props, (where) => podsBehindLabels(where, props));
  }

  readonly resourceType = 'services';
  readonly target: IMetricsTarget;
  readonly port: number;
  readonly portName: string;
  protected readonly apiObject: ApiObject;

  /** @internal */
  readonly _description: ServiceDescription;
  private readonly ports: { name: string; port: number; targetPort: string | number }[];

  constructor(scope: Construct, id: string, props: MetricsServiceProps) {
    super(scope, id);
    checkKeys(this, props, ['target', 'metadata', 'port', 'portName']);
    const endpoint = endpointOf(this, props?.target);
    const { target, metadata } = props;
    const { port, portName } = portFor(this, endpoint, props);
    checkMetadata(this, metadata, SERVICE_NAME);
    const namespace = endpoint.namespaceBeside(this, 'Service', metadata);
    const name = metadata?.name ?? defaultServiceName(endpoint.pods.name);
    const labels = { [LABELS.service]: name };
    this._description = {
      endpoint,
      name,
      labels,
      labelOf: (key) => this.metadata.getLabel(key),
      port,
      portName,
      isExisting: false,
      object: () => AppObject.of(this.apiObject),
      portTo: (where, other) => this.portTo(where, other),
    };
    this.target = target;
    this.port = port;
    this.portName = portName;
    this.ports = [{ name: portName, port, targetPort: endpoint.serviceTargetPort }];

    const annotations = {
      ...metadata?.annotations,
      ...(endpoint.pods.isExternal && { [ANNOTATIONS.external]: 'true' }),
      ...endpoint.certificate?.cover(this, name, metadata?.annotations ?? {}),
    };
    this.apiObject = emit(this, 'Resource', {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: extended(metadata, { name, namespace, annotations, labels: { ...metadata?.labels, ...labels } }),
      spec: { selector: endpoint.selectorFor(this), ports: this.ports },
    });
  }

  get baseUrl(): string {
    return baseUrlOf(this, this._description);
  }

  get metricsUrl(): string {
    return this.baseUrl + this.target.metrics.path;
  }

  /** Adds a port for the pods' other traffic. No monitor scrapes it. */
  addPort(options: ExtraServicePort): void {
    checkKeys(this, options, ['name', 'port', 'targetPort'], 'addPort');
    const { name, port, targetPort = port } = options;
    checkName(this, 'port name', name, DNS_LABEL);
    checkPort(this, 'port', port);
    checkPort(this, 'targetPort', targetPort);
    const taken = this.ports.find((other) => other.name === name || other.port === port);
    if (taken)
      throw misuse(this, `the Service already has port ${taken.port} (${taken.name}); use another number and name`);
    this.ports.push({ name, port, targetPort });
  }

  private portTo(where: Construct, endpoint: ServedEndpoint): NamedPort {
    const annotations = endpoint.certificate?.cover(where, this.name, this.metadata.toJson().annotations ?? {});
    for (const [key, value] of Object.entries(annotations ?? {})) this.metadata.addAnnotation(key, value);
    const { serviceTargetPort: targetPort, pods } = endpoint;
    const targetPorts = pods.isPortUnknown ? [targetPort] : [targetPort, endpoint.port];
    const existing = this.ports.find((one) => targetPorts.includes(one.targetPort));
    if (existing) return { port: existing.port, portName: existing.name };
    let { port, portName } = endpoint;
    while (this.ports.some((other) => other.port === port)) port = (port % 65535) + 1;
    if (this.ports.some(({ name }) => name === portName)) portName = `${portName}-${port}`;
    this.ports.push({ name: portName, port, targetPort });
    return { port, portName };
  }
}

/** A Service that this library did not write. */
class ExistingService extends Construct implements IMetricsService {
  readonly name: string;
  readonly port: number;
  readonly portName: string;
  readonly _description: ServiceDescription;

  constructor(
    scope: Construct,
    id: string,
    readonly target: IMetricsTarget,
    describe: (where: Construct) => ServiceDescription,
  ) {
    super(scope, id);
    this._description = describe(this);
    this.name = this._description.name;
    this.port = this._description.port;
    this.portName = this._description.portName;
  }

  get baseUrl(): string {
    return baseUrlOf(this, this._description);
  }

  get metricsUrl(): string {
    return this.baseUrl + this.target.metrics.path;
  }
}
