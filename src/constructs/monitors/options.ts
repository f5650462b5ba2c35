/** Turns scrape options into a monitor's fields. */

import { SizeRoundingBehavior } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { needsTimeout } from '../../check/collection/alloy';
import { DEFAULT_INTERVAL } from '../../collectors/presets';
import { LABEL_KEY } from '../../kube/names';
import { formatDuration, parseDuration } from '../../prometheus/duration';
import {
  COUNT_FIELDS,
  type Endpoint as EndpointSpec,
  type MonitorSpec,
  RELABELING_LISTS,
} from '../../prometheus/operator/shapes';
import { checkList, checkName } from '../props/checks';
import { millisecondsOf } from '../props/durations';
import { misuse, show } from '../props/misuse';
import type { Connection } from './connection';
import type { ScrapeOptions } from './scrape-options';

const ON_ENDPOINT = [
  'honorLabels',
  'honorTimestamps',
  'trackTimestampsStaleness',
  'relabelings',
  'metricRelabelings',
  'params',
  'filterRunning',
  'followRedirects',
  'enableHttp2',
  'proxyUrl',
  'noProxy',
  'proxyFromEnvironment',
] as const;
const SERVICE_ONLY = ['targetLabels', 'serviceDiscoveryRole'] as const;
const ON_SPEC = [
  ...COUNT_FIELDS,
  ...SERVICE_ONLY,
  'jobLabel',
  'podTargetLabels',
  'scrapeClass',
  'scrapeProtocols',
  'fallbackScrapeProtocol',
  'scrapeNativeHistograms',
  'scrapeClassicHistograms',
  'convertClassicHistogramsToNHCB',
  'selectorMechanism',
] as const;

/** Copies, so that a caller's later changes cannot slip past validation. */
function pick(where: IConstruct, options: ScrapeOptions, keys: readonly (keyof ScrapeOptions)[]): object {
  const given = keys.filter((key) => options[key] !== undefined);
  const withoutNulls = (key: string, value: unknown) => {
    const gap = Array.isArray(value) ? value.findIndex((item) => item == null) : -1;
    if (gap >= 0) throw misuse(where, `${key}[${gap}] is null; remove it`);
    return value ?? undefined;
  };
  return JSON.parse(JSON.stringify(Object.fromEntries(given.map((key) => [key, options[key]])), withoutNulls));
}

export function endpointFields(where: IConstruct, options: ScrapeOptions, { collectors }: Connection): EndpointSpec {
  const [interval, timeout] = (['interval', 'timeout'] as const).map((key) =>
    options[key] === undefined ? undefined : millisecondsOf(where, key, options[key]),
  );
  const refuseAbove = (limit: number | undefined, whose: string) => {
    if (!timeout || !limit || timeout <= limit) return;
    throw misuse(
      where,
      `timeout ${formatDuration(timeout)} is longer than interval ${formatDuration(limit)}${whose}, so the operator would drop this monitor; lower the timeout or raise the interval`,
    );
  };
  refuseAbove(interval, '');
  for (const { id, _profile } of interval ? [] : collectors) {
    refuseAbove(parseDuration(_profile.spec.scrapeInterval ?? DEFAULT_INTERVAL), ` of ${id}`);
  }
  for (const list of RELABELING_LISTS) checkList(where, list, options[list], 'objects');
  const fields: EndpointSpec = {
    ...pick(where, options, ON_ENDPOINT),
    ...(interval && { interval: formatDuration(interval) }),
    ...(timeout && { scrapeTimeout: formatDuration(timeout) }),
  };
  if (needsTimeout(fields) && collectors.some(({ _profile }) => _profile.isAlloy)) {
    fields.scrapeTimeout = fields.interval;
  }
  // Prometheus refuses any regex on these two actions, even the one that it would use by default.
  for (const rule of RELABELING_LISTS.flatMap((list) => fields[list] ?? [])) {
    if (rule.regex === '(.*)' && /^(keep|drop)equal$/i.test(String(rule.action))) rule.regex = undefined;
  }
  return fields;
}

export function specFields(where: IConstruct, options: ScrapeOptions, { kind, collectors }: Connection): MonitorSpec {
  const { bodySizeLimit, nativeHistogramMinBucketFactor: factor, attachNodeMetadata, scrapeClass } = options;
  const misplaced = kind === 'PodMonitor' && SERVICE_ONLY.find((key) => options[key] !== undefined);
  if (misplaced) throw misuse(where, `${misplaced} is about a Service, and a PodMonitor has none; remove it`);
  for (const key of COUNT_FIELDS) {
    const limit = options[key] ?? 0;
    if (Number.isSafeInteger(limit) && limit >= 0) continue;
    throw misuse(where, `${key} ${show(limit)} is not valid; use a whole number, or 0 for no limit`);
  }
  if (factor !== undefined && !(Number.isFinite(factor) && factor >= 0)) {
    throw misuse(where, `nativeHistogramMinBucketFactor ${show(factor)} is not valid; use a number such as 1.1`);
  }
  if (bodySizeLimit !== undefined && typeof bodySizeLimit?.toKibibytes !== 'function') {
    throw misuse(where, `bodySizeLimit is ${show(bodySizeLimit)}; pass a Size, such as Size.mebibytes(10)`);
  }
  for (const key of ['jobLabel', 'targetLabels', 'podTargetLabels'] as const) {
    for (const label of [options[key] ?? []].flat()) checkName(where, key, label, LABEL_KEY);
  }
  for (const { id, _profile } of scrapeClass === undefined ? [] : collectors) {
    const names = _profile.spec.scrapeClasses?.map(({ name }) => name) ?? (_profile.hasFixedClasses ? [] : undefined);
    if (!names || names.includes(scrapeClass)) continue;
    const fix = names.length ? `use ${names.join(' or ')}, or remove it` : 'remove it';
    throw misuse(where, `${id} has no scrapeClass ${show(scrapeClass)}; ${fix}`);
  }
  return {
    ...pick(where, options, ON_SPEC),
    ...(attachNodeMetadata && { attachMetadata: { node: true } }),
    ...(factor !== undefined && { nativeHistogramMinBucketFactor: String(factor) }),
    ...(bodySizeLimit && {
      bodySizeLimit: `${bodySizeLimit.toKibibytes({ rounding: SizeRoundingBehavior.FLOOR })}KiB`,
    }),
  };
}
