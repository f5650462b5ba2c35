import { posix } from 'node:path';
import { type Place, place } from '../cluster/place';
import { sourcesOf } from '../kube/containers';
import type { Container, Labels, Volume, VolumeMount } from '../kube/core-shapes';
import { type Config, configDocuments, configText, type FlatSetting, flatSettingsOf } from '../programs/config-files';
import type { Dialect } from '../programs/dialect';
import { configOwner } from '../programs/known/catalogue';
import { CONFIG_FLAGS } from '../programs/setting-names';
import { gather, isRecord, memoized, own } from '../util/collections';
import { ANYTHING } from '../util/placeholder';
import type { Process, Setting } from './process';

/** The config files that a container gets from ConfigMaps of the input. */

export interface SettingsFile {
  readonly path: string;
  readonly text: string;
  /** The key of the ConfigMap that holds it. */
  readonly at: Place;
}

/** A longer file is a dashboard or the like, which costs time and sets up no server. */
const LONGEST_FILE = 200_000;
/** The same goes for the further keys of one ConfigMap. */
const MOST_FILES = 256;

/** A Secret's values are never read, so that none can reach a message. */
export function settingsFileAt(process: Process, path: string): SettingsFile | undefined {
  const file = process.file(path);
  return file.kind === 'stored' && !file.isSecret ? fileInConfigMap(process, file.name, file.key, path) : undefined;
}

export function fileInConfigMap(process: Process, name: string, key: string, path = key): SettingsFile | undefined {
  const entry = process.cluster.get('ConfigMap', process.workload.namespace, name);
  const text = own(entry?.body.data, key);
  return entry && text !== undefined ? { path, text, at: place(entry, 'data', key) } : undefined;
}

/** Every file that it mounts, whether or not it reads them. */
export function mountedFilesOf(process: Process): SettingsFile[] {
  return filesAt(process, process.container.volumeMounts ?? []);
}

/** Those, and the files of any init container that shares a scratch volume with it, and so may write its config. */
export function possibleFilesOf(process: Process): SettingsFile[] {
  const { container, workload } = process;
  const { volumes = [], initContainers = [] } = workload.spec;
  const mounts = ({ volumeMounts }: Container, { name }: Volume) => volumeMounts?.some((mount) => mount.name === name);
  const scratch = volumes.filter((volume) => volume.emptyDir && mounts(container, volume));
  const writers = initContainers.filter((one) => one !== container && scratch.some((volume) => mounts(one, volume)));
  return filesAt(
    process,
    gather([container, ...writers], ({ volumeMounts }) => volumeMounts),
  );
}

function filesAt(process: Process, mounts: readonly VolumeMount[]): SettingsFile[] {
  const { workload, cluster } = process;
  return gather(mounts, ({ name, mountPath = '', subPath }) => {
    const volume = workload.spec.volumes?.find((one) => one.name === name);
    const maps = volume ? sourcesOf(volume).filter(({ kind }) => kind === 'ConfigMap') : [];
    return gather(maps, ({ projection: { name = '', items } }) => {
      const keys = subPath ? [subPath] : keysOf(cluster.get('ConfigMap', workload.namespace, name)?.body.data);
      return gather(items?.length ? items : keys.map((key) => ({ key, path: key })), ({ key = '', path = '' }) => {
        const isMounted = !subPath || subPath === path;
        const file =
          isMounted && fileInConfigMap(process, name, key, subPath ? mountPath : posix.join(mountPath, path));
        return file ? [file] : undefined;
      });
    });
  });
}

const keysOf = memoized((data: Labels | undefined) => Object.keys(data ?? {}).slice(0, MOST_FILES), 64);

export function entriesOf({ path, text }: SettingsFile): readonly FlatSetting[] {
  return text.length > LONGEST_FILE ? [] : flatSettingsOf(path, text);
}

/** Whether the file takes in others, or is too long to read, so that a key which it lacks may still be set. */
export function isPartial({ text }: SettingsFile): boolean {
  return text.length > LONGEST_FILE || /^[ \t]*(@include|includes:|import )/im.test(text);
}

/** `${NAME}`, `${env:NAME}` and `{$NAME}`. The first two may have a default after `:` or `:-`. */
const VARIABLE = /\$\{(?:env:)?(\w+)(?::-?([^{}]*))?\}|\{\$(\w+)\}/g;

/** One entry of a file, with the container's variables filled in. */
export function settingIn(process: Process, { at }: SettingsFile, [name, written]: FlatSetting): Setting {
  const fill = (_: string, variable?: string, fallback?: string, other?: string) =>
    process.env().values.get(variable ?? other ?? '') ?? fallback ?? ANYTHING;
  return { name, value: written.replace(VARIABLE, fill), at };
}

const numbersIn = memoized((text: string) => new Set(text.match(/(?<![\d.])\d{2,5}(?!\d)/g)), 64);

/** Whether a setting or a mounted file of the container has this number in it. */
export function mentionsAnywhere(process: Process, port: number): boolean {
  return process.mentions(port) || possibleFilesOf(process).some(({ text }) => numbersIn(text).has(`${port}`));
}

/** The YAML file that a flag such as `--config` names. */
export interface ConfigFile {
  readonly content: Config;
  readonly apiVersion?: string;
  /** The dialect of the program that it is for, if its `apiVersion` tells that program from its relatives. */
  readonly owner?: Dialect;
  /** The key of the ConfigMap that holds it. */
  readonly at: Place;
}

const CONFIG_FLAG = new RegExp(`-(?:${CONFIG_FLAGS.join('|')})`);

/** A quick test that spares most containers a full reading. It is true wherever `configFileOf` finds a file. */
export function mayHaveConfigFile({ volumeMounts, command = [], args = [] }: Container): boolean {
  return !!volumeMounts && [...command, ...args].some((word) => CONFIG_FLAG.test(word));
}

export function configFileOf(process: Process): ConfigFile | undefined {
  const path = CONFIG_FLAGS.map((name) => process.flag(name)).find(Boolean)?.value;
  const file = path ? settingsFileAt(process, path) : undefined;
  const content = file && configDocuments(file.text).find(isRecord);
  if (!content) return undefined;
  const apiVersion = configText(content, 'apiVersion');
  return { content, apiVersion, owner: configOwner(apiVersion ?? ''), at: file.at };
}
