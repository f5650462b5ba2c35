import { type ApiObject, type ApiObjectMetadata, Lazy } from 'cdk8s';
import { Resource } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import type { Collector } from '../../collectors/collector';
import { profileOfCollector } from '../../collectors/collector';
import type { ScrapeKind } from '../../kinds/kind';
import { DNS_SUBDOMAIN } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import type { JobEndpoint, ScrapeJob } from '../../prometheus/job';
import { escapeRegex } from '../../prometheus/regex';
import type { RelabelRule } from '../../prometheus/relabel';
import { extended } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { deriveName } from '../objects/derived-names';
import { emit } from '../objects/emit';
import { checkMetadata } from '../props/checks';
import { collectorsOf, selectedLabels } from '../props/collectors';
import { misuse } from '../props/misuse';
import type { ServiceDescription } from '../services/service-description';
import type { Connection } from './connection';
import { grantDiscovery } from './discovery-grants';
import { jobOf } from './job';
import { refuseFaulty } from './refusals';
import type { ScrapeOptions } from './scrape-options';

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
export interface MonitorRequest {
  readonly kind: ScrapeKind;
  readonly endpoint: ServedEndpoint;
  /** Absent for a kind that selects pods. */
  readonly service?: ServiceDescription;
  readonly defaultName: string;
  readonly props: MonitorProps;
  /** What a subclass adds to the user's labels and options. */
  readonly labels?: Record<string, string>;
  refine?(endpoint: JobEndpoint): JobEndpoint;
}

/** A ServiceMonitor or PodMonitor. */
export abstract class Monitor extends Resource {
  /** The collectors that it was written for. */
  readonly collectors: Collector[];
  protected readonly apiObject: ApiObject;

  /** @internal */
  readonly _connection: Connection;
  /** @internal */
  readonly _job: ScrapeJob;

  /** @internal */
  protected constructor(scope: Construct, id: string, describe: (where: Construct) => MonitorRequest) {
    super(scope, id);
    const request = describe(this);
    const { kind, endpoint, service, props } = request;
    checkMetadata(this, props.metadata, DNS_SUBDOMAIN);
    this.collectors = collectorsOf(this, props.collectors);
    const namespace = endpoint.namespaceOf(this, props.metadata?.namespace);
    const connection = {
      kind,
      endpoint,
      service,
      namespace,
      collectors: this.collectors,
      credentials: props.credentials,
    };
    refuseOutOfReach(this, connection);

    // The job is judged before our own rules are added, so that an error counts the user's rules alone.
    const asked = jobOf(this, props, connection);
    refuseFaulty(this, asked, connection);
    this._connection = connection;
    this._job = { ...asked, endpoints: asked.endpoints.map((one) => finished(this, one, request)) };

    const metadata = metadataOf(this, request, connection);
    this.apiObject = emit(this, 'Resource', extended(kind.write(this._job), { metadata }));
    if (props.grantDiscovery ?? true) grantDiscovery(this, metadata.name, this._job, connection);
  }
}

function refuseOutOfReach(where: Construct, { endpoint, namespace, collectors }: Connection): void {
  if (namespace === endpoint.namespace) return;
  const found = collectors.map(profileOfCollector).find(({ settings }) => settings.staysInNamespace);
  if (!found) return;
  throw misuse(
    where,
    `${found.id} looks for targets in the monitor's namespace ${namespace} alone, and this one is in ${endpoint.namespace}; remove the monitor's namespace`,
  );
}

function finished(where: Construct, asked: JobEndpoint, { endpoint, service, refine }: MonitorRequest): JobEndpoint {
  const refined = refine?.(asked) ?? asked;
  const { targetRules, tls } = refined;
  const { certificate } = endpoint;
  return {
    ...refined,
    targetRules: service?.isExternal ? [keepOnlyService(service), ...(targetRules ?? [])] : targetRules,
    // The name in the certificate may change until synthesis.
    tls: certificate
      ? { ...tls, serverName: Lazy.any({ produce: () => certificate.serverName(where, service) }) }
      : tls,
  };
}

/** Someone else's Service may share its labels and port name with another, as a webhook's often does. */
function keepOnlyService({ name }: ServiceDescription): RelabelRule {
  return { action: 'keep', sourceLabels: ['__meta_kubernetes_service_name'], regex: escapeRegex(name) };
}

function metadataOf(where: Construct, request: MonitorRequest, { namespace, collectors }: Connection) {
  const {
    endpoint,
    service,
    defaultName,
    props: { metadata },
  } = request;
  const isBeside = namespace === endpoint.namespace;
  const descriptors = collectors.map(({ _descriptor }) => _descriptor);
  return extended(metadata, {
    name: metadata?.name ?? (isBeside ? defaultName : deriveName(`${endpoint.namespace}.${defaultName}`, '')),
    namespace,
    labels: selectedLabels(where, collectors, 'monitorLabels', { ...metadata?.labels, ...request.labels }),
    annotations: {
      ...metadata?.annotations,
      ...(descriptors.length && { [ANNOTATIONS.collectors]: JSON.stringify(descriptors) }),
      ...((service ?? endpoint.pods).isExternal && { [ANNOTATIONS.external]: 'true' }),
    },
  });
}
