/** Settings that monitors and Prometheus objects share, and that stop the whole collector. */

import type { Path } from '../../util/path';
import { showPath } from '../../util/path';
import { COUNT_FIELDS } from '../job';
import { flawOfRule, rulesOfEndpoint } from '../load-flaws';
import type { LocatedEndpoint } from '../located-job';
import type { Flaw, Objection, SettingsHolder } from '../objection';
import { objectionTo } from '../objection';
import type { NameScheme } from '../relabel-defects';
import { relabelingRefusal } from '../relabel-defects';
import { parseSize } from '../size';
import { isOlder } from '../version';
import type { MonitorSpec } from './shapes';

export interface LoadFailure extends Flaw {
  /** Whether it is the operator that gives up. Otherwise Prometheus refuses what the operator writes. */
  readonly stopsOperator?: boolean;
}

export function stoppageOf(holder: SettingsHolder, failure: LoadFailure): Objection {
  return objectionTo(holder, failure.stopsOperator ? 'reconciliation-fails' : 'config-refused', failure);
}

/** The first fault among the limits and formats of a monitor, or the defaults for them on a Prometheus. */
export function limitsFailure(spec: MonitorSpec, version: string | undefined): LoadFailure | undefined {
  const { bodySizeLimit, scrapeProtocols } = spec;
  const negative = COUNT_FIELDS.find((field) => (spec[field] ?? 0) < 0);
  if (negative) return negativeNumber([negative]);
  if (bodySizeLimit && parseSize(bodySizeLimit) === undefined) {
    const text = `bodySizeLimit "${bodySizeLimit}" is not a size that Prometheus can hold`;
    return { path: ['bodySizeLimit'], text, fix: 'write one such as 10MiB' };
  }
  // The operator leaves out the format that Prometheus 2 lacks, even if that empties the list.
  const isOnlyNewFormat = scrapeProtocols?.join() === 'PrometheusText1.0.0';
  if (!isOnlyNewFormat || !isOlder(version, 3, 0) || isOlder(version, 2, 49)) return undefined;
  const text = `scrapeProtocols has no format that Prometheus ${version} knows`;
  return { path: ['scrapeProtocols'], text, fix: 'add PrometheusText0.0.4' };
}

/** The first of an endpoint's rules that passes the operator's checks, and cannot be loaded. */
export function ruleFailure(endpoint: LocatedEndpoint, names: NameScheme): LoadFailure | undefined {
  for (const { rule, path } of rulesOfEndpoint(endpoint)) {
    if ((rule.modulus ?? 0) < 0) return negativeNumber([...path, 'modulus']);
    const refusal = relabelingRefusal(rule, names);
    if (refusal) return flawOfRule(path, refusal);
  }
  return undefined;
}

/** The CRDs allow a negative number where the operator's own types do not. */
function negativeNumber(path: Path): LoadFailure {
  return { path, text: `${showPath(path)} is negative`, fix: 'use 0 or more', stopsOperator: true };
}
