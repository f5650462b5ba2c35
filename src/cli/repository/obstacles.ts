/**
 * Finds what keeps a kustomization from being built here. Kustomize has no option that turns off downloads, so we
 * build only what is known to use local files and built-in plugins.
 */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { attempt } from '../../util/attempt';
import { isRecord } from '../../util/collections';
import { portablePath } from '../../util/file-path';
import { firstWordOf, withoutQuotedCredentials } from '../../util/masking';
import { mayHaveMergeKey, parseYaml } from '../../yaml/parse';
import { Source } from '../../yaml/source';
import {
  basesOf,
  filesNamedBy,
  type Kustomization,
  kustomizationFilesIn,
  nonManifestsOf,
  pluginsOf,
} from '../read/kustomize';

export interface Obstacle {
  readonly cause: string;
  /** What `kustomize build` needs to get past it. */
  readonly flags?: string;
}

/** The fields of api/types/kustomization.go, except those that run Helm. */
const KNOWN_FIELDS: ReadonlySet<string> = new Set(
  [
    ...['apiVersion', 'kind', 'metadata', 'openapi', 'namePrefix', 'nameSuffix', 'namespace', 'commonLabels', 'labels'],
    ...['commonAnnotations', 'patchesStrategicMerge', 'patchesJson6902', 'patches', 'images', 'imageTags', 'replicas'],
    ...['replacements', 'vars', 'sortOptions', 'resources', 'components', 'crds', 'bases', 'configMapGenerator'],
    ...['secretGenerator', 'generatorOptions', 'configurations', 'generators', 'transformers', 'validators'],
    ...['buildMetadata', 'helmGlobals'],
  ].map((field) => field.toLowerCase()),
);

/** The built-in plugins of api/internal/builtins, except the one that runs Helm. */
const BUILT_IN = /^(?:ConfigMapGenerator|SecretGenerator|\w+Transformer)$/;

/** api/internal/git/repospec.go takes `user@host` and `github.com/` for repositories, even where such a folder exists. */
const LOCAL_PATH = /^(?:\.\.?\/|(?![/\\]|[\w-]+\.(?:com|org)\/)[^:@]+$)/i;
/** The start of an inline patch or plugin config. No URL starts like this. */
const INLINE = /^(?:[\s#{]|---|(?:apiVersion|kind|metadata):\s)/;

export function obstacleIn({ file, folder, fields }: Kustomization): Obstacle | undefined {
  const shown = portablePath(file);
  // The checks below look only at `fields`, so the file must contain nothing else.
  const documents = attempt(() => parseYaml(textAt(file)).filter((document) => document != null));
  if (!isDeepStrictEqual(documents, [fields]) || kustomizationFilesIn(folder).length > 1) {
    return { cause: `${shown} is not a single plain YAML document, or its folder has a second kustomization file` };
  }
  const field = Object.keys(fields).find((name) => !KNOWN_FIELDS.has(name.toLowerCase()));
  if (field && /^helm/i.test(field)) return { cause: `${shown} has ${field}, which runs Helm`, flags: '--enable-helm' };
  if (field) return { cause: `${shown} has a field that is not a known Kustomize field` };

  const isInline = (entry: string) => INLINE.test(entry) && !existsSync(resolve(folder, entry));
  const plugins = pluginsOf(fields).filter((entry) => isInline(entry) || isOnDisk(folder, entry));
  const configs = plugins.flatMap((entry) => configsIn(isInline(entry) ? entry : textAt(resolve(folder, entry))));
  if (!configs.every(isBuiltIn)) {
    return { cause: `${shown} may run a plugin`, flags: '--enable-alpha-plugins --enable-exec' };
  }
  const loaded = [...nonManifestsOf(fields), ...configs.flatMap(filesNamedBy)].filter((entry) => !isInline(entry));
  const absent = [...basesOf(fields), ...loaded].find((entry) => !isOnDisk(folder, entry));
  if (absent === undefined) return undefined;
  const where = LOCAL_PATH.test(absent) ? 'on disk' : 'a local path, and the checker fetches nothing';
  return { cause: `${shown} names ${withoutQuotedCredentials(firstWordOf(absent))}, which is not ${where}` };
}

/** Whether an entry names a file, or a folder with a kustomization. */
export function isOnDisk(folder: string, entry: string): boolean {
  const path = resolve(folder, entry);
  return LOCAL_PATH.test(entry) && (isFile(path) || kustomizationFilesIn(path).length > 0);
}

export function isFile(path: string): boolean {
  return !!attempt(() => statSync(path).isFile());
}

/** Empty for a folder, and for a file that cannot be read. */
export function textAt(path: string): string {
  return (isFile(path) && attempt(() => Source.decode(path, readFileSync(path)).text)) || '';
}

/** The plugin configs in a text. Text that Kustomize may parse differently, or a folder, gives one unknown config. */
function configsIn(text: string): unknown[] {
  const configs = text && !mayHaveMergeKey(text) && attempt(() => parseYaml(text, { uniqueKeys: true }));
  return configs ? configs.filter((config) => config != null) : [undefined];
}

function isBuiltIn(config: unknown): boolean {
  return (
    isRecord(config) && config.apiVersion === 'builtin' && typeof config.kind === 'string' && BUILT_IN.test(config.kind)
  );
}
