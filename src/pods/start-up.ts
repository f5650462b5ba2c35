import { showAccount } from '../cluster/cluster';
import { podPlace } from '../cluster/place';
import { type MaybeRemedy, setField } from '../cluster/remedy';
import { type Flag, parseBool } from '../kube/flags';
import { TOKEN_DIR, TOKEN_FILE } from '../kube/well-known';
import { type Invocation, type ServerAddress, tokenNeed } from '../programs/dialect';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { type BoundAddress, exits, type Obstacle, STATE_DIALECT, unreadable } from './listener';
import { mountAt } from './mounts';
import type { Process } from './process';
import { type DialectCommand, metricsFlagsOf, type RunningProgram } from './running-programs';
import { changeSetting, inPods, joinToFlag, mountingToken, rewriteWords } from './setting-changes';

/** What keeps a program with a dialect from starting, or us from telling. Each function gives the first that it finds. */

export function commandLineObstacle(command: DialectCommand): Obstacle | undefined {
  return (
    unreadableFlags(command) ??
    malformedFlag(command) ??
    unknownFlag(command) ??
    refusedWord(command) ??
    authWithoutTls(command) ??
    halfKeyPair(command) ??
    refusedPathList(command) ??
    conflictWithConfig(command)
  );
}

/** Why we cannot tell which of its metrics flags the program obeys, if we cannot. */
function unreadableFlags(command: DialectCommand): Obstacle | undefined {
  const { process, dialect } = command;
  if (!metricsFlagsOf(dialect).length) return undefined;
  if (process.isScript) {
    return unreadable(`container ${process.name} runs a shell script, so its flags cannot be read`);
  }
  const stop = possibleStop(command);
  if (stop === undefined) return undefined;
  const reason = `container ${process.name} may stop reading flags at ${process.showWord(stop)}`;
  return unreadable(reason, 'join that word to its flag with =');
}

/** The position of a word at which the parser may or may not stop, with metrics flags still to come. */
function possibleStop(command: DialectCommand): number | undefined {
  if (command.dialect.parser === 'pflag') return undefined;
  const { stray, doubtful } = command.process.line;
  const stop = !command.stopsAtStray && command.hasMetricsFlagAfter(stray) ? stray : doubtful;
  if (stop === undefined || !command.hasMetricsFlagAfter(stop)) return undefined;
  return stop <= (command.cutBy ?? Infinity) ? stop : undefined;
}

function exitsOn({ process }: DialectCommand, flag: Flag, text: string, fix: string, remedy?: MaybeRemedy): Obstacle {
  return exits(process, process.setting(flag), text, fix, remedy);
}

function malformedFlag(command: DialectCommand): Obstacle | undefined {
  for (const flag of command.metricsFlags) {
    const refusal = flag.index < (command.cutBy ?? Infinity) ? parserRefusal(command, flag) : undefined;
    if (refusal) return refusal;
  }
  return undefined;
}

function parserRefusal(command: DialectCommand, flag: Flag): Obstacle | undefined {
  const { name, value } = flag;
  const { parser, flags } = command.dialect;
  if (flag.hasOneDash && parser === 'pflag') {
    const remedy = rewriteWords(command.process, flag.index, 1, (word) => `-${word}`);
    return exitsOn(command, flag, `its parser refuses -${name}`, 'give each long flag two dashes', remedy);
  }
  const isBoolean = name === flags.secure || name === flags.insecure || name === flags.auth;
  if (value === undefined) {
    return isBoolean ? undefined : exitsOn(command, flag, `--${name} has no value`, `write --${name}=VALUE`);
  }
  if (!isBoolean || parseBool(value) !== undefined) return undefined;
  if (!isKnown(value) || value.includes('${')) return unreadable(`--${name} is not known until the pod runs`);
  const meansOn = name !== flags.insecure && /^"?(yes|on|true)"?$/i.test(value);
  const text = `--${name} is ${JSON.stringify(firstWordOf(value))}, which is not a boolean`;
  const turningOn = meansOn && changeSetting(command.process, command.process.setting(flag), 'true');
  return exitsOn(command, flag, text, 'write true or false', turningOn);
}

