import { isAbsolute, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { slashed } from '../paths';

/** Whether to leave out a path, which is `argument` or was found under it. */
export type Exclusions = (path: string, argument: string) => boolean;

/** A glob may start from the root, the working directory, a directory that was given as an argument, or `folder`. */
export function exclusionsOf(globs: readonly string[], folder = ''): Exclusions {
  const matchesAbsolute = matcherOf(globs.filter(isAbsolute).map((glob) => slashed(resolve(glob))));
  const matchesRelative = matcherOf(globs.filter((glob) => !isAbsolute(glob)).map(normalizeGlob));
  return (path, argument) => {
    const fromHere = slashed(relative('', path));
    // No wildcard matches "..", so a path outside the working directory is also tried without its leading "../".
    const spellings = [
      fromHere,
      fromHere.replace(/^(?:\.\.\/)+/, ''),
      ...[argument, folder].map((start) => slashed(relative(start, path))),
    ];
    return matchesAbsolute(slashed(resolve(path))) || spellings.some((spelling) => matchesRelative(spelling));
  };
}

/** As in .gitignore, a glob that is only a name stands for that name in any folder. */
function normalizeGlob(glob: string): string {
  const isName = !slashed(glob).replace(/\/$/, '').includes('/');
  return (isName ? '**/' : '') + slashed(relative('', glob));
}

/** A glob that matches a folder also matches all that is in it. */
function matcherOf(globs: readonly string[]): (path: string) => boolean {
  return picomatch(
    globs.flatMap((glob) => (glob ? [glob, `${glob}/**`] : '**')),
    { dot: true },
  );
}
