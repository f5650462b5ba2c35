/** Wires a Service that someone else wrote. */

import type { Construct, IConstruct } from 'constructs';
import { isTcp } from '../../kube/address';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import { includeInCheck } from '../objects/emit';
import { type ExistingObject, findObject } from '../objects/existing-object';
import type { ServiceJson, ServicePortJson } from '../objects/rendered-shapes';
import { misuse } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { describeService, type MetricsServiceOptions, type ServiceDescription } from './service-description';

/** Properties for `MetricsService.adopt`. */
export interface AdoptServiceProps extends MetricsServiceOptions {
  /** A Service: of any cdk8s-plus version, an `ApiObject`, or a `Helm` or `Include`. */
  readonly service: IConstruct;

  /**
   * Which Service, if a `Helm` or `Include` holds several.
   *
   * @default - the only one
   */
  readonly serviceName?: string;

  /** The pods that it selects. */
  readonly target: IMetricsTarget;
}

export function adoptService(where: Construct, props: AdoptServiceProps): ServiceDescription {
  checkKeys(where, props, ['service', 'serviceName', 'target', 'port', 'portName']);
  const endpoint = endpointOf(where, props.target);
  const object = findObject(where, props.service, { prop: 'service', kinds: ['Service'], name: props.serviceName });
  return leadTo(where, object, endpoint, props);
}

function leadTo(
  where: Construct,
  object: ExistingObject,
  endpoint: ServedEndpoint,
  options: MetricsServiceOptions,
): ServiceDescription {
  const json = object.read<ServiceJson>(where);
  const { metadata, spec } = json;
  if (metadata.namespace && metadata.namespace !== endpoint.namespace) {
    throw misuse(
      where,
      `Service ${object.name} is in namespace ${metadata.namespace}, away from the pods; adopt the Service beside them`,
    );
  }
  const wanted = metricsPortOf(where, endpoint, spec?.ports ?? [], options);
  const withPort = (json: ServiceJson) => {
    const ports = json.spec?.ports ?? [];
    const existing = ports.find((one) => one.port === wanted.port && isTcp(one));
    if (existing) {
      if (!existing.name && !Object.keys(json.spec?.selector ?? {}).length) throw unnamedByEndpoints(where, object);
      existing.name = wanted.name;
    } else {
      refuseExposure(where, object, json);
      json.spec = { ...json.spec, ports: [...ports, { ...wanted }] };
    }
  };
  // This throws now on a Service that is exposed already, and at synthesis on one that is patched to be.
  withPort(json);
  object.amend(withPort);

  const { name } = object;
  const annotations = {
    ...(!metadata.namespace && endpoint.namespace && { [ANNOTATIONS.namespace]: endpoint.namespace }),
    ...(endpoint.pods.isExternal && { [ANNOTATIONS.external]: 'true' }),
    ...endpoint.certificate?.cover(where, name, metadata.annotations ?? {}),
  };
  for (const [key, value] of Object.entries(annotations)) object.addAnnotation(key, value);
  object.addLabel(LABELS.service, name);
  includeInCheck(object.holder);
  const labels = { [LABELS.service]: name };
  return describeService(where, endpoint, {
    name,
    labels,
    labelOf: (key) => object.getLabel(key),
    port: wanted.port,
    portName: wanted.name,
    isExisting: true,
    object: () => object,
    portTo: (scope, other) => leadTo(scope, object, other, {}),
  });
}

/** Endpoints that are written by hand find a Service's port by its name. */
function unnamedByEndpoints(where: Construct, { name }: ExistingObject): Error {
  return misuse(
    where,
    `Service ${name} has no selector, so a name for its port would cut it off from its endpoints; name the port in both, or use a new MetricsService`,
  );
}

/** Only a plain ClusterIP Service is known to keep a new port inside the cluster. */
function refuseExposure(where: Construct, { name }: ExistingObject, { spec }: ServiceJson): void {
  const type = spec?.type || 'ClusterIP';
  if (type === 'ClusterIP' && !spec?.externalIPs?.length) return;
  const sign = type === 'ClusterIP' ? 'has externalIPs' : `is of type ${type}`;
  throw misuse(
    where,
    `Service ${name} ${sign}, so a port for the metrics could be reached from outside the cluster; use a new MetricsService`,
  );
}

/** The port that leads to the endpoint, or else a new one. One that a move leaves behind is refused at synthesis. */
function metricsPortOf(
  where: Construct,
  endpoint: ServedEndpoint,
  ports: ServicePortJson[],
  { port, portName }: MetricsServiceOptions,
) {
  const ends = [endpoint.portName, endpoint.port, endpoint.pods.formerPort];
  const leading = ports.filter((one) => isTcp(one) && ends.includes(one.targetPort ?? one.port));
  const candidates = leading.filter((one) => port === undefined || one.port === port);
  const existing = candidates.find(({ name }) => name === portName) ?? candidates[0];
  if (existing?.name && portName !== undefined && portName !== existing.name) {
    throw misuse(
      where,
      `port ${existing.port} is named ${existing.name}, which others may refer to; remove portName, or set it to ${existing.name}`,
    );
  }
  const wanted = {
    name: existing?.name || (portName ?? endpoint.portName),
    port: existing?.port ?? port ?? endpoint.port,
    targetPort: endpoint.serviceTargetPort,
  };
  for (const other of ports) if (other !== existing) refuseClash(where, wanted, other);
  return wanted;
}

/** Throws if the Service cannot have both ports. Every port of a Service with several needs a name of its own. */
function refuseClash(where: Construct, wanted: ServicePortJson, other: ServicePortJson): void {
  if (other.name === wanted.name || (other.port === wanted.port && isTcp(other))) {
    throw misuse(
      where,
      `the Service's port ${other.port}${other.name ? ` (${other.name})` : ''} leads to ${other.targetPort ?? other.port}, not to the metrics; set another port and portName`,
    );
  }
  if (!other.name) {
    throw misuse(
      where,
      `the Service's port ${other.port} has no name and does not lead to the metrics, so no port can be added; use a new MetricsService`,
    );
  }
}
