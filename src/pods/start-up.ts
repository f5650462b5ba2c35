/** What makes a known program exit at start-up, or keeps us from telling which of its flags it obeys. */

import { podPlace } from '../cluster/place';
import { type MaybeRemedy, setField, theOnly } from '../cluster/remedy';
import { type Flag, listValues, parseBool } from '../kube/flags';
import { TOKEN_DIR, TOKEN_FILE } from '../kube/well-known';
import { type Invocation, type OtherServer, tokenNeed } from '../programs/dialect';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { type BoundAddress, exits, mayStopAt, type Obstacle, unreadable } from './listener';
import { mountAt, type Process, type Setting } from './process';
import type { RunningDialect, RunningProgram } from './running-program';
import { changeSetting, inPods, joinToFlag, mountingToken, rewriteWords } from './setting-changes';

const JOIN_WORD = 'write the flag and its value as one argument, as in --flag=value';

/** The first fault in a command line. */
export function commandLineObstacle(running: RunningDialect): Obstacle | undefined {
  return (
    unreadableFlags(running) ??
    running.metricsFlags.map((flag) => malformedFlag(running, flag)).find(Boolean) ??
    refusedFlag(running) ??
    refusedWord(running) ??
    incompleteFlags(running) ??
    refusedPathList(running) ??
    conflictWithConfig(running)
  );
}

function exitsOn({ process }: RunningProgram, { index }: Flag, text: string, fix: string, remedy?: MaybeRemedy) {
  return exits(process, process.wordPlace(index), text, fix, remedy);
}

/** Why we cannot tell which of its metrics flags the program obeys, if we cannot. */
function unreadableFlags(running: RunningDialect): Obstacle | undefined {
  const { process, dialect, flagsEnd } = running;
  if (process.isScript && running.settingNames.length) {
    return unreadable(`container ${process.name} runs a shell script, so its flags cannot be read`);
  }
  const { stray, doubtful } = process.line;
  // The first word at which we cannot tell whether the parser stops.
  const stop = !running.stopsAtStray && running.hasMetricsFlagAfter(stray) ? stray : doubtful;
  if (stop === undefined || stop > flagsEnd || dialect.parser === 'pflag') return undefined;
  return running.hasMetricsFlagAfter(stop) ? mayStopAt(process, stop, JOIN_WORD) : undefined;
}

/** Go's flag package stops at a word that is not a flag, and we do not know the parser of a program with no dialect. */
export function strayWordDoubt(process: Process, { name }: Setting): Obstacle | undefined {
  const { stray = Infinity } = process.line;
  const flag = process.flag(name.slice(2));
  return flag && flag.index >= stray ? mayStopAt(process, stray) : undefined;
}

function malformedFlag(running: RunningDialect, flag: Flag): Obstacle | undefined {
  const { process, dialect, flagsEnd } = running;
  const { secure, insecure, auth } = dialect.flags;
  const { name, value, index } = flag;
  if (index >= flagsEnd) return undefined;
  if (flag.hasOneDash && dialect.parser === 'pflag') {
    const remedy = rewriteWords(process, index, 1, (word) => `-${word}`);
    return exitsOn(running, flag, `-${name} has only one dash`, 'give each long flag two dashes', remedy);
  }
  const isBoolean = name === secure || name === insecure || name === auth;
  if (value === undefined) {
    return isBoolean ? undefined : exitsOn(running, flag, `--${name} has no value`, `write --${name}=VALUE`);
  }
  if (!isBoolean || parseBool(value) !== undefined) return undefined;
  if (!isKnown(value) || value.includes('${')) return unreadable(`--${name} is not known until the pod runs`);
  const text = `--${name} is ${JSON.stringify(firstWordOf(value))}, which is not a boolean`;
  const meansOn = name !== insecure && /^"?(yes|on|true)"?$/i.test(value);
  const remedy = meansOn && changeSetting(process, process.setting(flag), 'true');
  return exitsOn(running, flag, text, 'write true or false', remedy);
}

function refusedFlag(running: RunningDialect): Obstacle | undefined {
  const flag = running.exactDialect?.refusedFlags?.map((name) => running.flag(name)).find(Boolean);
  return flag && exitsOn(running, flag, `it has no flag --${flag.name}`, 'remove the flag');
}

/** Some programs exit on an argument that is not a flag. */
function refusedWord(running: RunningDialect): Obstacle | undefined {
  const { process, dialect, lookalikes } = running;
  if (!dialect.refusesWords || lookalikes.mayIgnoreWords) return undefined;
  const { stray = Infinity, doubtful, end = Infinity } = process.line;
  const word = stray < end ? process.words[stray] : undefined;
  // A word ahead of the program's own flags may be the program itself, started by a wrapper that has flags too.
  const isAfterOwnFlag = running.metricsFlags.some(({ index }) => index < stray);
  if (word && (isAfterOwnFlag || /^(true|false)$/.test(word))) {
    const text = `the program refuses ${process.showWord(stray)}, which is not a flag`;
    const fix = 'remove that word, or join it to its flag with =';
    return exits(process, process.wordPlace(stray), text, fix, joinToFlag(process, stray));
  }
  if (doubtful === undefined) return undefined;
  const reason = `container ${process.name} exits if ${process.words[doubtful - 1]} is a boolean, which takes no separate value`;
  return unreadable(reason, JOIN_WORD);
}

