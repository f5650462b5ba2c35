import type { Cluster } from '../cluster/cluster';
import { containerPlace, type Place } from '../cluster/place';
import type { Store, Stores } from '../cluster/stores';
import type { Workload } from '../cluster/workloads';
import type { Container } from '../kube/core-shapes';
import { type CommandLine, expandVariables, type Flag, parseFlags } from '../kube/flags';
import { LONGEST_ARGUMENT, lastCommand, shellScriptIndex } from '../kube/shell';
import { own } from '../util/collections';
import { firstWordOf } from '../util/masking';
import type { Path } from '../util/path';
import { ANYTHING, POD_IP, SOME_NAME } from '../util/placeholder';
import { type ContainerInPod, type MountedFile, mountedFile } from './mounts';

/** A value that configures the process, and where it was given. */
export interface Setting {
  /** As a user would write it: `--flag`, `ENV_NAME` or `config.key`. */
  readonly name: string;
  readonly value: string;
  readonly at: Place;
}

const NO_WORDS: readonly string[] = [];

/** One container's command line, environment and files, as the kubelet sets them up. */
export class Process {
  readonly name: string;
  readonly words: readonly string[];
  readonly line: CommandLine;
  /** Whether it runs a shell script that we cannot follow. */
  readonly isScript: boolean = false;
  /** The words of its script that are not those of the last command. */
  private readonly otherWords: readonly string[] = NO_WORDS;
  private readonly scriptIndex?: number;
  private environment?: ContainerEnv;

  constructor(
    readonly cluster: Cluster,
    readonly stores: Stores,
    readonly workload: Workload,
    readonly container: Container,
    isBoolean: (flag: string) => boolean,
  ) {
    this.name = container.name ?? '';
    // The environment is set up only if something refers to it, which most command lines do not.
    this.words = [...(container.command ?? []), ...(container.args ?? [])].map((word) =>
      word.includes('$') ? this.env().expand(word) : word,
    );
    this.scriptIndex = shellScriptIndex(this.words);
    if (this.scriptIndex !== undefined) {
      const [script = '', ...parameters] = this.words.slice(this.scriptIndex);
      const { values } = this.env();
      const command = lastCommand(script, values, parameters);
      this.isScript = !command;
      this.words = command?.words ?? this.words;
      this.otherWords = command?.otherWords ?? NO_WORDS;
      for (const [name, value] of command?.exported ?? []) values.set(name, value);
    }
    this.line = this.isScript ? { flags: [] } : parseFlags(this.words, isBoolean);
  }

  /** Whether its words are those of a shell script, which is one argument. */
  get runsShell(): boolean {
    return this.scriptIndex !== undefined;
  }

  place(...path: Path): Place {
    return containerPlace(this.workload, this.container, ...path);
  }

  /** The place of one of `words`. All the words of a shell script share that of the script. */
  wordPlace(index: number): Place {
    const position = this.scriptIndex ?? index;
    const inCommand = this.container.command?.length ?? 0;
    return position < inCommand ? this.place('command', position) : this.place('args', position - inCommand);
  }

  setting({ name, value = '', index }: Flag): Setting {
    return { name: `--${firstWordOf(name)}`, value, at: this.wordPlace(index) };
  }

  /** A word that is no flag, as a message names it. Only a boolean is quoted, since any other may be a credential. */
  showWord(index: number): string {
    const word = this.words[index] ?? '';
    const flag = this.line.flags.findLast((one) => one.index < index);
    return /^(true|false)$/.test(word) ? `"${word}"` : `the word after --${firstWordOf(flag?.name ?? '')}`;
  }

  /** The last flag of this name before the word at `limit`. */
  flag(name: string | undefined, limit = this.line.end): Flag | undefined {
    return this.line.flags.findLast((flag) => flag.name === name && (limit === undefined || flag.index < limit));
  }

  env(): ContainerEnv {
    this.environment ??= new ContainerEnv(this);
    return this.environment;
  }

  variable(name: string): Setting | undefined {
    const value = this.env().values.get(name);
    return value === undefined ? undefined : { name, value, at: this.place(...this.env().pathOf(name)) };
  }

  file(path: string): MountedFile {
    return mountedFile(this, path);
  }

