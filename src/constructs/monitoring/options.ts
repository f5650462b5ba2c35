/** Turns scrape options into a monitor's fields, and refuses what the API server or the operator would. */

import { SizeRoundingBehavior } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { admit } from '../../check/model/admission';
import { rejectionsOf } from '../../check/resolve/rejections';
import { formatDuration, parseDuration } from '../../kube/duration';
import type { Endpoint as EndpointSpec, MonitorKind, MonitorSpec } from '../../kube/monitor-shapes';
import { LABEL_KEY } from '../../kube/names';
import { relabelingDefect } from '../../kube/relabel-defects';
import { showPath } from '../../kube/shape';
import { DEFAULT_INTERVAL } from '../../profiles/collectors';
import type { ScrapeOptions } from '../scrape-options';
import { millisecondsOf } from '../support/durations';
import { checkName, misuse, show } from '../support/errors';
import type { Connection } from './connection';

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
const LIMITS = [
  'sampleLimit',
  'targetLimit',
  'labelLimit',
  'labelNameLengthLimit',
  'labelValueLengthLimit',
  'keepDroppedTargets',
  'nativeHistogramBucketLimit',
] as const;
const SERVICE_ONLY = ['targetLabels', 'serviceDiscoveryRole'] as const;
const ON_SPEC = [
  ...LIMITS,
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
function pick(options: ScrapeOptions, keys: readonly (keyof ScrapeOptions)[]): object {
  const given = keys.filter((key) => options[key] !== undefined);
  if (!given.length) return {};
  return JSON.parse(JSON.stringify(Object.fromEntries(given.map((key) => [key, options[key]]))));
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
  return {
    ...pick(options, ON_ENDPOINT),
    ...(interval && { interval: formatDuration(interval) }),
    ...(timeout && { scrapeTimeout: formatDuration(timeout) }),
  };
}

export function specFields(where: IConstruct, options: ScrapeOptions, { kind, collectors }: Connection): MonitorSpec {
  const { bodySizeLimit, nativeHistogramMinBucketFactor: factor, attachNodeMetadata, scrapeClass } = options;
  const misplaced = kind === 'PodMonitor' && SERVICE_ONLY.find((key) => options[key] !== undefined);
  if (misplaced) throw misuse(where, `${misplaced} is about a Service, and a PodMonitor has none; remove it`);
  for (const key of LIMITS) {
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
    ...pick(options, ON_SPEC),
    ...(attachNodeMetadata && { attachMetadata: { node: true } }),
    ...(factor !== undefined && { nativeHistogramMinBucketFactor: String(factor) }),
    ...(bodySizeLimit && {
      bodySizeLimit: `${bodySizeLimit.toKibibytes({ rounding: SizeRoundingBehavior.FLOOR })}KiB`,
    }),
  };
}

let lastValid: string | undefined;

/** Runs the operator's schema, then the rules that its schema lacks. */
export function validate(where: IConstruct, kind: MonitorKind, spec: MonitorSpec, endpoint: EndpointSpec): void {
  // A fleet's monitors differ in their selectors alone, which are checked where they are given.
  const settings = JSON.stringify({ ...spec, selector: kind });
  if (settings === lastValid) return;
  const { defect } = admit(kind, { apiVersion: 'monitoring.coreos.com/v1', kind, metadata: { name: 'any' }, spec });
  if (defect) {
    const option = showPath(
      defect.path.slice(typeof defect.path[2] === 'number' && /ndpoints$/.test(`${defect.path[1]}`) ? 3 : 1),
    );
    throw misuse(where, `${option} ${defect.text}, so the API server would refuse this monitor; correct or remove it`);
  }
  for (const list of ['relabelings', 'metricRelabelings'] as const) {
    for (const [i, rule] of (endpoint[list] ?? []).entries()) {
      const text = relabelingDefect(rule);
      if (text)
        throw misuse(where, `${list}[${i}]: ${text}, so the operator would drop this monitor; correct that rule`);
    }
  }
  for (const { text, fix } of rejectionsOf(endpoint)) {
    throw misuse(where, `${text}, so the operator would drop this monitor; ${fix}`);
  }
  lastValid = settings;
}
