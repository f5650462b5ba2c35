/** What a container finds at a path, given the Secrets and ConfigMaps in the input. */

import type { Store, Stores } from '../cluster/stores';
import type { Workload } from '../cluster/workloads';
import { absolutePath, type CoveringMount, coveringMount, fileOrigin } from '../kube/containers';
import type { Container } from '../kube/core-shapes';
import { objectId } from '../kube/names';

/** A container, with what its mounts and variables are drawn from. */
export interface ContainerInPod {
  readonly container: Container;
  readonly workload: Workload;
  readonly stores: Stores;
}

export type MountedFile = Readonly<
  /** No volume covers the path. */
  | { kind: 'unmounted' }
  /** A volume covers the path, and has no such file. */
  | { kind: 'missing' }
  /** A volume covers the path, and we cannot see into that volume. */
  | { kind: 'unseen'; source: string }
  /** The file is a key of the Secret or ConfigMap of this name. */
  | { kind: 'stored'; store: Store; name: string; key: string; isSecret: boolean }
>;

/** The file at a path, if a volume supplies it or may do so. Any other file can only be in the image. */
export function suppliedFile(inPod: ContainerInPod, path: string | undefined): MountedFile | undefined {
  const file = path ? mountedFile(inPod, path) : undefined;
  return file?.kind === 'stored' || file?.kind === 'unseen' ? file : undefined;
}

export function mountAt({ container, workload }: ContainerInPod, path: string): CoveringMount | undefined {
  return coveringMount(container, workload.spec.volumes, path);
}

/** Whether the container is sure not to be able to write in a directory. */
export function isReadOnly(inPod: ContainerInPod, directory: string): boolean {
  const found = mountAt(inPod, absolutePath(inPod.container, directory));
  if (!found) return !!inPod.container.securityContext?.readOnlyRootFilesystem;
  const { secret, configMap, projected } = found.volume ?? {};
  return !!(found.mount.readOnly || secret || configMap || projected);
}

export function mountedFile({ container, workload, stores }: ContainerInPod, path: string): MountedFile {
  const { namespace, spec } = workload;
  const origin = container.volumeMounts && fileOrigin(container, spec.volumes, path);
  if (!origin) return { kind: 'unmounted' };
  let unseen = origin.hasOtherSources ? `volume ${origin.volumeName}` : undefined;
  for (const { kind, name, key, optional } of origin.keys) {
    const store = stores.get(kind, namespace, name);
    if (store?.has(key)) return { kind: 'stored', store, name, key, isSecret: kind === 'Secret' };
    const surelyLacksKey = store ? store.has(key) === false : optional && stores.surelyLacks(kind, namespace, name);
    if (!surelyLacksKey) unseen = objectId(kind, namespace, name);
  }
  return unseen ? { kind: 'unseen', source: unseen } : { kind: 'missing' };
}
