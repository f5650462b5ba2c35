/** Finds a further endpoint on the pods that a monitor scrapes. */

import { isDeepStrictEqual } from 'node:util';
import type { ApiObjectMetadata } from 'cdk8s';
import type { ISubject } from 'cdk8s-plus-28';
import type { Construct } from 'constructs';
import { isRecord } from '../../util/collections';
import {
  SERVING_OPTIONS,
  type ServingOptions,
  servingSettings,
  settingsBehindService,
  withLikelyScheme,
} from '../endpoints/endpoint-options';
import {
  endpointOf,
  externalEndpoint,
  type IMetricsTarget,
  refuseContainerName,
  type ServedEndpoint,
} from '../endpoints/served-endpoint';
import { misuse, show } from '../props/checks';
import { checkKeys } from '../props/option-keys';
import { MetricsTarget } from '../workloads/metrics-target';
import { endpointOfWorkload } from '../workloads/workload-reading';
import type { Connection } from './connection';
import type { MonitorWriter } from './monitor-writer';
import { PER_ENDPOINT_OPTIONS, type PerEndpointOptions } from './per-endpoint-options';
import { WHOLE_MONITOR_OPTIONS } from './scrape-options';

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

/** The target that the options give or describe. A new one becomes a child of `scope`. */
export function furtherTarget(
  scope: Construct,
  monitor: MonitorWriter,
  options: ScrapeEndpointOptions,
): IMetricsTarget {
  if (!isRecord(options as unknown)) {
    throw misuse(scope, `addEndpoint is given ${show(options)}; pass options, such as { portName: 'admin' }`);
  }
  const key = WHOLE_MONITOR_OPTIONS.find((one) => Reflect.get(options, one) !== undefined);
  if (key) throw misuse(scope, `${key} holds for all the endpoints of a monitor; pass it to the constructor`);
  checkKeys(scope, options, ENDPOINT_OPTIONS, 'addEndpoint');

  const { target } = options;
  const id = `Target${scope.node.children.length}`;
  if (!target) return MetricsTarget._create(scope, id, (where) => describe(where, monitor, options));
  const extra = SERVING_OPTIONS.find((key) => options[key] !== undefined);
  if (extra) throw misuse(scope, `target describes the endpoint already; remove ${extra}, or target`);
  const [first, other] = [monitor.first.endpoint, endpointOf(scope, target)];
  if (first.namespace === other.namespace && isDeepStrictEqual(first.podLabels, other.podLabels)) return target;
  throw misuse(scope, `target ${target.node.path} is on other pods than the first; give it a monitor of its own`);
}

function describe(scope: Construct, monitor: MonitorWriter, options: ServingOptions): ServedEndpoint {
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
      `port ${portName} is already described, and not as ${port}; remove port, or set another portName`,
    );
  }
  const settings = service?.isExternal
    ? settingsBehindService(scope, options, service.isNameUnknown)
    : servingSettings(scope, { ...withLikelyScheme(options), portName: portName ?? `metrics-${port}` });
  return externalEndpoint(scope, settings, { ...pods, name: `${pods.name}-${settings.portName}` }, { port, portName });
}
