/** The ways in which programs match a URL path against a pattern. */

import { pathCovers } from '../kube/rbac';
import { escapeRegex, Regex } from '../prometheus/regex';

export interface PatternSyntax {
  matches(pattern: string, path: string): boolean;
  /** Why a program exits on this pattern, if it does. */
  defect(pattern: string): { text: string; fix: string } | undefined;
}

/** Go's `path.Match`. */
export const GLOBS: PatternSyntax = {
  matches: (pattern, path) => !!pathMatches(pattern, path),
  defect(pattern) {
    if (pathMatches(pattern, '') !== undefined) return undefined;
    return { text: `"${pattern}" is not a valid path pattern`, fix: 'close or escape the bracket' };
  },
};

/** A pattern is a whole path, or a prefix and then `*`. The leading slash may be left out. */
export const PREFIXES: PatternSyntax = {
  matches: (pattern, path) => pathCovers(pattern.replace(/^\/?/, '/'), path),
  defect(pattern) {
    if (!pattern.slice(0, -1).includes('*')) return undefined;
    return { text: `"${pattern}" has a * before its end`, fix: 'list whole paths, or put * only at the end' };
  },
};

const PIECE = /\*+|\?|\[\^?(?:\\.|[^\]\\])+\]|\\.|[^[\\]/gsy;

/** Go's `path.Match`, in which `*` and `?` stop at a slash. A pattern that Go refuses gives undefined. */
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