/** Some flags work only beside another: token auth needs HTTPS, and a certificate needs its key. */
function incompleteFlags(running: RunningDialect): Obstacle | undefined {
  const { auth, secure, certFile, keyFile } = running.dialect.flags;
  const flag = running.flag(auth);
  if (flag && parseBool(flag.value) && !running.booleanFlag(secure)) {
    return exitsOn(running, flag, `--${auth} needs --${secure}`, `pass --${secure}`);
  }
  if (!running.dialect.refusesHalfPair) return undefined;
  const half = theOnly([running.flag(certFile), running.flag(keyFile)].filter((one) => one?.value));
  return half && exitsOn(running, half, `only one of --${certFile} and --${keyFile} is given`, 'pass both');
}

/** A program exits on a malformed pattern among the open or the forwarded paths, and when it is given both lists. */
function refusedPathList(running: RunningDialect): Obstacle | undefined {
  const { flags, openPaths, forwarding } = running.dialect;
  if (!openPaths) return undefined;
  const open = listValues(running.process.line.flags, flags.openPaths);
  const allowed = listValues(running.process.line.flags, forwarding?.allowedPathsFlag);
  const flag = running.flag(allowed.length ? forwarding?.allowedPathsFlag : flags.openPaths);
  if (flag && allowed.length && open.length) {
    return exitsOn(running, flag, `--${flag.name} and --${flags.openPaths} are both given`, 'keep one of them');
  }
  const defect = [...allowed, ...open].map((pattern) => openPaths.syntax.defect(pattern)).find(Boolean);
  return flag && defect && exitsOn(running, flag, defect.text, defect.fix);
}

function conflictWithConfig(running: RunningDialect): Obstacle | undefined {
  const conflict = running.startUpNeeds?.conflict;
  const flag = running.flag(conflict?.flag);
  return conflict && flag && exitsOn(running, flag, conflict.text, conflict.fix);
}

/** Finds `--flag value` in one argument, which any parser reads as the name of an unknown flag. */
export function unsplitFlag(process: Process, programs: readonly RunningProgram[]): Obstacle | undefined {
  const { flags, stray = Infinity, end = Infinity } = process.line;
  // With a parser that we do not know, only a metrics flag is sure to have been meant as a flag and its value.
  const unsplit = programs.some(({ dialect }) => dialect?.parser) ? /^[\w.-]+\s/ : /^metrics[\w.-]*\s/i;
  const flag = flags.find(({ name, index }) => index < stray && index < end && unsplit.test(name));
  if (!flag) return undefined;
  const [name] = flag.name.split(/\s/);
  const text = `--${name} and the text after it are in one argument, with a space between them`;
  const isOneValue = /^\S+\s+[^\s-]\S*$/.test(process.words[flag.index] ?? '');
  const remedy = isOneValue && rewriteWords(process, flag.index, 1, (word) => word.replace(/\s+/, '='));
  return exits(process, process.wordPlace(flag.index), text, `write --${name}=VALUE`, remedy);
}

/** A program exits if another of its servers has the port of its metrics. */
export function portClash(running: RunningDialect, { port, setting }: BoundAddress): Obstacle | undefined {
  const { process, dialect, statement, config, flagValue } = running;
  const binds = (address: OtherServer['address']) => `:${address}`.endsWith(`:${port}`);
  // A program that was only recognised may be a related one with other default ports.
  const isOnPort = ({ flag, address, shownBy }: OtherServer) =>
    binds(flagValue(flag) ?? ((shownBy ? flagValue(shownBy) : statement) && address));
  const clash =
    dialect.otherServers?.find(isOnPort) ??
    dialect.configFile?.otherServers(config?.content ?? {}, flagValue).find(({ address }) => binds(address));
  const text = clash && `metrics and ${clash.serves} both bind port ${port}`;
  return text ? exits(process, setting.at, text, 'give them different ports') : undefined;
}

export function missingToken({ process, dialect }: RunningDialect, invocation: Invocation): Obstacle | undefined {
  if (tokenNeed(dialect, invocation) !== 'certain' || hasToken(process)) return undefined;
  const { name, workload } = process;
  const at = podPlace(workload, 'automountServiceAccountToken');
  const mounting = inPods(workload, setField("the pod's automountServiceAccountToken", at, true));
  const message = `container ${name} needs the API server, but automountServiceAccountToken is false`;
  const choices = 'set automountServiceAccountToken: true, or mount a projected ServiceAccount token';
  return { kind: 'token-not-mounted', isKnown: true, message, choices, at, remedy: mountingToken(workload, mounting) };
}

/** Whether a token is mounted. A container's own mount at the token's folder takes the place of the automatic one. */
function hasToken(process: Process): boolean {
  const { spec, account } = process.workload;
  const mount = mountAt(process, TOKEN_FILE);
  if (mount?.root === TOKEN_DIR) return process.file(TOKEN_FILE).kind !== 'missing';
  const byAccount = process.cluster.get('ServiceAccount', account.namespace, account.name)?.body;
  return (spec.automountServiceAccountToken ?? byAccount?.automountServiceAccountToken ?? true) || !!mount;
}
