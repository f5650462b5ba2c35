/** Builds a monitor's job endpoint by endpoint, and writes it as an object, or as annotations on its Service or pods. */

import { Lazy } from 'cdk8s';
import type { Construct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { Labels } from '../../kube/core-shapes';
import { DNS_SUBDOMAIN, deriveName } from '../../kube/names';
import { ANNOTATIONS, LABELS } from '../../kube/own-keys';
import { type JobEndpoint, portAskedFor, type ScrapeJob } from '../../prometheus/job';
import { escapeRegex } from '../../prometheus/regex';
import type { RelabelRule } from '../../prometheus/relabel';
import { extended, gather, unique } from '../../util/collections';
import type { ServedEndpoint } from '../endpoints/served-endpoint';
import { AppObject } from '../objects/app-object';
import { emit } from '../objects/emit';
import { checkMetadata, checkName, misuse, show } from '../props/checks';
import { collectorsAnnotation, collectorsOrDefaults, refuseUnreadKind, selectedLabels } from '../props/collectors';
import { type ServiceDescription, withEndpoint } from '../services/service-description';
import { annotate } from './annotating';
import { type Connection, serverNameOf } from './connection';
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
  /** The `job` that the user asked for. Each kind has its own way to set it. */
  readonly jobName?: string;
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
    this.jobName = props.job ?? undefined;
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
    const { grantDiscovery } = props;
    if (grantDiscovery ?? true) this.grants.allowDiscovery(this.job.discovery, this.first, !!grantDiscovery);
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
    const { kind, namespace, endpoint, service } = connection;
    const judge = (endpoints: JobEndpoint[]) =>
      refuseFaulty(scope, extended(job, { endpoints }), connection, namespace);
    // The endpoint is checked before our own rules are added, so that an error gives the index of the user's rule.
    if (kind.limitsEndpoints) judge([...job.endpoints, given]);
    judge([given]);

    const asked = this.request.tenant?.filter(given) ?? given;
    const { targetRules, tls } = asked;
    const takesOurRules = !kind.waysOut?.targetRules && !endpoint.pods.listed;
    const ours = takesOurRules ? [...keepOnlyService(service), ...this.ownEndpointLabel(asked)] : [];
    if (takesOurRules && this.jobName) ours.push({ action: 'replace', targetLabel: 'job', replacement: this.jobName });
    // The name in the certificate may change until synthesis.
    const produce = () => serverNameOf(scope, connection);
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

  /** Describes in an annotation each endpoint that its workload does not, and grants the newest endpoint's Secrets. */
  private completeEndpoint(): void {
    const all = gather(this.connections, ({ endpoint: { statement } }) => statement && [JSON.stringify(statement)]);
    if (all.length) this.object.addMetadata('annotations', { [ANNOTATIONS.serves]: `[${unique(all).join(',')}]` });
    this.grants.allowSecrets(this.job.endpoints.at(-1) as JobEndpoint, this.connections.at(-1) as Connection);
  }
}

function firstConnection(where: Construct, request: MonitorRequest): Connection {
  const { kind, endpoint, props } = request;
  const collectors = collectorsOrDefaults(where, props.collectors);
  const namespace = endpoint.namespaceOf(where, props.metadata?.namespace);
  refuseUnreadKind(where, kind, collectors);
  const confined = collectors.map(profileOfCollector).find(({ settings }) => settings.staysInNamespace);
  const staying = confined?.id ?? (kind.waysOut?.namespaces && kind.storedIn === 'object' && `a ${kind.kind}`);
  if (staying && endpoint.pods.selection?.namespaces) {
    throw misuse(where, `${staying} looks for targets in only one namespace; give each namespace a Scrape`);
  }
  if (confined && namespace !== endpoint.namespace) {
    throw misuse(
      where,
      `${confined.id} looks for targets only in the monitor's namespace ${namespace}, and the target is in ${endpoint.namespace}; remove the monitor's namespace`,
    );
  }
  const [service, bypassed] = kind.via === 'services' ? [request.service] : [undefined, request.service];
  return { kind, endpoint, service, bypassed, namespace, collectors, credentials: props.credentials };
}

function metadataOf(where: Construct, request: MonitorRequest, connection: Connection) {
  const { endpoint, service, namespace, collectors } = connection;
  const { props, tenant } = request;
  const { metadata, acceptUnknown } = props;
  const { whyUnknown } = endpoint.pods;
  if (acceptUnknown !== undefined && (typeof acceptUnknown !== 'string' || !acceptUnknown.trim())) {
    throw misuse(where, `acceptUnknown is ${show(acceptUnknown)}; pass the reason why an unknown scrape is acceptable`);
  }
  const labels = { ...metadata?.labels, ...(tenant && { [LABELS.tenant]: tenant.label }) };
  return extended(metadata, {
    name: nameOf(where, request, connection),
    namespace,
    labels: selectedLabels(where, collectors, connection.kind, labels),
    annotations: {
      ...metadata?.annotations,
      ...(collectors.length && { [ANNOTATIONS.collectors]: collectorsAnnotation(collectors) }),
      ...((service ?? endpoint.pods).isExternal && !endpoint.pods.listed && { [ANNOTATIONS.external]: 'true' }),
      ...(endpoint.pods.isUnplaced && { [ANNOTATIONS.namespace]: endpoint.namespace }),
      ...(acceptUnknown && { [ANNOTATIONS.acceptUnknown]: acceptUnknown }),
      ...(!acceptUnknown && whyUnknown && { [ANNOTATIONS.acceptUnknownTarget]: whyUnknown }),
    },
  });
}

function nameOf(where: Construct, { props: { metadata, job }, tenant }: MonitorRequest, connection: Connection) {
  const { kind, endpoint, service, namespace } = connection;
  // An object that cannot relabel its targets gives them its own name as their job.
  if (job && kind.storedIn === 'object' && kind.waysOut?.targetRules) {
    if ((metadata?.name ?? job) === job) return checkName(where, `the job of a ${kind.kind}`, job, DNS_SUBDOMAIN);
    throw misuse(
      where,
      `the job of a ${kind.kind} is its name, and the metadata names it ${metadata?.name}; remove job or that name`,
    );
  }
  const { name: stem, listed } = endpoint.pods;
  const usual = tenant?.name ?? service?.name ?? deriveName(stem, listed ? '' : '-metrics');
  return (
    metadata?.name ?? (namespace === endpoint.namespace ? usual : deriveName(`${endpoint.namespace}.${usual}`, ''))
  );
}

/** Someone else's Service may share its labels and port name with another, as a webhook's often does. */
function keepOnlyService(service: ServiceDescription | undefined): RelabelRule[] {
  if (!service?.isExternal || service.isNameUnknown) return [];
  return [{ action: 'keep', sourceLabels: ['__meta_kubernetes_service_name'], regex: escapeRegex(service.name) }];
}
