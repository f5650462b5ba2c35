import { isAbsolute, relative, sep } from 'node:path';

/** A path as code hosts match it: from the working directory if it is inside that, with forward slashes. */
export function portablePath(file: string): string {
  const fromHere = relative('', file);
  const isOutside = fromHere.startsWith(`..${sep}`) || isAbsolute(fromHere);
  return slashed(isOutside ? file : fromHere);
}

export function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}
