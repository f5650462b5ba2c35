/** Builds a monitor's job endpoint by endpoint, and writes it as an object, or as annotations on its Service or pods. */

import { Lazy } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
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
import type { ServiceJson, WorkloadJson } from '../objects/rendered-shapes';
import { checkMetadata, misuse, show } from '../props/checks';
import { collectorsAnnotation, collectorsOf, refuseUnreadKind, selectedLabels } from '../props/collectors';
import { type ServiceDescription, withEndpoint } from '../services/service-description';
import type { Connection } from './connection';
import { jobEndpointOf, jobOf } from './job';
import { MonitorGrants } from './monitor-grants';
import type { PerEndpointOptions } from './per-endpoint-options';
import { refuseFaulty } from './refusals';
import type { MonitorProps } from './scrape-options';

/** A monitor's kind, first endpoint and props. A kind that selects pods does not scrape through the Service. */
export interface MonitorRequest extends Pick<Connection, 'kind' | 'endpoint' | 'service'> {
  readonly props: MonitorProps;
  /** Set for a tenant's monitor, which has a name, a label and rules of its own. */
  readonly tenant?: { readonly name: string; readonly label: string; filter(endpoint: JobEndpoint): JobEndpoint };
}

export class MonitorWriter {
  /** The first endpoint's connection. Every other connection has the same kind, collectors and namespace. */
  readonly first: Connection;
  /** There is one connection for each endpoint of the job. */
  readonly connections: Connection[] = [];
  readonly job: ScrapeJob & { readonly endpoints: JobEndpoint[] };
  /** The monitor's object, or the one that is annotated in its place. */
  readonly object: AppObject;

  private readonly endpointLabels = new Set<string>();
  /** The object reads this when it renders, so that endpoints can still be added. */
  private readonly spec: object;
  private readonly grants: MonitorGrants;

  constructor(
    readonly scope: Construct,
    private readonly request: MonitorRequest,
  ) {
    const { kind, props } = request;
    checkMetadata(scope, props.metadata, DNS_SUBDOMAIN);
    this.first = firstConnection(scope, request);
    const metadata = metadataOf(scope, request, this.first);
    this.grants = new MonitorGrants(scope, metadata.name);
    // The endpoint's token comes before the object: the operator rejects a monitor whose token is not filled in yet.
    const connection = this.grants.withToken(this.first);
    const given = jobEndpointOf(scope, props, connection);
    this.job = jobOf(scope, props, connection);
    this.addToJob(given, connection);

    const manifest = kind.write(this.job);
    this.spec = manifest.spec;
    this.object =
      kind.storedIn === 'target'
        ? annotate(scope, this.first, props, manifest.spec as Labels, metadata.annotations)
        : AppObject.of(emit(scope, 'Resource', extended(manifest, { metadata })));
    this.completeEndpoint();
    if (props.grantDiscovery ?? true) this.grants.allowDiscovery(this.job.discovery, this.first);
  }

  /** Scrapes a further endpoint of the same pods. The Service gets a port for it, if it lacks one and is ours to change. */
  add(endpoint: ServedEndpoint, options: PerEndpointOptions): void {
    const { first } = this;
    const onPort = this.connections.find((one) => one.endpoint.pods.targetPort === endpoint.pods.targetPort)?.service;
    const service = onPort
      ? { ...onPort, endpoint }
      : first.service && withEndpoint(this.scope, first.service, endpoint);
    const bypassed = endpoint.certificate === first.endpoint.certificate ? first.bypassed : undefined;
    const connection = this.grants.withToken({
      ...first,
      endpoint,
      service,
      bypassed,
      credentials: options.credentials,
    });
    this.addToJob(jobEndpointOf(this.scope, options, connection), connection);
    if (this.grants.token) this.object.apiObject.addDependency(this.grants.token);
    Object.assign(this.spec, first.kind.write(this.job).spec);
    this.completeEndpoint();
  }

