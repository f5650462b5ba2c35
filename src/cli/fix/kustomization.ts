/** The changes as one kustomization, for manifests that someone else owns. */

import type { Change } from '../../check/fixes/changes';
import { type Entry, givenObject } from '../../check/model/entry';
import { objectKindOf } from '../../check/model/object-kinds';
import type { Manifest } from '../../check/remedies/remedy';
import { cached, compact } from '../../util/collections';
import { type Operation, pointerOf } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import { toYaml } from '../edit/typesetter';
import { portablePath } from '../paths';
import { readObjects } from '../read/inputs';
import { STDIN } from '../read/source';
import type { Draft } from './draft';
import { isManifest, manifestDrafts } from './manifests';
import type { Mending } from './mend';

const NO_RESOURCES = '# Add resources or helmCharts with the manifests that were checked.\n';
const NEW_OBJECTS = '# A kustomization cannot hold a new object, so each starts as a ConfigMap that a patch remakes.\n';

export function formatKustomization(drafts: readonly Draft[], { changes }: Mending): string {
  const files = manifestDrafts(drafts).filter(
    ({ file, source }) => file !== STDIN && [...readObjects(source)].some(isManifest),
  );
  const created = changes.flatMap((change) => ('create' in change ? [change.create] : []));
  const standIns = created.map((_, i) => `cdk8s-scrape-new-${i + 1}`);
  const patches = [
    ...created.map((object, i) => patchOf({ kind: 'ConfigMap', name: standIns[i] }, remaking(object))),
    ...editsOf(changes),
  ];
  const generators = standIns.map((name) => ({ name, options: { disableNameSuffixHash: true } }));
  return [
    toYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' }),
    files.length ? toYaml({ resources: files.map(({ file }) => portablePath(file)) }) : NO_RESOURCES,
    generators.length ? NEW_OBJECTS + toYaml({ configMapGenerator: generators }) : '',
    toYaml({ patches }),
  ].join('');
}

function patchOf(target: object, operations: readonly Operation[]): object {
  return { target, patch: toYaml(operations.map((one) => ({ ...one, path: pointerOf(one.path) }))) };
}

/** Kustomize keeps notes of its own in the metadata, so that is not replaced whole. */
function remaking({ metadata, ...fields }: Manifest): Operation[] {
  return [
    ...Object.entries(metadata as object).map(([key, value]) => ({
      op: 'add' as const,
      path: ['metadata', key],
      value,
    })),
    ...Object.entries(fields).map(([key, value]) => ({ op: 'add' as const, path: [key], value })),
  ];
}

/** One patch for each object, with the operations of all rounds. */
function editsOf(changes: readonly Change[]): object[] {
  const byObject = new Map<string, { entry: Entry; operations: Operation[] }>();
  for (const change of changes) {
    if ('create' in change) continue;
    const { entry, operations } = change;
    cached(byObject, entry.id, () => ({ entry, operations: [] })).operations.push(...operations);
  }
  return [...byObject.values()].map(({ entry, operations }) => patchOf(targetOf(entry), operations));
}

/** Kustomize reads each of these as a regex. The namespace is the one that is written, as it sees no other. */
function targetOf(entry: Entry): object {
  const { group, kind } = objectKindOf(entry);
  const namespace = valueAt(givenObject(entry), ['metadata', 'namespace']) ? entry.namespace : undefined;
  const literal = (text?: string) => text?.replace(/[^\w-]/g, '\\$&') || undefined;
  return compact({ group: group || undefined, kind, name: literal(entry.name), namespace: literal(namespace) });
}
