import type { ApiObjectMetadata } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import type { Collector } from '../collectors/stacks/collector';
import type { ScrapeKind } from '../kinds/interfaces/scrape-kind';
import { podMonitorKind, serviceMonitorKind } from '../kinds/operator/kinds';
import { extended, gather } from '../util/collections';
import { MetricsReaderRBAC } from './access/metrics-reader-rbac';
import { MetricsAuth } from './endpoints/endpoint-options';
import { endpointOf, type IMetricsTarget } from './endpoints/served-endpoint';
import { isReviewedHere, needsDedicatedToken } from './monitors/connection';
import {
  furtherMonitorId,
  furtherTarget,
  type Monitor,
  PodMonitor,
  READER_OPTIONS,
  type ScrapeEndpointOptions,
  ServiceMonitor,
  StackMonitor,
} from './monitors/monitor';
import { type MonitorProps, SCRAPE_OPTIONS, type ScrapeOptions } from './monitors/scrape-options';
import { checkMember, misuse } from './props/checks';
import { type KindChoice, kindsFor, needCollectors } from './props/collectors';
import { checkKeys, picked } from './props/option-keys';
import { MetricsService } from './services/metrics-service';
import { type IMetricsService, type IMetricsServiceRef, serviceOf } from './services/service-description';
import { MetricsTarget } from './workloads/metrics-target';
import { WORKLOAD_OPTIONS } from './workloads/workload-reading';

/** How a collector finds the pods. */
export enum ScrapeVia {
  /** Through a Service, with a ServiceMonitor or the stack's own kind. A stack that selects only pods goes past it. */
  SERVICE = 'service',
  /** Directly, with a PodMonitor or the stack's own kind. */
  POD = 'pod',
}

/** Properties for `Scrape`. Give `workload`, `target` or `service`. The options for a port go with `workload`. */
export interface ScrapeProps extends ScrapeOptions, ScrapeEndpointOptions {
  /** The collectors that should scrape. Those that read one kind share a monitor, with the labels of all. */
  readonly collectors: Collector[];

  /**
   * A workload that already serves metrics, as for `MetricsTarget.fromWorkload`. It is not changed.
   *
   * @default - none; give `target` or `service`
   */
  readonly workload?: IConstruct;

  /**
   * Which workload, if `workload` is a `Helm` or `Include` that holds several.
   *
   * @default - the only one
   */
  readonly workloadName?: string;

  /**
   * The namespace that `workload` will be applied to, if it has none.
   *
   * @default - the workload's own
   */
  readonly namespace?: string;

  /**
   * How the collectors find the pods.
   *
   * @default ScrapeVia.SERVICE
   */
  readonly via?: ScrapeVia;

  /**
   * A Service that already leads to the pods.
   *
   * @default - a new `MetricsService`
   */
  readonly service?: IMetricsServiceRef;

  /**
   * The metadata of the new Service.
   *
   * @default - named `<workload>-metrics`
   */
  readonly serviceMetadata?: ApiObjectMetadata;

  /**
   * The metadata of each monitor.
   *
   * @default - beside the target, named as the Service, or `<workload>-metrics` with none
   */
  readonly monitorMetadata?: ApiObjectMetadata;
}

const OWN_OPTIONS = ['workload', 'target', 'via', 'service', 'serviceMetadata', 'monitorMetadata'] as const;
const OPTIONS = [...OWN_OPTIONS, ...WORKLOAD_OPTIONS, ...SCRAPE_OPTIONS, ...READER_OPTIONS];

/** The Service, monitors and RBAC that a target and its collectors need. It never writes a NetworkPolicy. */
export class Scrape extends Construct {
  /** The pods of the first endpoint. */
  readonly target: IMetricsTarget;
  /** The Service. Absent with `ScrapeVia.POD`, and for Services that are known by their labels alone. */
  readonly service?: IMetricsService;
  /** The first of `monitors`. Under the Prometheus operator, a `ServiceMonitor` or a `PodMonitor`. */
  readonly monitor: Monitor;
  /** One monitor for each kind that the collectors need, in the order of the collectors. */
  readonly monitors: Monitor[];
  /**
   * The role that lets collectors read the first endpoint. Absent if this cluster does not review its tokens, or if
   * `credentials` comes from a reader of your own.
   */
  readonly reader?: MetricsReaderRBAC;

  constructor(scope: Construct, id: string, props: ScrapeProps) {
    super(scope, id);
    checkKeys(this, props, OPTIONS);
    const target = this.targetOf(props ?? {});
    this.target = target;
    const collectors = needCollectors(this, props.collectors);
    const isByPod = props.via === ScrapeVia.POD;
    const choices = kindsFor(collectors, isByPod ? 'pods' : 'services');
    // The reader is made before the monitors, since the operator rejects a monitor whose token is not filled in yet.
    const { reader, credentials } = this.addReader('Reader', target, props, choices, props.monitorMetadata?.namespace);
    if (reader) this.reader = reader;
    const service = isByPod
      ? undefined
      : (props.service ?? new MetricsService(this, 'Service', { target, metadata: props.serviceMetadata }));
    if (service && 'baseUrl' in service) this.service = service as IMetricsService;
    this.monitors = choices.map(({ kind, collectors }, i) => {
      // Annotations make no object, so where there is a monitor too, the metadata is for that monitor alone.
      const metadata = kind.storedIn === 'target' && choices.length > 1 ? undefined : props.monitorMetadata;
      const options = extended(picked(props, SCRAPE_OPTIONS), { collectors, credentials: credentials[i], metadata });
      return this.addMonitor(i ? furtherMonitorId(kind) : 'Monitor', kind, service, options);
    });
    this.monitor = this.monitors[0] as Monitor;
  }

