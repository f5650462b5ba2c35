import { memoized, own } from '../util/collections';
import { every, type Maybe } from '../util/maybe';
import type { LabelSelector, Labels } from './core-shapes';
import { LABEL_KEY, LABEL_VALUE, sanitizeLabelName } from './names';

/** One condition of a selector. `matchLabels` entries become `In`. */
export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** Labels of which there may be more than are listed. */
export interface KnownLabels {
  readonly labels: Labels;
  readonly isPartial?: boolean;
}

export function requirementsOf(selector: LabelSelector | undefined): Requirement[] {
  const { matchLabels = {}, matchExpressions } = selector ?? {};
  const equalities = Object.keys(matchLabels).map((key) => ({
    key,
    operator: 'In',
    values: [matchLabels[key] as string],
  }));
  if (!matchExpressions) return equalities;
  return [
    ...equalities,
    ...matchExpressions.map(({ key = '', operator = '', values = [] }) => ({ key, operator, values })),
  ];
}

function decide(operator: string, isPresent: boolean, isListed: boolean): boolean {
  if (operator === 'In') return isListed;
  if (operator === 'NotIn') return !isListed;
  return operator === 'Exists' ? isPresent : operator === 'DoesNotExist' && !isPresent;
}

/** A requirement as Kubernetes evaluates it. */
export function meets({ key, operator, values }: Requirement, labels: Labels): boolean {
  const value = own(labels, key);
  return decide(operator, value !== undefined, value !== undefined && values.includes(value));
}

export function meetsAll(requirements: readonly Requirement[], labels: Labels): boolean {
  return requirements.every((requirement) => meets(requirement, labels));
}

/** A requirement as the operator evaluates it: through relabeling, where keys are sanitised and `.` is a wildcard. */
export function meetsAsRelabeling({ key, operator, values }: Requirement, labels: Labels): boolean {
  let value = own(labels, key);
  if (value === undefined) {
    const name = sanitizeLabelName(key);
    value = Object.entries(labels).find(([k]) => k.length === key.length && sanitizeLabelName(k) === name)?.[1];
  }
  return decide(operator, value !== undefined, value !== undefined && values.some((v) => matchesDots(v, value)));
}

function matchesDots(pattern: string, value: string): boolean {
  if (pattern === value) return true;
  if (pattern.length !== value.length) return false;
  for (let i = pattern.length - 1; i >= 0; i--) if (pattern[i] !== '.' && pattern[i] !== value[i]) return false;
  return true;
}

export function selects(selector: LabelSelector | undefined, { labels, isPartial }: KnownLabels): Maybe {
  return every(requirementsOf(selector), (r) =>
    isPartial && !Object.hasOwn(labels, r.key) ? undefined : meets(r, labels),
  );
}

export const isLabelKey = memoized(LABEL_KEY.test);

/** Why Kubernetes cannot parse the selector, if so. */
export function selectorDefect(requirements: readonly Requirement[]): string | undefined {
  for (const { key, operator, values } of requirements) {
    const takesValues = operator === 'In' || operator === 'NotIn';
    if (!takesValues && operator !== 'Exists' && operator !== 'DoesNotExist') {
      return `operator "${operator}" is not In, NotIn, Exists or DoesNotExist`;
    }
    if (takesValues !== values.length > 0) return `${operator} on ${key} ${takesValues ? 'needs' : 'takes no'} values`;
    if (!isLabelKey(key)) return `"${key}" is not a label key`;
    const bad = values.find((value) => !LABEL_VALUE.test(value));
    if (bad !== undefined) return `"${bad}" is not a label value`;
  }
  return undefined;
}

export function showRequirements(requirements: readonly Requirement[]): string {
  const show = ({ key, operator, values }: Requirement) => {
    if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
    if (values.length) return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    return operator === 'Exists' ? key : `!${key}`;
  };
  return requirements.map(show).join(', ') || '{}';
}

export function showLabels(labels: Labels): string {
  return showRequirements(requirementsOf({ matchLabels: labels }));
}
