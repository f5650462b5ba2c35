/** The monitor constructs. */

import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Collector } from '../../collectors/stacks/collector';
import type { ScrapeKind } from '../../kinds/interfaces/scrape-kind';
import { podMonitorKind, serviceMonitorKind } from '../../kinds/operator/kinds';
import { matchersFor } from '../../prometheus/promql';
import { MetricsReaderRBAC } from '../access/metrics-reader-rbac';
import { endpointOf, type IMetricsTarget } from '../endpoints/served-endpoint';
import { MetricsResource } from '../objects/emit';
import { checkKeys } from '../props/option-keys';
import { type IMetricsServiceRef, serviceOf } from '../services/service-description';
import { isReviewedHere } from './connection';
import { furtherTarget, type ScrapeEndpointOptions } from './further-endpoint';
import { type MonitorRequest, MonitorWriter } from './monitor-writer';
import { type MonitorProps, SCRAPE_OPTIONS } from './scrape-options';
import { identifyingLabels, needJobs, seriesLabelsOf, upLabelsOf } from './series-labels';

/**
 * What asks for a scrape: a ServiceMonitor, a PodMonitor or another stack's kind.
 *
 * Where annotations ask for it, its name, kind and metadata are those of the annotated object.
 */
export abstract class Monitor extends MetricsResource {
  /** @internal */
  abstract readonly _writer: MonitorWriter;

  protected constructor(scope: Construct, id: string) {
    super(scope, id);
  }

  /** The collectors that it was written for. */
  get collectors(): Collector[] {
    return this._writer.first.collectors;
  }

  /** The `job` label that its first endpoint's series get. It throws where only the running cluster could tell. */
  get job(): string {
    const first = upLabelsOf(this._writer).slice(0, 1);
    needJobs(this, this._writer, first);
    return first[0]?.job as string;
  }

  /** PromQL matchers for the series of all its endpoints, with no braces: `job="web-metrics",namespace="shop"`. */
  get seriesSelector(): string {
    const all = seriesLabelsOf(this._writer);
    needJobs(this, this._writer, all);
    return matchersFor(all, identifyingLabels(this._writer));
  }

  get resourceType(): string {
    return this._writer.first.kind.plural;
  }

  protected get apiObject(): ApiObject {
    return this._writer.object.apiObject;
  }

  /** Scrapes another port or path of the same pods. A Service of the app gets the port if it lacks it. */
  addEndpoint(options: ScrapeEndpointOptions): void {
    addEndpointTo([this], options);
  }
}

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

/** Properties for `ServiceMonitor`. */
export interface ServiceMonitorProps extends MonitorProps {
  /** The Service to scrape. */
  readonly service: IMetricsServiceRef;
}

/** Scrapes the pods behind a Service, with the scheme, port, TLS and credentials that their endpoint needs. */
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

/** Scrapes pods with no Service. It cannot send the collector's own token, so with token auth it gets a dedicated one. */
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
