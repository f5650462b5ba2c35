/** Works out which programs a container runs, and looks up the settings that it gives each of them. */

import { type Flag, parseBool } from '../kube/flags';
import type { Dialect, FlagValue, Lookalikes, StartUpNeeds } from '../programs/dialect';
import { isTaggedBefore } from '../programs/images';
import { programOfImage, recogniseDialect, speltPrograms } from '../programs/known/catalogue';
import type { Given, Names, Program, Server } from '../programs/program';
import type { StatedProgram, Statement } from '../programs/statements';
import { memoized } from '../util/collections';
import { ANYTHING, isKnown } from '../util/placeholder';
import { type ConfigFile, filesOf, type LoadedConfig, loadConfig } from './config-files';
import { type Probe, probesOf } from './ports';
import type { Process, Setting } from './process';

/** The programs stated for a process. If each statement describes only one port, another may be recognised too. */
export function programsOf(process: Process, stated: readonly StatedProgram[], config?: ConfigFile): RunningProgram[] {
  const all = stated.map(({ program, statement }) => new RunningProgram(process, program, { config, statement }));
  if (!all.every(({ dialect }) => dialect?.describesOnePort)) return all;

  const ofImage = programOfImage(process.container.image);
  const ofFlags = recogniseDialect((name) => process.line.flags.some((flag) => flag.name === name), config?.apiVersion);
  if (ofImage?.dialect && !stated.length) {
    const isDialectGuessed = ofImage.name !== ofFlags?.name;
    return [new RunningProgram(process, ofImage, { config, isByImage: true, isDialectGuessed })];
  }
  // Flags that we can read come before the statements, since they are what the program obeys.
  if (ofFlags) return [new RunningProgram(process, ofFlags, { config }), ...all];
  if (ofImage && !ofImage.dialect) return [...all, new RunningProgram(process, ofImage, { isByImage: true })];
  const candidates = speltPrograms().map((program) => new RunningProgram(process, program, {}));
  return all.concat(candidates.find((one) => one.program.isSpelt?.(one)) ?? []);
}

/** The flags that set up the metrics of a dialect's program. */
const metricsFlagsOf = memoized(({ flags, configFile }: Dialect): readonly string[] =>
  Object.values(flags).concat(configFile?.overridingFlag ?? []),
);

export const isKey = (name: string) => !/^[-$]/.test(name);

/** The variables from which Java, or the script that starts it, takes further options. */
const JAVA_OPTIONS = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', 'JAVA_OPTS'];
const NO_LOOKALIKES: Lookalikes = {};

export type RunningDialect = RunningProgram & { readonly dialect: Dialect };

export function hasDialect(running: RunningProgram): running is RunningDialect {
  return !!running.dialect;
}

/** A program in a container. */
export class RunningProgram implements Given {
  readonly dialect?: Dialect;
  /** The statement that names the program. A program that was only recognised has none. */
  readonly statement?: Statement;
  /** The YAML file that `--config` names, for a program with a dialect. */
  readonly config?: ConfigFile;
  readonly isByImage?: boolean;
  /** Whether only the image shows the dialect. That proves nothing, since versions and builds differ. */
  readonly isDialectGuessed?: boolean;
  /** How the real program may differ from `program`. This is empty where a statement or the image names it. */
  readonly lookalikes: Lookalikes;
  /** Whether a word stands between the executable and its first flag. */
  readonly hasSubcommand: boolean;
  /** Whether the parser is sure to stop at a word that is not a flag. */
  readonly stopsAtStray: boolean;
  /** The position of the word at which the parser is sure to stop reading flags, or else infinity. */
  readonly flagsEnd: number;
  private loaded?: LoadedConfig;

