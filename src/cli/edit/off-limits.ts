/** Finds the files that must not be edited: those that are encrypted, a chart's, built output, and an overlay's bases. */
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import type { Change } from '../../check/fixes/changes';
import { attempt } from '../../util/attempt';
import { append, cached, memoized } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import type { Source } from '../../yaml/source';
import { splitDocuments } from '../read/documents';
import { isKustomizationFile, type Kustomization, kustomizationFilesIn, readKustomization } from '../read/kustomize';
import { BuiltSource } from '../repository/build';
import { ENCRYPTIONS } from '../repository/encrypted';
import { chartsFinder } from '../repository/other-tools';
import { originOf } from './text-changes';

/** Each method returns why some text must not be edited and what to do instead, or undefined if it may be edited. */
export class OffLimits {
  private readonly overlays = new Overlays();
  private readonly chartOf = chartsFinder();
  private readonly encryptions = new WeakMap<Source, ReturnType<typeof encryptionOf>>();

  reasonAgainst(change: Change): string | undefined {
    const { source, start } = originOf(change).span;
    if (source instanceof BuiltSource) return `${source.file} builds this object; edit its source files`;
    if (source.file !== STDIN && this.chartOf(realPathOf(source.file))) {
      return `${source.file} is part of a chart; "helm template ... | cdk8s-scrape fix - --format diff" shows the changes to make in the chart`;
    }
    return this.encryptionAt(source, source.lineAt(start)) ?? this.overlays.reasonAgainst(source.file);
  }

  encryptionAt(source: Source, line: number): string | undefined {
    const tool = cached(this.encryptions, source, () => encryptionOf(source))(line);
    const advice = 'decrypt the file, fix it and encrypt it again';
    return tool && `${source.file} is encrypted with ${tool}, and an edit could make it undecryptable; ${advice}`;
  }
}

/**
 * Returns a function that names the tool, if any, that encrypted the file at a line.
 *
 * SOPS signs all the documents of a file together, including unencrypted values. Standard input may join many files, so
 * there each document is judged alone.
 */
function encryptionOf(source: Source): (line: number) => string | undefined {
  const toolOf = (text: string) => ENCRYPTIONS.find(({ mark }) => mark.test(text))?.tool;
  const tool = toolOf(source.text);
  if (!tool || source.file !== STDIN) return () => tool;
  const byLine: (string | undefined)[] = [];
  for (const { text, start, end } of splitDocuments(source)) {
    const found = toolOf(text);
    for (let line = source.lineAt(start), last = source.lineAt(end); line <= last; line++) byLine[line] = found;
  }
  return (line) => byLine[line];
}

/** How many folders above a file the search for overlays starts, outside a Git repository. */
const LEVELS_UP = 4;
/** How deep the search goes into the home folder or the temporary folder. This is enough for `overlays/prod`. */
const LEVELS_IN_HOME = 2;

/**
 * Finds the overlays that build on a file. An overlay may rely on its base as it is, for example by putting a proxy in
 * front of a loopback server.
 *
 * Overlays are looked for on disk, because the input need not include them. This misses overlays in other repositories,
 * and the patches of a Flux or Argo CD object.
 */
class Overlays {
  /** For each real path, the kustomizations that list it. */
  private readonly byBase = new Map<string, Kustomization[]>();
  private readonly searchedDepths = new Map<string, number>();
  private readonly homeAndTemp = [homedir(), tmpdir()].map(realPathOf);

  readonly reasonAgainst = memoized((file: string) => {
    if (file === STDIN) return undefined;
    const path = realPathOf(file);
    this.searchAround(dirname(path));
    const overlay = this.overlayOf(path);
    if (!overlay) return undefined;
    const folder = portablePath(overlay) || '.';
    const advice = `"kustomize build ${folder} | cdk8s-scrape fix - --format diff" shows the changes to make in the overlay`;
    return `${file} is a base of the overlay in ${folder}, and an edit could break that overlay; ${advice}`;
  }, Infinity);

  /** The folder of an overlay that builds on a path, directly or through kustomizations that only gather files. */
  private overlayOf(path: string): string | undefined {
    for (const { folder, changesObjects } of this.byBase.get(path) ?? []) {
      const overlay = changesObjects || !path.startsWith(folder + sep) ? folder : this.overlayOf(folder);
      if (overlay) return overlay;
    }
    return undefined;
  }

  private searchAround(folder: string): void {
    const ancestors: string[] = [];
    let above = folder;
    for (; dirname(above) !== above && !this.homeAndTemp.includes(above); above = dirname(above)) ancestors.push(above);
    const repository = ancestors.findLast((one) => existsSync(join(one, '.git')));
    const top = repository ?? ancestors.findLast((one, levels) => levels <= LEVELS_UP || one === process.cwd());
    if (top) this.search(top, Infinity);
    if (!repository && ancestors.length <= 1 && kustomizationFilesIn(folder).length) this.search(above, LEVELS_IN_HOME);
  }

  private search(folder: string, depth: number): void {
    if (depth <= (this.searchedDepths.get(folder) ?? -1)) return;
    this.searchedDepths.set(folder, depth);
    // A folder that this user cannot read cannot contain an overlay that they build.
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (isKustomizationFile(path)) {
        const kustomization = readKustomization(path);
        for (const base of kustomization.bases) append(this.byBase, realPathOf(base), kustomization);
      } else if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name)) this.search(path, depth - 1);
    }
  }
}

/** A resource may be a URL, and an input may be a pipe. Neither has a real path. */
function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}
