import { isAbsolute, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { slashed } from '../paths';

/** Whether to leave out a path, which is `argument` or was found under it. */
export type Exclusions = (path: string, argument: string) => boolean;

/** A glob starts from the working directory or from an argument, however either is spelt. */
export function exclusionsOf(globs: readonly string[]): Exclusions {
  if (!globs.length) return () => false;
  const absolute = matcherOf(globs.filter(isAbsolute).map((glob) => slashed(resolve(glob))));
  const matches = matcherOf(globs.filter((glob) => !isAbsolute(glob)).map(normalized));
  return (path, argument) => {
    const fromHere = slashed(relative('', path));
    // No wildcard matches "..", so a path outside the working directory is also tried without them.
    const spellings = [fromHere, fromHere.replace(/^(?:\.\.\/)+/, ''), slashed(relative(argument, path))];
    return absolute(slashed(resolve(path))) || spellings.some((spelling) => matches(spelling));
  };
}

/** As in .gitignore, a glob that is only a name stands for that name in any folder. */
function normalized(glob: string): string {
  const isName = !slashed(glob).replace(/\/$/, '').includes('/');
  return (isName ? '**/' : '') + slashed(relative('', glob));
}

/** What matches a folder matches all that is in it. */
function matcherOf(globs: readonly string[]): (path: string) => boolean {
  return picomatch(
    globs.flatMap((glob) => (glob ? [glob, `${glob}/**`] : '**')),
    { dot: true },
  );
}
