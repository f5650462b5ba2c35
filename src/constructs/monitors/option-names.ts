/** The options behind the settings of a job. */

import type { Setting } from '../../prometheus/given-settings';
import { COUNTS_BY_NAME } from '../../prometheus/job';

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
