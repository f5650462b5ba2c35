/** The config files that a container gets from the ConfigMaps of the input. */

import { posix } from 'node:path';
import { type Place, place } from '../cluster/place';
import { sourcesOf } from '../kube/containers';
import type { Container, Labels, Volume } from '../kube/core-shapes';
import { type Config, configDocuments, configText, type FlatSetting, flatSettingsOf } from '../programs/config-files';
import type { Dialect } from '../programs/dialect';
import { configOwner } from '../programs/known/catalogue';
import type { ConfigSource, Names } from '../programs/program';
import { CONFIG_FLAGS } from '../programs/setting-names';
import { gather, isRecord, memoized, own } from '../util/collections';
import { ANYTHING } from '../util/placeholder';
import type { Process, Setting } from './process';

/** A longer file is data, such as a dashboard, which is slow to read and sets up no server. */
export const LONGEST_FILE = 200_000;
/** For the same reason, only this many keys of one ConfigMap are read. */
const MOST_FILES = 256;
/** `${NAME}`, `${env:NAME}` and `{$NAME}`. The first two may have a default after `:`, `:-` or `:=`. */
const VARIABLE = /\$\{(?:env:)?(\w+)(?::[-=]?([^{}]*))?\}|\{\$(\w+)\}/g;

// Many pods may share one long file or ConfigMap, so these results are kept.
const numbersIn = memoized((text: string) => new Set(text.match(/(?<![\d.])\d{2,5}(?!\d)/g)), 64);
const keysOf = memoized((data: Labels | undefined) => Object.keys(data ?? {}).slice(0, MOST_FILES), 64);

const yamlMapIn = (text: string) => configDocuments(text).find(isRecord);

export class ConfigFile {
  constructor(
    private readonly process: Process,
    readonly path: string,
    readonly text: string,
    /** The key of the ConfigMap that holds the file. */
    readonly at: Place,
  ) {}

  /** The file's dotted keys and their values, in whichever syntax it has. */
  get entries(): readonly FlatSetting[] {
    return this.text.length > LONGEST_FILE ? [] : flatSettingsOf(this.path, this.text);
  }

  /** The file read as YAML, which is the syntax of every dialect's file. */
  get content(): Config {
    return yamlMapIn(this.text) ?? {};
  }

  get apiVersion(): string {
    return configText(this.content, 'apiVersion') ?? '';
  }

  /** The dialect of the program that the file is for, if its `apiVersion` rules out related programs. */
  get owner(): Dialect | undefined {
    return configOwner(this.apiVersion);
  }

  /** One of `entries` as a setting, with the container's variables filled in. */
  setting([name, written]: FlatSetting): Setting {
    const fill = (_: string, variable?: string, fallback?: string, other?: string) =>
      this.process.env.values.get(variable ?? other ?? '') ?? fallback ?? ANYTHING;
    return { name, value: written.replace(VARIABLE, fill), at: this.at };
  }
}

const CONFIG_FLAG = new RegExp(`-(?:${CONFIG_FLAGS.join('|')})`);

/** A cheap pre-check, so that most containers need not be parsed. It is true whenever `flaggedFileOf` finds a file. */
export function mayHaveConfigFile({ volumeMounts, command = [], args = [] }: Container): boolean {
  return !!volumeMounts && [...command, ...args].some((word) => CONFIG_FLAG.test(word));
}

/** The YAML file that a flag such as `--config` names. */
export function flaggedFileOf(process: Process): ConfigFile | undefined {
  if (!process.container.volumeMounts) return undefined;
  const path = CONFIG_FLAGS.map((name) => process.flag(name)).find(Boolean)?.value;
  const file = path ? fileAt(process, path) : undefined;
  return file && yamlMapIn(file.text) ? file : undefined;
}

/** What a known program reads from its config file. */
export interface LoadedConfig {
  readonly file?: ConfigFile;
  /** Whether the program has a file, or a part of one, that we cannot read. */
  readonly isUnread: boolean;
  /** Whether the program merges several layers of settings. We do not merge them, so none can be trusted. */
  readonly isLayered?: boolean;
}

/** Looks settings up among a container's flags and variables, by their names or by a pattern. */
type Lookup = (wanted?: Names | RegExp) => Setting[];

