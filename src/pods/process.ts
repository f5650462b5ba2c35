/** One container's command line, environment and files, as the kubelet sets them up. */

import type { Cluster } from '../cluster/cluster';
import { containerPlace, type Place } from '../cluster/place';
import type { Store, Stores } from '../cluster/stores';
import type { Workload } from '../cluster/workloads';
import { type CoveringMount, coveringMount, fileOrigin } from '../kube/containers';
import type { Container } from '../kube/core-shapes';
import { type CommandLine, expandVariables, type Flag, parseFlags } from '../kube/flags';
import { objectId } from '../kube/names';
import { LONGEST_ARGUMENT, lastCommand, shellScriptIndex } from '../kube/shell';
import { own } from '../util/collections';
import { firstWordOf } from '../util/masking';
import type { Path } from '../util/path';
import { ANYTHING, POD_IP, SOME_NAME } from '../util/placeholder';

/** A value that configures a process, and where it was given. */
export interface Setting {
  /** The name as a user would write it: `--flag`, `ENV_NAME` or `config.key`. */
  readonly name: string;
  readonly value: string;
  readonly at: Place;
}

/** What a container finds at a path, given the Secrets and ConfigMaps of the input. */
export type MountedFile = Readonly<
  /** No volume covers the path. */
  | { kind: 'unmounted' }
  /** A volume covers the path, and has no such file. */
  | { kind: 'missing' }
  /** A volume covers the path, and we cannot see into that volume. */
  | { kind: 'unseen'; source: string }
  /** The file is a key of the Secret or ConfigMap of this name. */
  | { kind: 'stored'; store: Store; name: string; key: string; isSecret: boolean }
>;

export class Process {
  readonly name: string;
  readonly env: Environment;
  /** The words of the command line. For a shell script, they are the words of its last command. */
  readonly words: readonly string[];
  readonly line: CommandLine;
  /** Whether the container runs a shell script that we cannot follow. */
  readonly isScript: boolean;
  /** Which of the container's arguments is a shell script, if one is. */
  readonly scriptIndex?: number;
  readonly script?: string;
  /** The words of the script's other commands. */
  private readonly otherWords?: readonly string[];

  constructor(
    readonly cluster: Cluster,
    readonly stores: Stores,
    readonly workload: Workload,
    readonly container: Container,
    isBoolean: (flag: string) => boolean,
  ) {
    this.name = container.name ?? '';
    this.env = new Environment(this);
    const given = (container.command ?? []).concat(container.args ?? []).map((word) => this.env.expand(word));
    const index = shellScriptIndex(given);
    const last = index ? lastCommand(given[index] ?? '', this.env.values, given.slice(index + 1)) : undefined;
    for (const [name, value] of last?.exported ?? []) this.env.values.set(name, value);
    this.scriptIndex = index;
    this.script = index ? given[index] : undefined;
    this.isScript = !!index && !last;
    this.words = last?.words ?? given;
    this.otherWords = last?.otherWords;
    this.line = parseFlags(this.isScript ? [] : this.words, isBoolean);
  }

  place(...path: Path): Place {
    return containerPlace(this.workload, this.container, ...path);
  }

  /** The place of one of `words`. All the words of a shell script have the place of the script. */
  wordPlace(index: number): Place {
    const position = this.scriptIndex ?? index;
    const inCommand = this.container.command?.length ?? 0;
    return position < inCommand ? this.place('command', position) : this.place('args', position - inCommand);
  }

  /** Names a word that is not a flag, for a message. Only a boolean is quoted, as other words may be credentials. */
  showWord(index: number): string {
    const word = this.words[index] ?? '';
    const flag = this.line.flags.findLast((one) => one.index < index);
    return /^(true|false)$/.test(word) ? `"${word}"` : `the word after --${firstWordOf(flag?.name ?? '')}`;
  }

  /** The last flag of this name before the word at `end`, which is by default the `--` that ends the flags. */
  flag(name: string | undefined, end = this.line.end ?? Infinity): Flag | undefined {
    if (name === undefined) return undefined;
    return this.line.flags.findLast((flag) => flag.name === name && flag.index < end);
  }

  /** A flag as a setting. `whenAlone` is the value of a flag that is given none. */
  setting({ name, value, index }: Flag, whenAlone = ''): Setting {
    return { name: `--${firstWordOf(name)}`, value: value ?? whenAlone, at: this.wordPlace(index) };
  }

  variable(name: string): Setting | undefined {
    const value = this.env.values.get(name);
    return value === undefined ? undefined : { name, value, at: this.place(...(this.env.paths.get(name) ?? ['env'])) };
  }

