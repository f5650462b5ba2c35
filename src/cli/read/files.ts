import { createReadStream, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { Refusal } from '../refusal';
import type { Exclusions } from './exclusions';
import { withoutHelmText } from './helm-text';
import { isKustomizationFile } from './kustomize';
import { LIMITS, showSize } from './limits';
import { Source, STDIN } from './source';

function isManifest(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path) || isKustomizationFile(path);
}

/** Reads files, directory trees and, for `-`, standard input. */
export async function readSources(
  paths: readonly string[],
  excludes: Exclusions,
  stdin: () => AsyncIterable<Buffer>,
): Promise<Source[]> {
  let total = 0;
  const count = (file: string, bytes: number) => {
    total += bytes;
    if (total <= LIMITS.inputBytes) return;
    throw new Refusal(`${file}: the input is larger than the limit of ${showSize(LIMITS.inputBytes)}`);
  };
  const drain = async (file: string, stream: AsyncIterable<Buffer>) => {
    const chunks: Buffer[] = [];
    for await (const chunk of stream) {
      count(file, chunk.length);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };

  const seen = new Set<string>();
  const files = [...new Set(paths)].flatMap((path): Found[] =>
    path === '-' ? [{ path }] : find(path, seen, (found) => excludes(found, path)),
  );
  for (const { path, stats } of files) if (stats?.isFile()) count(path, stats.size);

  const sources: Source[] = [];
  for (const { path, stats } of files) {
    const file = stats ? path : STDIN;
    try {
      const bytes = stats?.isFile() ? readFileSync(path) : await drain(file, stats ? createReadStream(path) : stdin());
      sources.push(withoutHelmText(Source.decode(file, bytes)));
    } catch (error) {
      throw explained(file, error);
    }
  }
  return sources;
}

interface Found {
  readonly path: string;
  /** Absent for standard input. */
  readonly stats?: Stats;
}

/** `seen` holds real paths, so that a link neither loops nor gives a file twice. */
function find(path: string, seen: Set<string>, isExcluded: (path: string) => boolean, isNamed = true): Found[] {
  if (isExcluded(path)) return [];
  try {
    const stats = statSync(path);
    const isWanted = stats.isDirectory() || isNamed || (stats.isFile() && isManifest(path));
    if (!isWanted) return [];
    // A pipe, as from `<(helm template .)`, has no real path.
    const real = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    if (seen.has(real)) return [];
    seen.add(real);
    if (!stats.isDirectory()) return [{ path, stats }];
    return readdirSync(path)
      .filter((name) => !name.startsWith('.') && name !== 'node_modules')
      .sort()
      .flatMap((name) => find(join(path, name), seen, isExcluded, false));
  } catch (error) {
    const isBrokenLink = ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '');
    if (isBrokenLink && !isNamed && !isManifest(path)) return [];
    throw explained(path, error);
  }
}

function explained(file: string, error: unknown): unknown {
  const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
  return cause ? new Refusal(`${file}: ${cause}`) : error;
}
