import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { Resource } from 'cdk8s-plus-28';
import { Construct, type IConstruct } from 'constructs';
import { DNS_LABEL, SERVICE_NAME } from '../../kube/names';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { extended } from '../../util/collections';
import { defaultServiceName } from '../endpoints/certificate';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import { emit } from '../objects/emit';
import { PlainObject } from '../objects/existing-object';
import { checkLabels, checkMetadata, checkName, checkPort } from '../props/checks';
import { misuse } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { LabelledServices, type LabelledServicesProps } from './labelled-services';
import { type AdoptServiceProps, adoptService } from './service-adoption';
import {
  describeService,
  freePortFor,
  type IMetricsService,
  type MetricsServiceOptions,
  type ServiceDescription,
} from './service-description';

/** Properties for `MetricsService`. */
export interface MetricsServiceProps extends MetricsServiceOptions {
  /** The pods that serve the metrics. */
  readonly target: IMetricsTarget;

  /**
   * The Service's metadata.
   *
   * @default - named `<workload>-metrics`, beside the pods
   */
  readonly metadata?: ApiObjectMetadata;
}

/** A Service that someone else deploys, beside its pods. */
export interface MetricsServiceAttributes extends MetricsServiceOptions {
  /** The Service's name. */
  readonly name: string;
  /** Labels that it has. A monitor selects by them, and then drops any other Service that shares them. */
  readonly labels: Record<string, string>;
  /** The pods that it selects. */
  readonly target: IMetricsTarget;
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

/** A Service for a metrics endpoint, with a label that no other Service has. */
export class MetricsService extends Resource implements IMetricsService {
  /** Labels an existing Service, and names its port to the endpoint or adds one. Its selector and targets stay as they are. */
  static adopt(scope: Construct, id: string, props: AdoptServiceProps): IMetricsService {
    return new ExistingService(scope, id, props?.target, (where) => adoptService(where, withValidPort(where, props)));
  }

  /** Describes a Service that someone else deploys, and leaves it untouched. */
  static fromAttributes(scope: Construct, id: string, attributes: MetricsServiceAttributes): IMetricsService {
    return new ExistingService(scope, id, attributes?.target, (where) => {
      checkKeys(where, attributes, ['name', 'labels', 'target', 'port', 'portName']);
      const { target, name, labels = {}, port, portName } = withValidPort(where, attributes);
      const endpoint = endpointOf(where, target);
      checkName(where, 'name', name, SERVICE_NAME);
      checkLabels(where, 'label', labels);
      if (!Object.keys(labels ?? {}).length) {
        throw misuse(where, 'labels is empty; pass the labels that the Service has');
      }
      endpoint.certificate?.cover(where, name);
      return describeService(where, endpoint, {
        name,
        labels,
        labelOf: (key) => labels[key],
        port,
        portName,
        isExisting: true,
        isExternal: true,
      });
    });
  }

  /** Describes Services that someone else deploys by their labels alone. By default they serve plain HTTP. */
  static fromLabels(scope: Construct, id: string, props: LabelledServicesProps): IMetricsService {
    return new LabelledServices(scope, id, props);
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
    const { target, metadata, port, portName } = withValidPort(this, props);
    const endpoint = endpointOf(this, target);
    checkMetadata(this, metadata, SERVICE_NAME);
    const namespace = endpoint.namespaceBeside(this, 'Service', metadata);
    const name = metadata?.name ?? defaultServiceName(endpoint.pods.name);
    const labels = { [LABELS.service]: name };
    this._description = describeService(this, endpoint, {
      name,
      labels,
      labelOf: (key) => this.metadata.getLabel(key),
      port,
      portName,
      isExisting: false,
      object: () => new PlainObject(this.apiObject),
      portTo: (where, other) => this.portTo(where, other),
    });
    this.target = target;
    this.port = this._description.port;
    this.portName = this._description.portName;
    this.ports = [{ name: this.portName, port: this.port, targetPort: endpoint.serviceTargetPort }];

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
    return this._description.baseUrl();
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
    if (taken) throw misuse(this, `it already has port ${taken.port} (${taken.name}); use another number and name`);
    this.ports.push({ name, port, targetPort });
  }

  private portTo(where: Construct, endpoint: ServedEndpoint): { port: number; portName: string } {
    const annotations = endpoint.certificate?.cover(where, this.name, this.metadata.toJson().annotations ?? {});
    for (const [key, value] of Object.entries(annotations ?? {})) this.metadata.addAnnotation(key, value);
    const { serviceTargetPort: targetPort, pods } = endpoint;
    const ends = pods.isPortUnknown ? [targetPort] : [targetPort, endpoint.port];
    const existing = this.ports.find((one) => ends.includes(one.targetPort));
    if (existing) return { port: existing.port, portName: existing.name };
    const { port, portName } = freePortFor(endpoint, this.ports);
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
    return this._description.baseUrl();
  }

  get metricsUrl(): string {
    return this.baseUrl + this.target.metrics.path;
  }
}

function withValidPort<T extends MetricsServiceOptions>(where: IConstruct, props: T): T {
  if (props?.port !== undefined) checkPort(where, 'port', props.port);
  if (props?.portName !== undefined) checkName(where, 'portName', props.portName, DNS_LABEL);
  return props ?? ({} as T);
}
