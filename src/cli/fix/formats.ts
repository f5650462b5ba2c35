import { formatDiff } from './diff';
import type { Draft } from './draft';
import { formatKustomization } from './kustomization';
import { formatManifests, type Note } from './manifests';
import type { Mending } from './mend';

export type FixFormat = (drafts: readonly Draft[], mending: Mending, note: Note) => string;

export const FIX_FORMATS: Readonly<Record<string, FixFormat>> = {
  yaml: formatManifests,
  diff: formatDiff,
  kustomize: formatKustomization,
};