function unknownFlag(command: DialectCommand): Obstacle | undefined {
  const flag = command.exactDialect?.refusedFlags?.map((name) => command.flag(name)).find(Boolean);
  return flag && exitsOn(command, flag, `it has no flag --${flag.name}`, 'remove the flag');
}

/** An argument that is not a flag. */
function refusedWord({ process, dialect, lookalikes, metricsFlags }: DialectCommand): Obstacle | undefined {
  if (!dialect.refusesWords || lookalikes.mayIgnoreWords) return undefined;
  const { stray = Infinity, doubtful, end = Infinity } = process.line;
  const word = stray < end ? process.words[stray] : undefined;
  // A word ahead of the program's own flags may be the program itself, started by a wrapper that has flags too.
  const isAfterOwnFlag = stray > (metricsFlags[0]?.index ?? Infinity);
  if (word && (isAfterOwnFlag || /^(true|false)$/.test(word))) {
    const setting = { at: process.wordPlace(stray) };
    const fix = 'remove that word, or join it to its flag with =';
    return exits(
      process,
      setting,
      `it refuses ${process.showWord(stray)}, which is not a flag`,
      fix,
      joinToFlag(process, stray),
    );
  }
  if (doubtful === undefined) return undefined;
  const reason = `container ${process.name} exits if ${process.words[doubtful - 1]} is a boolean, which takes no separate value`;
  return unreadable(reason, 'join that word to its flag with =');
}

function authWithoutTls(command: DialectCommand): Obstacle | undefined {
  const { auth, secure } = command.dialect.flags;
  const flag = command.flag(auth);
  if (!flag || !parseBool(flag.value) || command.booleanFlag(secure)) return undefined;
  return exitsOn(command, flag, `--${auth} needs --${secure}`, `pass --${secure}`);
}

function halfKeyPair(command: DialectCommand): Obstacle | undefined {
  if (!command.dialect.refusesHalfPair) return undefined;
  const { certFile, keyFile } = command.dialect.flags;
  const [half, other] = [command.flag(certFile), command.flag(keyFile)].filter((flag) => flag?.value);
  if (!half || other) return undefined;
  return exitsOn(command, half, `only one of --${certFile} and --${keyFile} is given`, 'pass both');
}

/** A malformed pattern among the open or the forwarded paths, or both lists at once. */
function refusedPathList(command: DialectCommand): Obstacle | undefined {
  const { flags, openPaths, forwarding } = command.dialect;
  if (!openPaths) return undefined;
  const open = command.listFlag(flags.openPaths);
  const allowed = command.listFlag(forwarding?.allowedPathsFlag);
  const flag = command.flag(allowed.length ? forwarding?.allowedPathsFlag : flags.openPaths);
  if (!flag) return undefined;
  if (allowed.length && open.length) {
    return exitsOn(command, flag, `--${flag.name} and --${flags.openPaths} are both given`, 'keep one of them');
  }
  const defect = [...allowed, ...open].map((pattern) => openPaths.syntax.defect(pattern)).find(Boolean);
  return defect && exitsOn(command, flag, defect.text, defect.fix);
}

function conflictWithConfig(command: DialectCommand): Obstacle | undefined {
  const conflict = command.startUpNeeds?.conflict;
  const flag = command.flag(conflict?.flag);
  return conflict && flag && exitsOn(command, flag, conflict.text, conflict.fix);
}

