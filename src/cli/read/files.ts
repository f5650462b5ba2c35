/** Finds the files that the user names, leaves out those that are excluded, and reads the rest. */
import { createReadStream, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import picomatch from 'picomatch';
import { unique } from '../../util/collections';
import { STDIN, slashed } from '../../util/file-path';
import { Refusal } from '../../util/refusal';
import { Source } from '../../yaml/source';
import { MIB } from '../../yaml/span';
import { withoutHelmText } from './helm-text';
import { isKustomizationFile } from './kustomize';

/** The limit on all input together, which docs/checking.md states. Node cannot hold a much longer string. */
export const MAX_INPUT_BYTES = 400 * MIB;

/** A file to read. Standard input has no `stats`. */
type InputFile = { readonly path: string; readonly stats?: Stats };

export function sourceOf(file: string, bytes: Buffer): Source {
  return withoutHelmText(Source.decode(file, bytes));
}

/** Reads files, directory trees and, for `-`, standard input. Only what `take` keeps of a file stays in memory. */
export async function readFiles<T>(
  paths: readonly string[],
  excludes: Exclusions,
  host: { readonly stdin: AsyncIterable<Buffer> },
  take: (file: string, bytes: Buffer) => T,
): Promise<T[]> {
  let total = 0;
  const count = (file: string, bytes: number) => {
    total += bytes;
    if (total <= MAX_INPUT_BYTES) return;
    throw new Refusal(`${file}: the input is larger than the limit of ${MAX_INPUT_BYTES / MIB} MiB`);
  };
  const seen = new Set<string>();
  const files = unique(paths).flatMap((path): InputFile[] =>
    path === '-' ? [{ path: STDIN }] : findFiles(path, path, excludes, seen),
  );
  // Regular files are counted first, so that too large an input is refused before any of it is read.
  for (const { path, stats } of files) if (stats?.isFile()) count(path, stats.size);

  const readStream = async (path: string, stream: AsyncIterable<Buffer>) => {
    const chunks: Buffer[] = [];
    for await (const chunk of stream) {
      count(path, chunk.length);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
  const taken: T[] = [];
  for (const { path, stats } of files) {
    try {
      if (stats?.isFile()) taken.push(take(path, readFileSync(path)));
      else taken.push(take(path, await readStream(path, stats ? createReadStream(path) : host.stdin)));
    } catch (error) {
      throw explainSystemError(path, error);
    }
  }
  return taken;
}

/** The files at `path`, which is `argument` or lies under it. `seen` keeps links from looping or repeating a file. */
function findFiles(path: string, argument: string, excludes: Exclusions, seen: Set<string>): InputFile[] {
  if (excludes(path, argument)) return [];
  try {
    const stats = statSync(path);
    const isWanted = stats.isDirectory() || path === argument || (stats.isFile() && hasManifestName(path));
    if (!isWanted) return [];
    // A pipe, as from `<(helm template .)`, has no real path.
    const real = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    if (seen.has(real)) return [];
    seen.add(real);
    if (!stats.isDirectory()) return [{ path, stats }];
    const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
    return names.sort().flatMap((name) => findFiles(join(path, name), argument, excludes, seen));
  } catch (error) {
    const isBrokenLink = ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '');
    if (isBrokenLink && path !== argument && !hasManifestName(path)) return [];
    throw explainSystemError(path, error);
  }
}

function hasManifestName(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || isKustomizationFile(path);
}

/** A refusal for an error of the operating system. Any other error is returned as it is. */
function explainSystemError(file: string, error: unknown): unknown {
  const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  return cause ? new Refusal(`${file}: ${cause}`) : error;
}

/** Acts on a file, and turns an error of the operating system into a refusal. */
export function onFile<T>(file: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw explainSystemError(file, error);
  }
}

/** Whether to leave out a path, which is `argument` or was found under it. */
export type Exclusions = (path: string, argument: string) => boolean;

/** A glob may be absolute, or relative to the working directory, to a directory that is an argument, or to `folder`. */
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
  const patterns = globs.flatMap((glob) => (glob ? [glob, `${glob}/**`] : '**'));
  return picomatch(patterns, { dot: true });
}
