/** Finds what a selector that matches nothing was meant for. The manual states these rules. */

import type { Labels } from '../../kube/core-shapes';
import type { LabelIndex } from '../../kube/label-index';
import { meets, type Requirement, showLabels, showRequirements } from '../../kube/selector';
import { own, unique } from '../../util/collections';

export interface Candidate {
  readonly id: string;
  readonly labels: Labels;
  /** Labels that are easily taken for its own: a Service's pods', or a workload object's. */
  readonly mistaken: readonly Labels[];
  /** Whether it has the port that is asked for, and nothing else already scrapes it. */
  readonly isAvailable: boolean;
  /** Whether it has the same name as the object that holds the selector. */
  readonly isNamesake: boolean;
}

export interface Nearest {
  readonly id: string;
  readonly has: string;
  readonly fix: string;
  /** Whether the input shows that this is what the selector was meant for. */
  readonly isNearMiss: boolean;
}

/** A label shared by more objects than this says nothing about which was meant. */
const CROWD = 64;

/** The objects worth comparing with a selector: all of a small namespace, else those with a rare label of its. */
export function neighbours<T>(scope: LabelIndex<T>, requirements: readonly Requirement[]): readonly T[] {
  if (scope.items.length <= CROWD) return scope.items;
  const groups = requirements.map(({ key, operator, values }) => (operator === 'In' ? scope.having(key, values) : []));
  return unique(groups.filter((group) => group.length <= CROWD).flat());
}

export function nearest(
  requirements: readonly Requirement[],
  candidates: readonly Candidate[],
  whoseLabels: string,
): Nearest | undefined {
  const ranked = candidates.map((candidate) => {
    const { labels, mistaken, isAvailable, isNamesake } = candidate;
    const unmet = requirements.filter((requirement) => !meets(requirement, labels));
    const isMistaken = mistaken.some((other) => requirements.every((r) => meets(r, labels) || meets(r, other)));
    const isAnchored = requirements.some((r) => r.operator === 'In' && meets(r, labels));
    const isTypo = unmet.every((requirement) => isMisspelt(requirement, labels));
    const isNearMiss = isAvailable && (isMistaken || isNamesake || isTypo || (unmet.length === 1 && isAnchored));
    const score = (isNearMiss ? 1000 : 0) + (isAvailable ? 0.5 : 0) - unmet.length;
    return { candidate, unmet, isMistaken, isNearMiss, score };
  });
  const best = ranked.sort((a, b) => b.score - a.score || (a.candidate.id < b.candidate.id ? -1 : 1))[0];
  if (!best) return undefined;

  const { candidate, unmet, isMistaken, isNearMiss } = best;
  const actual = unmet.map(({ key }) =>
    own(candidate.labels, key) === undefined ? `no label ${key}` : `${key}=${candidate.labels[key]}`,
  );
  const has =
    unmet.length < requirements.length || !Object.keys(candidate.labels).length
      ? unique(actual).join(', ')
      : showLabels(candidate.labels);
  const fix = `make ${showRequirements(unmet)} agree with the labels of ${candidate.id}${isMistaken ? `; the selector reads ${whoseLabels}` : ''}`;
  return { id: candidate.id, has, fix, isNearMiss };
}

/** The right value under a similar key, or a similar value under the right key. */
function isMisspelt({ key, operator, values }: Requirement, labels: Labels): boolean {
  if (operator !== 'In') return false;
  return Object.entries(labels).some(([otherKey, other]) =>
    values.some((value) => (otherKey === key ? isSimilar(value, other) : value === other && isSimilar(key, otherKey))),
  );
}

/** Equal but for case, punctuation, or one letter added, lost, changed or swapped. A changed digit is another thing. */
export function isSimilar(first: string, second: string): boolean {
  let [a, b] = [first, second].map((text) => text.toLowerCase().replace(/[^a-z0-9]/g, '')) as [string, string];
  if (a === b) return true;
  if (Math.min(a.length, b.length) < 4 || Math.max(a.length, b.length) > 320) return false;
  while (a && a[0] === b[0]) [a, b] = [a.slice(1), b.slice(1)];
  while (a && a.at(-1) === b.at(-1)) [a, b] = [a.slice(0, -1), b.slice(0, -1)];
  return !/\d/.test(a + b) && (Math.max(a.length, b.length) <= 1 || (a.length === 2 && b === `${a[1]}${a[0]}`));
}
