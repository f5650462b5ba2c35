/** Flaws that several collectors find, because they share Prometheus's code or its operator's. */

import type { LabelSelector } from '../kube/core-shapes';
import { sanitizeLabelName } from '../kube/names';
import { requirementsOf, selectorDefect } from '../kube/selector';
import { type Path, showPath } from '../util/path';
import { fieldName, type Located, type LocatedEndpoint, type LocatedJob, portAskedFor } from './job';
import { type Consequence, type Flaw, flaw, type UnwordedFlaw } from './objection';
import { Regex } from './regex';
import {
  DEFAULT_INTERVAL,
  isLonger,
  LEGACY_LABEL_NAME,
  MAX_MILLISECONDS,
  type NameScheme,
  parseDuration,
} from './values';

export const KEEP_ONE = 'keep one of them';
export const SHORTEN_TIMEOUT = 'lower the timeout or raise the interval';
export const LEGACY_CHARACTERS = "use only letters, digits and '_'";
export const BASIC_AUTHORIZATION = flaw(['authorization', 'type'], 'authorization.type is Basic', 'use basicAuth');

/** The flaw of fields that exclude each other. It is placed at the second field. */
export function setTogether(fields: readonly string[]): Flaw {
  return flaw(fields.slice(1, 2), `${fields.join(' and ')} are set together`, KEEP_ONE);
}

/** A port or an interval that Prometheus cannot load. */
export function valueFlaw(endpoint: LocatedEndpoint): Flaw | undefined {
  const port = portAskedFor(endpoint);
  if (typeof port === 'string' && Regex.of(port).error) {
    return flawAt(endpoint, 'port', `"${port}" is not a valid regex`, "write the port's name");
  }
  if ((parseDuration(endpoint.interval) ?? 0) <= MAX_MILLISECONDS) return undefined;
  return flawAt(endpoint, 'interval', `${endpoint.interval} is too long for Prometheus`, 'lower the interval');
}

/** A timeout that is longer than the interval, which makes the collector drop the job. `collector` may be unknown. */
export function longTimeout(endpoint: LocatedEndpoint, collector?: { interval?: string }): UnwordedFlaw | undefined {
  const { timeout } = endpoint;
  const interval = endpoint.interval || collector?.interval || DEFAULT_INTERVAL;
  if (!timeout || !isLonger(timeout, interval)) return undefined;
  const [path, field, isInherited] = [endpoint.pathOf('timeout'), fieldName(endpoint, 'timeout'), !endpoint.interval];
  if (collector || !isInherited) return { cause: 'long-timeout', path, field, timeout, interval, isInherited };
  return { cause: 'needs-collector', path, text: `${field} ${timeout} may be longer than the collector's interval` };
}

/** A flaw whose text starts with the name that the object's own kind has for the setting. */
export function flawAt<F extends string>(
  at: Located<F>,
  field: NoInfer<F>,
  text: string,
  fix: string,
  cause?: Consequence,
) {
  return flaw(at.pathOf(field), `${fieldName(at, field)} ${text}`, fix, cause);
}

export function selectorFlaw(field: string, selector: LabelSelector | undefined, cause?: Consequence) {
  const defect = selectorDefect(requirementsOf(selector));
  return defect ? flaw([field], `${field} does not parse: ${defect}`, 'correct the selector', cause) : undefined;
}

/** Finds the first of the Kubernetes label keys at `path` that does not convert to a valid Prometheus label name. */
export function copiedLabelFlaw(path: Path, keys: readonly string[] = [], names: NameScheme): Flaw | undefined {
  const i = keys.findIndex((key) => !key || (names !== 'any' && !LEGACY_LABEL_NAME.test(sanitizeLabelName(key))));
  if (i < 0) return undefined;
  const fix = 'remove this entry, or copy the label under another name with a relabeling';
  return flaw([...path, i], `"${keys[i]}" in ${showPath(path)} does not give a valid label name`, fix);
}

export function copiedLabelsFlaw(job: LocatedJob, names: NameScheme): Flaw | undefined {
  const of = (field: 'copiedServiceLabels' | 'copiedPodLabels') =>
    copiedLabelFlaw(job.pathOf(field), job[field], names);
  return of('copiedServiceLabels') ?? of('copiedPodLabels');
}
