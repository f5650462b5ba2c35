/** Finds what a selector that matches nothing was meant for. docs/rules.md states these rules, under "Near misses". */

import type { Labels } from '../kube/core-shapes';
import { type LabelIndex, meets, type Requirement, showLabels, showRequirements } from '../kube/selector';
import { SAYS_METRICS } from '../kube/well-known';
import { own, unique } from '../util/collections';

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
  readonly labels: Labels;
  /** The requirements that it does not meet, as a message shows them. */
  readonly unmet: string;
  /** The end of a sentence, where the selector has the labels of the wrong object. */
  readonly hint: string;
  /** Whether the input shows that this is what the selector was meant for. */
  readonly isNearMiss: boolean;
  /** Whether the selector is misspelt, or has the labels of the wrong object. */
  readonly isSlip: boolean;
  /** Whether the selector may be made to select it: no other is as near, or in a whole cluster, no other would do. */
  readonly isClear: boolean;
  /** The labels of the others that a corrected selector would bring into the scrape. */
  rivalsUnder(requirements: readonly Requirement[]): Labels[];
}

/** A label shared by more objects than this says nothing about which was meant. */
const MAX_COMPARED = 64;

/** The objects worth comparing with a selector. In a large scope, only those with a rare label that it asks for. */
export function neighbours<T>(scope: LabelIndex<T>, requirements: readonly Requirement[]): readonly T[] {
  if (scope.items.length <= MAX_COMPARED) return scope.items;
  const groups = requirements.map(({ key, operator, values }) => (operator === 'In' ? scope.having(key, values) : []));
  return unique(groups.filter((group) => group.length <= MAX_COMPARED).flat());
}

export interface Surroundings {
  /** Which labels the selector reads, for the fix. */
  readonly whoseLabels: string;
  /** Whether what the selector was meant for is sure to be in the input, if it exists. */
  readonly isWhole: boolean;
  selectedBy(requirements: readonly Requirement[]): readonly Pick<Candidate, 'id' | 'labels'>[];
}

/** The candidate closest to the selector. */
export function nearest(
  requirements: readonly Requirement[],
  candidates: readonly Candidate[],
  { whoseLabels, isWhole, selectedBy }: Surroundings,
): Nearest | undefined {
  const comparisons = candidates.map((candidate) => compare(requirements, candidate));
  const best = comparisons.sort((a, b) => b.score - a.score || (a.candidate.id < b.candidate.id ? -1 : 1))[0];
  if (!best) return undefined;

  const { candidate, unmet, isMistaken, isTypo, isNearMiss } = best;
  const { id, labels, isAvailable } = candidate;
  const actual = unmet.map(({ key }) => (own(labels, key) === undefined ? `no label ${key}` : `${key}=${labels[key]}`));
  const isPartlyMet = unmet.length < requirements.length;
  const has = isPartlyMet || !Object.keys(labels).length ? unique(actual).join(', ') : showLabels(labels);
  const hint = isMistaken ? `; the selector reads ${whoseLabels}` : '';
  const others = comparisons.filter((other) => other.candidate.id !== id);
  const isOnlyRelative = isAvailable && isPartlyMet && others.every((other) => !other.candidate.isAvailable);
  const isClear = isNearMiss ? others.every((other) => other.score < best.score) : isWhole && isOnlyRelative;
  const rivalsUnder = (corrected: readonly Requirement[]) =>
    selectedBy(corrected).flatMap((other) => (other.id === id ? [] : [other.labels]));
  return {
    id,
    has,
    labels,
    unmet: showRequirements(unmet),
    hint,
    isNearMiss,
    isSlip: isMistaken || isTypo,
    isClear,
    rivalsUnder,
  };
}

function compare(requirements: readonly Requirement[], candidate: Candidate) {
  const { labels, mistaken, isAvailable, isNamesake } = candidate;
  const unmet = requirements.filter((requirement) => !meets(requirement, labels));
  const isMistaken = mistaken.some((other) => requirements.every((r) => meets(r, labels) || meets(r, other)));
  const isTypo = unmet.every((requirement) => isMisspelt(requirement, labels));
  const isOneTooMany = unmet.length === 1 && requirements.some((r) => r.operator === 'In' && meets(r, labels));
  const isNearMiss = isAvailable && (isMistaken || isNamesake || isTypo || isOneTooMany);
  const isForMetrics = isNearMiss && SAYS_METRICS.test(candidate.id.slice(candidate.id.lastIndexOf('/')));
  // Near misses rank first, then those with fewer unmet requirements. Being available, and a name for metrics, break ties.
  const score = (isNearMiss ? 1000 : 0) + (isAvailable ? 0.5 : 0) + (isForMetrics ? 0.25 : 0) - unmet.length;
  return { candidate, unmet, isMistaken, isTypo, isNearMiss, score };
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
