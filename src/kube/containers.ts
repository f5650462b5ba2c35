/** What a pod spec says about its containers: which of them keep running, and where their files come from. */

import { posix } from 'node:path';
import type { Container, PodSpec, Projection, StoreKind, Volume, VolumeMount } from './core-shapes';

/** The containers of a pod that keep running. A native sidecar is an init container that does. */
export function runningContainers<C extends Container>(spec: { containers?: C[]; initContainers?: C[] }): C[] {
  const { containers = [], initContainers } = spec;
  const sidecars = initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always');
  return sidecars?.length ? [...containers, ...sidecars] : containers;
}

/** All the containers of a pod, with the init containers last. */
export function allContainers<C extends Container>(spec: { containers?: C[]; initContainers?: C[] }): C[] {
  const { containers = [], initContainers } = spec;
  return initContainers ? [...containers, ...initContainers] : containers;
}

/** The name of the ServiceAccount that a pod runs as. */
export function accountNameOf(spec: Pick<PodSpec, 'serviceAccountName' | 'serviceAccount'>): string {
  return spec.serviceAccountName || spec.serviceAccount || 'default';
}

export function declares({ ports }: Container, port: number): boolean {
  return !!ports?.some(({ containerPort }) => containerPort === port);
}

/** The Secrets and ConfigMaps that a volume is made from. */
export function sourcesOf({ configMap, secret, projected }: Volume): { kind: StoreKind; projection: Projection }[] {
  const parts = projected?.sources ?? [{ configMap, secret: secret && { ...secret, name: secret.secretName } }];
  return parts.flatMap((part) => {
    const projection = part.configMap ?? part.secret;
    return projection ? [{ kind: part.configMap ? 'ConfigMap' : 'Secret', projection } as const] : [];
  });
}

type Volumes = readonly Volume[] | undefined;

export interface CoveringMount {
  readonly mount: VolumeMount;
  /** The mount's path, normalized. */
  readonly root: string;
  /** The mounted volume. It is absent if the pod has no volume of that name. */
  readonly volume?: Volume;
  /** The path inside the volume. */
  readonly inner: string;
}

/** The innermost mount that covers an absolute path. */
export function coveringMount(container: Container, volumes: Volumes, path: string): CoveringMount | undefined {
  const [innermost] = (container.volumeMounts ?? [])
    .map((mount) => ({ mount, root: posix.resolve('/', mount.mountPath ?? '') }))
    .filter(({ root }) => path === root || path.startsWith(posix.join(root, '/')))
    .sort((a, b) => b.root.length - a.root.length);
  if (!innermost) return undefined;
  const { mount, root } = innermost;
  const volume = volumes?.find(({ name }) => name === mount.name);
  return { mount, root, volume, inner: posix.join(mount.subPath ?? '', posix.relative(root, path)) };
}

export function absolutePath({ workingDir }: Container, path: string): string {
  return posix.resolve(workingDir || '/', path);
}

/** A key of a Secret or ConfigMap. */
interface KeySource {
  readonly kind: StoreKind;
  readonly name: string;
  readonly key: string;
  readonly optional?: boolean;
}

interface FileOrigin {
  readonly volumeName?: string;
  /** The keys that would appear at the path. A projected volume may have several, of which one at most should exist. */
  readonly keys: readonly KeySource[];
  /** Whether something other than those keys may put a file there. */
  readonly hasOtherSources: boolean;
}

/** What supplies the file that a container opens by this path. Undefined if no volume covers it. */
export function fileOrigin(container: Container, volumes: Volumes, path: string): FileOrigin | undefined {
  const found = coveringMount(container, volumes, absolutePath(container, path));
  if (!found) return undefined;
  const { mount, volume, inner } = found;
  const sources = volume && !mount.subPathExpr ? sourcesOf(volume) : [];
  const keys = sources.flatMap(({ kind, projection: { name = '', items, optional } }) => {
    const key = items?.length ? items.find((item) => posix.normalize(item.path ?? '') === inner)?.key : inner;
    return key === undefined ? [] : { kind, name, key, optional };
  });
  const hasOtherSources = !sources.length || sources.length < (volume?.projected?.sources?.length ?? 0);
  return { volumeName: mount.name, keys, hasOtherSources };
}
