import { posix } from 'node:path';
import type { Container } from '../../kube/core-shapes';
import { type CommandLine, expandVariables, type Flag, parseFlags } from '../../kube/flags';
import { shellScriptIndex, splitScript } from '../../kube/shell';
import { own } from '../../util/collections';
import type { Path } from '../../util/path';
import { ANYTHING, POD_IP, SOME_NAME } from '../../util/placeholder';
import type { Cluster } from '../model/cluster';
import type { Place } from '../model/place';
import { containerPlace } from '../model/pod-places';
import type { Stores } from '../model/stores';
import type { Workload } from '../model/workloads';
import { type MountedFile, mountedFile } from './mounts';

/** A value that configures the process, and where it was given. */
export interface Setting {
  /** As a user would write it: `--flag`, `ENV_NAME` or `config.key`. */
  readonly name: string;
  readonly value: string;
  readonly at: Place;
}

/** One container's command line, environment and files, as the kubelet sets them up. */
export class Process {
  readonly name: string;
  readonly words: readonly string[];
  readonly line: CommandLine;
  /** Whether it runs a shell script that we cannot follow. */
  readonly isScript: boolean = false;
  private readonly scriptIndex?: number;
  private variables?: { values: Map<string, string>; isOpen: boolean };

  constructor(
    readonly cluster: Cluster,
    readonly stores: Stores,
    readonly workload: Workload,
    readonly container: Container,
    booleans: readonly (string | undefined)[],
  ) {
    this.name = container.name ?? '';
    this.words = [...(container.command ?? []), ...(container.args ?? [])].map((word) => this.expand(word));
    this.scriptIndex = shellScriptIndex(this.words);
    if (this.scriptIndex !== undefined) {
      const words = splitScript(this.words[this.scriptIndex] ?? '', (name) => this.env().values.get(name) ?? ANYTHING);
      this.isScript = !words;
      this.words = words ?? this.words;
    }
    this.line = this.isScript ? { flags: [] } : parseFlags(this.words, booleans);
  }

  place(...path: Path): Place {
    return containerPlace(this.workload, this.container, ...path);
  }

  wordPlace(index: number): Place {
    const position = this.scriptIndex ?? index;
    const inCommand = this.container.command?.length ?? 0;
    return position < inCommand ? this.place('command', position) : this.place('args', position - inCommand);
  }

  setting({ name, value = '', index }: Flag): Setting {
    return { name: `--${name}`, value, at: this.wordPlace(index) };
  }

  /** The last flag of this name before the word at `limit`. */
  flag(name: string | undefined, limit = this.line.end): Flag | undefined {
    return this.line.flags.findLast((flag) => flag.name === name && (limit === undefined || flag.index < limit));
  }

  /** The environment. `isOpen` says that it has variables which we cannot list. */
  env() {
    if (this.variables) return this.variables;
    const variables = { values: new Map<string, string>(), isOpen: false };
    this.variables = variables;
    for (const { prefix = '', configMapRef, secretRef } of this.container.envFrom ?? []) {
      const store = this.stores.get(
        configMapRef ? 'ConfigMap' : 'Secret',
        this.workload.namespace,
        (configMapRef ?? secretRef)?.name ?? '',
      );
      variables.isOpen ||= !store;
      // A Secret's values are never read, so that none can reach a message.
      for (const key of store?.keys ?? [])
        variables.values.set(prefix + key, (configMapRef && store?.text(key)) ?? ANYTHING);
    }
    for (const { name = '', value = '', valueFrom } of this.container.env ?? []) {
      const resolved = valueFrom ? this.resolve(valueFrom) : this.expand(value);
      if (resolved !== undefined) variables.values.set(name, resolved);
    }
    return variables;
  }

  envPlace(name: string): Place {
    return this.place('env', this.container.env?.findLastIndex((variable) => variable.name === name) ?? 0);
  }

  file(path: string): MountedFile {
    if (!this.container.volumeMounts) return { kind: 'unmounted' };
    return mountedFile(this, posix.resolve(this.container.workingDir || '/', path));
  }

  /** Whether its arguments, apart from the flags named in `except`, or its environment have this number in them. */
  mentions(port: number, except: readonly string[] = []): boolean {
    const words = [...this.words];
    for (const { name, index, length } of this.line.flags)
      if (except.includes(name)) words.fill('', index, index + length);
    const values = [...this.env().values].filter(([name]) => !this.isInArguments(name)).map(([, value]) => value);
    const number = new RegExp(`(?<![\\d.])${port}(?!\\d)`);
    return [...words, ...values].some((text) => number.test(text));
  }

  /** Whether a variable is there to fill in an argument. */
  isInArguments(name: string): boolean {
    const { command = [], args = [] } = this.container;
    return [...command, ...args].some((word) => word.includes(`$(${name})`));
  }

  private expand(text: string): string {
    if (!text.includes('$')) return text;
    const { values, isOpen } = this.env();
    // The kubelet also defines variables for each Service in the namespace.
    const expanded = expandVariables(
      text,
      (name) => values.get(name) ?? (isOpen || /_SERVICE_(HOST|PORT)/.test(name) ? ANYTHING : undefined),
    );
    // The kernel refuses a longer argument, and variables that double each other would fill the memory.
    return expanded.length > 131_072 ? ANYTHING : expanded;
  }

  private resolve({ fieldRef, configMapKeyRef }: NonNullable<NonNullable<Container['env']>[number]['valueFrom']>) {
    const { namespace, labels, annotations, spec } = this.workload;
    if (configMapKeyRef) {
      const { name = '', key = '', optional } = configMapKeyRef;
      const store = this.stores.get('ConfigMap', namespace, name);
      return store?.text(key) ?? (optional && store ? undefined : ANYTHING);
    }
    const field = fieldRef?.fieldPath ?? '';
    const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(field) ?? [];
    if (map) return own(map === 'labels' ? labels : annotations, key) ?? ANYTHING;
    if (field === 'status.podIP' || (field === 'status.hostIP' && spec.hostNetwork)) return POD_IP;
    if (field === 'metadata.namespace') return namespace || SOME_NAME;
    return field ? SOME_NAME : ANYTHING;
  }
}
