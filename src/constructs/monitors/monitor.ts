/** The monitor constructs, and how their `addEndpoint` finds a further endpoint on the same pods. */

import { isDeepStrictEqual } from 'node:util';
import type { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { ISubject } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { podMonitorKind, serviceMonitorKind } from '../../kinds/operator/kinds';
import { matchersFor } from '../../prometheus/promql';
import { isRecord } from '../../util/collections';
import { MetricsReaderRBAC } from '../access/metrics-reader-rbac';
import {
  SERVING_OPTIONS,
  type ServingOptions,
  settingsBehindService,
  settingsOnPods,
} from '../endpoints/endpoint-options';
import {
  endpointOf,
  externalEndpoint,
  type IMetricsTarget,
  refuseContainerName,
  type ServedEndpoint,
} from '../endpoints/served-endpoint';
import { MetricsResource } from '../objects/emit';
import { misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { type IMetricsServiceRef, serviceOf } from '../services/service-description';
import { MetricsTarget } from '../workloads/metrics-target';
import { endpointOfWorkload } from '../workloads/workload-reading';
import { type Connection, isReviewedHere } from './connection';
import { type MonitorRequest, MonitorWriter } from './monitor-writer';
import { PER_ENDPOINT_OPTIONS, type PerEndpointOptions } from './per-endpoint-options';
import { type MonitorProps, SCRAPE_OPTIONS, WHOLE_MONITOR_OPTIONS } from './scrape-options';
import { identifyingLabels, namespacesMatcher, needJobs, seriesLabelsOf, upLabelsOf } from './series-labels';

/**
 * An object that asks for a scrape: a ServiceMonitor, a PodMonitor, a ScrapeConfig, a Probe or another stack's kind.
 *
 * For a collector that reads `prometheus.io/*` annotations, `name`, `kind` and `metadata` are those of the annotated
 * Service or workload.
 */
export abstract class Monitor extends MetricsResource {
  /** @internal */
  abstract readonly _writer: MonitorWriter;

  protected constructor(scope: Construct, id: string) {
    super(scope, id);
  }

  /** The collectors that the monitor was written for. */
  get collectors(): Collector[] {
    return this._writer.first.collectors;
  }

  /**
   * The `job` label of the first endpoint's targets.
   *
   * It reflects the monitor's `job`, `jobLabel` and relabelings, and throws if only the running cluster could tell the
   * value. It does not reflect a scrape class's relabelings, or a `job` that the series bring under `honorLabels`.
   */
  get job(): string {
    const first = upLabelsOf(this._writer).slice(0, 1);
    needJobs(this, this._writer, first);
    return first[0]?.job as string;
  }

  /**
   * PromQL matchers for the series of all the monitor's endpoints, without braces.
   *
   * An example is `job="web-metrics",namespace="shop",scrape_tenant=""`, where `scrape_tenant` excludes the copies that
   * a `TenantMonitor` stores. `namespace` is left out if it is unknown or is the series' own label, and for a probe or
   * an address. It covers the endpoints that exist when you read it, and throws where `job` does.
   */
  get seriesSelector(): string {
    const all = seriesLabelsOf(this._writer);
    needJobs(this, this._writer, all);
    return matchersFor(all, identifyingLabels(this._writer)) + namespacesMatcher(this._writer, 'series');
  }

  get resourceType(): string {
    return this._writer.first.kind.plural;
  }

  protected get apiObject(): ApiObject {
    return this._writer.object.apiObject;
  }

  /**
   * Scrapes another port or path of the same pods. A Service that this library made or adopted gets the port.
   *
   * With token auth, the path is granted only to the monitor's own dedicated token, and to any `readerSubjects`. It
   * throws for addresses and probes.
   */
  addEndpoint(options: ScrapeEndpointOptions): void {
    addEndpointTo([this], options);
  }
}

/** Properties for `ServiceMonitor`. */
export interface ServiceMonitorProps extends MonitorProps {
  /** The Service to scrape. */
  readonly service: IMetricsServiceRef;
}

/**
 * Scrapes the pods behind a Service, with the port, path, scheme, TLS settings and credentials that their endpoint
 * needs.
 *
 * It also adds a dedicated token if the endpoint needs one, and discovery rights for collectors that lack them. If a
 * collector sends its own token, add that collector to a `MetricsReaderRBAC`. It throws for a collector that reads
 * another kind; `Scrape` chooses the kind for you.
 */
export class ServiceMonitor extends Monitor {
  /** @internal */
  readonly _writer: MonitorWriter;

  constructor(scope: Construct, id: string, props: ServiceMonitorProps) {
    super(scope, id);
    checkKeys(this, props, ['service', 'metadata', ...SCRAPE_OPTIONS]);
    const service = serviceOf(this, props?.service);
    this._writer = new MonitorWriter(this, { kind: serviceMonitorKind, endpoint: service.endpoint, service, props });
  }
}

/** Properties for `PodMonitor`. */
export interface PodMonitorProps extends MonitorProps {
  /** The pods to scrape. */
  readonly target: IMetricsTarget;
}

/**
 * Scrapes pods without a Service. Otherwise it works as `ServiceMonitor` does.
 *
 * A PodMonitor cannot send the collector's own token, so with token auth it gets a dedicated token. It selects an
 * unnamed port with `portNumber`, which the CRD of an old Prometheus operator lacks.
 */
export class PodMonitor extends Monitor {
  /** @internal */
  readonly _writer: MonitorWriter;

  constructor(scope: Construct, id: string, props: PodMonitorProps) {
    super(scope, id);
    checkKeys(this, props, ['target', 'metadata', ...SCRAPE_OPTIONS]);
    this._writer = new MonitorWriter(this, { kind: podMonitorKind, endpoint: endpointOf(this, props?.target), props });
  }
}

/** A monitor of a kind that has no class of its own. */
export class StackMonitor extends Monitor {
  readonly _writer: MonitorWriter;

  constructor(scope: Construct, id: string, request: MonitorRequest) {
    super(scope, id);
    this._writer = new MonitorWriter(this, request);
  }
}

/** The construct id of a monitor that is not the first. */
export function furtherMonitorId({ id }: ScrapeKind): string {
  return `Monitor-${id.replace(/\W+/g, '-')}`;
}

/**
 * An endpoint to scrape: what is served, how to scrape it, and who else may read it.
 *
 * In `addEndpoint`, options with no port describe another path on the first endpoint's port. The new endpoint inherits
 * the settings of `ScrapeDefaults`, and none of the first endpoint's `PerEndpointOptions`. Its `endpoint` label is the
 * port's name, or `<port><path>` for a further path on the same port.
 */
export interface ScrapeEndpointOptions extends ServingOptions, PerEndpointOptions {
  /**
   * An endpoint that is already described, such as a `ControllerDeployment` or a `MetricsTarget`.
   *
   * It cannot be combined with `port`, `path` or another of the `ServingOptions`. In `addEndpoint`, it must be on the
   * same pods as the first endpoint.
   *
   * @default - the endpoint that the other options describe
   */
  readonly target?: IMetricsTarget;

  /**
   * Other ServiceAccounts, users and groups that may read the metrics. It applies only with token auth.
   *
   * @default - none
   */
  readonly readerSubjects?: ISubject[];

  /**
   * The metadata of the ClusterRole that allows reading the metrics, and of its binding. It applies only with token
   * auth.
   *
   * @default - named `<namespace>.<workload>-metrics-reader`
   */
  readonly readerMetadata?: ApiObjectMetadata;
}

export const READER_OPTIONS = ['readerSubjects', 'readerMetadata'] as const;
const ENDPOINT_OPTIONS = ['target', ...SERVING_OPTIONS, ...PER_ENDPOINT_OPTIONS, ...READER_OPTIONS] as const;

/** Adds one endpoint to several monitors of the same pods. Any new construct becomes a child of the first. */
export function addEndpointTo(monitors: readonly [Monitor, ...Monitor[]], options: ScrapeEndpointOptions): void {
  const [first] = monitors;
  const target = furtherTarget(first, first._writer, options);
  const endpoint = endpointOf(first, target);
  const { readerSubjects: subjects, readerMetadata: metadata } = options;
  if ((subjects || metadata) && isReviewedHere(endpoint)) {
    new MetricsReaderRBAC(first, `Reader${first.node.children.length}`, { target, subjects, metadata });
  }
  for (const { _writer } of monitors) _writer.add(endpoint, options);
}

/** The target that the options of `addEndpoint` give or describe. A new target becomes a child of `scope`. */
export function furtherTarget(
  scope: Construct,
  monitor: MonitorWriter,
  options: ScrapeEndpointOptions,
): IMetricsTarget {
  if (!isRecord(options as unknown)) {
    throw misuse(scope, `addEndpoint is given ${show(options)}; pass options, such as { portName: 'admin' }`);
  }
  if (monitor.first.endpoint.pods.listed) {
    throw misuse(
      scope,
      `a ${monitor.first.kind.kind} scrapes one path; use another Scrape or MetricsProbe for each further path`,
    );
  }
  const key = WHOLE_MONITOR_OPTIONS.find((one) => Reflect.get(options, one) !== undefined);
  if (key) throw misuse(scope, `${key} applies to all the endpoints of a monitor; pass it to the constructor`);
  checkKeys(scope, options, ENDPOINT_OPTIONS, 'addEndpoint');

  const { target } = options;
  const id = `Target${scope.node.children.length}`;
  if (!target) return MetricsTarget._create(scope, id, (where) => furtherEndpoint(where, monitor, options));
  const extra = SERVING_OPTIONS.find((key) => options[key] !== undefined);
  if (extra) throw misuse(scope, `target describes the endpoint already; remove either ${extra} or target`);
  const [first, other] = [monitor.first.endpoint, endpointOf(scope, target)];
  const podsOf = ({ namespace, podLabels, pods }: ServedEndpoint) => [namespace, podLabels, pods.listed];
  if (isDeepStrictEqual(podsOf(first), podsOf(other))) return target;
  throw misuse(
    scope,
    `target ${target.node.path} is on different pods from the first endpoint; give it a monitor of its own`,
  );
}

function furtherEndpoint(scope: Construct, monitor: MonitorWriter, options: ServingOptions): ServedEndpoint {
  const { port, portName, containerName } = options;
  const { endpoint: first, service } = monitor.first;
  const { pods } = first;
  if (port === undefined && portName === undefined && containerName === undefined) {
    return first.onSamePort(scope, options);
  }
  if (pods.workload && !service?.isExternal) return endpointOfWorkload(scope, pods.workload, options);
  if (!pods.workload) refuseContainerName(scope, options);

  const hasNumber = ({ endpoint }: Connection) => !endpoint.pods.isPortUnknown && endpoint.port === port;
  const hasName = (one: Connection) => (service?.isExternal ? one.service : one.endpoint)?.portName === portName;
  const known = monitor.connections.find(portName === undefined ? hasNumber : hasName);
  if (known) {
    if (port === undefined || hasNumber(known)) return known.endpoint.onSamePort(scope, options);
    throw misuse(
      scope,
      `port ${portName} is already described, but not with the number ${port}; remove port, or set another portName`,
    );
  }
  const settings = service?.isExternal
    ? settingsBehindService(scope, options, service.isNameUnknown)
    : settingsOnPods(scope, options, `metrics-${port}`);
  return externalEndpoint(scope, settings, { ...pods, name: `${pods.name}-${settings.portName}` }, { port, portName });
}
