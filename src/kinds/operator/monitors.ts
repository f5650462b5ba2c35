import { sanitizeLabelName } from '../../kube/names';
import {
  fieldName,
  type JobDiscovery,
  type LocatedEndpoint,
  type LocatedJob,
  portAskedFor,
} from '../../prometheus/job';
import { podMonitorSpec, serviceMonitorSpec } from '../../prometheus/operator/fields.generated';
import { SOME_NAME } from '../../util/placeholder';
import { distinct, oneOf, required, type Shape } from '../../util/shape';
import type { DiscoveredTarget, ScrapeKind } from '../interfaces/scrape-kind';
import { readMonitor, writeMonitor } from './fields';
import { mayStopCollector, objectionsToMonitor } from './objections';

/** The Prometheus operator's ServiceMonitor and PodMonitor. */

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

export function monitorPool({ discovery, source }: LocatedJob, { position }: LocatedEndpoint): string {
  const kind = discovery.via === 'services' ? 'serviceMonitor' : 'podMonitor';
  return `${kind}/${source.namespace || SOME_NAME}/${source.name}/${position}`;
}

/** The labels that the operator's relabeling gives a target, in its order: a later one replaces an earlier one. */
export function monitorTargetLabels(job: LocatedJob, endpoint: LocatedEndpoint, target: DiscoveredTarget) {
  const { pod, service } = target;
  const labels = new Map<string, string>();
  const set = (name: string, value: string | undefined) => value && labels.set(name, value);
  const monitor = `${job.source.namespace || SOME_NAME}/${job.source.name}`;

  set('__tmp_prometheus_job_name', monitorPool(job, endpoint));
  set('namespace', target.namespace);
  set('service', service?.name);
  set('pod', pod.name);
  set('container', target.container);
  for (const key of job.copiedServiceLabels ?? []) set(sanitizeLabelName(key), service?.labelOf(key));
  for (const key of [...(job.copiedPodLabels ?? []), ...(target.copiedPodLabels ?? [])]) {
    set(sanitizeLabelName(key), pod.labelOf(key));
  }
  set('job', (job.jobFromLabel && (service ?? pod).labelOf(job.jobFromLabel)) || (service?.name ?? monitor));
  if (fieldName(endpoint, 'port') !== 'portNumber') set('endpoint', portAskedFor(endpoint)?.toString());
  return labels;
}
