/** The Prometheus operator's ServiceMonitor, PodMonitor and PrometheusRule. */

import { sanitizeLabelName } from '../../kube/names';
import {
  asWritten,
  fieldName,
  type LocatedEndpoint,
  type LocatedJob,
  portAskedFor,
  type Selected,
} from '../../prometheus/job';
import { podMonitorSpec, serviceMonitorSpec } from '../../prometheus/operator/fields.generated';
import type { Shape } from '../../util/shape';
import type { RuleKind } from '../interfaces/rule-kind';
import { customResource, type DiscoveredTarget, namespacedName, type ScrapeKind } from '../interfaces/scrape-kind';
import { readMonitor, writeMonitor } from './fields';
import { mayStopCollector, objectionsToMonitor } from './objections';

export const GROUP = 'monitoring.coreos.com';

export const MONITOR_SPECS = { services: serviceMonitorSpec, pods: podMonitorSpec };

/** A monitor as the operator's code reads it. Other vendors serve it under a group and a schema of their own. */
export function monitorKind(via: Selected, group = GROUP, spec: Shape = MONITOR_SPECS[via]): ScrapeKind {
  const kind = via === 'services' ? 'ServiceMonitor' : 'PodMonitor';
  return {
    ...customResource(group, kind, ['v1'], spec, (job) => writeMonitor(job, via)),
    id: group === GROUP ? kind : `${kind}.${group}`,
    via,
    choosesPortBy: 'declaration',
    namesFiles: via === 'services',
    read: (source) => [readMonitor(source, via, asWritten(source))],
    asRead: (job, settings) => settings?.reader?.asRead(job) ?? job,
    accept: objectionsToMonitor,
    mayStopCollector,
    scrapePool: (job, endpoint, settings) => monitorPool(settings?.reader?.convertsTo?.[kind] ?? kind, job, endpoint),
    targetLabels: (job, endpoint, target: DiscoveredTarget) =>
      monitorTargetLabels(job, endpoint, target).set('__tmp_prometheus_job_name', monitorPool(kind, job, endpoint)),
  };
}

export const serviceMonitorKind = monitorKind('services');
export const podMonitorKind = monitorKind('pods');

export const prometheusRuleKind: RuleKind = {
  kind: 'PrometheusRule',
  group: GROUP,
  version: 'v1',
  plural: 'prometheusrules',
};

/** A pool is named for its kind, as in `podMonitor/ns/name/0`. VictoriaMetrics leaves out the `VM` of its kinds. */
export function monitorPool(kind: string, job: LocatedJob, endpoint?: LocatedEndpoint): string {
  const name = kind.replace(/^VM/, '');
  return `${name.charAt(0).toLowerCase()}${name.slice(1)}/${namespacedName(job)}${endpoint ? `/${endpoint.position}` : ''}`;
}

/** The labels that both this operator and VictoriaMetrics' give a target. A later one replaces an earlier one. */
export function monitorTargetLabels(job: LocatedJob, endpoint: LocatedEndpoint, target: DiscoveredTarget) {
  const { pod, service } = target;
  const labels = new Map<string, string>();
  const set = (name: string, value: string | undefined) => value && labels.set(name, value);

  set('namespace', target.namespace);
  set('service', service?.name);
  set('pod', pod.name);
  set('container', target.container);
  for (const key of job.copiedServiceLabels ?? []) set(sanitizeLabelName(key), service?.labelOf(key));
  for (const key of [...(job.copiedPodLabels ?? []), ...(target.copiedPodLabels ?? [])]) {
    set(sanitizeLabelName(key), pod.labelOf(key));
  }
  const jobFromLabel = job.jobFromLabel && (service ?? pod).labelOf(job.jobFromLabel);
  set('job', jobFromLabel || (service?.name ?? namespacedName(job)));
  if (fieldName(endpoint, 'port') !== 'portNumber') set('endpoint', portAskedFor(endpoint)?.toString());
  return labels;
}
