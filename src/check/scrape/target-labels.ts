import type { Route } from '../../cluster/routes';
import { DEFAULT_INTERVAL, DEFAULT_TIMEOUT } from '../../prometheus/operator/settings';
import { parseDuration } from '../../prometheus/values';
import { own } from '../../util/collections';
import { POD_IP, SOME_NAME } from '../../util/placeholder';
import { discoveryLabels, labelPairs } from './discovery-labels';
import { discoveryRoleOf } from './inherited';
import type { ScrapeContext, Target } from './scrape-context';

/** The labels that a target has when the job's own relabeling begins. */
export function targetLabels(scrape: ScrapeContext, route: Route): Map<string, string> {
  const { job, endpoint, collector } = scrape;
  const { workload, service, container, port } = route;
  const request = {
    __address__: port === undefined ? POD_IP : `${POD_IP}:${port}`,
    __scheme__: schemeOf(scrape),
    __metrics_path__: metricsPathOf(scrape),
    ...timingOf(scrape),
  };
  const params = Object.entries(endpoint.params ?? {}).map(([name, values]) => [name, values[0]]);
  const ofKind = job.kind.targetLabels(job, endpoint, {
    namespace: workload.namespace || SOME_NAME,
    pod: { name: workload.podName, labels: workload.labels, labelOf: (key) => own(workload.labels, key) },
    service: service && { name: service.name, labels: service.labels, labelOf: (key) => own(service.labels, key) },
    container: container?.name,
    copiedPodLabels: collector?.settings.copiedPodLabels,
  });
  return new Map([
    ...labelPairs('', request),
    ...labelPairs('__param_', Object.fromEntries(params)),
    // With no collector in sight, the job was written for whichever role its rules name.
    ...discoveryLabels(route, discoveryRoleOf(scrape), !collector),
    ...ofKind,
  ]);
}

/** The labels that a target gives its series. */
export function seriesLabels(scrape: ScrapeContext, { route, labels = targetLabels(scrape, route) }: Target) {
  const kept = new Map([...labels].filter(([name]) => !name.startsWith('__')));
  if (!kept.has('instance')) kept.set('instance', labels.get('__address__') ?? '');
  return kept;
}

export function timingOf({ endpoint, collector }: ScrapeContext) {
  const interval = endpoint.interval || (collector ? collector.settings.interval || DEFAULT_INTERVAL : SOME_NAME);
  const usual = collector?.settings.timeout || DEFAULT_TIMEOUT;
  const shorter = (parseDuration(interval) ?? 0) < (parseDuration(usual) ?? 0) ? interval : usual;
  return {
    __scrape_interval__: interval,
    __scrape_timeout__: endpoint.timeout || (collector ? shorter : SOME_NAME),
  };
}

export function schemeOf({ endpoint }: ScrapeContext): string {
  return endpoint.scheme ?? 'http';
}

export function metricsPathOf({ endpoint }: ScrapeContext): string {
  return endpoint.path || '/metrics';
}
