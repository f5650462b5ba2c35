import { type ApiObject, type ApiObjectMetadata, Lazy } from 'cdk8s';
import { Resource } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import type { Collector } from '../../collectors/collector';
import { DNS_SUBDOMAIN } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import type { Endpoint as EndpointSpec, MonitorSpec, Relabeling } from '../../prometheus/operator/shapes';
import { escapeRegex } from '../../prometheus/regex';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { deriveName } from '../objects/derived-names';
import { emit } from '../objects/emit';
import { checkMetadata } from '../props/checks';
import { collectorsOf, selectedLabels } from '../props/collectors';
import { misuse } from '../props/misuse';
import type { ServiceDescription } from '../services/service-description';
import { authOf, type Connection, tlsOf } from './connection';
import { grantDiscovery } from './discovery-grants';
import { endpointFields, specFields } from './options';
import type { ScrapeOptions } from './scrape-options';
import { validate } from './validation';

/** What every monitor takes. */
export interface MonitorProps extends ScrapeOptions {
  /**
   * The monitor's metadata. It may be in another namespace than its target.
   *
   * @default - beside the target, named as the Service, or `<workload>-metrics` with none
   */
  readonly metadata?: ApiObjectMetadata;
}

/** @internal */
export interface MonitorSource {
  readonly endpoint: ServedEndpoint;
  /** Absent for a PodMonitor. */
  readonly service?: ServiceDescription;
  readonly defaultName: string;
  readonly props: MonitorProps;
  /** What a kind of monitor adds to the user's options. */
  readonly labels?: Record<string, string>;
  refine?(endpoint: EndpointSpec): void;
}

/** @internal */
export interface MonitorFacts extends Connection {
  readonly service?: ServiceDescription;
  readonly spec: MonitorSpec;
  readonly endpointSpec: EndpointSpec;
}

/** A ServiceMonitor or PodMonitor. */
export abstract class Monitor extends Resource {
  /** The collectors that it was written for. */
  readonly collectors: Collector[];
  protected readonly apiObject: ApiObject;

  /** @internal */
  readonly _facts: MonitorFacts;

  /** @internal */
  protected constructor(scope: Construct, id: string, describe: (where: Construct) => MonitorSource) {
    super(scope, id);
    const source = describe(this);
    const { endpoint, service, defaultName, props } = source;
    const { metadata, credentials } = props;
    checkMetadata(this, metadata, DNS_SUBDOMAIN);
    this.collectors = collectorsOf(this, props.collectors);
    const kind = service ? 'ServiceMonitor' : 'PodMonitor';
    const namespace = endpoint.namespaceOf(this, metadata?.namespace);
    const connection = { kind, endpoint, service, namespace, collectors: this.collectors, credentials } as const;
    const isAway = namespace !== endpoint.namespace;
    if (isAway) this.refuseShortSighted(connection);

    const endpointSpec = this.endpointSpecOf(source, connection);
    const spec: MonitorSpec = {
      ...specFields(this, props, connection),
      selector: { matchLabels: { ...(service?.labels ?? endpoint.podLabels) } },
      ...(isAway && { namespaceSelector: { matchNames: [endpoint.namespace as string] } }),
      [service ? 'endpoints' : 'podMetricsEndpoints']: [endpointSpec],
    };
    validate(this, spec, endpointSpec, connection);
    source.refine?.(endpointSpec);
    if (service?.isExternal) endpointSpec.relabelings = [only(service), ...(endpointSpec.relabelings ?? [])];
    const { certificate } = endpoint;
    if (certificate && endpointSpec.tlsConfig) {
      endpointSpec.tlsConfig.serverName = Lazy.any({ produce: () => certificate.serverName(this, service) });
    }

    const name = metadata?.name ?? (isAway ? deriveName(`${endpoint.namespace}.${defaultName}`, '') : defaultName);
    const labels = selectedLabels(this, this.collectors, 'monitorLabels', { ...metadata?.labels, ...source.labels });
    const descriptors = this.collectors.map(({ _descriptor }) => _descriptor);
    const annotations = {
      ...metadata?.annotations,
      ...(descriptors.length && { [ANNOTATIONS.collectors]: JSON.stringify(descriptors) }),
      ...((service ? service.isExternal : endpoint.facts.isExternal) && { [ANNOTATIONS.external]: 'true' }),
    };
    this.apiObject = emit(this, 'Resource', {
      apiVersion: 'monitoring.coreos.com/v1',
      kind,
      spec,
      metadata: { ...metadata, name, namespace, labels, annotations },
    });
    this._facts = { ...connection, spec, endpointSpec };
    if (props.grantDiscovery ?? true) grantDiscovery(this, name, connection, props);
  }

  private endpointSpecOf({ endpoint, service, props }: MonitorSource, connection: Connection): EndpointSpec {
    const port = service?.portName ?? endpoint.facts.targetPort;
    const tlsConfig = tlsOf(this, connection);
    return {
      ...(typeof port === 'string' ? { port } : { portNumber: port }),
      path: endpoint.path,
      scheme: endpoint.secure ? 'https' : 'http',
      ...authOf(this, connection),
      ...(tlsConfig && { tlsConfig }),
      ...(endpoint.exportsNamespace && { honorLabels: true }),
      ...endpointFields(this, props, connection),
    };
  }

  private refuseShortSighted({ endpoint, namespace, collectors }: Connection): void {
    const found = collectors.find(({ _profile }) => _profile.spec.ignoreNamespaceSelectors);
    if (!found) return;
    throw misuse(
      this,
      `${found.id} looks for targets in the monitor's namespace ${namespace} alone, and this one is in ${endpoint.namespace}; remove the monitor's namespace`,
    );
  }
}

/** Someone else's Service may share its labels and port name with another, as a webhook's often does. */
function only({ name }: ServiceDescription): Relabeling {
  return { action: 'keep', sourceLabels: ['__meta_kubernetes_service_name'], regex: escapeRegex(name) };
}
