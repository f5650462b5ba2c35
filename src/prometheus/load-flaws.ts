/** What Prometheus's own code cannot load, whichever collector runs it. */

import { sanitizeLabelName } from '../kube/names';
import { gather } from '../util/collections';
import type { Path } from '../util/path';
import { showPath } from '../util/path';
import { MAX_MILLISECONDS, parseDuration } from './duration';
import { portAskedFor, RULE_LISTS } from './job';
import { LEGACY_LABEL_NAME } from './label-names';
import type { LocatedEndpoint, LocatedJob } from './located-job';
import { fieldName } from './located-job';
import type { Flaw } from './objection';
import { Regex } from './regex';
import type { RelabelRule } from './relabel';
import type { NameScheme, RuleFault } from './relabel-defects';

export function valueFlaw(endpoint: LocatedEndpoint): Flaw | undefined {
  const port = portAskedFor(endpoint);
  if (typeof port === 'string' && Regex.of(port).error) {
    const text = `${fieldName(endpoint, 'port')} "${port}" is not a valid regex`;
    return { path: endpoint.pathOf('port'), text, fix: "write the port's name" };
  }
  if ((parseDuration(endpoint.interval) ?? 0) <= MAX_MILLISECONDS) return undefined;
  const text = `${fieldName(endpoint, 'interval')} ${endpoint.interval} is more than Prometheus can count`;
  return { path: endpoint.pathOf('interval'), text, fix: 'lower it' };
}

/** `keys` are Kubernetes labels that are copied onto series, from the list at `path`. */
export function copiedLabelFlaw(path: Path, keys: readonly string[] = [], names: NameScheme): Flaw | undefined {
  const i = keys.findIndex((key) => !key || (names !== 'any' && !LEGACY_LABEL_NAME.test(sanitizeLabelName(key))));
  if (i < 0) return undefined;
  const fix = 'remove it, or copy the label under another name with a relabeling';
  return { path: [...path, i], text: `"${keys[i]}" in ${showPath(path)} does not give a label name`, fix };
}

export function copiedLabelsFlaw(job: LocatedJob, names: NameScheme): Flaw | undefined {
  const of = (field: 'copiedServiceLabels' | 'copiedPodLabels') =>
    job[field] && copiedLabelFlaw(job.pathOf(field), job[field], names);
  return of('copiedServiceLabels') ?? of('copiedPodLabels');
}

/** Each rule of an endpoint, with its path. */
export function rulesOfEndpoint(endpoint: LocatedEndpoint): { rule: RelabelRule; path: Path }[] {
  return gather(RULE_LISTS, (list) =>
    endpoint[list]?.map((rule, i) => ({ rule, path: [...endpoint.pathOf(list), i] })),
  );
}

export function flawOfRule(path: Path, { text, fix }: RuleFault): Flaw {
  return { path, text: `${showPath(path)}: ${text}`, fix };
}

/** The flaws that `faultOf` finds in an endpoint's rules. */
export function ruleFlaws(endpoint: LocatedEndpoint, faultOf: (rule: RelabelRule) => RuleFault | undefined): Flaw[] {
  return gather(rulesOfEndpoint(endpoint), ({ rule, path }) => {
    const fault = faultOf(rule);
    return fault && [flawOfRule(path, fault)];
  });
}