  private addToJob(given: JobEndpoint, connection: Connection): void {
    const { scope, job } = this;
    const { kind, namespace, endpoint, service, bypassed } = connection;
    const judge = (endpoints: JobEndpoint[]) =>
      refuseFaulty(scope, extended(job, { endpoints }), connection, namespace);
    // The endpoint is judged before our own rules are added, so that an error counts the user's rules alone.
    if (kind.limitsEndpoints) judge([...job.endpoints, given]);
    judge([given]);

    const asked = this.request.tenant?.filter(given) ?? given;
    const { targetRules, tls } = asked;
    const ours = kind.waysOut?.targetRules ? [] : [...keepOnlyService(service), ...this.ownEndpointLabel(asked)];
    // The name in the certificate may change until synthesis.
    const produce = () => endpoint.certificate?.serverName(scope, service ?? bypassed);
    const finished = extended(asked, {
      targetRules: ours.length ? [...ours, ...(targetRules ?? [])] : targetRules,
      tls: endpoint.certificate ? { ...tls, serverName: Lazy.any({ produce }) } : tls,
    });
    job.endpoints.push(finished);
    this.connections.push(connection);
  }

  /**
   * Gives each further endpoint an `endpoint` label that no other has.
   *
   * That label is the port's name, so two paths of one port would write to the same `up` series. A port that is asked
   * for by number gives no such label.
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

  /** Annotates what the endpoints serve, where their workloads do not say, and grants the newest endpoint's Secrets. */
  private completeEndpoint(): void {
    const all = gather(this.connections, ({ endpoint: { statement } }) => statement && [JSON.stringify(statement)]);
    if (all.length) this.object.addMetadata('annotations', { [ANNOTATIONS.serves]: `[${unique(all).join(',')}]` });
    this.grants.allowSecrets(this.job.endpoints.at(-1) as JobEndpoint, this.connections.at(-1) as Connection);
  }
}

function firstConnection(where: Construct, request: MonitorRequest): Connection {
  const { kind, endpoint, props } = request;
  const collectors = collectorsOf(where, props.collectors);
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
 * Puts the annotations that ask for the scrape on the Service or the pod template, and returns that object.
 *
 * `ours` are the annotations for the checker, which go in that object's own metadata.
 */
function annotate(where: IConstruct, connection: Connection, props: MonitorProps, asking: Labels, ours: Labels) {
  if (props.metadata) throw misuse(where, 'annotations make no monitor to give metadata to; remove monitorMetadata');
  const { service, endpoint } = connection;
  const object = service ? service.object?.() : !endpoint.pods.unstated && endpoint.pods.workload;
  if (!object) {
    const text = service
      ? 'someone else deploys the Service, so it cannot be annotated; pass a target in place of service, which gets a Service of its own'
      : 'these pods may not be changed, so they cannot be annotated; remove via, so that a new Service is';
    throw misuse(where, text);
  }
  const conflict = annotationConflict(where, object, connection, asking);
  if (conflict) throw misuse(where, conflict);
  annotated.add(object);
  object.amend<WorkloadJson>((json) => addToMetadata(service ? json : json.spec.template, 'annotations', asking));
  object.addMetadata('annotations', ours);
  includeInCheck(object);
  return object;
}

function annotationConflict(where: IConstruct, object: AppObject, connection: Connection, asking: Labels) {
  const { kind, service, endpoint } = connection;
  const { pods, port, path } = endpoint;
  if (annotated.has(object)) {
    return `${object.title} is annotated for a scrape already; give this one a Service of its own`;
  }

  const ofPods = pods.workload?.read<WorkloadJson>(where).spec.template.metadata?.annotations;
  const byPods = service && kind.read({ namespace: '', name: '', body: { spec: ofPods } })[0]?.endpoints[0];
  if (byPods && (byPods.port?.number ?? port) === port && (byPods.path ?? '/metrics') === path) {
    return `the pods of ${pods.workload?.name} ask for this scrape with annotations already, so it would be stored twice; remove those, or this collector`;
  }

  // Annotations that are there already may serve another collector, so they are not overwritten.
  const present = (service ? object.read<ServiceJson>(where).metadata?.annotations : ofPods) ?? {};
  const [prefix] = Object.keys(asking).map((key) => key.slice(0, key.indexOf('/') + 1));
  const key = Object.keys(present).find((one) => one.startsWith(`${prefix}`) && own(asking, one) !== present[one]);
  if (!key) return undefined;
  return `${object.title} has the annotation ${key}: ${present[key]} already; remove it, or scrape through a Service of its own`;
}
