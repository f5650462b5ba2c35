/** Labels a Service that someone else wrote, and gives it a port that leads to an endpoint. */

import type { Construct, IConstruct } from 'constructs';
import { exposureOf } from '../../cluster/service-clients';
import { isTcp } from '../../kube/address';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import { type AppObject, findObject } from '../objects/app-object';
import { includeInCheck } from '../objects/emit';
import type { ServiceJson, ServicePortJson } from '../objects/rendered-shapes';
import { misuse } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type MetricsServiceOptions, type NamedPort, portFor, type ServiceDescription } from './service-description';

/** Properties for `MetricsService.adopt`. */
export interface AdoptServiceProps extends MetricsServiceOptions {
  /**
   * The Service: a construct of any cdk8s-plus version, an `ApiObject`, or the `Helm` or `Include` that contains it.
   */
  readonly service: IConstruct;

  /**
   * The name of the Service, if `service` is a `Helm` or `Include` that contains several.
   *
   * @default - the only Service
   */
  readonly serviceName?: string;

  /** The pods that the Service selects. */
  readonly target: IMetricsTarget;
}

export function adoptService(where: Construct, props: AdoptServiceProps): ServiceDescription {
  checkKeys(where, props, ['service', 'serviceName', 'target', 'port', 'portName']);
  const endpoint = endpointOf(where, props?.target);
  const object = findObject(where, 'service', props.service, ['Service'], props.serviceName);
  return adoptForEndpoint(where, object, endpoint, props);
}

function adoptForEndpoint(
  where: Construct,
  object: AppObject,
  endpoint: ServedEndpoint,
  options: Partial<NamedPort>,
): ServiceDescription {
  const json = object.read<ServiceJson>(where);
  const { metadata, spec } = json;
  if (metadata.namespace && metadata.namespace !== endpoint.namespace) {
    throw misuse(
      where,
      `Service ${object.name} is in namespace ${metadata.namespace}, and the pods are not; adopt a Service in the pods' namespace`,
    );
  }
  const wanted = chooseServicePort(where, endpoint, spec?.ports ?? [], options);
  const withPort = (json: ServiceJson) => {
    const obstacle = putPort(json, wanted);
    if (obstacle) throw misuse(where, `Service ${object.name} ${obstacle}`);
  };
  // This throws now on a Service that is exposed already, and at synthesis on one that is patched to be.
  withPort(json);
  object.amend(withPort);

  const { name } = object;
  const labels = { [LABELS.service]: name };
  object.addMetadata('annotations', {
    ...(!metadata.namespace && endpoint.namespace && { [ANNOTATIONS.namespace]: endpoint.namespace }),
    ...(endpoint.pods.isExternal && { [ANNOTATIONS.external]: 'true' }),
    ...endpoint.certificate?.cover(where, name, metadata.annotations ?? {}),
  });
  object.addMetadata('labels', labels);
  includeInCheck(object);
  return {
    endpoint,
    name,
    labels,
    labelOf: (key) => object.getLabel(key),
    port: wanted.port,
    portName: wanted.name,
    isExisting: true,
    object: () => object,
    portTo: (scope, other) => adoptForEndpoint(scope, object, other, {}),
  };
}

/** Names the port, or adds it if the Service lacks it. Returns the reason if that is not safe. */
function putPort(json: ServiceJson, wanted: ServicePortJson): string | undefined {
  const ports = json.spec?.ports ?? [];
  const existing = ports.find((one) => one.port === wanted.port && isTcp(one));
  if (existing) {
    // Endpoints that are written by hand find a Service's port by its name.
    if (!existing.name && !Object.keys(json.spec?.selector ?? {}).length) {
      return 'has no selector, so naming its port would cut it off from its endpoints; name the port in the Service and in its endpoints, or use a new MetricsService';
    }
    existing.name = wanted.name;
    return undefined;
  }
  // Only a plain ClusterIP Service is known to keep a new port inside the cluster.
  const sign = exposureOf(json.spec);
  if (sign)
    return `${sign}, so a port for the metrics could be reached from outside the cluster; use a new MetricsService`;
  json.spec = { ...json.spec, ports: [...ports, { ...wanted }] };
  return undefined;
}

/** The Service's port that leads to the endpoint or led to it before adoption, or else a new port. */
function chooseServicePort(
  where: Construct,
  endpoint: ServedEndpoint,
  ports: ServicePortJson[],
  asked: Partial<NamedPort>,
) {
  const { port, portName } = asked;
  const usual = portFor(where, endpoint, asked);
  const targetPorts = [endpoint.portName, endpoint.port, endpoint.pods.formerPort];
  const leading = ports.filter((one) => isTcp(one) && targetPorts.includes(one.targetPort ?? one.port));
  const candidates = leading.filter((one) => port === undefined || one.port === port);
  const existing = candidates.find(({ name }) => name === portName) ?? candidates[0];
  if (existing?.name && portName !== undefined && portName !== existing.name) {
    throw misuse(
      where,
      `port ${existing.port} is named ${existing.name}, and other objects may refer to that name; remove portName, or set it to ${existing.name}`,
    );
  }
  const name = existing?.name || usual.portName;
  const wanted = { name, port: existing?.port ?? usual.port, targetPort: endpoint.serviceTargetPort };
  const clash = ports.map((other) => other !== existing && clashOf(wanted, other)).find(Boolean);
  if (clash) throw misuse(where, clash);
  return wanted;
}

/** Why a Service cannot have both ports, if it cannot. Every port of a Service with several needs a name of its own. */
function clashOf(wanted: ServicePortJson, other: ServicePortJson): string | undefined {
  if (other.name === wanted.name || (other.port === wanted.port && isTcp(other))) {
    return `the Service's port ${other.port}${other.name ? ` (${other.name})` : ''} leads to ${other.targetPort ?? other.port}, not to the metrics; set another port and portName`;
  }
  if (other.name) return undefined;
  return `the Service's port ${other.port} has no name and does not lead to the metrics, so no port can be added; use a new MetricsService`;
}
