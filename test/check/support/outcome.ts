import { expect, test } from 'vitest';
import { check } from './setup';

/**
 * The first scrape's verdict, and then each rule that is raised, or else each hop that is unknown: `down wrong-port`.
 * A wired scrape with no finding gives `wired`.
 */
export function outcomeOf(...changes) {
  const { scrapes, findings } = check(...changes.flat());
  const [{ verdict, wired, unknowns }] = scrapes;
  if (wired && !findings.length) return 'wired';
  const causes = findings.length ? findings.map(({ rule }) => rule) : unknowns.map(({ hop }) => hop);
  return [verdict, ...new Set(causes)].join(' ');
}

/** Makes a test of each row, which has a name, the outcome, and the changes that follow those of `base`. */
export const casesAfter =
  (...base) =>
  (table) =>
    test.each(table)('%s: %s', (_, expected, ...changes) => expect(outcomeOf(...base, ...changes)).toBe(expected));
