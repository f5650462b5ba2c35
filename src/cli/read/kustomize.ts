/** Refuses Kustomize sources that are not what a cluster would get. Field names are those of api/types/kustomization.go. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { cached, isRecord } from '../../util/collections';
import { portablePath, STDIN } from '../../util/file-path';
import { Refusal } from '../../util/refusal';
import { Source } from '../../yaml/source';
import { type FileInput, readObjects } from './objects';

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

export function hasKustomization(folder: string): boolean {
  return FILE_NAMES.some((name) => existsSync(join(folder, name)));
}

export function refuseUnbuilt(sources: readonly Source[]): void {
  for (const source of sources) if (isKustomizationFile(source.file)) refuseChangingKustomization(source);
  refusePatches(sources);
}

/** A patch can be given without its kustomization, which is then in its folder or in one above. */
function refusePatches(sources: readonly Source[]): void {
  const byFolder = new Map<string, Set<string>>();
  for (const { file } of sources) {
    if (file === STDIN) continue;
    const path = resolve(file);
    for (let below = path; dirname(below) !== below; below = dirname(below)) {
      const folder = dirname(below);
      if (!cached(byFolder, folder, () => patchAndGeneratorFiles(folder)).has(path)) continue;
      throw new Refusal(
        `${file}: this is a patch or a generator's file, not a manifest; ${adviceToBuild(folder, file)}`,
      );
    }
  }
}

function refuseChangingKustomization(source: Source): void {
  const { object, origin } = kustomizationOf(source) ?? {};
  const [field] =
    Object.entries(object ?? {}).find(([field, value]) => changesObjects(field.toLowerCase(), value)) ?? [];
  if (field === undefined) return;
  const folder = dirname(source.file);
  const cause = `this kustomization has "${field}", so its sources are not what a cluster gets`;
  throw new Refusal(`${source.file}:${origin?.lineOf([field])}: ${cause}; ${adviceToBuild(folder, folder)}`);
}

function changesObjects(field: string, value: unknown): boolean {
  if (!CHANGING_FIELDS.has(field) || !value) return false;
  // The checker knows a program by the name of its image, whatever the tag.
  if (field.startsWith('image')) return listOf(value).some((image) => isRecord(image) && image.newName);
  return typeof value !== 'object' || Object.keys(value).length > 0;
}

function adviceToBuild(folder: string, unwanted: string): string {
  const build = `check the output of "kustomize build ${portablePath(folder) || '.'}" instead`;
  return portablePath(unwanted) ? `${build}, or pass --exclude '${portablePath(unwanted)}'` : build;
}

/** Passes over Flux's kind of the same name, which is an ordinary object of another API group. */
function kustomizationOf(source: Source): FileInput | undefined {
  return [...readObjects(source)].find(({ object }) => {
    if (!isRecord(object)) return false;
    return typeof object.apiVersion !== 'string' || object.apiVersion.startsWith('kustomize.config.');
  });
}

/** The files that a folder's kustomization uses as patches or puts into ConfigMaps and Secrets. */
function patchAndGeneratorFiles(folder: string): Set<string> {
  const paths = FILE_NAMES.flatMap((name) => {
    const fields = readKustomization(join(folder, name));
    const patches = [fields.patches, fields.patchesjson6902, fields.patchesstrategicmerge].flatMap(listOf);
    const generators = [fields.configmapgenerator, fields.secretgenerator].flatMap(listOf).filter(isRecord);
    return [
      ...patches.map((patch) => (isRecord(patch) ? patch.path : patch)).filter(isString),
      // An entry may be `key=path`.
      ...generators
        .flatMap(({ files }) => listOf(files))
        .filter(isString)
        .map((file) => file.replace(/^[^=]*=/, '')),
    ];
  });
  return new Set(paths.map((path) => resolve(folder, path)));
}

/** The files and folders that a kustomization builds on, as it names them, and whether it changes what they hold. */
export function layerOf(file: string): { uses: string[]; changesObjects: boolean } {
  const fields = readKustomization(file);
  return {
    uses: [fields.resources, fields.bases, fields.components].flatMap(listOf).filter(isString),
    changesObjects: Object.entries(fields).some(([field, value]) => changesObjects(field, value)),
  };
}

/** A kustomization's fields, by their names in lower case. It need not be in the input, so a broken one just has none. */
function readKustomization(file: string): Record<string, unknown> {
  try {
    const fields = Object.entries(kustomizationOf(Source.decode(file, readFileSync(file)))?.object ?? {});
    return Object.fromEntries(fields.map(([field, value]) => [field.toLowerCase(), value]));
  } catch {
    return {};
  }
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function isString(value: unknown): value is string {
  return typeof value === 'string';
}