  constructor(
    readonly process: Process,
    readonly program: Program,
    grounds: Pick<RunningProgram, 'statement' | 'config' | 'isByImage' | 'isDialectGuessed'>,
  ) {
    const { flags, stray = Infinity, end = Infinity } = process.line;
    this.dialect = program.dialect;
    this.statement = grounds.statement;
    this.config = grounds.config;
    this.isByImage = grounds.isByImage;
    this.isDialectGuessed = grounds.isDialectGuessed;
    this.lookalikes = (!this.statement && !this.isByImage && this.dialect?.lookalikes) || NO_LOOKALIKES;
    this.hasSubcommand = (flags[0]?.index ?? 0) > (process.container.command?.length ? 1 : 0);
    // A program with subcommands has a parser that skips stray words.
    this.stopsAtStray = this.dialect?.parser === 'go' && !this.hasSubcommand && !this.lookalikes.mayReadPastWords;
    this.flagsEnd = this.stopsAtStray ? Math.min(stray, end) : end;
  }

  get servers(): readonly Server[] {
    const { servers } = this.program;
    return typeof servers === 'function' ? servers(this) : servers;
  }

  /** The flags, variables and keys that set up the program's metrics, without their dashes or dollar signs. */
  get settingNames(): readonly string[] {
    if (this.dialect) return metricsFlagsOf(this.dialect);
    const names = this.servers.flatMap(({ address = [], host = [], port = [] }) => [...address, ...host, ...port]);
    // A flag that the program ignores must not be taken for the setting of some other server.
    const ignored = this.ignoresFlags ? this.process.line.flags.map(({ name }) => name) : [];
    return names.map((name) => name.replace(/^(--|\$)/, '')).concat(ignored);
  }

  /** The metrics flags of a dialect that the container is given, whether or not the parser reaches them. */
  get metricsFlags(): Flag[] {
    const names = this.settingNames;
    return this.process.line.flags.filter(({ name }) => names.includes(name));
  }

  /** What the program needs in order to start with its config file. */
  get startUpNeeds(): StartUpNeeds | undefined {
    return this.config?.owner?.configFile?.startUpNeeds(this.config.content, this.flagValue);
  }

  /**
   * The dialect, if the container is sure to run that exact program and not a related one. A statement is enough,
   * except where related programs share a dialect and differ only in their config file, as Kueue and JobSet do.
   */
  get exactDialect(): Dialect | undefined {
    return this.config?.owner ?? (this.statement && !this.dialect?.configFile ? this.dialect : undefined);
  }

  /** The program's own config file, which is loaded on first use. */
  get ownConfig(): LoadedConfig {
    this.loaded ??= loadConfig(this.process, this.program.configFile ?? {}, (wanted) =>
      wanted instanceof RegExp ? [this.matching(wanted) ?? []].flat() : this.all(wanted, false),
    );
    return this.loaded;
  }

  /** Whether the program has a config file, and for that reason ignores its flags and variables. */
  get ignoresFlags(): boolean {
    return !!this.program.configFile?.replacesFlags && (!!this.ownConfig.file || this.ownConfig.isUnread);
  }

  // These members implement `Given`, through which a program's description reads the container.

  get words(): readonly string[] {
    return this.process.words;
  }

  get probes(): Probe[] {
    return probesOf(this.process.container);
  }

  get files(): ConfigFile[] {
    return filesOf(this.process);
  }

  get keys(): string[] {
    return this.ownConfig.file?.entries.map(([key]) => key) ?? [];
  }

  value(...names: Names): string | undefined {
    return this.last(names)?.value;
  }

  values(key: string): string[] {
    return this.all([key]).map(({ value }) => value);
  }

  find(pattern: RegExp): string | undefined {
    return this.matching(pattern)?.value;
  }

  hasFile(path: string): boolean | undefined {
    const { kind } = this.process.file(path);
    return kind === 'unseen' || !isKnown(path) ? undefined : kind === 'stored';
  }

  isBefore(release: string): boolean {
    return !!this.isByImage && isTaggedBefore(this.process.container.image ?? '', release);
  }

  // These members look up the flags of a dialect, which are named without dashes.

  /** The use of a flag that the program obeys. */
  flag(name: string | undefined): Flag | undefined {
    return this.process.flag(name, this.flagsEnd);
  }

  readonly flagValue: FlagValue = (name) => this.flag(name)?.value;

