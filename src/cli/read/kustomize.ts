/** Refuses Kustomize sources that are not what a cluster would get. Field names are those of api/types/kustomization.go. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../../util/attempt';
import { isRecord, memoized, unique } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import { valueAt } from '../../util/path';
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

export function hasKustomization(folder: string): boolean {
  return FILE_NAMES.some((name) => existsSync(join(folder, name)));
}

export function refuseUnbuilt(sources: readonly Source[]): void {
  for (const source of sources) if (isKustomizationFile(source.file)) refuseChangingKustomization(source);

  // A patch can be given without its kustomization, which is then in its folder or in one above.
  const nonManifestsOf = memoized((folder: string) => {
    return new Set(FILE_NAMES.flatMap((name) => readKustomization(join(folder, name)).nonManifests));
  }, Infinity);
  for (const { file } of sources.filter(({ file }) => file !== STDIN)) {
    const path = resolve(file);
    for (let below = path; dirname(below) !== below; below = dirname(below)) {
      if (!nonManifestsOf(dirname(below)).has(path)) continue;
      const advice = adviceToBuild(dirname(below), file);
      throw new Refusal(`${file}: this is a patch or a generator's file, not a manifest; ${advice}`);
    }
  }
}

function refuseChangingKustomization(source: Source): void {
  const { object, origin } = kustomizationIn(source) ?? {};
  const [field] = Object.entries(object ?? {}).find(changesObjects) ?? [];
  if (field === undefined) return;
  const folder = dirname(source.file);
  const cause = `this kustomization has "${field}", so its sources are not what a cluster gets`;
  throw new Refusal(`${source.file}:${origin?.lineOf([field])}: ${cause}; ${adviceToBuild(folder, folder)}`);
}

function changesObjects([field, value]: [string, unknown]): boolean {
  if (!CHANGING_FIELDS.has(field.toLowerCase()) || !value) return false;
  // The checker knows a program by the name of its image, whatever the tag.
  if (/^image/i.test(field)) return listOf(value).some((image) => isRecord(image) && image.newName);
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
  readonly folder: string;
  readonly changesObjects: boolean;
  /** The files and folders that it builds on. */
  readonly bases: readonly string[];
  /** The files that it uses as patches, or puts into ConfigMaps and Secrets. */
  readonly nonManifests: readonly string[];
}

/** Reads a kustomization from disk. It need not be in the input, so one that is missing or broken counts as empty. */
export function readKustomization(file: string): Kustomization {
  const folder = dirname(file);
  const fields = Object.entries(attempt(() => kustomizationIn(Source.decode(file, readFileSync(file))))?.object ?? {});
  const itemsIn = (names: RegExp) => fields.flatMap(([field, value]) => (names.test(field) ? listOf(value) : []));
  const patches = itemsIn(/^patches(?:Json6902|StrategicMerge)?$/i).map((one) => (isRecord(one) ? one.path : one));
  const generated = itemsIn(/^(?:configMap|secret)Generator$/i).flatMap((one) => listOf(valueAt(one, ['files'])));
  // A generator's entry may be `key=path`.
  const paths = [...patches, ...generated.filter(isString).map((entry) => entry.replace(/^[^=]*=/, ''))];
  const resolved = (entries: unknown[]) => unique(entries.filter(isString)).map((path) => resolve(folder, path));
  const bases = resolved(itemsIn(/^(?:resources|bases|components)$/i));
  return { folder, changesObjects: fields.some(changesObjects), bases, nonManifests: resolved(paths) };
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function isString(value: unknown): value is string {
  return typeof value === 'string';
}