  file(path: string): MountedFile {
    const { container, stores } = this;
    const { namespace, spec } = this.workload;
    const origin = container.volumeMounts && fileOrigin(container, spec.volumes, path);
    if (!origin) return { kind: 'unmounted' };
    let unseen = origin.hasOtherSources ? `volume ${origin.volumeName}` : undefined;
    for (const { kind, name, key, optional } of origin.keys) {
      const store = stores.get(kind, namespace, name);
      if (store?.has(key)) return { kind: 'stored', store, name, key, isSecret: kind === 'Secret' };
      const surelyLacksKey = store ? store.has(key) === false : optional && stores.surelyLacks(kind, namespace, name);
      if (!surelyLacksKey) unseen = objectId(kind, namespace, name);
    }
    return unseen ? { kind: 'unseen', source: unseen } : { kind: 'missing' };
  }

  /** The file at a path, if a volume supplies it or may do so. Any other file can only be in the image. */
  suppliedFile(path: string | undefined): MountedFile | undefined {
    const file = path ? this.file(path) : undefined;
    return file?.kind === 'stored' || file?.kind === 'unseen' ? file : undefined;
  }

  /** Whether a port's number is in the variables, or in any argument but the flags that `except` names. */
  mentions(port: number, except: readonly string[] = []): boolean {
    const words = [...this.words, ...(this.otherWords ?? [])];
    for (const { name, index, length } of this.line.flags) {
      if (except.includes(name)) words.fill('', index, index + length);
    }
    const values = [...this.env.values].filter(([name]) => !this.isInArguments(name)).map(([, value]) => value);
    const number = new RegExp(`(?<![\\d.])${port}(?!\\d)`);
    return [...words, ...values].some((text) => number.test(text));
  }

  /** Whether a variable is there to fill in an argument. */
  isInArguments(name: string): boolean {
    const { command = [], args = [] } = this.container;
    return [...command, ...args].some((word) => word.includes(`$(${name})`));
  }
}

export function mountAt({ container, workload }: Process, path: string): CoveringMount | undefined {
  return coveringMount(container, workload.spec.volumes, path);
}

type ValueFrom = NonNullable<NonNullable<Container['env']>[number]['valueFrom']>;

/** A container's variables. A value that only a running pod knows is a placeholder. */
class Environment {
  readonly values = new Map<string, string>();
  /** Whether the container also has variables that we cannot list. */
  isOpen = false;
  /** For each variable, the path in the container of the item of `env` or `envFrom` that sets it. */
  readonly paths = new Map<string, Path>();

  constructor({ container, stores, workload }: Process) {
    container.envFrom?.forEach(({ prefix = '', configMapRef, secretRef }, i) => {
      const name = (configMapRef ?? secretRef)?.name ?? '';
      const store = stores.get(configMapRef ? 'ConfigMap' : 'Secret', workload.namespace, name);
      this.isOpen ||= !store;
      // A Secret's values are never read, so that none can reach a message.
      const textOf = (key: string) => (configMapRef && store?.text(key)) ?? ANYTHING;
      for (const key of store?.keys ?? []) this.set(prefix + key, textOf(key), ['envFrom', i]);
    });
    container.env?.forEach(({ name = '', value = '', valueFrom }, i) => {
      const resolved = valueFrom ? resolve(stores, workload, valueFrom) : this.expand(value);
      if (resolved !== undefined) this.set(name, resolved, ['env', i]);
    });
  }

  private set(name: string, value: string, path: Path): void {
    this.values.set(name, value);
    this.paths.set(name, path);
  }

  /** Replaces each `$(NAME)` in a text. */
  expand(text: string): string {
    if (!text.includes('$')) return text;
    // The kubelet also defines variables for each Service in the namespace.
    const mayBeDefined = (name: string) => this.isOpen || /_SERVICE_(HOST|PORT)/.test(name);
    const lookup = (name: string) => this.values.get(name) ?? (mayBeDefined(name) ? ANYTHING : undefined);
    const expanded = expandVariables(text, lookup);
    // Variables that double each other would fill the memory.
    return expanded.length > LONGEST_ARGUMENT ? ANYTHING : expanded;
  }
}

/** The value of a `valueFrom`. An optional key that is not there sets no variable, and gives undefined. */
function resolve(stores: Stores, workload: Workload, { fieldRef, configMapKeyRef }: ValueFrom): string | undefined {
  if (!configMapKeyRef) return podField(workload, fieldRef?.fieldPath ?? '');
  const { name = '', key = '', optional } = configMapKeyRef;
  const store = stores.get('ConfigMap', workload.namespace, name);
  return store?.text(key) ?? (optional && store ? undefined : ANYTHING);
}

/** A value from the downward API. */
function podField({ namespace, labels, annotations, spec }: Workload, field: string): string {
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(field) ?? [];
  if (map) return own(map === 'labels' ? labels : annotations, key) ?? ANYTHING;
  if (field === 'status.podIP' || (field === 'status.hostIP' && spec.hostNetwork)) return POD_IP;
  if (field === 'metadata.namespace') return namespace || SOME_NAME;
  return field ? SOME_NAME : ANYTHING;
}
