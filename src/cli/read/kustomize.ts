/** Reads kustomizations, and refuses sources that need building. Field names are those of api/types/kustomization.go. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../../util/attempt';
import { isRecord, memoized, unique } from '../../util/collections';
import { foldersAbove, portablePath, STDIN } from '../../util/file-path';
import { Refusal } from '../../util/refusal';
import { Source } from '../../yaml/source';
import { readObjects } from './objects';
import type { FileInput } from './origin';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The fields that change objects or make new ones. Kustomize reads their names in any case. */
const CHANGING_FIELDS: ReadonlySet<string> = new Set(
  [
    ...['namespace', 'namePrefix', 'nameSuffix', 'labels', 'commonLabels', 'commonAnnotations'],
    ...['images', 'imageTags', 'replicas', 'replacements', 'vars', 'components', 'transformers'],
    ...['patches', 'patchesStrategicMerge', 'patchesJson6902'],
    ...['generators', 'configMapGenerator', 'secretGenerator', 'helmCharts', 'helmChartInflationGenerator'],
  ].map((field) => field.toLowerCase()),
);

export function isKustomizationFile(path: string): boolean {
  return FILE_NAMES.includes(basename(path));
}

/** Whether a file is a kustomization and nothing else. One of that name may hold objects for a cluster, as Flux's do. */
export function isOnlyForKustomize(source: Source): boolean {
  if (!isKustomizationFile(source.file)) return false;
  return [...readObjects(source)].every((input) => input.object == null || isKustomization(input));
}

export function kustomizationFilesIn(folder: string): string[] {
  return FILE_NAMES.map((name) => join(folder, name)).filter((file) => existsSync(file));
}

/** `fix` edits the text that it reads, so it cannot work on what a build gives. */
export function refuseUnbuilt(sources: readonly Source[]): void {
  for (const source of sources) if (isKustomizationFile(source.file)) refuseChangingKustomization(source);
  const faultOf = patchFaults();
  for (const { file } of sources) {
    const fault = faultOf(file);
    if (fault) throw new Refusal(`${file}: ${fault}`);
  }
}

/** The function gives a message for a file that a kustomization, in the file's folder or above, uses as a patch. */
export function patchFaults(): (file: string) => string | undefined {
  const usedIn = memoized((folder: string) => {
    return new Set(kustomizationFilesIn(folder).flatMap((file) => readKustomization(file).nonManifests));
  }, Infinity);
  return (file) => {
    const path = resolve(file);
    const user = file !== STDIN && foldersAbove(path).find((folder) => usedIn(folder).has(path));
    return user ? `this is a patch or a generator's file, not a manifest; ${adviceToBuild(user, file)}` : undefined;
  };
}

function refuseChangingKustomization(source: Source): void {
  const { object, origin } = kustomizationIn(source) ?? {};
  const [field] = Object.entries(object ?? {}).find(changesObjects) ?? [];
  if (field === undefined) return;
  const folder = dirname(source.file);
  const cause = `this kustomization has "${field}", so its source files differ from what is applied`;
  throw new Refusal(`${source.file}:${origin?.lineOf([field])}: ${cause}; ${adviceToBuild(folder, folder)}`);
}

export function changesObjects([field, value]: [string, unknown]): boolean {
  if (!CHANGING_FIELDS.has(field.toLowerCase()) || !value) return false;
  // The checker knows a program by the name of its image. A tag matters only for the few whose releases differ.
  if (/^image/i.test(field)) return [value].flat().some((image) => isRecord(image) && image.newName);
  return typeof value !== 'object' || Object.keys(value).length > 0;
}

function adviceToBuild(folder: string, unwanted: string): string {
  const build = `check the output of "kustomize build ${portablePath(folder) || '.'}" instead`;
  return portablePath(unwanted) ? `${build}, or pass --exclude '${portablePath(unwanted)}'` : build;
}

function kustomizationIn(source: Source): FileInput | undefined {
  return [...readObjects(source)].find(isKustomization);
}

/** Flux's `Kustomization` does not count, as it is an object of another API group. */
function isKustomization({ object }: FileInput): boolean {
  if (!isRecord(object)) return false;
  return typeof object.apiVersion !== 'string' || object.apiVersion.startsWith('kustomize.config.');
}

export interface Kustomization {
  readonly file: string;
  readonly folder: string;
  /** Empty where the file is missing or broken, or holds something else. */
  readonly fields: Readonly<Record<string, unknown>>;
  readonly changesObjects: boolean;
  /** The files and folders that it builds on. */
  readonly bases: readonly string[];
  /** The files that it uses as patches, or puts into ConfigMaps and Secrets. */
  readonly nonManifests: readonly string[];
}

/** Reads a kustomization from disk. It need not be in the input, so one that is missing or broken counts as empty. */
export function readKustomization(file: string): Kustomization {
  const folder = dirname(file);
  const fields = (attempt(() => kustomizationIn(Source.decode(file, readFileSync(file))))?.object ?? {}) as Fields;
  const resolved = (paths: string[]) => unique(paths).map((path) => resolve(folder, path));
  const [bases, nonManifests] = [resolved(basesOf(fields)), resolved(nonManifestsOf(fields))];
  return { file, folder, fields, changesObjects: Object.entries(fields).some(changesObjects), bases, nonManifests };
}

type Fields = Kustomization['fields'];

export function basesOf(fields: Fields): string[] {
  return itemsIn(fields, /^(?:resources|bases|components)$/iu).filter(isString);
}

export function pluginsOf(fields: Fields): string[] {
  return itemsIn(fields, /^(?:generators|transformers|validators)$/iu).filter(isString);
}

/** All else that Kustomize loads, as it is written. A strategic merge patch or a plugin's config may be given inline. */
export function nonManifestsOf(fields: Fields): string[] {
  const items = itemsIn(fields, /^(?:patches.*|.+Generator|replacements|openapi|crds|configurations)$/iu);
  return [...items.flatMap((item) => (isString(item) ? item : filesNamedBy(item))), ...pluginsOf(fields)];
}

/** The files that a patch, a generator or a built-in plugin loads. These are the fields of api/internal/builtins. */
export function filesNamedBy(config: unknown): string[] {
  // An entry of `files` may be `key=path`.
  const files = itemsIn(config, /^files$/iu)
    .filter(isString)
    .map((entry) => entry.replace(/^[^=]*=/, ''));
  const paths = itemsIn(config, /^(?:paths?|envs?|targetFilePath)$/iu).filter(isString);
  return [...files, ...paths, ...itemsIn(config, /^replacements$/iu).flatMap(filesNamedBy)];
}

/** The values of some fields, with a list's items in its place. Go matches names as the flags `iu` do. */
function itemsIn(fields: unknown, names: RegExp): unknown[] {
  return Object.entries(isRecord(fields) ? fields : {}).flatMap(([name, value]) => (names.test(name) ? value : []));
}

function isString(value: unknown): value is string {
  return typeof value === 'string';
}
