import { escapeRegex, Regex } from '../prometheus/regex';

const PIECE = /\*+|\?|\[\^?(?:\\.|[^\]\\])+\]|\\.|[^[\\]/gsy;

/** Go's `path.Match`, in which `*` and `?` stop at a slash. Undefined for a pattern that Go refuses. */
export function pathMatches(pattern: string, path: string): boolean | undefined {
  const pieces = pattern.match(PIECE) ?? [];
  if (pieces.join('') !== pattern) return undefined;
  return Regex.of(pieces.map(asRegex).join('')).test(path) ?? false;
}

function asRegex(piece: string): string {
  if (piece.startsWith('*')) return '[^/]*';
  if (piece === '?') return '[^/]';
  // In a class, a backslash before a letter gives that letter, and not one of RE2's classes.
  if (piece.startsWith('[')) return piece.replace(/\\(\w)/g, '$1');
  return escapeRegex(piece.slice(-1));
}