/** `--flag value` in one argument, which a parser takes for the name of a flag that it lacks. */
export function unsplitFlag(process: Process, programs: readonly RunningProgram[]): Obstacle | undefined {
  const { flags, stray = Infinity, end = Infinity } = process.line;
  // With a parser that we do not know, only a metrics flag is sure to have been meant as a flag and its value.
  const unsplit = programs.some(({ program }) => program.dialect?.parser) ? /^[\w.-]+\s/ : /^metrics[\w.-]*\s/i;
  const flag = flags.find(({ name, index }) => index < stray && index < end && unsplit.test(name));
  if (!flag) return undefined;
  const [name] = flag.name.split(/\s/);
  const text = `--${name} and what follows it are one argument`;
  const isOneValue = /^\S+\s+[^\s-]\S*$/.test(process.words[flag.index] ?? '');
  const remedy = isOneValue && rewriteWords(process, flag.index, 1, (word) => word.replace(/\s+/, '='));
  return exits(process, process.setting(flag), text, `write --${name}=VALUE`, remedy);
}

/** Another of the program's servers on the port of its metrics. */
export function portClash(command: DialectCommand, { port, setting }: BoundAddress): Obstacle | undefined {
  const clash = otherServersOf(command).find(({ address }) => address === `${port}` || address.endsWith(`:${port}`));
  if (!clash) return undefined;
  return exits(
    command.process,
    setting,
    `metrics and ${clash.serves} both bind port ${port}`,
    'give them different ports',
  );
}

function otherServersOf(command: DialectCommand): ServerAddress[] {
  const { dialect, statement, config } = command;
  const byFlags = (dialect.otherServers ?? []).map(({ serves, flag, port, shownBy }) => {
    // A program that was only recognised may be a relative with other defaults.
    const usesDefault = shownBy ? command.flagValue(shownBy) : statement;
    return { serves, address: command.flagValue(flag) ?? (usesDefault && port ? `${port}` : '') };
  });
  const byFile = dialect.configFile?.otherServers?.(config?.content ?? {}, (name) => command.flagValue(name));
  return byFile ? [...byFlags, ...byFile] : byFlags;
}

export function missingToken({ process, dialect }: DialectCommand, invocation: Invocation): Obstacle | undefined {
  if (tokenNeed(dialect, invocation) !== 'certain' || hasToken(process)) return undefined;
  const at = podPlace(process.workload, 'automountServiceAccountToken');
  const remedy = inPods(process.workload, setField("the pod's automountServiceAccountToken", at, true));
  return {
    kind: 'no-token',
    isKnown: true,
    container: process.name,
    at,
    remedy: mountingToken(process.workload, remedy),
  };
}

/** Whether a token is mounted. A container's own mount at the token's folder takes the place of the automatic one. */
function hasToken(process: Process): boolean {
  const { spec, account } = process.workload;
  const own = mountAt(process, TOKEN_FILE);
  if (own?.root === TOKEN_DIR) return process.file(TOKEN_FILE).kind !== 'missing';
  const byAccount = process.cluster.get('ServiceAccount', account.namespace, account.name)?.body;
  return (spec.automountServiceAccountToken ?? byAccount?.automountServiceAccountToken ?? true) || !!own;
}

/** A reason to think that the flags do not tell the whole story. */
export function dialectDoubt(command: DialectCommand): Obstacle | undefined {
  const { process } = command;
  const { name } = process;
  if (command.statement?.guessed) {
    const account = showAccount(process.workload.account);
    return { kind: 'dialect-guessed', isKnown: false, container: name, account, at: process.place('args') };
  }
  if (command.hasSubcommand && command.lookalikes.mayHaveSubcommands) {
    const reason = `container ${name} has words before its flags, where Go's flag package would stop reading`;
    return unreadable(reason, STATE_DIALECT);
  }
  const variable = variableForFlag(command);
  if (!variable) return undefined;
  return unreadable(`container ${name} also takes ${variable}, which is not read`, 'pass it as a flag');
}

/** A variable that the program takes in place of a metrics flag that it is not given. */
function variableForFlag(command: DialectCommand): string | undefined {
  if (!command.dialect.readsVariables) return undefined;
  return metricsFlagsOf(command.dialect)
    .filter((name) => !command.flag(name))
    .map((name) => name.toUpperCase().replaceAll('-', '_'))
    .find((name) => command.process.env().values.has(name));
}
