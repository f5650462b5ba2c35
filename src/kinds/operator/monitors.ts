/** The Prometheus operator's ServiceMonitor and PodMonitor. */

import type { JobDiscovery } from '../../prometheus/job';
import { podMonitorSpec, serviceMonitorSpec } from '../../prometheus/operator/fields.generated';
import { distinct, oneOf, required } from '../../util/constraints';
import type { Shape } from '../../util/shape';
import type { ScrapeKind } from '../kind';
import { objectionsToMonitor } from './accept';
import { monitorPool, monitorTargetLabels } from './labels';
import { readMonitor } from './read';
import { mayStopCollector } from './stoppages';
import { writeMonitor } from './write';

export const GROUP = 'monitoring.coreos.com';

/** The models do not know that the API server takes this list as a set. */
const scrapeProtocols = distinct(serviceMonitorSpec.scrapeProtocols);

export const MONITOR_SPECS = {
  services: { ...serviceMonitorSpec, scrapeProtocols },
  pods: { ...podMonitorSpec, scrapeProtocols },
};

/** A monitor as the operator's code reads it. Other vendors serve it under a group and a schema of their own. */
export function monitorKind(via: JobDiscovery['via'], group = GROUP, spec: Shape = MONITOR_SPECS[via]): ScrapeKind {
  const kind = via === 'services' ? 'ServiceMonitor' : 'PodMonitor';
  const apiVersion = `${group}/v1`;
  return {
    id: group === GROUP ? kind : `${kind}.${group}`,
    group,
    kind,
    plural: `${kind.toLowerCase()}s`,
    shape: {
      apiVersion: oneOf(apiVersion),
      kind: 'string',
      metadata: 'ignored',
      status: 'ignored',
      spec: required(spec),
    },
    via,
    storedIn: 'object',
    choosesPortBy: 'declaration',
    namesFiles: via === 'services',
    read: (source) => [readMonitor(source, via)],
    write: (job) => ({ apiVersion, kind, spec: writeMonitor(job) }),
    asRead: (job, settings) => settings?.reader?.asRead(job) ?? job,
    accept: objectionsToMonitor,
    mayStopCollector,
    scrapePool: monitorPool,
    targetLabels: monitorTargetLabels,
  };
}

export const serviceMonitorKind = monitorKind('services');
export const podMonitorKind = monitorKind('pods');
