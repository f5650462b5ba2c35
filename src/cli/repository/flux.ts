/** What Flux's Kustomizations do to the folders that they apply, from fluxcd/pkg, kustomize/kustomize_generator.go. */

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { NotFollowed } from '../../check/results/report';
import { CLUSTER_SCOPED, kindOf, OBJECT_KINDS } from '../../cluster/object-kinds';
import { attempt } from '../../util/attempt';
import { cached, isRecord } from '../../util/collections';
import { foldersAbove, STDIN } from '../../util/file-path';
import { conform, type Shaped } from '../../util/shape';
import type { Source } from '../../yaml/source';
import { changesObjects, kustomizationFilesIn } from '../read/kustomize';
import { readObjects } from '../read/objects';
import type { FileInput } from '../read/origin';
import { adviceToPipe, gapAt, pathArgument } from './gap';

const GROUP = 'kustomize.toolkit.fluxcd.io/';
const HAS_KUSTOMIZATION = /kustomize\.toolkit\.fluxcd\.io\/v\d/;

const fluxShape = {
  apiVersion: 'string',
  metadata: { name: 'string' },
  spec: {
    path: 'string',
    targetNamespace: 'string',
    commonMetadata: { labels: { '*': 'string' } },
    namePrefix: 'string',
    nameSuffix: 'string',
    images: 'any',
    components: ['string'],
    patches: [{ target: { kind: 'string' } }],
  },
} as const;

type Spec = NonNullable<Shaped<typeof fluxShape>['spec']>;

export interface FluxFolder {
  readonly folder: string;
  readonly spec: Spec;
  /** Set where Flux changes more than namespaces and labels, so that the folder is not what a cluster gets. */
  readonly gap?: NotFollowed;
}

/** Gives the Flux Kustomization that applies a file. Of several that apply one folder, the first counts. */
export function fluxFinder(sources: readonly Source[]): (file: string) => FluxFolder | undefined {
  const byFolder = new Map<string, FluxFolder>();
  for (const source of sources.filter(({ file, text }) => file !== STDIN && HAS_KUSTOMIZATION.test(text))) {
    for (const { object } of attempt(() => [...readObjects(source)]) ?? []) {
      const { apiVersion, metadata, spec } = (isRecord(object) && conform(object, fluxShape).value) || {};
      const folder = apiVersion?.startsWith(GROUP) && folderOf(spec?.path ?? '', source.file);
      if (folder && spec) cached(byFolder, folder, () => fluxFolderOf(folder, spec, metadata?.name ?? '', source.file));
    }
  }
  return (file) => {
    // Flux applies all the files under a folder, except that a subfolder's kustomization decides for that subfolder.
    const isBoundary = (folder: string) => folder !== dirname(resolve(file)) && kustomizationFilesIn(folder).length > 0;
    const folders = byFolder.size && file !== STDIN ? foldersAbove(resolve(file)) : [];
    const nearest = folders.find((folder) => isBoundary(folder) || byFolder.has(folder));
    return nearest && !isBoundary(nearest) ? byFolder.get(nearest) : undefined;
  };
}

/** `path` is relative to the repository's root, so each ancestor is tried. A bare `./` may mean another repository. */
function folderOf(path: string, file: string): string | undefined {
  if (!/\w/.test(path)) return undefined;
  return foldersAbove(resolve(file))
    .map((root) => resolve(join(root, path)))
    .find((folder) => existsSync(folder));
}

function fluxFolderOf(folder: string, spec: Spec, name: string, file: string): FluxFolder {
  const { namePrefix, nameSuffix, images, components } = spec;
  const isRead = (kind = '') => !/^\w+$/.test(kind) || OBJECT_KINDS.some((one) => one.kind === kind);
  const patches = spec.patches?.filter((patch) => isRead(patch.target?.kind));
  const [field] = Object.entries({ namePrefix, nameSuffix, images, patches, components }).find(changesObjects) ?? [];
  if (!field) return { folder, spec };
  const paths = `--path ${pathArgument(folder)} --kustomization-file ${pathArgument(file)}`;
  const advice = adviceToPipe(`flux build kustomization ${pathArgument(name)} ${paths} --dry-run`);
  const reason = `Flux applies this folder through a Kustomization that sets ${field}; ${advice}`;
  return { folder, spec, gap: gapAt(folder, reason) };
}

/** The objects with Flux's namespace and labels. A binding's subjects move with their ServiceAccounts. */
export function placed(inputs: readonly FileInput[], { targetNamespace, commonMetadata }: Spec): FileInput[] {
  const keyOf = (one: unknown) => (isRecord(one) ? `${one.namespace ?? 'default'}/${one.name}` : '');
  const objects = inputs.map(({ object }) => object).filter(isRecord);
  const accounts = new Set(objects.filter(({ kind }) => kind === 'ServiceAccount').map((one) => keyOf(one.metadata)));
  const namespace = targetNamespace && { namespace: targetNamespace };
  const moved = (one: unknown) => (isRecord(one) && accounts.has(keyOf(one)) ? { ...one, ...namespace } : one);
  return inputs.map(({ object, origin }) => {
    if (!isRecord(object) || !isRecord(object.metadata)) return { object, origin };
    const labels = { ...(object.metadata.labels as object), ...commonMetadata?.labels };
    const name = object.kind === 'Namespace' && targetNamespace && { name: targetNamespace };
    const metadata = {
      ...object.metadata,
      labels,
      ...(CLUSTER_SCOPED.has(kindOf(object)?.id ?? '') ? name : namespace),
    };
    const subjects = Array.isArray(object.subjects) && { subjects: object.subjects.map(moved) };
    return { object: { ...object, metadata, ...subjects }, origin };
  });
}