/** Finds a known program's config file. */
export function loadConfig(process: Process, source: ConfigSource, given: Lookup): LoadedConfig {
  const { configMap, fileNames = [], overlays, isNeeded } = source;
  const hasItsName = (path = '') => fileNames.includes(path) || fileNames.includes(posix.basename(path));
  const paths = given(source.pathPattern ?? source.path).map(({ value }) => value.replace(/^(optional:)?file:/, ''));
  let file: ConfigFile | undefined;
  if (configMap) {
    const name = given(configMap.name).at(-1)?.value ?? configMap.defaultName;
    file = configMap.keys.map((key) => fileInConfigMap(process, name, key)).find(Boolean);
  } else if (paths[0] !== undefined) file = fileAt(process, paths[0]);
  // Other builds of a program keep its file in other directories, so only the file's name is compared.
  else if (fileNames.length) file = filesOf(process).find(({ path }) => hasItsName(path));

  const hasOtherFiles = (pattern: RegExp) =>
    /\n#?---[ \t\r]*\n\s*\S/.test(file?.text ?? '') ||
    filesOf(process).some(({ path }) => pattern.test(posix.basename(path)));
  const isLayered = paths.length > 1 || given(overlays?.settings).length > 0;
  if (isLayered || (overlays?.files && hasOtherFiles(overlays.files))) return { isUnread: true, isLayered: true };
  if (file) return { file, isUnread: isPartial(file) };
  const isMounted =
    !!process.container.volumeMounts?.some(({ mountPath }) => hasItsName(mountPath)) ||
    fileNames.some((name) => name.startsWith('/') && process.suppliedFile(name));
  return { isUnread: isNeeded || paths.length > 0 || isMounted };
}

/** Whether a file includes others, or is too long to read, so that a key which it lacks may still be set. */
function isPartial({ text }: ConfigFile): boolean {
  return text.length > LONGEST_FILE || /^[ \t]*(@include|includes:|import )/im.test(text);
}

/** Whether a port's number is in any setting or mounted file of a container. */
export function mentionsAnywhere(process: Process, port: number): boolean {
  return process.mentions(port) || possibleFilesOf(process).some(({ text }) => numbersIn(text).has(`${port}`));
}

/** A container's files, and those of any init container that shares an emptyDir with it and so may write its config. */
export function possibleFilesOf(process: Process): ConfigFile[] {
  const { container, workload } = process;
  const { volumes = [], initContainers = [] } = workload.spec;
  const mounts = ({ volumeMounts }: Container, { name }: Volume) => volumeMounts?.some((mount) => mount.name === name);
  const scratch = volumes.filter((volume) => volume.emptyDir && mounts(container, volume));
  const writers = initContainers.filter((one) => one !== container && scratch.some((volume) => mounts(one, volume)));
  return gather([container, ...writers], (one) => filesOf(process, one));
}

/** Every file that a container mounts, whether or not its program reads the file. */
export function filesOf(process: Process, { volumeMounts = [] } = process.container): ConfigFile[] {
  const { workload, cluster } = process;
  return gather(volumeMounts, ({ name, mountPath = '', subPath }) => {
    const volume = workload.spec.volumes?.find((one) => one.name === name);
    const maps = volume ? sourcesOf(volume).filter(({ kind }) => kind === 'ConfigMap') : [];
    return gather(maps, ({ projection: { name = '', items } }) => {
      const keys = subPath ? [subPath] : keysOf(cluster.get('ConfigMap', workload.namespace, name)?.body.data);
      return (items?.length ? items : keys.map((key) => ({ key, path: key }))).flatMap(({ key = '', path = '' }) => {
        if (subPath && subPath !== path) return [];
        return fileInConfigMap(process, name, key, subPath ? mountPath : posix.join(mountPath, path)) ?? [];
      });
    });
  });
}

/** A Secret's values are never read, so that none can reach a message. */
function fileAt(process: Process, path: string): ConfigFile | undefined {
  const file = process.file(path);
  return file.kind === 'stored' && !file.isSecret ? fileInConfigMap(process, file.name, file.key, path) : undefined;
}

function fileInConfigMap(process: Process, name: string, key: string, path = key): ConfigFile | undefined {
  const entry = process.cluster.get('ConfigMap', process.workload.namespace, name);
  const text = own(entry?.body.data, key);
  return entry && text !== undefined ? new ConfigFile(process, path, text, place(entry, 'data', key)) : undefined;
}

/** Whether a container seems to get a config file that we do not read: from a Secret, or a ConfigMap outside the input. */
export function hasHiddenConfig({ container, workload, cluster, stores, words }: Process): boolean {
  return !!container.volumeMounts?.some(({ name = '', mountPath = '' }) => {
    const volume = workload.spec.volumes?.find((one) => one.name === name);
    const hidden = (volume ? sourcesOf(volume) : []).filter(
      ({ kind, projection }) => kind === 'Secret' || !cluster.get(kind, workload.namespace, projection.name ?? ''),
    );
    const keys = gather(
      hidden,
      ({ kind, projection: { name = '', items } }) =>
        items?.map(({ path = '' }) => path) ?? [...(stores.get(kind, workload.namespace, name)?.keys ?? [])],
    );
    const paths = [name, mountPath, ...keys, ...words.filter((word) => word.includes(mountPath))];
    return hidden.length > 0 && paths.some(isConfigPath);
  });
}

const isConfigPath = (text: string) =>
  /conf|\.(ya?ml|json|toml|ini|hcl|properties|xml)$/.test(text) && !/kubeconfig|credentials/.test(text);