  /** Scrapes another port or path of the same pods in each monitor. With token auth, it gets a reader of its own. */
  addEndpoint(options: ScrapeEndpointOptions): void {
    const writers = this.monitors.map(({ _writer }) => _writer);
    const target = furtherTarget(this, writers.find(({ first }) => first.service) ?? this.monitor._writer, options);
    const endpoint = endpointOf(this, target);
    const firsts = writers.map(({ first }) => first);
    // An endpoint that is scraped a second time, such as with other params, has a reader already.
    const earlier = writers.map(({ connections }) => connections.find((one) => one.endpoint === endpoint));
    const keepsReader =
      earlier[0] && endpoint.auth === MetricsAuth.TOKEN && !options.readerMetadata && !options.readerSubjects;
    const { reader, credentials } = keepsReader
      ? { reader: undefined, credentials: earlier.map((one) => options.credentials ?? one?.credentials) }
      : this.addReader(`Reader${this.node.children.length}`, target, options, firsts, firsts[0]?.namespace);
    for (const [i, monitor] of this.monitors.entries()) {
      if (reader && credentials[i]?._spec.source === 'dedicatedToken') monitor.node.addDependency(reader);
      monitor._writer.add(endpoint, { ...options, credentials: credentials[i] });
    }
  }

  /**
   * Adds the role that lets an endpoint be read, if this cluster reviews its tokens, and chooses each monitor's token.
   *
   * `choices` has one entry for each monitor, and `namespace` is the monitors' namespace. Where a monitor gets no
   * credentials, its collectors send their own tokens if the endpoint asks for one.
   */
  private addReader(
    id: string,
    target: IMetricsTarget,
    { credentials, readerSubjects: subjects, readerMetadata: metadata }: ScrapeEndpointOptions,
    choices: readonly KindChoice[],
    namespace: string | undefined,
  ) {
    const endpoint = endpointOf(this, target);
    const source = credentials?._spec?.source ?? 'collectorToken';
    // A dedicated token comes from a reader that the caller made, which has the default name.
    const hasReader = source === 'dedicatedToken' && !subjects && !metadata;
    if (!isReviewedHere(endpoint) || hasReader) return { credentials: choices.map(() => credentials) };

    const isDedicated = (choice: KindChoice) => credentials === undefined && needsDedicatedToken(choice, endpoint);
    const withOwnTokens = source === 'collectorToken' ? choices.filter((one) => !isDedicated(one)) : [];
    const collectors = gather(withOwnTokens, (one) => one.collectors);
    const reader = new MetricsReaderRBAC(this, id, { target, subjects, metadata, collectors });
    const tokens = choices.map((one) => (isDedicated(one) ? reader.dedicatedToken({ namespace }) : credentials));
    return { reader, credentials: tokens };
  }

  private addMonitor(id: string, kind: ScrapeKind, service: IMetricsServiceRef | undefined, props: MonitorProps) {
    const { target } = this;
    if (kind === podMonitorKind) return new PodMonitor(this, id, extended(props, { target }));
    if (kind === serviceMonitorKind && service) return new ServiceMonitor(this, id, extended(props, { service }));
    const endpoint = endpointOf(this, target);
    return new StackMonitor(this, id, { kind, endpoint, service: service && serviceOf(this, service), props });
  }

  private targetOf(props: Partial<ScrapeProps>): IMetricsTarget {
    const { workload, target, via, service } = props;
    checkMember(this, 'via', via, ScrapeVia);
    const conflict = conflictIn(this, props);
    if (conflict) throw misuse(this, conflict);
    const described = service?.target ?? target;
    if (described) return described;
    if (!workload) throw misuse(this, 'there is nothing to scrape; pass a workload, a target or a service');
    return MetricsTarget.fromWorkload(this, 'Target', extended(picked(props, WORKLOAD_OPTIONS), { workload }));
  }
}

/** Says which prop contradicts another, or would be ignored because of it. */
function conflictIn(where: IConstruct, props: Partial<ScrapeProps>): string | undefined {
  const { workload, target, via, service, serviceMetadata } = props;
  const ofService = (['service', 'serviceMetadata'] as const).find((key) => props[key]);
  if (via === ScrapeVia.POD && ofService) return `via is POD, which uses no Service; remove ${ofService}`;
  if (service && serviceMetadata) return 'serviceMetadata is for a new Service, and service is given; remove it';
  if (service && serviceOf(where, service).endpoint !== endpointOf(where, target ?? service.target)) {
    return `Service ${service.name} leads to ${service.target.node.path}, not to target; remove target`;
  }
  const described = service?.target ?? target;
  if (!described) return undefined;
  const given = target ? 'target' : 'service';
  const node = endpointOf(where, described).pods.workload?.apiObject.node;
  if (workload && !node?.scopes.includes(workload)) {
    return `workload and ${given} are both given, and name different pods; remove one`;
  }
  const ignored = WORKLOAD_OPTIONS.find((key) => props[key] !== undefined);
  return ignored && `${ignored} would be ignored, since ${given} describes the endpoint; set it there, or remove it`;
}
