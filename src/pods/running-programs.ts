import { type Flag, listValues, parseBool } from '../kube/flags';
import type { Dialect, Lookalikes, StartUpNeeds } from '../programs/dialect';
import { programOfImage, recogniseDialect, SPELT_PROGRAMS } from '../programs/known/catalogue';
import type { Program, Server } from '../programs/program';
import type { StatedProgram, Statement } from '../programs/statements';
import { memoized } from '../util/collections';
import type { ConfigFile } from './config-files';
import { GivenSettings } from './given-settings';
import type { Process } from './process';

/** Tells which programs a container runs. */

/** A program in a container, and what shows it to be there. */
export interface RunningProgram {
  readonly program: Program;
  readonly given: GivenSettings;
  readonly servers: readonly Server[];
  /** Absent for a program that was recognised, and not stated. */
  readonly statement?: Statement;
  readonly isByImage: boolean;
  /** Whether only its image shows its dialect. That proves nothing, since versions and builds differ. */
  readonly isDialectGuessed: boolean;
  /** Set for a program with a dialect. */
  readonly inDialect?: DialectCommand;
}

/** Each program that is stated for a process. Where the statements name none, one may still be recognised. */
export function programsOf(process: Process, stated: readonly StatedProgram[], config?: ConfigFile): RunningProgram[] {
  const all = stated.map(({ program, statement }) => running(process, program, config, { statement }));
  if (!stated.every(({ program }) => program.dialect?.describesOnePort)) return all;

  const ofImage = programOfImage(process.container.image);
  const ofFlags = recogniseDialect((name) => process.line.flags.some((flag) => flag.name === name), config?.apiVersion);
  const withDialect = (!stated.length && ofImage?.dialect && ofImage) || ofFlags;
  if (withDialect) {
    const isByImage = withDialect === ofImage && !stated.length;
    const isDialectGuessed = withDialect.name !== ofFlags?.name;
    // Flags that we can read come before the statements, since they are what the program obeys.
    return [running(process, withDialect, config, { isByImage, isDialectGuessed }), ...all];
  }
  const isSpelt = (one: Program) => one.isSpelt?.(new GivenSettings(process, one.configFile));
  const other = (!ofImage?.dialect && ofImage) || SPELT_PROGRAMS.find(isSpelt);
  return other ? [...all, running(process, other, config, { isByImage: other === ofImage })] : all;
}

function running(
  process: Process,
  program: Program,
  config: ConfigFile | undefined,
  { statement, isByImage = false, isDialectGuessed = false }: Partial<RunningProgram>,
): RunningProgram {
  const inDialect = program.dialect && new DialectCommand(process, program.dialect, config, statement, isByImage);
  const given = new GivenSettings(process, program.configFile, statement, inDialect?.cutBy);
  const servers = typeof program.servers === 'function' ? program.servers(given) : program.servers;
  return { program, given, servers, statement, isByImage, isDialectGuessed, inDialect };
}

/** The flags, variables and keys that set up a program's metrics, without the dashes or the dollar sign. */
export function settingNamesOf({ program, servers }: RunningProgram): readonly string[] {
  if (program.dialect) return metricsFlagsOf(program.dialect);
  const names = servers.flatMap(({ address, host, port }) =>
    [Array.isArray(address) ? address : [], host, port].flat(),
  );
  return names.flatMap((name) => name?.replace(/^(--|\$)/, '') ?? []);
}

const NO_LOOKALIKES: Lookalikes = {};

/** The flags that set up a program's metrics. */
export const metricsFlagsOf = memoized(({ flags, configFile }: Dialect): readonly string[] => {
  const names = Object.values(flags);
  return configFile?.overridingFlag ? [...names, configFile.overridingFlag] : names;
});

/** The command line of a process whose dialect we know, and which of its flags the program obeys. */
export class DialectCommand {
  /** How it may differ from the program. It is empty where the annotation or the image names the program. */
  readonly lookalikes: Lookalikes;
  /** Whether a word stands between the executable and its first flag. */
  readonly hasSubcommand: boolean;
  /** Whether its parser is sure to stop at a word that is not a flag. */
  readonly stopsAtStray: boolean;
  /** The position of the word at which its parser is sure to stop, if there is one. */
  readonly cutBy?: number;
  /** Those of the program's metrics flags that it is given, whether or not the parser reaches them. */
  readonly metricsFlags: readonly Flag[];
  /** What its config file calls for. */
  readonly startUpNeeds?: StartUpNeeds;

  constructor(
    readonly process: Process,
    readonly dialect: Dialect,
    readonly config: ConfigFile | undefined,
    readonly statement?: Statement,
    isByImage?: boolean,
  ) {
    const { flags, stray, end } = process.line;
    const names = metricsFlagsOf(dialect);
    this.lookalikes = (!statement && !isByImage && dialect.lookalikes) || NO_LOOKALIKES;
    this.hasSubcommand = (flags[0]?.index ?? 0) > (process.container.command?.length ? 1 : 0);
    // A program with subcommands has a parser that skips stray words.
    this.stopsAtStray = dialect.parser === 'go' && !this.hasSubcommand && !this.lookalikes.mayReadPastWords;
    this.cutBy = this.stopsAtStray && stray !== undefined ? Math.min(stray, end ?? stray) : end;
    this.metricsFlags = flags.filter(({ name }) => names.includes(name));
    this.startUpNeeds = config?.owner?.configFile?.startUpNeeds?.(config.content, (name) => this.flagValue(name));
  }

  /**
   * The dialect, where it is sure to be that very program and not a relative. A statement settles that, except in a
   * family whose members only the config file tells apart.
   */
  get exactDialect(): Dialect | undefined {
    const { config, statement, dialect } = this;
    return config?.owner ?? (statement && !dialect.configFile?.ownApiVersionPrefix ? dialect : undefined);
  }

  /** The same as `cutBy`, if that keeps it from reading one of its metrics flags. */
  get cutOff(): number | undefined {
    return this.hasMetricsFlagAfter(this.cutBy) ? this.cutBy : undefined;
  }

  /** The flag of this name that the program obeys. */
  flag(name: string | undefined): Flag | undefined {
    return name === undefined ? undefined : this.process.flag(name, this.cutBy);
  }

  flagValue(name: string | undefined): string | undefined {
    return this.flag(name)?.value;
  }

  /** Undefined if the flag is absent, or its value is not a boolean. */
  booleanFlag(name: string | undefined): boolean | undefined {
    const flag = this.flag(name);
    return flag && parseBool(flag.value);
  }

  /** Every value of a flag that takes a list. */
  listFlag(name: string | undefined): string[] {
    return name === undefined ? [] : listValues(this.process.line.flags, name);
  }

  hasMetricsFlagAfter(index: number | undefined): boolean {
    return index !== undefined && this.metricsFlags.some((flag) => flag.index > index);
  }
}
