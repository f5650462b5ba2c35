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
