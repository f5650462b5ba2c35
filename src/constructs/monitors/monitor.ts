import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { Resource } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import type { Labels } from '../../kube/core-shapes';
import { DNS_SUBDOMAIN, deriveName } from '../../kube/names';
import { ANNOTATIONS } from '../../kube/own-keys';
import type { JobEndpoint } from '../../prometheus/job';
import { matchersFor } from '../../prometheus/promql';
import { extended, gather, unique } from '../../util/collections';
import type { IMetricsTarget } from '../endpoints/metrics-endpoint';
import { endpointOf, type ServedEndpoint } from '../endpoints/served-endpoint';
import { emit } from '../objects/emit';
import type { ExistingObject } from '../objects/existing-object';
import { checkMetadata } from '../props/checks';
import { collectorsAnnotation, collectorsOf, selectedLabels } from '../props/collectors';
import { misuse, show } from '../props/misuse';
import type { ServiceDescription } from '../services/service-description';
import { annotate } from './annotating';
import type { Connection } from './connection';
import { grantDiscovery } from './discovery-grants';
import { checkEndpointOptions, connectionTo, furtherTarget, type MonitorEndpointOptions } from './further-endpoint';
import { jobEndpointOf, jobOf } from './job';
import { refuseUnreadKind } from './kind-choice';
import { MonitorContent } from './monitor-content';
import { MonitorToken } from './monitor-token';
import type { PerEndpointOptions } from './per-endpoint-options';
import type { ScrapeOptions } from './scrape-options';
import { SecretGrants } from './secret-grants';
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
