import type { ApiObjectMetadata } from 'cdk8s';
import type { ISubject } from 'cdk8s-plus-28';
import { Construct, type IConstruct } from 'constructs';
import type { Collector } from '../collectors/collector';
import { podMonitorKind, serviceMonitorKind } from '../kinds/operator/monitors';
import { extended } from '../util/collections';
import { MetricsReaderRBAC } from './access/metrics-reader-rbac';
import type { ScrapeCredentials } from './access/scrape-credentials';
import type { IMetricsTarget } from './endpoints/metrics-endpoint';
import { MetricsAuth } from './endpoints/metrics-options';
import { endpointOf } from './endpoints/served-endpoint';
import { SERVING_PORT_OPTIONS } from './endpoints/serving-options';
import { type Connection, ownTokenObstacle } from './monitors/connection';
import { checkEndpointOptions, furtherTarget, type MonitorEndpointOptions } from './monitors/further-endpoint';
import type { Monitor } from './monitors/monitor';
import { PodMonitor } from './monitors/pod-monitor';
import type { ScrapeOptions } from './monitors/scrape-options';
import { ServiceMonitor } from './monitors/service-monitor';
import { checkMember } from './props/checks';
import { needCollectors } from './props/collectors';
import { misuse, warn } from './props/misuse';
import { MetricsService } from './services/metrics-service';
import { serviceOf } from './services/service-description';
import type { IMetricsService } from './services/service-interface';
import { MetricsTarget } from './workloads/metrics-target';
import type { WorkloadOptions } from './workloads/workload-reading';

/** How a collector finds the pods. */
export enum ScrapeVia {
  /** A Service and a ServiceMonitor. */
  SERVICE = 'service',
  /** A PodMonitor. */
  POD = 'pod',
}

/** Who else may read an endpoint that has tokens reviewed. */
export interface ReaderOptions {
  /**
   * Others who may read the metrics, with token auth.
   *
   * @default - none
   */
  readonly readerSubjects?: ISubject[];

  /**
   * The metadata of the reader's ClusterRole and binding.
   *
   * @default - named `<namespace>.<workload>-metrics-reader`
   */
  readonly readerMetadata?: ApiObjectMetadata;
}

/** Options for `Scrape.addEndpoint`. */
export interface ScrapeEndpointOptions extends MonitorEndpointOptions, ReaderOptions {}

/** Properties for `Scrape`. The options that describe a port go with `workload`. */
export interface ScrapeProps extends ScrapeOptions, WorkloadOptions, ReaderOptions {
  /** The collectors that should scrape. They share one monitor, with the labels of all. */
  readonly collectors: Collector[];

  /**
   * A workload that already serves metrics, as for `MetricsTarget.fromWorkload`. It is not changed.
   *
   * @default - none; give `target` or `service`
   */
  readonly workload?: IConstruct;

  /**
   * The pods to scrape.
   *
   * @default - those of `workload`, or the target of `service`
   */
  readonly target?: IMetricsTarget;

  /**
   * How the collectors find them.
   *
   * @default ScrapeVia.SERVICE
   */
  readonly via?: ScrapeVia;

  /**
   * A Service that already leads to them.
   *
   * @default - a new `MetricsService`
   */
  readonly service?: IMetricsService;

  /**
   * The metadata of the new Service.
   *
   * @default - named `<workload>-metrics`
   */
  readonly serviceMetadata?: ApiObjectMetadata;

  /**
   * The monitor's metadata.
   *
   * @default - beside the target, named as the Service, or `<workload>-metrics` with none
   */
  readonly monitorMetadata?: ApiObjectMetadata;
}

/** The Service, monitor and RBAC that a target and its collectors need. It never writes a NetworkPolicy. */
export class Scrape extends Construct {
  /** The pods of the first endpoint. */
  readonly target: IMetricsTarget;
  /** Absent with `ScrapeVia.POD`. */
  readonly service?: IMetricsService;
  /** A `ServiceMonitor`, or with `ScrapeVia.POD` a `PodMonitor`. */
  readonly monitor: Monitor;
  /**
   * That of the first endpoint. Absent if this cluster does not review its tokens, or `credentials` comes from a reader
   * of your own.
   */
  readonly reader?: MetricsReaderRBAC;

  constructor(scope: Construct, id: string, props: ScrapeProps) {
    super(scope, id);
    const target = this.targetOf(props ?? {});
    this.target = target;
    const collectors = needCollectors(this, props.collectors);
    const isByPod = props.via === ScrapeVia.POD;
    const kind = isByPod ? podMonitorKind : serviceMonitorKind;
    // The reader comes first: the operator rejects a monitor whose token is not filled in yet.
    const monitoring = { kind, collectors, namespace: props.monitorMetadata?.namespace };
    const { reader, credentials } = this.addTokenAccess('Reader', target, props, monitoring);
    if (reader) this.reader = reader;

    const options = extended(props, { collectors, credentials, metadata: props.monitorMetadata });
    if (isByPod) {
      this.monitor = new PodMonitor(this, 'Monitor', extended(options, { target }));
    } else {
      this.service = props.service ?? new MetricsService(this, 'Service', { target, metadata: props.serviceMetadata });
      this.monitor = new ServiceMonitor(this, 'Monitor', extended(options, { service: this.service }));
    }
  }

