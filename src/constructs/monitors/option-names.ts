/** Which option lies behind each setting of a job, so that errors can name it. */

import type { IConstruct } from 'constructs';
import { type ScrapeKind, showKind } from '../../kinds/interfaces/scrape-kind';
import { COUNTS_BY_NAME, type ScrapeJob } from '../../prometheus/job';
import { lostSettings, type Setting } from '../../prometheus/lost-settings';
import { misuse } from '../props/checks';

/** The settings of an endpoint, and below those of a job, that are copied from an option as it is. */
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
function showSetting(field: Setting): string {
  return NAMES[field] ?? (field.startsWith('tls.') ? 'TLS settings' : field);
}

export const PER_ENDPOINT_OPTIONS = [...Object.values(OF_ENDPOINT), 'credentials', 'interval', 'timeout'] as const;

export const WHOLE_MONITOR_OPTIONS = [
  ...Object.values(OF_JOB),
  ...(['collectors', 'grantDiscovery', 'acceptUnknown', 'bodySizeLimit', 'nativeHistogramMinBucketFactor'] as const),
  ...(['attachNodeMetadata', 'selectorMechanism', 'serviceDiscoveryRole'] as const),
];

export const SCRAPE_OPTIONS = [...PER_ENDPOINT_OPTIONS, ...WHOLE_MONITOR_OPTIONS];

/** Throws on an option that a kind would drop in silence. `written` is what the kind reads back. */
export function refuseLostOptions(where: IConstruct, kind: ScrapeKind, asked: ScrapeJob, written: ScrapeJob): void {
  const [lost] = lostSettings(asked, written);
  if (lost) throw cannotHold(where, kind, showSetting(lost.field), lost.field);
}

export function cannotHold(where: IConstruct, kind: ScrapeKind, what: string, field: Setting): Error {
  const { waysOut } = kind;
  const wayOut = waysOut?.[field] ?? (field.startsWith('tls.') ? waysOut?.tls : undefined);
  const usual = 'remove it, or give the collectors that need it a Scrape of their own';
  return misuse(where, `${showKind(kind)} cannot hold ${what}; ${wayOut ?? usual}`);
}