  /** The result is undefined if the flag is absent, or if its value is not a boolean. */
  booleanFlag(name: string | undefined): boolean | undefined {
    const flag = this.flag(name);
    return flag && parseBool(flag.value);
  }

  hasMetricsFlagAfter(index = Infinity): boolean {
    return index < Infinity && this.metricsFlags.some((flag) => flag.index > index);
  }

  // These members look up a setting by its `Names`.

  /** The use of a setting that the program obeys. */
  last(names: Names | undefined): Setting | undefined {
    return this.all(names).at(-1);
  }

  /** Every use of the first name that is set. `mayBeReplaced` leaves out the flags that a config file replaces. */
  all(names: Names = [], mayBeReplaced = true): Setting[] {
    for (const name of mayBeReplaced && this.ignoresFlags ? names.filter(isKey) : names) {
      const uses = this.usesOf(name);
      if (uses.length) return uses;
    }
    return [];
  }

  private usesOf(name: string): Setting[] {
    const { process } = this;
    if (name.startsWith('--')) {
      const isIt = matcherOf(name.slice(2));
      const flags = process.line.flags.filter((flag) => isIt(flag.name) && flag.index < this.flagsEnd);
      return flags.map((flag) => process.setting(flag, 'true'));
    }
    if (name.startsWith('-D')) return javaProperties(process, name);
    if (name.startsWith('$')) return [process.variable(name.slice(1)) ?? []].flat();
    const { file } = this.ownConfig;
    const isIt = matcherOf(name.toLowerCase());
    return file?.entries.filter(([one]) => isIt(one.toLowerCase())).map((entry) => file.setting(entry)) ?? [];
  }

  /** What a pattern captures in the first argument or variable that it matches. */
  matching(pattern: RegExp): Setting | undefined {
    const { process } = this;
    for (const [index, word] of process.words.entries()) {
      const value = pattern.exec(word)?.[1];
      if (value) return { name: 'the address argument', value, at: process.wordPlace(index) };
    }
    // A pattern for a whole word would take any number in the environment for a port.
    for (const [name, text] of pattern.source.startsWith('^') ? [] : process.env.values) {
      const value = pattern.exec(text)?.[1];
      if (value) return { ...(process.variable(name) as Setting), value };
    }
    return undefined;
  }

  /** Whether a setting that we cannot see may win over the one that we can. A dialect has its own rules for that. */
  mayOverride(names: Names = []): boolean {
    if (this.dialect || names.length < 2) return false;
    const position = names.findIndex((name) => this.last([name]));
    return position > 0 && this.mayHide(names.slice(0, position));
  }

  /** Whether one of the names may be set somewhere that we cannot see. */
  mayHide(names: Names = []): boolean {
    const { isScript, words, env } = this.process;
    return names.some((name) => {
      // A flag may be inside a word that some wrapper splits.
      if (name.startsWith('--'))
        return isScript || words.some((word) => word === ANYTHING || word.includes(` ${name}`));
      return name.startsWith('$') ? env.isOpen : isKey(name) && this.ownConfig.isUnread;
    });
  }
}

/** `a.b.*` matches `a.b` and all that is below it. Any other name matches only itself. */
function matcherOf(name: string): (given: string) => boolean {
  const stem = name.slice(0, -1);
  return name.endsWith('.*') ? (given) => `${given}.`.startsWith(stem) : (given) => given === name;
}

/** Every use of a `-Dproperty`. The arguments come last, since they win over the variables. */
function javaProperties(process: Process, name: string): Setting[] {
  const inVariables = JAVA_OPTIONS.flatMap((variable) => process.variable(variable) ?? []);
  const inWords = process.words.flatMap((value, i) =>
    value.startsWith(name) ? { value, at: process.wordPlace(i) } : [],
  );
  return [...inVariables, ...inWords].flatMap(({ value, at }) => {
    const uses = value.split(/\s+/).filter((word) => word.startsWith(`${name}=`));
    return uses.map((word) => ({ name, value: word.slice(name.length + 1), at }));
  });
}
