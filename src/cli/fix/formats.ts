import { formatDiff } from './diff';
import type { Draft } from './draft';
import { formatKustomization, obstacleToPatch } from './kustomization';
import { formatManifests, type Note } from './manifests';
import type { Mending, MendOptions } from './mend';

export interface FixFormat extends Pick<MendOptions, 'obstacleTo'> {
  print(drafts: readonly Draft[], mending: Mending, note: Note): string;
}

export const FIX_FORMATS: Readonly<Record<string, FixFormat>> = {
  yaml: { print: formatManifests },
  diff: { print: formatDiff },
  kustomize: { print: formatKustomization, obstacleTo: obstacleToPatch },
};
