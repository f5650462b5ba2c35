/** Makes a selector that matches nothing select the one thing that it was clearly meant for. */

import { type InputJob, jobPlace } from '../../../cluster/jobs';
import { type Place, place } from '../../../cluster/place';
import { appended, below, type MaybeRemedy, theOnly } from '../../../cluster/remedy';
import type { ServiceEntry } from '../../../cluster/routes';
import type { Labels } from '../../../kube/core-shapes';
import { meets, type Requirement, requirementsOf, showLabels } from '../../../kube/selector';
import { GENERATED_POD_LABEL, NAMES_METRICS } from '../../../kube/well-known';
import { own } from '../../../util/collections';
import type { Nearest } from './near-miss';

/** Labels whose values change with a release or with the tool that installs it. */
const CHANGING_LABEL = /(^|[/-])(version|chart|heritage|managed-by|revision|hash|commit|checksum)$/;

export function reselectingForJob(job: InputJob, nearest: Nearest): MaybeRemedy {
  const { matchLabels = {}, matchExpressions } = job.discovery.selector ?? {};
  const expressions = requirementsOf({ matchExpressions });
  const unmet = expressions.filter((one) => !meets(one, nearest.labels));
  if (!unmet.length) return reselecting(jobPlace(job, 'selector', 'matchLabels'), matchLabels, nearest, expressions);

  // Any other expression that is not met is there to keep something out.
  const list = theOnly(unmet.filter(({ operator }) => operator === 'In'));
  const value = list && own(nearest.labels, list.key);
  if (!list || value === undefined || unmet.length > 1) return false;
  const widened = job.requirements.map((one) =>
    one.key === list.key && one.operator === 'In' ? { ...one, values: [value] } : one,
  );
  const values = jobPlace(job, 'selector', 'matchExpressions', expressions.indexOf(list), 'values');
  if (nearest.othersSelectedBy(widened).length) return false;
  const text = `add ${value} to the values of ${list.key}, to agree with the labels of ${nearest.id}`;
  return { text, edits: [appended(values, value)], isRedirection: true };
}

/** An app's Service carries its traffic, and may be meant for pods outside the input, so it needs further evidence. */
export function reselectingForService(service: ServiceEntry, nearest: Nearest, isComplete: boolean): MaybeRemedy {
  const { selector = {}, ports = [] } = service.body.spec ?? {};
  const isForMetrics = NAMES_METRICS.test(service.name) || ports.every(({ name = '' }) => NAMES_METRICS.test(name));
  const isPlain = isComplete || isForMetrics || nearest.isMixUp;
  return isPlain && reselecting(place(service, 'spec', 'selector'), selector, nearest);
}

/**
 * Rewrites the selector's map of labels, which is at `at`, to select the nearest object. It keeps the labels that it
 * can, and adds any that are needed to leave other objects out.
 */
function reselecting(at: Place, asked: Labels, nearest: Nearest, expressions: Requirement[] = []): MaybeRemedy {
  const othersOf = (matchLabels: Labels) =>
    nearest.othersSelectedBy([...requirementsOf({ matchLabels }), ...expressions]);
  const has = Object.entries(nearest.labels);
  const lasting = has.filter(([key]) => !CHANGING_LABEL.test(key) && !GENERATED_POD_LABEL.test(key));
  const misplaced = Object.entries(asked).flatMap(([key, value]) => (Object.hasOwn(nearest.labels, key) ? [] : value));
  const corrected = [
    ...has.filter(([key, value]) => own(asked, key) === value),
    ...lasting.filter(([key, value]) => Object.hasOwn(asked, key) || misplaced.includes(value)),
  ];

  const others = othersOf(Object.fromEntries(corrected));
  const isNeeded = ([key, value]: [string, string]) =>
    !corrected.length || others.some((one) => own(one.labels, key) !== value);
  const labels = Object.fromEntries([...corrected, ...lasting.filter(isNeeded)]);
  if (!Object.keys(labels).length || othersOf(labels).length) return false;
  const keys = Object.keys({ ...asked, ...labels }).filter((key) => own(asked, key) !== own(labels, key));
  const set = Object.entries(labels).filter(([key]) => keys.includes(key));
  const dropped = keys.filter((key) => !Object.hasOwn(labels, key));
  const steps = [
    set.length && `select ${showLabels(Object.fromEntries(set))}`,
    dropped.length && `drop ${dropped.join(', ')} from the selector`,
  ];
  return {
    text: `${steps.filter(Boolean).join(' and ')}, to agree with the labels of ${nearest.id}${nearest.hint}`,
    edits: keys.map((key) => ({ at: below(at, key), value: own(labels, key) })),
    isRedirection: true,
  };
}
