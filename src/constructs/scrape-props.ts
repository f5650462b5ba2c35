/** What `Scrape` takes, and which of its props go together. */

import type { ApiObjectMetadata } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Collector } from '../collectors/stacks/collector';
import type { ScrapeSelector } from './endpoints/selection';
import { endpointOf, type IMetricsTarget } from './endpoints/served-endpoint';
import { READER_OPTIONS, type ScrapeEndpointOptions } from './monitors/monitor';
import { SCRAPE_OPTIONS, type ScrapeOptions } from './monitors/scrape-options';
import { checkMember, misuse } from './props/checks';
import { checkKeys } from './props/option-keys';
import { type IMetricsServiceRef, serviceOf } from './services/service-description';
import { WORKLOAD_OPTIONS } from './workloads/workload-reading';

/** How a collector finds the pods. */
export enum ScrapeVia {
  /**
   * Through a Service, with a ServiceMonitor or the stack's equivalent.
   *
   * A stack that can select only pods, such as Google's, scrapes the pods directly.
   */
  SERVICE = 'service',
  /** Directly, with a PodMonitor or the stack's equivalent. No Service is made. */
  POD = 'pod',
}

/**
 * Properties for `Scrape`. Give one of `workload`, `pods`, `services`, `addresses`, `target` and `service`.
 *
 * `target` and `service` already describe an endpoint, so giving `port`, `path` or another of the `ServingOptions` with
 * them throws.
 */
export interface ScrapeProps extends ScrapeOptions, ScrapeEndpointOptions {
  /**
   * The collectors that should scrape.
   *
   * Collectors that read the same kind of monitor share one monitor, which gets the labels that each of them selects
   * by.
   *
   * @default - the collectors of `ScrapeDefaults`; with none, the construct throws
   */
  readonly collectors?: Collector[];

  /**
   * A workload of the app that already serves metrics. The workload is not changed.
   *
   * It is a Deployment, StatefulSet, DaemonSet or Argo Rollout: a construct of any cdk8s-plus version, an `ApiObject`,
   * or the `Helm` or `Include` that contains it. It is read immediately, so add its containers and ConfigMaps first.
   *
   * @default - none
   */
  readonly workload?: IConstruct;

  /**
   * The name of the workload, if `workload` is a `Helm` or `Include` that contains several.
   *
   * @default - the only workload
   */
  readonly workloadName?: string;

  /**
   * The namespace that `workload` will be applied to. Set it if the workload has none, as is common with Helm.
   *
   * @default - the workload's own namespace
   */
  readonly namespace?: string;

  /**
   * Selects pods that someone else deploys, such as an operator.
   *
   * `port` or `portName` is required, and must be a port that a container declares. The check cannot see the pods, so
   * the scrape is `unknown`. The monitor accepts that, and synthesis prints nothing.
   *
   * @default - none
   */
  readonly pods?: ScrapeSelector;

  /**
   * Selects Services that someone else deploys.
   *
   * Either `portName` is the name of the Services' port, or `port` is the number of a port that their pods declare.
   * Verified TLS needs a `serverName`, and `monitor.job` needs `job`. The scrape is `unknown`, which the monitor
   * accepts.
   *
   * @default - none
   */
  readonly services?: ScrapeSelector;

  /**
   * Hosts to scrape, each as `host` or `host:port`, with no scheme or path. An IPv6 address goes in brackets.
   *
   * An address with no port gets `port`, or else 80 for HTTP and 443 for HTTPS. This writes a ScrapeConfig, or a
   * VMStaticScrape on VictoriaMetrics, and throws for a stack that has no such kind. Options that apply to pods or
   * Services throw.
   *
   * @default - none
   */
  readonly addresses?: string[];

  /**
   * How the collectors find the pods.
   *
   * With `pods`, `ScrapeVia.SERVICE` makes a Service, which can also reach a port that the pods do not declare. The
   * selector must then have only `labels`, and one namespace.
   *
   * @default - `ScrapeVia.POD` for `pods`, and otherwise `ScrapeVia.SERVICE`
   */
  readonly via?: ScrapeVia;

