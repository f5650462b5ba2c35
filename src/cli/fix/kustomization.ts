/** Prints the changes as one kustomization, for manifests that someone else owns. */
import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { Change } from '../../check/fixes/changes';
import { givenObject, type Input } from '../../cluster/entry';
import { CLUSTER_SCOPED, objectKindOf } from '../../cluster/object-kinds';
import type { Manifest } from '../../cluster/remedy';
import { append, compact, increment, isRecord } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import { type Operation, pointerOf } from '../../util/json-patch';
import { type Path, valueAt } from '../../util/path';
import { Refusal } from '../../util/refusal';
import { toYaml } from '../../yaml/edit/writer';
import { parseYaml } from '../../yaml/parse';
import { stringKeySchema, yamlLibrary } from '../../yaml/schemas';
import { Source } from '../../yaml/source';
import type { Span } from '../../yaml/span';
import { holdsCredential } from '../edit/credentials';
import { splitDocuments } from '../read/documents';
import { hasHelmText } from '../read/helm-text';
import { readObjects } from '../read/objects';
import type { FileInput } from '../read/origin';
import type { Draft } from './draft';
import { isManifest, manifestDrafts, type Note } from './manifests';
import type { Mending } from './mend';

const ADD_RESOURCES = '# Add resources or helmCharts with the manifests that were checked.\n';
const NEW_OBJECTS = '# A kustomization cannot define new objects, so a patch makes each from a ConfigMap.\n';
const OTHER_FORMATS = 'or use --format yaml or --write';

export function formatKustomization(drafts: readonly Draft[], note: Note, { changes }: Mending): string {
  const { files, pipes, titleCounts } = resourcesOf(manifestDrafts(drafts));
  const advice = 'save the manifests to a file and list it under resources';
  for (const pipe of pipes) note(`${pipe}: a kustomization cannot refer to piped input; ${advice}`);
  const created: Manifest[] = [];
  // Each object gets one patch, with the operations of all rounds.
  const edits = new Map<string, Change[]>();
  for (const change of changes) {
    if (change.create) created.push(change.create);
    else append(edits, change.entry.id, change);
  }
  const editingPatch = (ofObject: readonly Change[]) => {
    const operations = ofObject.flatMap((change) => change.operations);
    return inlinePatch(targetOf(ofObject[0] as Change, titleCounts), operations);
  };
  const configMapNames = created.map((_, i) => `cdk8s-scrape-new-${i + 1}`);
  const patches = [
    ...created.map((object, i) => inlinePatch({ kind: 'ConfigMap', name: configMapNames[i] }, remaking(object))),
    ...[...edits.values()].map(editingPatch),
  ];
  const generators = configMapNames.map((name) => ({ name, options: { disableNameSuffixHash: true } }));
  return [
    toYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' }),
    pipes.length ? ADD_RESOURCES : '',
    files.length ? toYaml({ resources: files }) : '',
    generators.length ? NEW_OBJECTS + toYaml({ configMapGenerator: generators }) : '',
    toYaml({ patches }),
  ].join('');
}

/** A JSON Patch replaces all of a value, so it would repeat any credential in a config file that it changes. */
export function reasonAgainstPatch({ operations }: Change): string | undefined {
  if (!operations.some(({ path, value }) => holdsCredential(value, `${path.at(-1)}`))) return undefined;
  return 'a patch would have to repeat a credential; use --write or --format yaml';
}

function inlinePatch(target: object, operations: readonly Operation[]): object {
  return { target, patch: toYaml(operations.map((one) => ({ ...one, path: pointerOf(one.path) }))) };
}

/** Turns a ConfigMap into a new object. The metadata is not replaced whole, as Kustomize keeps annotations there. */
function remaking({ metadata, ...fields }: Manifest): Operation[] {
  const adding = (values: object, ...parent: Path) =>
    Object.entries(values).map(([key, value]): Operation => ({ op: 'add', path: [...parent, key], value }));
  return [...adding(metadata as object, 'metadata'), ...adding(fields)];
}

/** Kustomize reads each field of a target as a regex, and a field that is absent matches anything. */
function targetOf({ entry }: Change, titleCounts: ReadonlyMap<unknown, number>): object {
  const { group, kind } = objectKindOf(entry);
  const literal = (text: string) => text.replace(/[^\w-]/g, '\\$&');
  const isShared = (titleCounts.get(`${kind}/${entry.name}`) ?? 0) > 1;
  // Kustomize sees only the namespace that is written, and takes an object with none to be in `default`.
  const unwritten = isShared && !CLUSTER_SCOPED.has(entry.kind) ? 'default' : undefined;
  const namespace = valueAt(givenObject(entry), ['metadata', 'namespace']) ? literal(entry.namespace) : unwritten;
  return compact({ group: group || (isShared ? '^$' : undefined), kind, name: literal(entry.name), namespace });
}

