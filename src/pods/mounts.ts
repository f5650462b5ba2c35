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

export type MountedFile =
  /** No volume covers the path. */
  | { readonly kind: 'unmounted' }
  /** A volume covers it, and has no such file. */
  | { readonly kind: 'missing' }
  /** A volume covers it, and we cannot see into that volume. */
  | { readonly kind: 'unseen'; readonly source: string }
  /** It is a key of the Secret or ConfigMap of this name. */
  | {
      readonly kind: 'stored';
      readonly store: Store;
      readonly name: string;
      readonly key: string;
      readonly isSecret: boolean;
    };

/** Whether no volume supplies the file. The image may still have one that is `unmounted`. */
export function isAbsent({ kind }: MountedFile): boolean {
  return kind === 'unmounted' || kind === 'missing';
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
