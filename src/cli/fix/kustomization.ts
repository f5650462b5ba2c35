/** Prints the changes as one kustomization, for manifests that someone else owns. */
import { realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import type { Change } from '../../check/fixes/changes';
import { type Entry, givenObject, type Input } from '../../cluster/entry';
import { CLUSTER_SCOPED, objectKindOf } from '../../cluster/object-kinds';
import type { Manifest } from '../../cluster/remedy';
import { cached, compact, isRecord } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import { type Operation, pointerOf } from '../../util/json-patch';
import { valueAt } from '../../util/path';
import { Refusal } from '../../util/refusal';
import { splitDocuments } from '../../yaml/documents';
import { toYaml } from '../../yaml/edit/writer';
import { parseYaml } from '../../yaml/parse';
import { stringKeySchema, yamlLibrary } from '../../yaml/schemas';
import { Source } from '../../yaml/source';
import { Span } from '../../yaml/span';
import { holdsCredential } from '../edit/credentials';
import { hasHelmText } from '../read/helm-text';
import { type FileInput, readObjects } from '../read/objects';
import type { Draft } from './draft';
import { isManifest, manifestDrafts, type Note } from './manifests';
import type { Mending } from './mend';

const ADD_RESOURCES = '# Add resources or helmCharts with the manifests that were checked.\n';
const NEW_OBJECTS = '# A kustomization cannot hold a new object, so each starts as a ConfigMap that a patch remakes.\n';
const OTHER_FORMATS = 'or use --format yaml or --write';

export function formatKustomization(drafts: readonly Draft[], note: Note, { changes }: Mending): string {
  const { files, pipes, sharedNames } = resourcesOf(manifestDrafts(drafts));
  for (const pipe of pipes) note(`${pipe}: a kustomization cannot name this input, so add its manifests as resources`);
  const created = changes.flatMap((change) => ('create' in change ? [change.create] : []));
  const standIns = created.map((_, i) => `cdk8s-scrape-new-${i + 1}`);
  const patches = [
    ...created.map((object, i) => patchOf({ kind: 'ConfigMap', name: standIns[i] }, remaking(object))),
    ...editsOf(changes, sharedNames),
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

/** A JSON Patch replaces all of a value, so it would repeat any credential in a config file that it changes. */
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
function editsOf(changes: readonly Change[], sharedNames: ReadonlySet<string>): object[] {
  const byObject = new Map<string, { entry: Entry; operations: Operation[] }>();
  for (const change of changes) {
    if ('create' in change) continue;
    const { entry, operations } = change;
    cached(byObject, entry.id, () => ({ entry, operations: [] })).operations.push(...operations);
  }
  return [...byObject.values()].map(({ entry, operations }) => patchOf(targetOf(entry, sharedNames), operations));
}

/** Kustomize reads each field of a target as a regex, and a field that is absent matches anything. */
function targetOf(entry: Entry, sharedNames: ReadonlySet<string>): object {
  const { group, kind } = objectKindOf(entry);
  const literal = (text: string) => text.replace(/[^\w-]/g, '\\$&');
  const isShared = sharedNames.has(`${kind}/${entry.name}`);
  // Kustomize sees only the namespace that is written, and takes an object with none to be in `default`.
  const unwritten = isShared && !CLUSTER_SCOPED.has(entry.kind) ? 'default' : undefined;
  const namespace = valueAt(givenObject(entry), ['metadata', 'namespace']) ? literal(entry.namespace) : unwritten;
  return compact({ group: group || (isShared ? '^$' : undefined), kind, name: literal(entry.name), namespace });
}

interface Resources {
  readonly files: readonly string[];
  /** The inputs that have no path. */
  readonly pipes: readonly string[];
  /** Each `Kind/name` that objects of several namespaces or groups have. */
  readonly sharedNames: ReadonlySet<string>;
}

/** Lists the input as the resources of a kustomization in the working directory, and refuses what Kustomize would. */
function resourcesOf(drafts: readonly Draft[]): Resources {
  const [files, pipes]: [string[], string[]] = [[], []];
  const names = new Names();
  for (const draft of drafts) {
    const { file, original: source } = draft;
    const objects = [...readObjects(source)].filter(({ object }) => !isEmpty(object));
    if (!objects.some(isManifest)) continue;
    const isPipe = file === STDIN || !statSync(file).isFile();
    for (const input of objects) names.add(input, isPipe);
    if (isPipe) pipes.push(file);
    else files.push(pathOf(draft, objects));
  }
  return { files, pipes, sharedNames: names.shared };
}

function isEmpty(object: unknown): boolean {
  return object == null || (isRecord(object) && !Object.keys(object).length);
}

/** Finds the names that objects share, and refuses an object that is given twice. */
class Names {
  readonly shared = new Set<string>();
  private readonly seen = new Set<string>();
  private readonly firsts = new Map<string, Input>();

  add(input: Input, isPiped: boolean): void {
    const { object } = input;
    const [kind, name] = [valueAt(object, ['kind']), valueAt(object, ['metadata', 'name'])];
    if (!kind || !name) return;
    const title = `${kind}/${name}`;
    (this.seen.has(title) ? this.shared : this.seen).add(title);
    const id = [valueAt(object, ['apiVersion']), valueAt(object, ['metadata', 'namespace']) || 'default', title].join();
    const first = this.firsts.get(id);
    this.firsts.set(id, input);
    if (!first || (isPiped && first.origin.file === input.origin.file)) return;
    const cause = `${title} is also at ${placeOf(first)}, and a kustomization can hold it only once`;
    throw new Refusal(`${placeOf(input)}: ${cause}; name the files of one environment, ${OTHER_FORMATS}`);
  }
}

function pathOf({ file, original: source, originalBytes, encoding }: Draft, objects: readonly FileInput[]): string {
  const refusal = (place: string, cause: string) =>
    new Refusal(`${place}: Kustomize cannot read ${cause}; change that, ${OTHER_FORMATS}`);
  if (!realpathSync(file).startsWith(realpathSync('.').replace(/[\\/]?$/, sep))) {
    const cause = 'Kustomize reads no file outside the folder of the kustomization';
    throw new Refusal(`${file}: ${cause}; run fix from a folder that holds it, ${OTHER_FORMATS}`);
  }
  if (encoding !== 'utf-8' && source.text.includes('\n---')) throw refusal(file, 'several documents in UTF-16');
  if (hasHelmText(Source.decode(file, originalBytes))) {
    throw refusal(file, 'the status and notes that Helm prints around its manifests');
  }
  for (const span of splitDocuments(new Span(source))) {
    const fault = faultIn(span);
    if (fault) throw refusal(`${file}:${source.lineAt(span.start) + fault.line}`, fault.cause);
  }
  const nameless = objects.find(({ origin }) => !isNamed(origin.reread()));
  if (nameless) throw refusal(placeOf(nameless), 'a document or an item that has no kind or no name of its own');
  return portablePath(realpathSync(file));
}

/** `line` counts from 0 at the start of the span. */
function faultIn({ text }: Span): { cause: string; line: number } | undefined {
  if (text.startsWith('%')) return { cause: 'a YAML directive', line: 0 };
  if (/(?<!\\)\\ud[89ab]/i.test(text) && /^(?:---)?\s*\{/.test(text)) {
    return { cause: 'a character that is escaped as a surrogate pair', line: 0 };
  }
  try {
    const documents = parseYaml(text, { schema: stringKeySchema(), uniqueKeys: true });
    return documents.some(Array.isArray) ? { cause: 'an array that is no List', line: 0 } : undefined;
  } catch (error) {
    const line = error instanceof yamlLibrary().YAMLException ? (error.mark?.line ?? 0) : 0;
    return { cause: 'a key that is repeated or is a number, or a stream of JSON values', line };
  }
}

function isNamed(object: unknown): boolean {
  return !!valueAt(object, ['kind']) && !!valueAt(object, ['metadata', 'name']);
}

function placeOf({ origin }: Input): string {
  return `${origin.file}:${origin.lineOf?.([])}`;
}
