/** Finds a further endpoint on the pods that a monitor scrapes. */

import { isDeepStrictEqual } from 'node:util';
import type { ApiObjectMetadata } from 'cdk8s';
import type { ISubject } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { isRecord } from '../../util/collections';
import { SERVING_OPTIONS, type ServingOptions } from '../endpoints/endpoint-options';
import { servingSettings, settingsBehindService, withLikelyScheme } from '../endpoints/endpoint-settings';
import {
  endpointOf,
  externalEndpoint,
  type IMetricsTarget,
  refuseContainerName,
  type ServedEndpoint,
} from '../endpoints/served-endpoint';
import { misuse, show } from '../props/checks';
import { refuseOtherKeys } from '../props/option-keys';
import { MetricsTarget } from '../workloads/metrics-target';
import { endpointOfWorkload } from '../workloads/workload-reading';
import type { Connection } from './connection';
import { PER_ENDPOINT_OPTIONS, WHOLE_MONITOR_OPTIONS } from './option-names';
import type { PerEndpointOptions } from './per-endpoint-options';

/**
 * An endpoint to scrape: what is served, how to scrape it, and who else may read it.
 *
 * In `addEndpoint`, options with no port stand for another path on the first endpoint's port, and nothing about
 * scraping is taken over from that endpoint. For a Service that someone else deploys, `portName` names its port.
 */
export interface ScrapeEndpointOptions extends ServingOptions, PerEndpointOptions {
  /**
   * An endpoint that is described already, in place of the options for a port and path.
   *
   * @default - the one that those options describe
   */
  readonly target?: IMetricsTarget;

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

export const READER_OPTIONS = ['readerSubjects', 'readerMetadata'] as const;
const ENDPOINT_OPTIONS = ['target', ...SERVING_OPTIONS, ...PER_ENDPOINT_OPTIONS, ...READER_OPTIONS] as const;

type Scraped = readonly [first: Connection, ...others: Connection[]];

/** The target that the options give or describe. A new one becomes a child of `scope`. */
export function furtherTarget(scope: Construct, scraped: Scraped, options: ScrapeEndpointOptions): IMetricsTarget {
  checkEndpointOptions(scope, options);
  const { target } = options;
  if (!target) {
    const id = `Target${scope.node.children.length}`;
    return MetricsTarget._create(scope, id, (where) => describe(where, scraped, options));
  }
  const extra = SERVING_OPTIONS.find((key) => options[key] !== undefined);
  if (extra) throw misuse(scope, `target describes the endpoint already; remove ${extra}, or target`);
  const [first, other] = [scraped[0].endpoint, endpointOf(scope, target)];
  if (first.namespace === other.namespace && isDeepStrictEqual(first.podLabels, other.podLabels)) return target;
  throw misuse(scope, `target ${target.node.path} is on other pods than the first; give it a monitor of its own`);
}

function checkEndpointOptions(where: Construct, options: ScrapeEndpointOptions): void {
  if (!isRecord(options)) {
    throw misuse(where, `addEndpoint is given ${show(options)}; pass options, such as { portName: 'admin' }`);
  }
  const key = WHOLE_MONITOR_OPTIONS.find((one) => options[one] !== undefined);
  if (key) throw misuse(where, `${key} holds for all the endpoints of a monitor; pass it to the constructor`);
  refuseOtherKeys(where, options, ENDPOINT_OPTIONS, 'addEndpoint');
}

function describe(scope: Construct, scraped: Scraped, options: ServingOptions): ServedEndpoint {
  const { port, portName, containerName } = options;
  const [{ endpoint: first, service }] = scraped;
  const { pods } = first;
  if (port === undefined && portName === undefined && containerName === undefined) {
    return first.onSamePort(scope, options);
  }
  if (pods.workload && !service?.isExternal) return endpointOfWorkload(scope, pods.workload, options);
  if (!pods.workload) refuseContainerName(scope, options);

  const nameOf = (one: Connection) => (service?.isExternal ? one.service : one.endpoint)?.portName;
  const known = scraped.find((one) => (portName === undefined ? hasPort(one, port) : nameOf(one) === portName));
  if (known && port !== undefined && !hasPort(known, port)) {
    throw misuse(
      scope,
      `port ${portName} is already described, and not as ${port}; remove port, or set another portName`,
    );
  }
  if (known) return known.endpoint.onSamePort(scope, options);
  const settings = service?.isExternal
    ? settingsBehindService(scope, options, service.isNameUnknown)
    : servingSettings(scope, { ...withLikelyScheme(options), portName: portName ?? `metrics-${port}` });
  return externalEndpoint(scope, settings, { ...pods, name: `${pods.name}-${settings.portName}` }, { port, portName });
}

function hasPort({ endpoint }: Connection, port: number | undefined): boolean {
  return !endpoint.pods.isPortUnknown && endpoint.port === port;
}
