import { sanitizeLabelName } from '../../kube/names';
import { portAskedFor } from '../../prometheus/job';
import type { LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { fieldName } from '../../prometheus/located-job';
import { SOME_NAME } from '../../util/placeholder';
import type { DiscoveredTarget } from '../kind';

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
