/** The changes as one kustomization, for manifests that someone else owns. */

import type { Change } from '../../check/fixes/changes';
import { type Entry, givenObject } from '../../cluster/entry';
import { CLUSTER_SCOPED, objectKindOf } from '../../cluster/object-kinds';
import type { Manifest } from '../../cluster/remedy';
import { cached, compact } from '../../util/collections';
import { type Operation, pointerOf } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import { toYaml } from '../edit/typesetter';
import { holdsCredential } from '../read/credentials';
import type { Draft } from './draft';
import { resourcesOf } from './kustomize-resources';
import { manifestDrafts, type Note } from './manifests';
import type { Mending } from './mend';

const ADD_RESOURCES = '# Add resources or helmCharts with the manifests that were checked.\n';
const NEW_OBJECTS = '# A kustomization cannot hold a new object, so each starts as a ConfigMap that a patch remakes.\n';

export function formatKustomization(drafts: readonly Draft[], { changes }: Mending, note: Note): string {
  const { files, pipes, namesakes } = resourcesOf(manifestDrafts(drafts));
  for (const pipe of pipes) note(`${pipe}: a kustomization cannot name this input, so add its manifests as resources`);
  const created = changes.flatMap((change) => ('create' in change ? [change.create] : []));
  const standIns = created.map((_, i) => `cdk8s-scrape-new-${i + 1}`);
  const patches = [
    ...created.map((object, i) => patchOf({ kind: 'ConfigMap', name: standIns[i] }, remaking(object))),
    ...editsOf(changes, namesakes),
  ];
  const generators = standIns.map((name) => ({ name, options: { disableNameSuffixHash: true } }));
  return [
    toYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' }),
    pipes.length ? ADD_RESOURCES : '',
    files.length ? toYaml({ resources: files }) : '',
    generators.length ? NEW_OBJECTS + toYaml({ configMapGenerator: generators }) : '',
    toYaml({ patches }),
  ].join('');
}

/** A JSON Patch replaces all of a value, such as a whole config file. */
export function obstacleToPatch(change: Change): string | undefined {
  const operations = 'operations' in change ? change.operations : [];
  if (!operations.some(({ path, value }) => holdsCredential(value, `${path.at(-1)}`))) return undefined;
  return 'a patch would have to repeat a credential; use --write or --format yaml';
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
function editsOf(changes: readonly Change[], namesakes: ReadonlySet<string>): object[] {
  const byObject = new Map<string, { entry: Entry; operations: Operation[] }>();
  for (const change of changes) {
    if ('create' in change) continue;
    const { entry, operations } = change;
    cached(byObject, entry.id, () => ({ entry, operations: [] })).operations.push(...operations);
  }
  return [...byObject.values()].map(({ entry, operations }) => patchOf(targetOf(entry, namesakes), operations));
}

/** Kustomize reads each of these as a regex, and one that is absent matches anything. */
function targetOf(entry: Entry, namesakes: ReadonlySet<string>): object {
  const { group, kind } = objectKindOf(entry);
  const literal = (text: string) => text.replace(/[^\w-]/g, '\\$&');
  const isShared = namesakes.has(`${kind}/${entry.name}`);
  // Kustomize sees only the namespace that is written, and takes an object with none to be in `default`.
  const unwritten = isShared && !CLUSTER_SCOPED.has(entry.kind) ? 'default' : undefined;
  const namespace = valueAt(givenObject(entry), ['metadata', 'namespace']) ? literal(entry.namespace) : unwritten;
  return compact({ group: group || (isShared ? '^$' : undefined), kind, name: literal(entry.name), namespace });
}
