/** Finds the Kustomize overlays that build on a file. They are looked for on disk, as the input need not hold them. */
import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { append, cached, unique } from '../../util/collections';
import { hasKustomization, isKustomizationFile, layerOf } from './kustomize';

/** How far up the search starts outside a Git repository. */
const LEVELS_UP = 4;
/** How far it goes into a folder that holds unrelated things, such as the home folder, which is enough for `overlays/prod`. */
const LEVELS_INTO_COMMON = 2;

interface User {
  readonly folder: string;
  readonly changesObjects: boolean;
}

export class Overlays {
  /** For each real path, the kustomizations that list it. */
  private readonly users = new Map<string, User[]>();
  private readonly searchedDepths = new Map<string, number>();
  private readonly byPath = new Map<string, string | undefined>();
  private readonly commonFolders = [homedir(), tmpdir()].map(realPathOf);

  /** The folder of an overlay that builds on the file, directly or through other kustomizations. */
  over(file: string): string | undefined {
    const path = realPathOf(file);
    return cached(this.byPath, path, () => {
      this.searchAround(dirname(path));
      return this.overlayOf(path);
    });
  }

  /** A kustomization that only gathers what is inside its own folder is no overlay. */
  private overlayOf(path: string): string | undefined {
    for (const { folder, changesObjects } of this.users.get(path) ?? []) {
      const overlay = changesObjects || !path.startsWith(folder + sep) ? folder : this.overlayOf(folder);
      if (overlay) return overlay;
    }
    return undefined;
  }

  private searchAround(folder: string): void {
    const own: string[] = [];
    let above = folder;
    for (; dirname(above) !== above && !this.commonFolders.includes(above); above = dirname(above)) own.push(above);
    const repository = own.findLast((one) => existsSync(join(one, '.git')));
    const top = repository ?? own.findLast((one, levels) => levels <= LEVELS_UP || one === process.cwd());
    if (top) this.search(top, Infinity);
    if (!repository && own.length <= 1 && hasKustomization(folder)) this.search(above, LEVELS_INTO_COMMON);
  }

  private search(folder: string, depth: number): void {
    if (depth <= (this.searchedDepths.get(folder) ?? -1)) return;
    this.searchedDepths.set(folder, depth);
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (isKustomizationFile(path)) this.note(path);
      else if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name)) this.search(path, depth - 1);
    }
  }

  private note(file: string): void {
    const folder = dirname(file);
    const { uses, changesObjects } = layerOf(file);
    for (const path of unique(uses)) append(this.users, realPathOf(resolve(folder, path)), { folder, changesObjects });
  }
}

/** A folder that we may not read holds no overlay that this user builds. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A resource may be a URL, and an input may be a pipe. */
function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}
