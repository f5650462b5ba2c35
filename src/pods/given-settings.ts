import { posix } from 'node:path';
import type { ConfigSource, Given, Names } from '../programs/program';
import type { Statement } from '../programs/statements';
import { ANYTHING } from '../util/placeholder';
import {
  entriesOf,
  fileInConfigMap,
  isPartial,
  mountedFilesOf,
  type SettingsFile,
  settingIn,
  settingsFileAt,
} from './config-files';
import { type Probe, probesOf } from './ports';
import type { Process, Setting } from './process';

const isFlag = (name: string) => name.startsWith('--');
const isVariable = (name: string) => name.startsWith('$');
const isProperty = (name: string) => name.startsWith('-D');
export const isKey = (name: string) => !/^[-$]/.test(name);

/** The variables from which Java, or the script that starts it, takes further options. */
const JAVA_OPTIONS = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', 'JAVA_OPTS'];

interface LoadedConfig {
  readonly file?: SettingsFile;
  /** Whether there is a file, or a part of one, that we cannot read. */
  readonly isUnread: boolean;
  /** Whether the input gives the settings in layers, so that those of any one may not hold. */
  readonly isLayered?: boolean;
}

/** Looks up a program's settings among a container's flags, variables and config file. */
export class GivenSettings implements Given {
  private loaded?: LoadedConfig;

  constructor(
    readonly process: Process,
    private readonly source: ConfigSource = {},
    readonly statement?: Statement,
    /** The position of the word at which the program stops reading flags. */
    private readonly end = process.line.end ?? Infinity,
  ) {}

  get words(): readonly string[] {
    return this.process.words;
  }

  get probes(): Probe[] {
    return probesOf(this.process.container);
  }

  get keys(): string[] {
    const { file } = this.config();
    return file ? entriesOf(file).map(([key]) => key) : [];
  }

  value(...names: Names): string | undefined {
    return this.last(names)?.value;
  }

  get isLayered(): boolean {
    return !!this.config().isLayered;
  }

  values(key: string): string[] {
    return this.all([key]).map(({ value }) => value);
  }

  find(pattern: RegExp): string | undefined {
    return this.matching(pattern)?.value;
  }

  /** The setting that the program obeys. */
  last(names: Names | undefined): Setting | undefined {
    return this.all(names).at(-1);
  }

  /** Every use of the first name that is set. */
  all(names: Names = []): Setting[] {
    for (const name of names) {
      const found = isKey(name) ? this.inFile(name) : this.ignoresFlags() ? [] : this.outsideFile(name);
      if (found.length) return found;
    }
    return [];
  }

  /** The group of a pattern, as a setting that is named after the variable that holds it. */
  matching(pattern: RegExp): Setting | undefined {
    const { process } = this;
    const groupIn = (text: string) => pattern.exec(text)?.[1];
    for (const [index, word] of process.words.entries()) {
      const value = groupIn(word);
      if (value) return { name: 'its argument', value, at: process.wordPlace(index) };
    }
    // A pattern for a whole word would take any number in the environment for a port.
    for (const [name, text] of pattern.source.startsWith('^') ? [] : process.env().values) {
      const value = groupIn(text);
      if (value) return { ...(process.variable(name) as Setting), value };
    }
    return undefined;
  }

  /** Whether one of the names may be set somewhere that we cannot see. */
  mayHide(names: Names = []): boolean {
    const { process } = this;
    return names.some((name) => {
      // The flag may be inside a word that some wrapper splits.
      const mayHold = (word: string) => word === ANYTHING || word.includes(` ${name}`);
      if (isFlag(name)) return process.isScript || process.words.some(mayHold);
      return isVariable(name) ? process.env().isOpen : isKey(name) && this.config().isUnread;
    });
  }

  private outsideFile(name: string): Setting[] {
    const { process } = this;
    if (isVariable(name)) return [process.variable(name.slice(1)) ?? []].flat();
    if (isProperty(name)) return this.properties(name);
    const bare = name.slice(2);
    return process.line.flags
      .filter((flag) => flag.name === bare && flag.index < this.end)
      .map((flag) => process.setting({ ...flag, value: flag.value ?? 'true' }));
  }

  private properties(name: string): Setting[] {
    const { process } = this;
    const inVariables = JAVA_OPTIONS.flatMap((variable) => process.variable(variable) ?? []);
    const inWords = process.words.flatMap((value, i) =>
      value.startsWith(name) ? { value, at: process.wordPlace(i) } : [],
    );
    return [...inVariables, ...inWords].flatMap(({ value, at }) =>
      value
        .split(/\s+/)
        .flatMap((word) => (word.startsWith(`${name}=`) ? { name, value: word.slice(name.length + 1), at } : [])),
    );
  }

  private inFile(name: string): Setting[] {
    const { file } = this.config();
    const key = name.toLowerCase();
    const entries = file ? entriesOf(file).filter(([one]) => one.toLowerCase() === key) : [];
    return entries.map((entry) => settingIn(this.process, file as SettingsFile, entry));
  }

  private ignoresFlags(): boolean {
    return !!this.source.replacesFlags && this.pathSettings().length > 0;
  }

  private pathSettings(): Setting[] {
    return (this.source.path ?? []).map((name) => this.outsideFile(name)).find(({ length }) => length) ?? [];
  }

  private config(): LoadedConfig {
    this.loaded ??= this.load();
    return this.loaded;
  }

  private load(): LoadedConfig {
    const { process, source } = this;
    const { configMap, fileNames = [], isNeeded } = source;
    const named = this.pathSettings().map(({ value }) => value.replace(/^(optional:)?file:/, ''));
    const file = configMap
      ? fileInConfigMap(process, this.value(...configMap.name) ?? '', configMap.key)
      : this.mountedFile(named[0]);
    if (named.length > 1 || this.hasOverlay(file)) return { isUnread: true, isLayered: true };
    if (file) return { file, isUnread: isPartial(file) };
    const isMounted = process.container.volumeMounts?.some(({ mountPath = '' }) =>
      fileNames.includes(posix.basename(mountPath)),
    );
    return { isUnread: !!isNeeded || named.length > 0 || !!isMounted };
  }

  private hasOverlay(file: SettingsFile | undefined): boolean {
    const { settings, files } = this.source.overlays ?? {};
    if (settings?.some((name) => this.outsideFile(name).length)) return true;
    if (!files) return false;
    const hasSecondDocument = /\n#?---[ \t\r]*\n\s*\S/.test(file?.text ?? '');
    return hasSecondDocument || mountedFilesOf(this.process).some(({ path }) => files.test(posix.basename(path)));
  }

  private mountedFile(path: string | undefined): SettingsFile | undefined {
    if (path !== undefined) return settingsFileAt(this.process, path);
    // Other builds of a program keep its file in other directories.
    const { fileNames } = this.source;
    return fileNames && mountedFilesOf(this.process).find((file) => fileNames.includes(posix.basename(file.path)));
  }
}
