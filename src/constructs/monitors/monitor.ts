import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { Resource } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { podMonitorKind, serviceMonitorKind } from '../../kinds/operator/kinds';
import type { Labels } from '../../kube/core-shapes';
import { DNS_SUBDOMAIN, deriveName } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import type { JobEndpoint } from '../../prometheus/job';
import { matchersFor } from '../../prometheus/promql';
import { extended, gather, unique } from '../../util/collections';
import { endpointOf, type IMetricsTarget, type ServedEndpoint } from '../endpoints/served-endpoint';
import { emit } from '../objects/emit';
import type { ExistingObject } from '../objects/existing-object';
import { checkMetadata } from '../props/checks';
import { collectorsAnnotation, collectorsOf, refuseUnreadKind, selectedLabels } from '../props/collectors';
import { misuse, show } from '../props/misuse';
import { checkKeys } from '../props/option-keys';
import { type IMetricsService, type ServiceDescription, serviceOf } from '../services/service-description';
import { annotate } from './annotating';
import type { Connection } from './connection';
import { checkEndpointOptions, connectionTo, furtherTarget, type MonitorEndpointOptions } from './further-endpoint';
import { jobEndpointOf, jobOf } from './job';
import { MonitorContent } from './monitor-content';
import { grantDiscovery, MonitorToken, SecretGrants } from './monitor-grants';
import { SCRAPE_OPTIONS } from './option-names';
import type { PerEndpointOptions } from './per-endpoint-options';
import type { ScrapeOptions } from './scrape-options';
import { identifyingLabels, needJobs, seriesLabelsOf, upLabelsOf } from './series-labels';

/** What every monitor takes. */
export interface MonitorProps extends ScrapeOptions {
  /**
   * The collectors that should select the monitor. It gets the labels of all.
   *
   * @default - none, so the check cannot tell whether anything scrapes it
   */
  readonly collectors?: Collector[];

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
  readonly bypassed?: ServiceDescription;
  readonly defaultName: string;
  readonly props: MonitorProps;
  /** What a subclass adds to the user's labels and options. */
  readonly labels?: Record<string, string>;
  refine?(endpoint: JobEndpoint): JobEndpoint;
}

/**
 * What asks for a scrape: a ServiceMonitor, a PodMonitor or another stack's kind.
 *
 * Where annotations ask for it, its name, kind and metadata are those of the annotated object.
 */
export abstract class Monitor extends Resource {
  /** The collectors that it was written for. */
  readonly collectors!: Collector[];
  protected readonly apiObject!: ApiObject;

  /** @internal */
  _content!: MonitorContent;
  /**
   * What the API object reads when it renders, so that it can still be changed.
   *
   * @internal
   */
  _spec!: object;
  private token!: MonitorToken;
  private secrets!: SecretGrants;
  private annotated?: ExistingObject;

  protected constructor(scope: Construct, id: string) {
    super(scope, id);
  }

  /** @internal */
  protected _write(request: MonitorRequest): void {
    const { kind, endpoint, service, bypassed, props } = request;
    checkMetadata(this, props.metadata, DNS_SUBDOMAIN);
    const collectors = collectorsOf(this, props.collectors);
    const namespace = endpoint.namespaceOf(this, props.metadata?.namespace);
    const asked = { kind, endpoint, service, bypassed, namespace, collectors, credentials: props.credentials };
    refuseUnreadKind(this, kind, collectors);
    refuseOutOfReach(this, asked);
    Object.assign(this, { collectors });
    const metadata = metadataOf(this, request, asked);
    // The token comes first: the operator rejects a monitor whose token is not filled in yet.
    this.token = new MonitorToken(this, metadata.name);
    const connection = this.token.supply(asked);
    this._content = new MonitorContent(this, jobOf(this, props, connection), connection, request.refine);

    const { job } = this._content;
    const manifest = kind.write(job);
    this._spec = manifest.spec;
    if (kind.storedIn === 'target') {
      const asking = manifest.spec as Labels;
      this.annotated = annotate(this, connection, { asking, notes: metadata.annotations, metadata: props.metadata });
    }
    Object.assign(this, {
      apiObject: this.annotated?.holder ?? emit(this, 'Resource', extended(manifest, { metadata })),
    });
    this.annotateWithStatements();
    this.secrets = new SecretGrants(this, metadata.name);
    this.secrets.cover(job.endpoints[0] as JobEndpoint, connection);
    if (props.grantDiscovery ?? true) grantDiscovery(this, metadata.name, job, connection);
  }

  /** The `job` label that its first endpoint's series get. It throws where only the running cluster could tell. */
  get job(): string {
    const first = upLabelsOf(this).slice(0, 1);
    needJobs(this, this, first);
    return first[0]?.job as string;
  }

  /** PromQL matchers for the series of all its endpoints, with no braces: `job="web-metrics",namespace="shop"`. */
  get seriesSelector(): string {
    const all = seriesLabelsOf(this);
    needJobs(this, this, all);
    return matchersFor(all, identifyingLabels(this));
  }

