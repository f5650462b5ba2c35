/** Finds what a selector that matches nothing was meant for. docs/rules.md states these rules, under "Near misses". */

import type { Labels } from '../../kube/core-shapes';
import type { LabelIndex } from '../../kube/label-index';
import { meets, type Requirement, showLabels, showRequirements } from '../../kube/selector';
import { own, unique } from '../../util/collections';

export interface Candidate {
  readonly id: string;
  readonly labels: Labels;
  /** Labels that are easily mistaken for its own, such as those of a Service's pods, or of the pods' workload. */
  readonly mistaken: readonly Labels[];
  /** Whether it has the port that is asked for, and nothing else already scrapes it. */
  readonly isAvailable: boolean;
  /** Whether it has the same name as the object that holds the selector. */
  readonly isNamesake: boolean;
}

export interface Nearest {
  readonly id: string;
  /** The labels that it has in place of those that the selector asks for, as a message shows them. */
  readonly has: string;
  readonly fix: string;
  /** Whether the input shows that this is what the selector was meant for. */
  readonly isNearMiss: boolean;
}

/** A label shared by more objects than this says nothing about which was meant. */
const MAX_COMPARED = 64;

/** The objects worth comparing with a selector. In a large scope, only those with a rare label that it asks for. */
export function neighbours<T>(scope: LabelIndex<T>, requirements: readonly Requirement[]): readonly T[] {
  if (scope.items.length <= MAX_COMPARED) return scope.items;
  const groups = requirements.map(({ key, operator, values }) => (operator === 'In' ? scope.having(key, values) : []));
  return unique(groups.filter((group) => group.length <= MAX_COMPARED).flat());
}

/** The candidate closest to the selector. `whoseLabels` says, for the fix, which labels the selector reads. */
export function nearest(
  requirements: readonly Requirement[],
  candidates: readonly Candidate[],
  whoseLabels: string,
): Nearest | undefined {
  const comparisons = candidates.map((candidate) => compare(requirements, candidate));
  const best = comparisons.sort((a, b) => b.score - a.score || (a.candidate.id < b.candidate.id ? -1 : 1))[0];
  if (!best) return undefined;

  const { candidate, unmet, isMistaken, isNearMiss } = best;
  const { id, labels } = candidate;
  const actual = unmet.map(({ key }) => (own(labels, key) === undefined ? `no label ${key}` : `${key}=${labels[key]}`));
  const isPartlyMet = unmet.length < requirements.length;
  const has = isPartlyMet || !Object.keys(labels).length ? unique(actual).join(', ') : showLabels(labels);
  const hint = isMistaken ? `; the selector reads ${whoseLabels}` : '';
  return { id, has, fix: `make ${showRequirements(unmet)} agree with the labels of ${id}${hint}`, isNearMiss };
}

function compare(requirements: readonly Requirement[], candidate: Candidate) {
  const { labels, mistaken, isAvailable, isNamesake } = candidate;
  const unmet = requirements.filter((requirement) => !meets(requirement, labels));
  const isMistaken = mistaken.some((other) => requirements.every((r) => meets(r, labels) || meets(r, other)));
  const isTypo = unmet.every((requirement) => isMisspelt(requirement, labels));
  const isOneTooMany = unmet.length === 1 && requirements.some((r) => r.operator === 'In' && meets(r, labels));
  const isNearMiss = isAvailable && (isMistaken || isNamesake || isTypo || isOneTooMany);
  // Near misses rank first, then those with fewer unmet requirements. Being available only breaks a tie.
  const score = (isNearMiss ? 1000 : 0) + (isAvailable ? 0.5 : 0) - unmet.length;
  return { candidate, unmet, isMistaken, isNearMiss, score };
}

/** The right value under a similar key, or a similar value under the right key. */
function isMisspelt({ key, operator, values }: Requirement, labels: Labels): boolean {
  if (operator !== 'In') return false;
  return Object.entries(labels).some(([otherKey, other]) =>
    values.some((value) => (otherKey === key ? isSimilar(value, other) : value === other && isSimilar(key, otherKey))),
  );
}

/**
 * Whether two words are equal but for case, punctuation, or one letter added, lost, changed or swapped.
 *
 * A difference in a digit does not count as a typo, since `web1` and `web2` are likely to be two things.
 */
export function isSimilar(first: string, second: string): boolean {
  let [a, b] = [withoutPunctuation(first), withoutPunctuation(second)];
  if (a === b) return true;
  if (Math.min(a.length, b.length) < 4 || Math.max(a.length, b.length) > 320) return false;
  // Without the start and the end that they share, only the difference is left.
  while (a && a[0] === b[0]) [a, b] = [a.slice(1), b.slice(1)];
  while (a && a.at(-1) === b.at(-1)) [a, b] = [a.slice(0, -1), b.slice(0, -1)];
  return !/\d/.test(a + b) && (Math.max(a.length, b.length) <= 1 || (a.length === 2 && b === `${a[1]}${a[0]}`));
}

/** The letters and digits of a word, in lower case. */
export function withoutPunctuation(word: string): string {
  return word.toLowerCase().replace(/[^a-z0-9]/g, '');
}
