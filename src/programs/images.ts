/** Identifies a program by the repository name of its image, and its release by the tag. */

import { lazy, memoized } from '../util/collections';

/**
 * The names under which an entry may list an image, the more exact first: `metallb/controller`, then `controller`.
 *
 * Images of one program may have `_` for `-`, a suffix for the platform, or `prometheus-` before an exporter's name.
 */
const namesOf = memoized((image: string): string[] => {
  const [name = '', owner] = (image.toLowerCase().replaceAll('_', '-').split('@')[0] ?? '').split('/').reverse();
  const plain = name.replace(/(?:-linux)?(?:-amd64|-arm64)?(?::.*)?$/s, '').replace(/^prometheus-(?=.*-exporter$)/, '');
  return [`${owner}/${plain}`, plain];
});

/** The last part of an image's repository, such as `controller`, normalised as `namesOf` describes. */
export function repositoryOf(image: string): string {
  return namesOf(image)[1] ?? '';
}

/** Whether an image's tag is a version number below `release`. A tag such as `latest` or `v1` counts as the newest. */
export function isTaggedBefore(image: string, release: string): boolean {
  const version = /^[^@]*?:v?(\d+\.\d+)[^/:@]*(?:@|$)/.exec(image)?.[1];
  return !!version && version.localeCompare(release, 'en', { numeric: true }) < 0;
}

/** Makes a function that finds the entry for an image. */
export function byImage<T extends { readonly images?: readonly string[] }>(entries: () => readonly T[]) {
  const byName = lazy(
    () => new Map(entries().flatMap((entry) => (entry.images ?? []).map((name) => [name, entry] as const))),
  );
  return (image = ''): T | undefined => {
    const [exact = '', loose = ''] = namesOf(image);
    return byName().get(exact) ?? byName().get(loose);
  };
}
