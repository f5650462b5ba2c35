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
  /** Through a Service, with a ServiceMonitor or the stack's own kind. A stack that selects only pods goes past it. */
  SERVICE = 'service',
  /** Directly, with a PodMonitor or the stack's own kind. */
  POD = 'pod',
}

/**
 * Properties for `Scrape`. Give one of `workload`, `pods`, `services`, `addresses`, `target` and `service`.
 *
 * The last two describe their port already. The options for a port go with the others.
 */
export interface ScrapeProps extends ScrapeOptions, ScrapeEndpointOptions {
  /**
   * The collectors that should scrape. Those that read one kind share a monitor, with the labels of all.
   *
   * @default - those of `ScrapeDefaults`
   */
  readonly collectors?: Collector[];

  /**
   * A workload that already serves metrics, as for `MetricsTarget.fromWorkload`. It is not changed.
   *
   * @default - none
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
   * Pods that someone else deploys, such as an operator. They must declare the port that `port` or `portName` gives.
   *
   * @default - none
   */
  readonly pods?: ScrapeSelector;

  /**
   * Services that someone else deploys. `portName` names their port, or `port` gives one that their pods declare.
   *
   * @default - none
   */
  readonly services?: ScrapeSelector;

  /**
   * Hosts to scrape, each as `host:port`. `port` is for those that have none.
   *
   * @default - none
   */
  readonly addresses?: string[];

  /**
   * How the collectors find the pods.
   *
   * @default - `ScrapeVia.POD` for `pods`, and otherwise `ScrapeVia.SERVICE`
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
   * @default - beside the target, named as the Service, or `<workload>-metrics` with none; for `addresses`, named
   * after the construct's path
   */
  readonly monitorMetadata?: ApiObjectMetadata;
}

/** The props that stand for what someone else runs. Each excludes every other way to say what is scraped. */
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