  /** Scrapes another port or path of the same pods in the same monitor. With token auth, it gets a reader of its own. */
  addEndpoint(options: ScrapeEndpointOptions): void {
    checkEndpointOptions(this, options);
    const scraped = this.monitor._content.connections;
    const target = furtherTarget(this, scraped, options);
    // An endpoint that is scraped a second time, such as with other params, has a reader already.
    const earlier = scraped.find(({ endpoint }) => endpoint === target.metrics && endpoint.auth === MetricsAuth.TOKEN);
    const { reader, credentials } =
      earlier && !options.readerMetadata && !options.readerSubjects
        ? { reader: undefined, credentials: options.credentials ?? earlier.credentials }
        : this.addTokenAccess(`Reader${this.node.children.length}`, target, options, scraped[0]);
    if (reader && credentials?._spec.source === 'dedicatedToken') this.monitor.node.addDependency(reader);
    this.monitor._addTarget(target, { ...options, credentials });
  }

  /** The credentials to send and, if they are a token that this cluster reviews, the role that lets it read. */
  private addTokenAccess(
    id: string,
    target: IMetricsTarget,
    { credentials, readerSubjects: subjects, readerMetadata: metadata }: ScrapeEndpointOptions,
    { kind, collectors, namespace }: Pick<Connection, 'kind' | 'collectors' | 'namespace'>,
  ): { reader?: MetricsReaderRBAC; credentials?: ScrapeCredentials } {
    const { pods, auth } = endpointOf(this, target);
    if (auth !== MetricsAuth.TOKEN) return { credentials };
    if (pods.reviewsElsewhere && !credentials) {
      throw misuse(
        this,
        "the target has its tokens reviewed by another API server, where the collectors' mean nothing; set credentials to ScrapeCredentials.fromSecret(...)",
      );
    }
    const source = credentials?._spec?.source ?? 'collectorToken';
    // A dedicated token comes from a reader that the caller made, which has the default name.
    const hasReader = source === 'dedicatedToken' && !subjects && !metadata;
    if (pods.reviewsElsewhere || hasReader) return { credentials };

    const isDedicated = !credentials && !!ownTokenObstacle(kind, collectors) && !pods.isExternal;
    const withOwnTokens = isDedicated || source !== 'collectorToken' ? [] : [...collectors];
    const reader = new MetricsReaderRBAC(this, id, { target, subjects, metadata, collectors: withOwnTokens });
    return { reader, credentials: isDedicated ? reader.dedicatedToken({ namespace }) : credentials };
  }

  private targetOf(props: Partial<ScrapeProps>): IMetricsTarget {
    const { workload, target, via, service, serviceMetadata } = props;
    checkMember(this, 'via', via, ScrapeVia);
    if (via === ScrapeVia.POD && (service || serviceMetadata)) {
      throw misuse(this, `via is POD, which uses no Service; remove ${service ? 'service' : 'serviceMetadata'}`);
    }
    if (!target && !service) {
      if (workload) return MetricsTarget.fromWorkload(this, 'Target', extended(props, { workload }));
      throw misuse(this, 'there is nothing to scrape; pass a workload, a target or a service');
    }
    if (service) checkService(this, service, props);
    const described = service?.target ?? (target as IMetricsTarget);
    checkUnusedProps(this, described, props);
    return described;
  }
}

function checkService(where: IConstruct, service: IMetricsService, props: Partial<ScrapeProps>): void {
  if (props.serviceMetadata) {
    throw misuse(where, 'serviceMetadata is for a new Service, and service is given; remove it');
  }
  if (serviceOf(where, service).endpoint !== (props.target ?? service.target).metrics) {
    throw misuse(where, `Service ${service.name} leads to ${service.target.node.path}, not to target; remove target`);
  }
}

/** A caller may spread in props of its own with these names, so only a workload that is not the target's throws. */
function checkUnusedProps(where: IConstruct, target: IMetricsTarget, props: Partial<ScrapeProps>): void {
  const given = props.target ? 'target' : 'service';
  const holder = endpointOf(where, target).pods.workload?.holder;
  if (Construct.isConstruct(props.workload) && !holder?.node.scopes.includes(props.workload)) {
    throw misuse(where, `workload and ${given} are both given, and name different pods; remove one`);
  }
  const ignored = SERVING_PORT_OPTIONS.find((key) => props[key] !== undefined);
  if (ignored) warn(where, `${ignored} is ignored, since ${given} describes the endpoint; set it there`);
}
