import { dirname, isAbsolute, relative, sep } from 'node:path';

/** The name under which standard input is reported. */
export const STDIN = '<stdin>';

/** A path as GitHub expects it: with forward slashes, and relative to the working directory if it is inside that. */
export function portablePath(file: string): string {
  const fromHere = relative('', file);
  const isOutside = fromHere.startsWith(`..${sep}`) || isAbsolute(fromHere);
  return slashed(isOutside ? file : fromHere);
}

export function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

/** The folders that hold an absolute path, nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
