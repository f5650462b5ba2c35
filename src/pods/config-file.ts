/** The config file that a container reads from a ConfigMap in the input. */

import { type Place, place } from '../cluster/place';
import type { Container } from '../kube/core-shapes';
import { configOwner } from '../programs/catalogue';
import { type Config, configDocuments, configText } from '../programs/config-format';
import { ADDRESS_KEYS, CONFIG_FLAGS } from '../programs/conventions';
import type { Program } from '../programs/program';
import { isRecord } from '../util/collections';
import type { Process, Setting } from './process';

export interface ConfigFile {
  readonly content: Config;
  readonly apiVersion?: string;
  /** The program that it is for, if its `apiVersion` tells that program from its relatives. */
  readonly owner?: Program;
  /** The key of the ConfigMap that holds it. */
  readonly at: Place;
}

const CONFIG_FLAG = new RegExp(`-(?:${CONFIG_FLAGS.join('|')})`);

/** A quick test that spares most containers a full reading. It is true wherever `configFileOf` finds a file. */
export function mayHaveConfigFile({ volumeMounts, command = [], args = [] }: Container): boolean {
  return !!volumeMounts && [...command, ...args].some((word) => CONFIG_FLAG.test(word));
}

/** The file that a flag such as `--config` names, if a ConfigMap in the input supplies it and it is YAML. */
export function configFileOf(process: Process): ConfigFile | undefined {
  const path = configPathOf(process);
  const file = path ? process.file(path) : undefined;
  if (file?.kind !== 'stored' || file.isSecret) return undefined;
  const content = configDocuments(file.store.text(file.key)).find(isRecord);
  const entry = process.cluster.get('ConfigMap', file.store.namespace, file.name);
  if (!content || !entry) return undefined;
  const apiVersion = configText(content, 'apiVersion');
  return { content, apiVersion, owner: configOwner(apiVersion ?? ''), at: place(entry, 'data', file.key) };
}

function configPathOf(process: Process): string | undefined {
  for (const name of CONFIG_FLAGS) {
    const flag = process.flag(name);
    if (flag) return flag.value;
  }
  return undefined;
}

/** The metrics address that a file gives: under the program's own key, or else under one in common use. */
export function configuredAddress({ content, at }: ConfigFile, ownKey?: string): Setting | undefined {
  for (const name of ownKey ? [ownKey, ...ADDRESS_KEYS] : ADDRESS_KEYS) {
    const value = configText(content, name);
    if (value) return { name, value, at };
  }
  return undefined;
}
