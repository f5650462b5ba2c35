/** Finds a further endpoint on the pods that a monitor scrapes. */

import { isDeepStrictEqual } from 'node:util';
import type { Construct } from 'constructs';
import { isRecord } from '../../util/collections';
import { SERVING_PORT_OPTIONS, type ServingPortOptions } from '../endpoints/endpoint-options';
import { servingSettings, settingsBehindService, withLikelyScheme } from '../endpoints/endpoint-settings';
import {
  endpointOf,
  externalEndpoint,
  type IMetricsTarget,
  onSamePort,
  type ServedEndpoint,
} from '../endpoints/served-endpoint';
import { misuse, show } from '../props/misuse';
import { refuseOtherKeys } from '../props/option-keys';
import { leadingTo } from '../services/service-description';
import { MetricsTarget } from '../workloads/metrics-target';
import { endpointOfWorkload } from '../workloads/workload-reading';
import type { Connection } from './connection';
import { refuseMonitorOptions } from './job';
import { PER_ENDPOINT_OPTIONS } from './option-names';
import type { PerEndpointOptions } from './per-endpoint-options';

/**
 * Options for `Monitor.addEndpoint`. With no port, it is another path on the first endpoint's port.
 *
 * For a Service that someone else deploys, `portName` is the name of the Service's port. No option for scraping is
 * taken over from the first endpoint.
 */
export interface MonitorEndpointOptions extends ServingPortOptions, PerEndpointOptions {
  /**
   * An endpoint of the same pods that is described already, such as a `ControllerDeployment`'s `addEndpoint` gives.
   *
   * @default - the one that the port and path describe
   */
  readonly target?: IMetricsTarget;
}

type Scraped = readonly [first: Connection, ...others: Connection[]];

/** `more` are the further options that the caller takes. */
export function checkEndpointOptions(
  where: Construct,
  options: MonitorEndpointOptions,
  more: readonly string[] = [],
): void {
  if (!isRecord(options)) {
    throw misuse(where, `addEndpoint is given ${show(options)}; pass options, such as { portName: 'admin' }`);
  }
  refuseMonitorOptions(where, options);
  refuseOtherKeys(where, options, ['target', ...SERVING_PORT_OPTIONS, ...PER_ENDPOINT_OPTIONS, ...more], 'addEndpoint');
}

/** The target that the options give or describe. A new one becomes a child of `scope`. */
export function furtherTarget(scope: Construct, scraped: Scraped, options: MonitorEndpointOptions): IMetricsTarget {
  const { target } = options;
  if (!target) {
    const id = `Target${scope.node.children.length}`;
    return MetricsTarget._create(scope, id, (where) => describe(where, scraped, options));
  }
  const extra = SERVING_PORT_OPTIONS.find((key) => options[key] !== undefined);
  if (extra) throw misuse(scope, `target describes the endpoint already; remove ${extra}, or target`);
  const [first, other] = [scraped[0].endpoint, endpointOf(scope, target)];
  if (first.namespace === other.namespace && isDeepStrictEqual(first.podLabels, other.podLabels)) return target;
  throw misuse(scope, `target ${target.node.path} is on other pods than the first; give it a monitor of its own`);
}

function describe(scope: Construct, scraped: Scraped, options: ServingPortOptions): ServedEndpoint {
  const { port, portName, containerName } = options;
  const [{ endpoint: first, service }] = scraped;
  const { pods } = first;
  if (port === undefined && portName === undefined && containerName === undefined) {
    return onSamePort(scope, first, options);
  }
  if (pods.workload && !service?.isExternal) return endpointOfWorkload(scope, pods.workload, options);
  if (!pods.workload && containerName !== undefined) {
    throw misuse(scope, 'someone else deploys the pods, so their containers are unknown; remove containerName');
  }

  const nameOf = (one: Connection) => (service?.isExternal ? one.service : one.endpoint)?.portName;
  const known = scraped.find((one) => (portName === undefined ? hasPort(one, port) : nameOf(one) === portName));
  if (known && port !== undefined && !hasPort(known, port)) {
    throw misuse(
      scope,
      `port ${portName} is already described, and not as ${port}; remove port, or set another portName`,
    );
  }
  if (known) return onSamePort(scope, known.endpoint, options);
  const settings = service?.isExternal
    ? settingsBehindService(scope, options, service.isNameUnknown)
    : servingSettings(scope, { ...withLikelyScheme(options), portName: portName ?? `metrics-${port}` });
  return externalEndpoint(scope, settings, { ...pods, name: `${pods.name}-${settings.portName}` }, options);
}

function hasPort({ endpoint }: Connection, port: number | undefined): boolean {
  return !endpoint.pods.isPortUnknown && endpoint.port === port;
}

/** How the monitor reaches the endpoint. Its Service gets a port for it, if it needs one and is ours to change. */
export function connectionTo(where: Construct, scraped: Scraped, endpoint: ServedEndpoint): Connection {
  const [first] = scraped;
  const onPort = scraped.find((one) => one.endpoint.pods.targetPort === endpoint.pods.targetPort)?.service;
  const service = onPort ? { ...onPort, endpoint } : first.service && leadingTo(where, first.service, endpoint);
  const bypassed = endpoint.certificate === first.endpoint.certificate ? first.bypassed : undefined;
  return { ...first, endpoint, service, bypassed };
}
