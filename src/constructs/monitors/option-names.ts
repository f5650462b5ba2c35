/** The options behind the settings of a job. */

import { COUNTS_BY_NAME } from '../../prometheus/job';
import type { Setting } from '../../prometheus/lost-settings';

/** The settings that take an option as it is, and that option. */
export const OF_ENDPOINT = {
  honorLabels: 'honorLabels',
  honorTimestamps: 'honorTimestamps',
  trackTimestampsStaleness: 'trackTimestampsStaleness',
  targetRules: 'relabelings',
  seriesRules: 'metricRelabelings',
  params: 'params',
  skipsFinishedPods: 'filterRunning',
  followRedirects: 'followRedirects',
  enableHttp2: 'enableHttp2',
  proxyUrl: 'proxyUrl',
  noProxy: 'noProxy',
  proxyFromEnvironment: 'proxyFromEnvironment',
} as const;
export const OF_JOB = {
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
} as const;

const OTHERS = {
  namespaces: 'a target in another namespace',
  endpoints: 'a second endpoint',
  attachesNodes: 'attachNodeMetadata',
  isSelectedByApi: 'selectorMechanism',
  role: 'serviceDiscoveryRole',
  credentials: 'these credentials',
  'tls.ca': 'this CA',
} as const;

const NAMES: Partial<Record<Setting, string>> = { ...OF_ENDPOINT, ...OF_JOB, ...OTHERS };

/** A setting as the user knows it. */
export function showSetting(field: Setting): string {
  return NAMES[field] ?? (field.startsWith('tls.') ? 'TLS settings' : field);
}

export const PER_ENDPOINT_OPTIONS = [...Object.values(OF_ENDPOINT), 'credentials', 'interval', 'timeout'] as const;

export const WHOLE_MONITOR_OPTIONS = [
  ...Object.values(OF_JOB),
  ...(['collectors', 'grantDiscovery', 'acceptUnknown', 'bodySizeLimit', 'nativeHistogramMinBucketFactor'] as const),
  ...(['attachNodeMetadata', 'selectorMechanism', 'serviceDiscoveryRole'] as const),
];

export const SCRAPE_OPTIONS = [...PER_ENDPOINT_OPTIONS, ...WHOLE_MONITOR_OPTIONS];