  /** Scrapes another port or path of the same pods. A Service of the app gets the port if it lacks it. */
  addEndpoint(options: MonitorEndpointOptions): void {
    checkEndpointOptions(this, options);
    this._addTarget(furtherTarget(this, this._content.connections, options), options);
  }

  /**
   * `target` must be on the same pods.
   *
   * @internal
   */
  _addTarget(target: IMetricsTarget, options: PerEndpointOptions): void {
    const { job, connections } = this._content;
    const connection = this.token.supply({
      ...connectionTo(this, connections, endpointOf(this, target)),
      credentials: options.credentials,
    });
    if (this.token.secret) this.apiObject.addDependency(this.token.secret);
    this._content.add(jobEndpointOf(this, options, connection), connection);
    Object.assign(this._spec, connection.kind.write(job).spec);
    this.annotateWithStatements();
    this.secrets.cover(job.endpoints.at(-1) as JobEndpoint, connection);
  }

  private annotateWithStatements(): void {
    const { connections } = this._content;
    const statements = gather(connections, ({ endpoint: { statement } }) => statement && [JSON.stringify(statement)]);
    if (!statements.length) return;
    (this.annotated ?? this.metadata).addAnnotation(ANNOTATIONS.serves, `[${unique(statements).join(',')}]`);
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

function metadataOf(where: Construct, request: MonitorRequest, { namespace, collectors }: Connection) {
  const {
    endpoint,
    service,
    defaultName,
    props: { metadata, acceptUnknown },
  } = request;
  if (acceptUnknown !== undefined && (typeof acceptUnknown !== 'string' || !acceptUnknown.trim())) {
    throw misuse(where, `acceptUnknown is ${show(acceptUnknown)}; give the reason why that is acceptable`);
  }
  const isBeside = namespace === endpoint.namespace;
  return extended(metadata, {
    name: metadata?.name ?? (isBeside ? defaultName : deriveName(`${endpoint.namespace}.${defaultName}`, '')),
    namespace,
    labels: selectedLabels(where, collectors, 'monitorLabels', { ...metadata?.labels, ...request.labels }),
    annotations: {
      ...metadata?.annotations,
      ...(collectors.length && { [ANNOTATIONS.collectors]: collectorsAnnotation(collectors) }),
      ...((service ?? endpoint.pods).isExternal && { [ANNOTATIONS.external]: 'true' }),
      ...(endpoint.pods.isUnplaced && { [ANNOTATIONS.namespace]: endpoint.namespace }),
      ...(acceptUnknown && { [ANNOTATIONS.acceptUnknown]: acceptUnknown }),
    },
  });
}

/** Properties for `ServiceMonitor`. */
export interface ServiceMonitorProps extends MonitorProps {
  /** The Service to scrape. */
  readonly service: IMetricsService;
}

/** Scrapes the pods behind a Service, with the scheme, port, TLS and credentials that their endpoint needs. */
export class ServiceMonitor extends Monitor {
  readonly resourceType = 'servicemonitors';

  constructor(scope: Construct, id: string, props: ServiceMonitorProps) {
    super(scope, id);
    checkKeys(this, props, ['service', 'metadata', ...SCRAPE_OPTIONS]);
    const service = serviceOf(this, props?.service);
    this._write({ kind: serviceMonitorKind, endpoint: service.endpoint, service, defaultName: service.name, props });
  }
}

/** Properties for `PodMonitor`. */
export interface PodMonitorProps extends MonitorProps {
  /** The pods to scrape. */
  readonly target: IMetricsTarget;
}

/** Scrapes pods with no Service. It cannot send the collector's own token, so with token auth it gets a dedicated one. */
export class PodMonitor extends Monitor {
  readonly resourceType = 'podmonitors';

  constructor(scope: Construct, id: string, props: PodMonitorProps) {
    super(scope, id);
    checkKeys(this, props, ['target', 'metadata', ...SCRAPE_OPTIONS]);
    const endpoint = endpointOf(this, props?.target);
    this._write({ kind: podMonitorKind, endpoint, defaultName: deriveName(endpoint.pods.name, '-metrics'), props });
  }
}

/** A monitor of a kind that has no class of its own. */
export class StackMonitor extends Monitor {
  readonly resourceType: string;

  constructor(scope: Construct, id: string, request: MonitorRequest) {
    super(scope, id);
    this._write(request);
    this.resourceType = request.kind.plural;
  }
}

/** A kind that selects pods goes past the Service. */
export function requestFor(
  kind: ScrapeKind,
  endpoint: ServedEndpoint,
  service: ServiceDescription | undefined,
  props: MonitorProps,
): MonitorRequest {
  if (kind.via === 'services' && service) return { kind, endpoint, service, defaultName: service.name, props };
  return { kind, endpoint, bypassed: service, defaultName: deriveName(endpoint.pods.name, '-metrics'), props };
}

/** The construct id of a monitor that is not the first. */
export function furtherMonitorId({ id }: ScrapeKind): string {
  return `Monitor-${id.replace(/\W+/g, '-')}`;
}
