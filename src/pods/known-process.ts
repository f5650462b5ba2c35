/** A process whose program we know, and which of its flags that program obeys. */

import { type Flag, listValues, parseBool } from '../kube/flags';
import type { Statement } from '../programs/annotation';
import type { StartUpNeeds } from '../programs/config-format';
import type { Lookalikes, Program } from '../programs/program';
import { memoized } from '../util/collections';
import type { ConfigFile } from './config-file';
import type { Process } from './process';

const NO_LOOKALIKES: Lookalikes = {};

/** The flags that set up a program's metrics. */
export const metricsFlagsOf = memoized(({ flags, configFile }: Program): readonly string[] => {
  const names = Object.values(flags);
  return configFile?.overridingFlag ? [...names, configFile.overridingFlag] : names;
});

export class KnownProcess {
  /** How it may differ from the program. Empty where the annotation or the image names the program. */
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
    readonly program: Program,
    readonly config: ConfigFile | undefined,
    /** Absent if the program was recognised, and not stated. */
    readonly statement?: Statement,
    /** What it was recognised by. An image alone proves nothing, since versions and builds differ. */
    readonly shownBy?: { readonly flags: boolean; readonly image: boolean },
  ) {
    const { flags, stray, end } = process.line;
    const names = metricsFlagsOf(program);
    this.lookalikes = (!statement && !shownBy?.image && program.lookalikes) || NO_LOOKALIKES;
    this.hasSubcommand = (flags[0]?.index ?? 0) > (process.container.command?.length ? 1 : 0);
    // A program with subcommands has a parser that skips stray words.
    this.stopsAtStray = program.parser === 'go' && !this.hasSubcommand && !this.lookalikes.mayReadPastWords;
    this.cutBy = this.stopsAtStray && stray !== undefined ? Math.min(stray, end ?? stray) : end;
    this.metricsFlags = flags.filter(({ name }) => names.includes(name));
    this.startUpNeeds = config?.owner?.configFile?.startUpNeeds?.(config.content, (name) => this.flagValue(name));
  }

  /**
   * The program that it is sure to be, and not a relative with the same dialect. A statement settles that, except in a
   * family whose members only the config file tells apart.
   */
  get exactProgram(): Program | undefined {
    const { config, statement, program } = this;
    return config?.owner ?? (statement && !program.configFile?.ownApiVersionPrefix ? program : undefined);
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
