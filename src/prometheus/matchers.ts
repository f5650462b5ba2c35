import { unique } from '../util/collections';
import { isKnown } from '../util/placeholder';
import { escapeRegex } from './regex';

/** PromQL matchers, with no braces, for series with any of these sets of labels. A label that is not known is left out. */
export function matchersFor(sets: readonly Readonly<Record<string, string>>[], names: readonly string[]): string {
  const matchers = names.flatMap((name) => {
    const values = unique(sets.map((labels) => labels[name] ?? ''));
    if (!values.every(isKnown)) return [];
    // A JSON string is also a PromQL string.
    if (values.length === 1) return `${name}=${JSON.stringify(values[0])}`;
    return `${name}=~${JSON.stringify(values.map(escapeRegex).join('|'))}`;
  });
  return matchers.join(',');
}
