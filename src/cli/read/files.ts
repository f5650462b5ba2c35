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

/** The limit on all input together. Node cannot hold a much longer string. */
export const MAX_INPUT_BYTES = 400 * MIB;

/** A file to read. `real` is its path with no links. Standard input has no `stats`. */
export type InputFile = { readonly path: string; readonly real: string; readonly stats?: Stats };

type Stdin = { readonly stdin: AsyncIterable<Buffer> };

export function sourceOf(file: string, bytes: Buffer): Source {
  return withoutHelmText(Source.decode(file, bytes));
}

/** Reads files, directory trees and, for `-`, standard input. Only what `take` keeps of a file stays in memory. */
export function readFiles<T>(paths: readonly string[], excludes: Exclusions, host: Stdin, take: Take<T>): Promise<T[]> {
  return readFound(filesAt(paths, excludes), host, take);
}

type Take<T> = (file: string, bytes: Buffer) => T;

interface Search {
  readonly excludes: Exclusions;
  /** The real paths so far, which keep links from looping or repeating a file. */
  readonly seen: Set<string>;
  /** Called for a path in a folder that cannot be read. Without this listener, such a path is refused. */
  readonly onUnreadable?: (path: string, cause: string) => void;
  /** Called for each file in a folder that is not named like a manifest. */
  readonly onOther?: (path: string) => void;
}

export function filesAt(
  paths: readonly string[],
  excludes: Exclusions,
  listeners?: Pick<Search, 'onUnreadable' | 'onOther'>,
): InputFile[] {
  const search = { excludes, seen: new Set<string>(), ...listeners };
  return unique(paths).flatMap((path) =>
    path === '-' ? [{ path: STDIN, real: STDIN }] : findFiles(path, path, search),
  );
}

export async function readFound<T>(files: readonly InputFile[], host: Stdin, take: Take<T>): Promise<T[]> {
  let total = 0;
  const count = (file: string, bytes: number) => {
    total += bytes;
    if (total <= MAX_INPUT_BYTES) return;
    throw new Refusal(`${file}: the input is larger than the limit of ${MAX_INPUT_BYTES / MIB} MiB`);
  };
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

/** The files at `path`, which is `argument` or lies under it. */
function findFiles(path: string, argument: string, search: Search): InputFile[] {
  const { excludes, seen } = search;
  if (excludes(path, argument)) return [];
  try {
    const stats = statSync(path);
    const isWanted = stats.isDirectory() || path === argument || (stats.isFile() && hasManifestName(path));
    if (!isWanted) {
      search.onOther?.(path);
      return [];
    }
    // A pipe, as from `<(helm template .)`, has no real path.
    const real = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    if (seen.has(real)) return [];
    seen.add(real);
    if (!stats.isDirectory()) return [{ path, real, stats }];
    const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
    return names.sort().flatMap((name) => findFiles(join(path, name), argument, search));
  } catch (error) {
    passOver(path, error, path === argument ? undefined : search);
    return [];
  }
}

/** Throws for a path that cannot be read, unless it was found in a folder and the search can go on without it. */
function passOver(path: string, error: unknown, search?: Search): void {
  const isBrokenLink = ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '');
  if (search && isBrokenLink && !hasManifestName(path)) return;
  const cause = causeOf(error);
  if (!cause || !search?.onUnreadable) throw explainSystemError(path, error);
  search.onUnreadable(path, cause);
}

function causeOf(error: unknown): string | undefined {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
}

function hasManifestName(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || isKustomizationFile(path);
}

/** A refusal for an error of the operating system. Any other error is returned as it is. */
function explainSystemError(file: string, error: unknown): unknown {
  const cause = causeOf(error);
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

/** As in .gitignore, a glob that is only a name matches that name in any folder. */
function normalizeGlob(glob: string): string {
  const isName = !slashed(glob).replace(/\/$/, '').includes('/');
  return (isName ? '**/' : '') + slashed(relative('', glob));
}

/** A glob that matches a folder also matches all that is in it. */
function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => (glob ? [glob, `${glob}/**`] : '**'));
  return picomatch(patterns, { dot: true });
}
