/** Finds the kustomizations that no other includes, each with all that it includes. */
import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { attempt } from '../../util/attempt';
import { memoized, unique } from '../../util/collections';
import { portablePath } from '../../util/file-path';
import type { InputFile } from '../read/files';
import {
  basesOf,
  isKustomizationFile,
  type Kustomization,
  kustomizationFilesIn,
  readKustomization,
} from '../read/kustomize';
import { isFile, isOnDisk, type Obstacle, obstacleIn, textAt } from './obstacles';

/** A root kustomization with all that it includes. Its paths are real paths, with links resolved. */
export interface Tree {
  /** The root's file, as it was found. */
  readonly file: string;
  readonly folder: string;
  readonly members: readonly Member[];
  /** The files with manifests that its members list. */
  readonly resources: readonly string[];
  /** Whether what it builds differs from its resources. */
  readonly changesObjects: boolean;
  readonly setsImages: boolean;
  readonly obstacle?: Obstacle;
  /** Why it is not meant to be applied, if it is not. */
  readonly whyUnused?: string;
}

export interface Member extends Kustomization {
  readonly obstacle?: Obstacle;
  /** The files with manifests that it lists. */
  readonly resources: readonly string[];
  /** The folders of the kustomizations that it lists. */
  readonly includes: readonly string[];
}

/** An item of a list that is commented out, such as `../prometheus` in kubebuilder's scaffold. */
const COMMENTED_ITEM = /^[ \t]*#[ \t]*- +([\w./-]+)[ \t]*$/gm;

export function treesOf(files: readonly InputFile[]): Tree[] {
  const memberAt = memoized(readMember, Infinity);
  const named = files.filter(({ path, stats }) => stats?.isFile() && isKustomizationFile(path));
  const found = new Map(named.map(({ path }) => [memberAt(realpathSync(dirname(path))), path]));
  const candidates = [...found.keys()].filter(({ fields }) => Object.keys(fields).length);
  const all = reachedFrom(candidates, memberAt);
  const included = new Set(all.flatMap(({ includes }) => includes));
  const commentedIn = new Map(all.flatMap(commentedOutBy));
  const whyUnused = ({ folder, fields }: Member) => {
    const user = commentedIn.get(folder);
    if (user) return `this is commented out in ${portablePath(user)}; to include it, list it there`;
    return fields.kind === 'Component'
      ? 'no kustomization file lists this Component; to include it, list it under components'
      : undefined;
  };
  // Applied roots come first. An included kustomization becomes a root only if it is part of a cycle.
  const rank = (one: Member) => (included.has(one.folder) ? 2 : Number(!!whyUnused(one)));
  const covered = new Set<Member>();
  const trees: Tree[] = [];
  for (const root of candidates.sort((a, b) => rank(a) - rank(b))) {
    if (covered.has(root)) continue;
    const members = reachedFrom([root], memberAt);
    for (const member of members) covered.add(member);
    trees.push({
      file: found.get(root) as string,
      folder: root.folder,
      members,
      resources: unique(members.flatMap((one) => one.resources)),
      changesObjects: members.some((one) => one.changesObjects),
      setsImages: members.some(({ fields }) => !!fields.images),
      obstacle: members.find((one) => one.obstacle)?.obstacle,
      whyUnused: whyUnused(root),
    });
  }
  return trees;
}

function reachedFrom(roots: readonly Member[], memberAt: (folder: string) => Member): Member[] {
  const reached = new Set(roots);
  // A set's iterator also visits what is added on the way.
  for (const { includes } of reached) for (const folder of includes) reached.add(memberAt(folder));
  return [...reached];
}

function readMember(folder: string): Member {
  const kustomization = readKustomization(kustomizationFilesIn(folder)[0] as string);
  const local = basesOf(kustomization.fields).filter((entry) => isOnDisk(folder, entry));
  const bases = unique(local.map((entry) => realpathSync(resolve(folder, entry))));
  return {
    ...kustomization,
    obstacle: obstacleIn(kustomization),
    resources: bases.filter(isFile),
    includes: bases.filter((path) => !isFile(path)),
    nonManifests: kustomization.nonManifests.flatMap((path) => attempt(() => realpathSync(path)) ?? []),
  };
}

function commentedOutBy({ file, folder }: Member): [path: string, file: string][] {
  return [...textAt(file).matchAll(COMMENTED_ITEM)].map(([, entry = '']) => [resolve(folder, entry), file]);
}