  /**
   * A Service that already leads to the metrics endpoint, such as the result of `MetricsService.adopt`.
   *
   * @default - a new `MetricsService`, if the scrape goes through a Service
   */
  readonly service?: IMetricsServiceRef;

  /**
   * The metadata of the new Service. The Service does not inherit the workload's labels.
   *
   * @default - named `<workload>-metrics`, in the pods' namespace
   */
  readonly serviceMetadata?: ApiObjectMetadata;

  /**
   * The metadata of each monitor.
   *
   * @default - in the target's namespace, and named after the Service, or `<workload>-metrics` if there is no Service;
   * for `addresses`, named after the construct's path
   */
  readonly monitorMetadata?: ApiObjectMetadata;
}

/** The props for targets that someone else runs. None can be combined with another way to say what is scraped. */
const FOREIGN = ['pods', 'services', 'addresses'] as const;
const SUBJECTS = [...FOREIGN, 'workload', 'target', 'service'] as const;
const OWN_OPTIONS = [...SUBJECTS, 'via', 'serviceMetadata', 'monitorMetadata'] as const;
const OPTIONS = [...OWN_OPTIONS, ...WORKLOAD_OPTIONS, ...SCRAPE_OPTIONS, ...READER_OPTIONS];

/** Throws on a prop that contradicts another, or would be ignored because of it. */
export function checkScrapeProps(where: IConstruct, props: ScrapeProps): void {
  checkKeys(where, props, OPTIONS);
  checkMember(where, 'via', props.via, ScrapeVia);
  const conflict = conflictOfForeign(props) ?? conflictOfService(where, props) ?? conflictOfTarget(where, props);
  if (conflict) throw misuse(where, conflict);
}

function conflictOfForeign(props: ScrapeProps): string | undefined {
  const given = FOREIGN.find((key) => props[key] != null);
  if (!given) return undefined;
  const other = SUBJECTS.find((key) => key !== given && props[key] != null);
  if (other) return `${given} and ${other} are both given; remove one, or write a Scrape for each`;
  const { via, namespace, workloadName, serviceMetadata } = props;
  if (namespace && given !== 'addresses') return `namespace applies only to workload; set namespaces in ${given}`;
  const makesService = given === 'pods' && via === ScrapeVia.SERVICE;
  const takesVia = given === 'pods' || (given === 'services' && via === ScrapeVia.SERVICE);
  const unused = { namespace, workloadName, via: !takesVia && via, serviceMetadata: !makesService && serviceMetadata };
  const ignored = Object.entries(unused).find(([, value]) => value);
  return ignored && `${ignored[0]} would be ignored because ${given} is given; remove ${ignored[0]}`;
}

function conflictOfService(where: IConstruct, props: ScrapeProps): string | undefined {
  const { target, via, service, serviceMetadata } = props;
  const ofService = (['service', 'serviceMetadata'] as const).find((key) => props[key]);
  if (via === ScrapeVia.POD && ofService) return `via is POD, which uses no Service; remove ${ofService}`;
  if (!service) return undefined;
  if (serviceMetadata) return 'serviceMetadata is for a new Service, but service is given; remove serviceMetadata';
  if (serviceOf(where, service).endpoint === endpointOf(where, target ?? service.target)) return undefined;
  return `Service ${service.name} leads to ${service.target.node.path}, not to target; remove target`;
}

function conflictOfTarget(where: IConstruct, props: ScrapeProps): string | undefined {
  const { workload, target, service } = props;
  const described: IMetricsTarget | undefined = service?.target ?? target;
  if (!described) return undefined;
  const given = target ? 'target' : 'service';
  const node = endpointOf(where, described).pods.workload?.apiObject.node;
  if (workload && !node?.scopes.includes(workload)) {
    return `workload and ${given} are both given, and refer to different pods; remove one`;
  }
  const ignored = WORKLOAD_OPTIONS.find((key) => props[key] !== undefined);
  return (
    ignored &&
    `${ignored} would be ignored, because ${given} describes the endpoint; set it where the target is made, or remove it`
  );
}
