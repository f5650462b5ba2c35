/** What the operator's monitors call the settings of a job. */

import type { EndpointLimits, JobEndpoint, ScrapeJob } from '../../prometheus/job';
import { COUNTS_BY_NAME } from '../../prometheus/job';
import type { JobSource, LocatedJob } from '../../prometheus/located-job';
import type { MonitorEndpoint, MonitorSpec } from '../../prometheus/operator/shapes';
import { RULE_LIST_NAMES } from '../../prometheus/operator/shapes';

/** The settings whose values are the same in both, in the order in which they are written. */
export const SPEC_FIELDS = {
  ...COUNTS_BY_NAME,
  copiedServiceLabels: 'targetLabels',
  jobFromLabel: 'jobLabel',
  copiedPodLabels: 'podTargetLabels',
  scrapeClass: 'scrapeClass',
  scrapeProtocols: 'scrapeProtocols',
  fallbackScrapeProtocol: 'fallbackScrapeProtocol',
  scrapeNativeHistograms: 'scrapeNativeHistograms',
  alwaysScrapeClassicHistograms: 'scrapeClassicHistograms',
  convertClassicHistograms: 'convertClassicHistogramsToNHCB',
  nativeHistogramMinBucketFactor: 'nativeHistogramMinBucketFactor',
  bodySizeLimit: 'bodySizeLimit',
} as const satisfies Record<Exclude<keyof ScrapeJob, 'discovery' | 'endpoints'>, keyof MonitorSpec>;

export const ENDPOINT_FIELDS = {
  honorLabels: 'honorLabels',
  honorTimestamps: 'honorTimestamps',
  trackTimestampsStaleness: 'trackTimestampsStaleness',
  ...RULE_LIST_NAMES,
  params: 'params',
  skipsFinishedPods: 'filterRunning',
  followRedirects: 'followRedirects',
  enableHttp2: 'enableHttp2',
  proxyUrl: 'proxyUrl',
  noProxy: 'noProxy',
  proxyFromEnvironment: 'proxyFromEnvironment',
  interval: 'interval',
  timeout: 'scrapeTimeout',
} as const satisfies Record<
  Exclude<keyof JobEndpoint, 'port' | 'path' | 'scheme' | 'credentials' | 'tls' | keyof EndpointLimits>,
  keyof MonitorEndpoint
>;

export const ENDPOINT_LISTS = { services: 'endpoints', pods: 'podMetricsEndpoints' } as const;

export function specOf({ body }: JobSource): MonitorSpec {
  return (body as { spec?: MonitorSpec }).spec ?? {};
}

export function endpointsAsWritten({ source, discovery }: LocatedJob): readonly MonitorEndpoint[] {
  return specOf(source)[ENDPOINT_LISTS[discovery.via]] ?? [];
}
