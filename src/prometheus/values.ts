/** How Prometheus spells durations, sizes, versions and names. */

import { memoized } from '../util/collections';
import { isKnown } from '../util/placeholder';

/** A Prometheus duration: whole numbers, with units in descending order. */
export const DURATION = /^(?:0|(?:(\d+)y)?(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?(?:(\d+)ms)?)$/;

/** The interval and timeout that the operator uses where a Prometheus object gives none. */
export const DEFAULT_INTERVAL = '30s';
export const DEFAULT_TIMEOUT = '10s';

const DAY = 86_400_000;
const UNITS = [365 * DAY, 7 * DAY, DAY, 3_600_000, 60_000, 1000, 1];

/** Go counts nanoseconds in 63 bits, which is 292 years. */
export const MAX_MILLISECONDS = 2 ** 63 / 1e6;

/** Milliseconds, or undefined if the text is not a duration. */
export const parseDuration = memoized((text: string | undefined): number | undefined => {
  const match = text ? DURATION.exec(text) : null;
  return match ? UNITS.reduce((sum, unit, i) => sum + unit * Number(match[i + 1] ?? 0), 0) : undefined;
});

/** Whether both are durations, and the first is the longer. */
export function isLonger(first: string | undefined, second: string | undefined): boolean {
  return (parseDuration(first) ?? 0) > (parseDuration(second) ?? Infinity);
}

export function formatDuration(milliseconds: number): string {
  return milliseconds % 1000 ? `${milliseconds}ms` : `${milliseconds / 1000}s`;
}

/** A duration as people write it, such as `1h30m`. Days are the largest unit, since Google's Rules accept no years. */
export function formatInUnits(milliseconds: number): string {
  let rest = milliseconds;
  const parts = Object.entries({ d: DAY, h: 3_600_000, m: 60_000, s: 1000, ms: 1 }).map(([name, unit]) => {
    const count = Math.floor(rest / unit);
    rest %= unit;
    return count ? `${count}${name}` : '';
  });
  return parts.join('') || '0s';
}

/** The operator's pattern for a size. It accepts more than Prometheus can read. */
export const SIZE = /^0$|\d([KMGTEP]i?)?B$/;

const READABLE_SIZE = /^(?:0|(\d+|\d*\.\d+)(?:([KMGTPE])i?)?B)$/;

/** Bytes, or undefined for text that Prometheus cannot read as a size. It counts in powers of 1024, also for `KB`. */
export function parseSize(text: string): number | undefined {
  const match = READABLE_SIZE.exec(text);
  const bytes = match && Number(match[1] ?? 0) * 1024 ** ('KMGTPE'.indexOf(match[2] ?? ' ') + 1);
  return bytes !== null && bytes < 2 ** 63 ? bytes : undefined;
}

/** Whether a version such as `v2.42.0` is below `major.minor`. No version means the operator's current default. */
export function isOlder(version: string | undefined, major: number, minor: number): boolean {
  const parsed = parseVersion(version);
  return !!parsed && (parsed.major - major || parsed.minor - minor) < 0;
}

const parseVersion = memoized((version: string | undefined) => {
  const match = /^v?(\d+)(?:\.(\d+))?/.exec(version ?? '');
  return match && { major: Number(match[1]), minor: Number(match[2] ?? 0) };
});

/** The only label names that Prometheus 2 and Alloy accept. */
export const LEGACY_LABEL_NAME = /^[a-zA-Z_]\w*$/;
/** The only series names that Prometheus 2 and Alloy accept. */
export const LEGACY_SERIES_NAME = /^[a-zA-Z_:][\w:]*$/;

/** Which label names a rule may use: any, only legacy names for the labels that it writes, or only legacy names. */
export type NameScheme = 'any' | 'legacy-targets' | 'legacy';

/** Whether Prometheus is sure to refuse this as the name of a stored label. */
export function isBadLabelName(name: string, names: NameScheme): boolean {
  return !name || (names !== 'any' && isKnown(name) && !LEGACY_LABEL_NAME.test(name));
}
