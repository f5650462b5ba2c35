import { Lazy } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type JobEndpoint, portAskedFor, type ScrapeJob } from '../../prometheus/job';
import { escapeRegex } from '../../prometheus/regex';
import type { RelabelRule } from '../../prometheus/relabel';
import { extended } from '../../util/collections';
import type { ServiceDescription } from '../services/service-description';
import type { Connection } from './connection';
import { refuseFaulty } from './refusals';

/** A monitor's job as it grows by endpoints, with the rules that we add to each. */
export class MonitorContent {
  readonly job: ScrapeJob;
  /** One for each endpoint of the job. */
  readonly connections: [Connection, ...Connection[]];
  private readonly endpoints: JobEndpoint[] = [];
  private readonly endpointLabels = new Set<string>();

  /** `asked` has the one endpoint that `first` leads to. */
  constructor(
    private readonly where: IConstruct,
    asked: ScrapeJob,
    first: Connection,
    private readonly refine?: (endpoint: JobEndpoint) => JobEndpoint,
  ) {
    this.job = extended(asked, { endpoints: this.endpoints });
    this.connections = [first];
    this.take(asked, first);
  }

  add(asked: JobEndpoint, connection: Connection): void {
    if (connection.kind.limitsEndpoints)
      refuseFaulty(this.where, { ...this.job, endpoints: [...this.endpoints, asked] }, connection);
    this.take({ ...this.job, endpoints: [asked] }, connection);
    this.connections.push(connection);
  }

  /** The job is judged before our own rules are added, so that an error counts the user's rules alone. */
  private take(asked: ScrapeJob, connection: Connection): void {
    refuseFaulty(this.where, asked, connection);
    for (const one of asked.endpoints) this.endpoints.push(this.finished(this.refine?.(one) ?? one, connection));
  }

  private finished(
    asked: JobEndpoint,
    { kind, endpoint: { certificate }, service, bypassed }: Connection,
  ): JobEndpoint {
    const { targetRules, tls } = asked;
    const ours = kind.waysOut?.targetRules ? [] : [...keepOnlyService(service), ...this.ownEndpointLabel(asked)];
    return extended(asked, {
      targetRules: ours.length ? [...ours, ...(targetRules ?? [])] : targetRules,
      // The name in the certificate may change until synthesis.
      tls: certificate
        ? { ...tls, serverName: Lazy.any({ produce: () => certificate.serverName(this.where, service ?? bypassed) }) }
        : tls,
    });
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
}

/** Someone else's Service may share its labels and port name with another, as a webhook's often does. */
function keepOnlyService(service: ServiceDescription | undefined): RelabelRule[] {
  if (!service?.isExternal || service.isNameUnknown) return [];
  return [{ action: 'keep', sourceLabels: ['__meta_kubernetes_service_name'], regex: escapeRegex(service.name) }];
}
