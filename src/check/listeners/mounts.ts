import { posix } from 'node:path';
import type { Projection, Volume } from '../../kube/core-shapes';
import { objectId } from '../model/entry';
import type { Store, StoreKind } from '../model/stores';
import type { Process } from './process';

export type MountedFile =
  /** No volume covers the path. */
  | { readonly kind: 'unmounted' }
  /** A volume covers it, and has no such file. */
  | { readonly kind: 'missing' }
  /** A volume covers it, and we cannot see into that volume. */
  | { readonly kind: 'unseen'; readonly source: string }
  | { readonly kind: 'stored'; readonly store: Store; readonly key: string; readonly isSecret: boolean };

/** The Secrets and ConfigMaps that a volume is made from. */
export function sourcesOf({ configMap, secret, projected }: Volume): { kind: StoreKind; projection: Projection }[] {
  const parts = projected?.sources ?? [{ configMap, secret: secret && { ...secret, name: secret.secretName } }];
  return parts.flatMap((part) => {
    const projection = part.configMap ?? part.secret;
    return projection ? [{ kind: part.configMap ? 'ConfigMap' : 'Secret', projection } as const] : [];
  });
}

/** The innermost mount that covers a path, and its volume. */
export function mountAt({ container, workload }: Process, path: string) {
  const mounts = (container.volumeMounts ?? [])
    .map((mount) => ({ ...mount, root: posix.resolve('/', mount.mountPath ?? '') }))
    .filter(({ root }) => path === root || path.startsWith(posix.join(root, '/')));
  const mount = mounts.sort((a, b) => b.root.length - a.root.length)[0];
  if (!mount) return undefined;
  const volume = workload.spec.volumes?.find(({ name }) => name === mount.name);
  return { mount, volume, inner: posix.join(mount.subPath ?? '', posix.relative(mount.root, path)) };
}

/** Whether the container is sure not to be able to write in a directory. */
export function isReadOnly(process: Process, directory: string): boolean {
  const found = mountAt(process, posix.resolve(process.container.workingDir || '/', directory));
  if (!found) return !!process.container.securityContext?.readOnlyRootFilesystem;
  const { secret, configMap, projected } = found.volume ?? {};
  return !!(found.mount.readOnly || secret || configMap || projected);
}

export function mountedFile(process: Process, path: string): MountedFile {
  const { workload, stores } = process;
  const found = mountAt(process, path);
  if (!found) return { kind: 'unmounted' };
  const { mount, volume, inner } = found;
  const sources = volume && !mount.subPathExpr ? sourcesOf(volume) : [];
  const isPartlyUnseen = !sources.length || sources.length < (volume?.projected?.sources?.length ?? 0);
  let result: MountedFile = isPartlyUnseen ? { kind: 'unseen', source: `volume ${mount.name}` } : { kind: 'missing' };
  for (const { kind, projection } of sources) {
    const { name = '', items, optional } = projection;
    const key = items?.length ? items.find((item) => posix.normalize(item.path ?? '') === inner)?.key : inner;
    if (key === undefined) continue;
    const store = stores.get(kind, workload.namespace, name);
    if (store?.has(key)) return { kind: 'stored', store, key, isSecret: kind === 'Secret' };
    const isSure = store ? store.has(key) === false : optional && stores.surelyLacks(kind, workload.namespace, name);
    if (!isSure) result = { kind: 'unseen', source: objectId(kind, workload.namespace, name) };
  }
  return result;
}