/**
 * Lists the input as the resources of a kustomization in the working directory, and refuses what Kustomize would.
 *
 * `pipes` are the inputs that have no path. `titleCounts` tells how many objects have each `Kind/name`.
 */
function resourcesOf(drafts: readonly Draft[]) {
  const [files, pipes]: [string[], string[]] = [[], []];
  const titleCounts = new Map<string | undefined, number>();
  const byId = new Map<string, Input>();
  for (const draft of drafts) {
    const objects = [...readObjects(draft.original)].filter(({ object }) => !isEmpty(object));
    if (!objects.some(isManifest)) continue;
    const isPipe = draft.file === STDIN || !statSync(draft.file).isFile();
    for (const input of objects) refuseRepeat(input, isPipe, byId);
    for (const title of objects.map(({ object }) => titleOf(object))) increment(titleCounts, title);
    if (isPipe) pipes.push(draft.file);
    else files.push(resourcePathOf(draft, objects));
  }
  return { files, pipes, titleCounts };
}

/** Refuses an object that is in `byId` already, unless both came through one pipe, and otherwise adds it. */
function refuseRepeat(input: Input, isPiped: boolean, byId: Map<string, Input>): void {
  const { object, origin } = input;
  const title = titleOf(object);
  const id = [valueAt(object, ['apiVersion']), valueAt(object, ['metadata', 'namespace']) || 'default', title].join();
  const earlier = byId.get(id);
  byId.set(id, input);
  if (!title || !earlier || (isPiped && earlier.origin.file === origin.file)) return;
  const cause = `${title} is also at ${fileAndLineOf(earlier)}, and a kustomization can contain an object only once`;
  throw new Refusal(`${fileAndLineOf(input)}: ${cause}; pass the files of only one environment, ${OTHER_FORMATS}`);
}

function isEmpty(object: unknown): boolean {
  return object == null || (isRecord(object) && !Object.keys(object).length);
}

function resourcePathOf({ file, original, originalBytes, encoding }: Draft, objects: readonly FileInput[]): string {
  const refusal = (place: string, cause: string) =>
    new Refusal(`${place}: Kustomize cannot read ${cause}; correct the file, ${OTHER_FORMATS}`);
  if (!realpathSync(file).startsWith(realpathSync('.').replace(/[\\/]?$/, sep))) {
    const cause = 'Kustomize reads no file outside the folder of the kustomization';
    throw new Refusal(`${file}: ${cause}; run fix from a folder that contains this file, ${OTHER_FORMATS}`);
  }
  if (encoding !== 'utf-8' && original.text.includes('\n---')) throw refusal(file, 'several documents in UTF-16');
  if (hasHelmText(Source.decode(file, originalBytes))) {
    throw refusal(file, 'the status and notes that Helm prints around its manifests');
  }
  for (const span of splitDocuments(original)) {
    const fault = unreadableTextIn(span);
    if (fault) throw refusal(`${file}:${original.lineAt(span.start) + fault.line}`, fault.cause);
  }
  const nameless = objects.find(({ origin }) => !titleOf(origin.reread()));
  if (nameless) throw refusal(fileAndLineOf(nameless), 'a document or an item that has no kind or no name of its own');
  return portablePath(realpathSync(file));
}

/** What Kustomize cannot read in a span, if anything. `line` counts from 0 at the start of the span. */
function unreadableTextIn({ text }: Span): { cause: string; line: number } | undefined {
  if (text.startsWith('%')) return { cause: 'a YAML directive', line: 0 };
  if (/(?<!\\)\\ud[89ab]/i.test(text) && /^(?:---)?\s*\{/.test(text)) {
    return { cause: 'a character that is escaped as a surrogate pair', line: 0 };
  }
  try {
    const documents = parseYaml(text, { schema: stringKeySchema(), uniqueKeys: true });
    return documents.some(Array.isArray) ? { cause: 'an array that is not a List', line: 0 } : undefined;
  } catch (error) {
    const line = error instanceof yamlLibrary().YAMLException ? (error.mark?.line ?? 0) : 0;
    return { cause: 'a key that is repeated or is a number, or a stream of JSON values', line };
  }
}

function titleOf(object: unknown): string | undefined {
  const [kind, name] = [valueAt(object, ['kind']), valueAt(object, ['metadata', 'name'])];
  return kind && name ? `${kind}/${name}` : undefined;
}

function fileAndLineOf({ origin }: Input): string {
  return `${origin.file}:${origin.lineOf?.([])}`;
}
