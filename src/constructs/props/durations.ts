import type { Duration } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { formatDuration } from '../../prometheus/values';
import { misuse, show } from './misuse';

/** Milliseconds. Prometheus reads 0 as "not set", so only some settings allow it. */
export function millisecondsOf(where: IConstruct, what: string, duration: Duration, minimum = 1): number {
  if (typeof duration?.toMilliseconds !== 'function') {
    throw misuse(where, `${what} is ${show(duration)}; pass a Duration, such as Duration.seconds(30)`);
  }
  const exact = duration.toMilliseconds({ integral: false });
  const whole = Math.round(exact);
  if (!Number.isSafeInteger(whole) || whole < minimum || Math.abs(exact - whole) > 1e-6) {
    throw misuse(where, `${what} ${exact}ms is not valid; use a whole number of milliseconds, at least ${minimum}`);
  }
  return whole;
}

/** An optional prop, as Prometheus spells it. */
export function durationText(where: IConstruct, what: string, duration?: Duration, minimum?: number) {
  return duration === undefined ? undefined : formatDuration(millisecondsOf(where, what, duration, minimum));
}
