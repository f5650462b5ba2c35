import type { ApiObjectMetadata } from 'cdk8s';
import type { ISubject } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import type { Collector } from '../collectors/collector';
import { podMonitorKind, serviceMonitorKind } from '../kinds/operator/monitors';
import { extended } from '../util/collections';
import { MetricsReaderRBAC } from './access/metrics-reader-rbac';
import type { IMetricsTarget } from './endpoints/metrics-endpoint';
import { MetricsAuth } from './endpoints/metrics-options';
import { endpointOf } from './endpoints/served-endpoint';
import { ownTokenObstacle } from './monitors/connection';
import type { Monitor } from './monitors/monitor';
import { PodMonitor } from './monitors/pod-monitor';
import type { ScrapeOptions } from './monitors/scrape-options';
import { ServiceMonitor } from './monitors/service-monitor';
import { checkMember } from './props/checks';
import { needCollectors } from './props/collectors';
import { misuse } from './props/misuse';
import { MetricsService } from './services/metrics-service';
import { serviceOf } from './services/service-description';
import type { IMetricsService } from './services/service-interface';

/** How a collector finds the pods. */
export enum ScrapeVia {
  /** A Service and a ServiceMonitor. */
  SERVICE = 'service',
  /** A PodMonitor. */
  POD = 'pod',
}

/** Properties for `Scrape`. */
export interface ScrapeProps extends ScrapeOptions {
  /** The collectors that should scrape. They share one monitor, with the labels of all. */
  readonly collectors: Collector[];

  /**
   * The pods to scrape.
   *
   * @default - the target of `service`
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
   * Others who may read the metrics, with token auth.
   *
   * @default - none
   */
  readonly readerSubjects?: ISubject[];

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

  /**
   * The metadata of the reader's ClusterRole and binding.
   *
   * @default - named `<namespace>.<workload>-metrics-reader`
   */
  readonly readerMetadata?: ApiObjectMetadata;
}

/** The Service, monitor and RBAC that a target and its collectors need. It never writes a NetworkPolicy. */
export class Scrape extends Construct {
  /** Absent with `ScrapeVia.POD`. */
  readonly service?: IMetricsService;
  /** A `ServiceMonitor`, or with `ScrapeVia.POD` a `PodMonitor`. */
  readonly monitor: Monitor;
  /** Absent if this cluster does not review the endpoint's tokens, or `credentials` comes from a reader of your own. */
  readonly reader?: MetricsReaderRBAC;

  constructor(scope: Construct, id: string, props: ScrapeProps) {
    super(scope, id);
    const target = this.targetOf(props ?? {});
    const endpoint = endpointOf(this, target);
    const collectors = needCollectors(this, props.collectors);
    const isByPod = props.via === ScrapeVia.POD;
    // The reader comes first: the operator rejects a monitor whose token is not filled in yet.
    const { reader, credentials } =
      endpoint.auth === MetricsAuth.TOKEN
        ? this.addTokenAccess(props, target, collectors)
        : { reader: undefined, credentials: props.credentials };
    if (reader) this.reader = reader;

    const options = extended(props, { collectors, credentials, metadata: props.monitorMetadata });
    if (isByPod) {
      this.monitor = new PodMonitor(this, 'Monitor', extended(options, { target }));
    } else {
      this.service = props.service ?? new MetricsService(this, 'Service', { target, metadata: props.serviceMetadata });
      this.monitor = new ServiceMonitor(this, 'Monitor', extended(options, { service: this.service }));
    }
  }

  /** The token to send, and the role that lets it read the metrics. */
  private addTokenAccess(props: ScrapeProps, target: IMetricsTarget, collectors: Collector[]) {
    const { pods } = endpointOf(this, target);
    const { credentials, readerSubjects: subjects, readerMetadata: metadata } = props;
    if (pods.reviewsElsewhere && !credentials) {
      throw misuse(
        this,
        "the target has its tokens reviewed by another API server, where the collectors' mean nothing; set credentials to ScrapeCredentials.fromSecret(...)",
      );
    }
    // A dedicated token comes from a reader that the caller made, which has the default name.
    const hasReader = !!credentials?._secret?.namespace && !subjects && !metadata;
    if (pods.reviewsElsewhere || hasReader) return { credentials };

    const kind = props.via === ScrapeVia.POD ? podMonitorKind : serviceMonitorKind;
    const isDedicated = !credentials && !!ownTokenObstacle(kind, collectors) && !pods.isExternal;
    const withOwnTokens = isDedicated || credentials?._secret ? [] : collectors;
    const reader = new MetricsReaderRBAC(this, 'Reader', { target, subjects, metadata, collectors: withOwnTokens });
    const { namespace } = props.monitorMetadata ?? {};
    return { reader, credentials: isDedicated ? reader.dedicatedToken({ namespace }) : credentials };
  }

  private targetOf({ target, via, service, serviceMetadata }: Partial<ScrapeProps>): IMetricsTarget {
    checkMember(this, 'via', via, ScrapeVia);
    if (via === ScrapeVia.POD && (service || serviceMetadata)) {
      throw misuse(this, `via is POD, which uses no Service; remove ${service ? 'service' : 'serviceMetadata'}`);
    }
    if (!service) return target as IMetricsTarget;
    if (serviceMetadata) throw misuse(this, 'serviceMetadata is for a new Service, and service is given; remove it');
    if (serviceOf(this, service).endpoint !== (target ?? service.target).metrics) {
      throw misuse(this, `Service ${service.name} leads to ${service.target.node.path}, not to target; remove target`);
    }
    return service.target;
  }
}