  /** Whether its arguments, apart from the flags named in `except`, or its environment have this number in them. */
  mentions(port: number, except: readonly string[] = []): boolean {
    const words = [...this.words];
    for (const { name, index, length } of this.line.flags)
      if (except.includes(name)) words.fill('', index, index + length);
    const values = [...this.env().values].filter(([name]) => !this.isInArguments(name)).map(([, value]) => value);
    const number = new RegExp(`(?<![\\d.])${port}(?!\\d)`);
    return [...words, ...this.otherWords, ...values].some((text) => number.test(text));
  }

  /** Whether a variable is there to fill in an argument. */
  isInArguments(name: string): boolean {
    const { command = [], args = [] } = this.container;
    return [...command, ...args].some((word) => word.includes(`$(${name})`));
  }
}

type ValueFrom = NonNullable<NonNullable<Container['env']>[number]['valueFrom']>;
type EnvFrom = NonNullable<Container['envFrom']>[number];

/** A container's variables, as the kubelet sets them up. A placeholder stands for what only a running pod knows. */
class ContainerEnv {
  readonly values = new Map<string, string>();
  /** Whether it also has variables that we cannot list. */
  isOpen = false;

  constructor(private readonly inPod: ContainerInPod) {
    const { envFrom, env } = inPod.container;
    for (const source of envFrom ?? []) this.addAllOf(source);
    for (const { name = '', value = '', valueFrom } of env ?? []) {
      const resolved = valueFrom ? this.resolve(valueFrom) : this.expand(value);
      if (resolved !== undefined) this.values.set(name, resolved);
    }
  }

  /** Replaces each `$(NAME)`. */
  expand(text: string): string {
    if (!text.includes('$')) return text;
    // The kubelet also defines variables for each Service in the namespace.
    const mayBeDefined = (name: string) => this.isOpen || /_SERVICE_(HOST|PORT)/.test(name);
    const lookup = (name: string) => this.values.get(name) ?? (mayBeDefined(name) ? ANYTHING : undefined);
    const expanded = expandVariables(text, lookup);
    // Variables that double each other would fill the memory.
    return expanded.length > LONGEST_ARGUMENT ? ANYTHING : expanded;
  }

  /** The item of `env` or `envFrom` that gives a variable its value, as a path in the container. */
  pathOf(name: string): Path {
    const { env = [], envFrom = [] } = this.inPod.container;
    const inEnv = env.findLastIndex(
      (variable) => variable.name === name && (!variable.valueFrom || this.resolve(variable.valueFrom) !== undefined),
    );
    if (inEnv >= 0) return ['env', inEnv];
    const inEnvFrom = envFrom.findLastIndex((source) =>
      this.storeOf(source)?.keys.some((key) => (source.prefix ?? '') + key === name),
    );
    return inEnvFrom >= 0 ? ['envFrom', inEnvFrom] : ['env'];
  }

  private addAllOf(source: EnvFrom): void {
    const { prefix = '', configMapRef } = source;
    const store = this.storeOf(source);
    this.isOpen ||= !store;
    // A Secret's values are never read, so that none can reach a message.
    for (const key of store?.keys ?? []) this.values.set(prefix + key, (configMapRef && store?.text(key)) ?? ANYTHING);
  }

  private storeOf({ configMapRef, secretRef }: EnvFrom): Store | undefined {
    const { stores, workload } = this.inPod;
    const name = (configMapRef ?? secretRef)?.name ?? '';
    return stores.get(configMapRef ? 'ConfigMap' : 'Secret', workload.namespace, name);
  }

  /** Undefined for an optional key that is not there, which sets no variable. */
  private resolve({ fieldRef, configMapKeyRef }: ValueFrom): string | undefined {
    const { stores, workload } = this.inPod;
    if (!configMapKeyRef) return podField(workload, fieldRef?.fieldPath ?? '');
    const { name = '', key = '', optional } = configMapKeyRef;
    const store = stores.get('ConfigMap', workload.namespace, name);
    return store?.text(key) ?? (optional && store ? undefined : ANYTHING);
  }
}

/** A value from the downward API. */
function podField({ namespace, labels, annotations, spec }: Workload, field: string): string {
  const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(field) ?? [];
  if (map) return own(map === 'labels' ? labels : annotations, key) ?? ANYTHING;
  if (field === 'status.podIP' || (field === 'status.hostIP' && spec.hostNetwork)) return POD_IP;
  if (field === 'metadata.namespace') return namespace || SOME_NAME;
  return field ? SOME_NAME : ANYTHING;
}
