/** Builds a monitor's job endpoint by endpoint, and writes it as an object, or as annotations on its Service or pods. */

import { Lazy } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { type Collector, profileOfCollector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import type { Labels } from '../../kube/core-shapes';
import { DNS_SUBDOMAIN, deriveName } from '../../kube/names';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { type JobEndpoint, portAskedFor, type ScrapeJob } from '../../prometheus/job';
import { escapeRegex } from '../../prometheus/regex';
import type { RelabelRule } from '../../prometheus/relabel';
import { extended, gather, own, unique } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { AppObject, addToMetadata } from '../objects/app-object';
import { emit, includeInCheck } from '../objects/emit';
import type { WorkloadJson } from '../objects/rendered-shapes';
import { checkMetadata, misuse, show } from '../props/checks';
import { collectorsAnnotation, collectorsOf, refuseUnreadKind, selectedLabels } from '../props/collectors';
import { leadingTo, type ServiceDescription } from '../services/service-description';
import type { Connection } from './connection';
import { jobEndpointOf, jobOf } from './job';
import { grantDiscovery, MonitorToken, SecretGrants } from './monitor-grants';
import type { PerEndpointOptions } from './per-endpoint-options';
import { refuseFaulty } from './refusals';
import type { MonitorProps } from './scrape-options';

export interface MonitorRequest {
  readonly kind: ScrapeKind;
  readonly endpoint: ServedEndpoint;
  /** The Service that leads to the endpoint. A kind that selects pods goes past it. */
  readonly service?: ServiceDescription;
  readonly props: MonitorProps;
  /** Set for a tenant's monitor, which has a name, a label and rules of its own. */
  readonly tenant?: { readonly name: string; readonly label: string; filter(endpoint: JobEndpoint): JobEndpoint };
}

export class MonitorWriter {
  readonly kind: ScrapeKind;
  readonly collectors: Collector[];
  readonly job: ScrapeJob;
  /** One for each endpoint of the job. */
  readonly connections: [Connection, ...Connection[]];
  /** The monitor's object, or the one that is annotated in its place. */
  readonly object: AppObject;

  private readonly endpoints: JobEndpoint[] = [];
  private readonly endpointLabels = new Set<string>();
  /** The object reads this when it renders, so that endpoints can still be added. */
  private readonly spec: object;
  private readonly token: MonitorToken;
  private readonly secrets: SecretGrants;

  constructor(
    readonly scope: Construct,
    private readonly request: MonitorRequest,
  ) {
    const { kind, props } = request;
    checkMetadata(scope, props.metadata, DNS_SUBDOMAIN);
    this.kind = kind;
    this.collectors = collectorsOf(scope, props.collectors);
    const asked = firstConnection(scope, request, this.collectors);
    const metadata = metadataOf(scope, request, asked);
    // The token comes first: the operator rejects a monitor whose token is not filled in yet.
    this.token = new MonitorToken(scope, metadata.name);
    this.secrets = new SecretGrants(scope, metadata.name);
    const connection = this.token.supply(asked);
    const job = jobOf(scope, props, connection);
    this.job = extended(job, { endpoints: this.endpoints });
    this.connections = [connection];
    const first = this.addToJob(job.endpoints[0] as JobEndpoint, connection);

    const manifest = kind.write(this.job);
    this.spec = manifest.spec;
    this.object =
      kind.storedIn === 'target'
        ? annotate(scope, connection, props, manifest.spec as Labels, metadata.annotations)
        : AppObject.of(emit(scope, 'Resource', extended(manifest, { metadata })));
    this.stateWhatIsServed();
    this.secrets.cover(first, connection);
    if (props.grantDiscovery ?? true) grantDiscovery(scope, metadata.name, this.job, connection);
  }

  /** Scrapes a further endpoint, which must be on the same pods. */
  add(endpoint: ServedEndpoint, options: PerEndpointOptions): void {
    const { scope, kind, job } = this;
    const connection = this.token.supply({ ...this.connectionTo(endpoint), credentials: options.credentials });
    if (this.token.secret) this.object.apiObject.addDependency(this.token.secret);
    const asked = jobEndpointOf(scope, options, connection);
    if (kind.limitsEndpoints) refuseFaulty(scope, { ...job, endpoints: [...job.endpoints, asked] }, connection);
    const added = this.addToJob(asked, connection);
    this.connections.push(connection);
    Object.assign(this.spec, kind.write(job).spec);
    this.stateWhatIsServed();
    this.secrets.cover(added, connection);
  }

  /** The monitor's Service gets a port for the endpoint, if it needs one and is ours to change. */
  private connectionTo(endpoint: ServedEndpoint): Connection {
    const [first] = this.connections;
    const onPort = this.connections.find((one) => one.endpoint.pods.targetPort === endpoint.pods.targetPort)?.service;
    const service = onPort ? { ...onPort, endpoint } : first.service && leadingTo(this.scope, first.service, endpoint);
    const bypassed = endpoint.certificate === first.endpoint.certificate ? first.bypassed : undefined;
    return { ...first, endpoint, service, bypassed };
  }

  private addToJob(given: JobEndpoint, connection: Connection): JobEndpoint {
    const { endpoint, service, bypassed } = connection;
    // The endpoint is judged before our own rules are added, so that an error counts the user's rules alone.
    refuseFaulty(this.scope, extended(this.job, { endpoints: [given] }), connection);
    const asked = this.request.tenant?.filter(given) ?? given;
    const { targetRules, tls } = asked;
    const ours = this.kind.waysOut?.targetRules ? [] : [...keepOnlyService(service), ...this.ownEndpointLabel(asked)];
    // The name in the certificate may change until synthesis.
    const produce = () => endpoint.certificate?.serverName(this.scope, service ?? bypassed);
    const finished = extended(asked, {
      targetRules: ours.length ? [...ours, ...(targetRules ?? [])] : targetRules,
      tls: endpoint.certificate ? { ...tls, serverName: Lazy.any({ produce }) } : tls,
    });
    this.endpoints.push(finished);
    return finished;
  }

  /**
   * Gives each further endpoint an `endpoint` label that no other has.
   *
   * That label is the port's name, so two paths of one port would write to the same `up` series. A port that is asked
   * for by number gives none.
   */
  private ownEndpointLabel(endpoint: JobEndpoint): RelabelRule[] {
    const taken = this.endpointLabels;
    const port = portAskedFor(endpoint);
    const withPath = `${port}${endpoint.path}`;
    const label = [`${port}`, withPath].find((one) => !taken.has(one)) ?? `${withPath}#${taken.size}`;
    taken.add(label);
    return taken.size === 1 || label === port
      ? []
      : [{ action: 'replace', targetLabel: 'endpoint', replacement: label }];
  }

  /** Tells the checker of each endpoint whose workload has no annotation about it. */
  private stateWhatIsServed(): void {
    const all = gather(this.connections, ({ endpoint: { statement } }) => statement && [JSON.stringify(statement)]);
    if (all.length) this.object.addMetadata('annotations', { [ANNOTATIONS.serves]: `[${unique(all).join(',')}]` });
  }
}

function firstConnection(where: Construct, request: MonitorRequest, collectors: Collector[]): Connection {
  const { kind, endpoint, props } = request;
  const namespace = endpoint.namespaceOf(where, props.metadata?.namespace);
  refuseUnreadKind(where, kind, collectors);
  const confined = collectors.map(profileOfCollector).find(({ settings }) => settings.staysInNamespace);
  if (confined && namespace !== endpoint.namespace) {
    throw misuse(
      where,
      `${confined.id} looks for targets in the monitor's namespace ${namespace} alone, and this one is in ${endpoint.namespace}; remove the monitor's namespace`,
    );
  }
  const [service, bypassed] = kind.via === 'services' ? [request.service] : [undefined, request.service];
  return { kind, endpoint, service, bypassed, namespace, collectors, credentials: props.credentials };
}

function metadataOf(where: Construct, { props, tenant }: MonitorRequest, connection: Connection) {
  const { endpoint, service, namespace, collectors } = connection;
  const { metadata, acceptUnknown } = props;
  if (acceptUnknown !== undefined && (typeof acceptUnknown !== 'string' || !acceptUnknown.trim())) {
    throw misuse(where, `acceptUnknown is ${show(acceptUnknown)}; give the reason why that is acceptable`);
  }
  const defaultName = tenant?.name ?? service?.name ?? deriveName(endpoint.pods.name, '-metrics');
  const labels = { ...metadata?.labels, ...(tenant && { [LABELS.tenant]: tenant.label }) };
  const isBeside = namespace === endpoint.namespace;
  return extended(metadata, {
    name: metadata?.name ?? (isBeside ? defaultName : deriveName(`${endpoint.namespace}.${defaultName}`, '')),
    namespace,
    labels: selectedLabels(where, collectors, 'monitorLabels', labels),
    annotations: {
      ...metadata?.annotations,
      ...(collectors.length && { [ANNOTATIONS.collectors]: collectorsAnnotation(collectors) }),
      ...((service ?? endpoint.pods).isExternal && { [ANNOTATIONS.external]: 'true' }),
      ...(endpoint.pods.isUnplaced && { [ANNOTATIONS.namespace]: endpoint.namespace }),
      ...(acceptUnknown && { [ANNOTATIONS.acceptUnknown]: acceptUnknown }),
    },
  });
}

/** Someone else's Service may share its labels and port name with another, as a webhook's often does. */
function keepOnlyService(service: ServiceDescription | undefined): RelabelRule[] {
  if (!service?.isExternal || service.isNameUnknown) return [];
  return [{ action: 'keep', sourceLabels: ['__meta_kubernetes_service_name'], regex: escapeRegex(service.name) }];
}

/** The objects that ask for a scrape already. A second set of annotations would replace the first. */
const annotated = new WeakSet<AppObject>();

/**
 * Returns the object that it annotates.
 *
 * `asking` are the annotations that ask for the scrape, and `ours` are those that we would put on a monitor.
 */
function annotate(
  where: IConstruct,
  connection: Connection,
  props: MonitorProps,
  asking: Labels,
  ours: Labels,
): AppObject {
  if (props.metadata) throw misuse(where, 'annotations make no monitor to give metadata to; remove monitorMetadata');
  const object = objectToAnnotate(where, connection);
  const partOf = (json: WorkloadJson) => (connection.service ? json : json.spec.template);
  if (annotated.has(object)) {
    throw misuse(
      where,
      `${object.kind} ${object.name} is annotated for a scrape already; give this one a Service of its own`,
    );
  }
  annotated.add(object);
  if (connection.service) refuseAnnotatedPods(where, connection);
  refuseOthers(where, object, partOf(object.read(where)).metadata?.annotations ?? {}, asking);
  object.amend<WorkloadJson>((json) => addToMetadata(partOf(json), 'annotations', asking));
  object.addMetadata('annotations', ours);
  includeInCheck(object);
  return object;
}

function objectToAnnotate(where: IConstruct, { service, endpoint: { pods } }: Connection): AppObject {
  const object = service ? service.object?.() : !pods.unstated && pods.workload;
  if (object) return object;
  const text = service
    ? 'someone else deploys the Service, so it cannot be annotated; pass a target in place of service, which gets a Service of its own'
    : 'these pods may not be changed, so they cannot be annotated; remove via, so that a new Service is';
  throw misuse(where, text);
}

/** Pods that have annotations of their own would be scraped twice. */
function refuseAnnotatedPods(where: IConstruct, { kind, endpoint: { pods, port, path } }: Connection): void {
  const spec = pods.workload?.read<WorkloadJson>(where).spec.template.metadata?.annotations;
  const asked = kind.read({ namespace: '', name: '', body: { spec } })[0]?.endpoints[0];
  if (!asked || (asked.port?.number ?? port) !== port || (asked.path ?? '/metrics') !== path) return;
  throw misuse(
    where,
    `the pods of ${pods.workload?.name} ask for this scrape with annotations already, so it would be stored twice; remove those, or this collector`,
  );
}

/** Annotations that are there already may serve another collector, so they are not overwritten. */
function refuseOthers(where: IConstruct, { kind, name }: AppObject, present: Labels, asking: Labels): void {
  const [prefix] = Object.keys(asking).map((key) => key.slice(0, key.indexOf('/') + 1));
  const key = Object.keys(present).find((one) => one.startsWith(`${prefix}`) && own(asking, one) !== present[one]);
  if (!key) return;
  throw misuse(
    where,
    `${kind} ${name} has the annotation ${key}: ${present[key]} already; remove it, or scrape through a Service of its own`,
  );
}
