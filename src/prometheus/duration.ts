/** A Prometheus duration: whole numbers, with units in descending order. */
export const DURATION = /^(?:0|(?:(\d+)y)?(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?(?:(\d+)ms)?)$/;

const DAY = 86_400_000;
const UNITS = [365 * DAY, 7 * DAY, DAY, 3_600_000, 60_000, 1000, 1];

/** Go counts nanoseconds in 63 bits, which is 292 years. */
export const MAX_MILLISECONDS = 2 ** 63 / 1e6;

/** Milliseconds, or undefined if the text is not a duration. */
export function parseDuration(text: string | undefined): number | undefined {
  const match = text ? DURATION.exec(text) : null;
  return match ? UNITS.reduce((sum, unit, i) => sum + unit * Number(match[i + 1] ?? 0), 0) : undefined;
}

export function formatDuration(milliseconds: number): string {
  return milliseconds % 1000 ? `${milliseconds}ms` : `${milliseconds / 1000}s`;
}
