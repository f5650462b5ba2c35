/** Settings that make a program exit before it serves. Each function gives the first that it finds. */

import { unknown } from '../check/results/outcome';
import type { MaybeRemedy } from '../cluster/remedy';
import { type Flag, parseBool } from '../kube/flags';
import type { ServerAddress } from '../programs/dialect';
import { firstWordOf } from '../util/masking';
import { isKnown } from '../util/placeholder';
import { type BoundAddress, exits, type Reading } from './listener';
import type { Process } from './process';
import type { KnownProcess } from './running-programs';
import { changeSetting, joinToFlag, rewriteWords } from './setting-changes';

export function refusedCommandLine(known: KnownProcess): Reading | undefined {
  return (
    malformedFlag(known) ??
    unknownFlag(known) ??
    refusedWord(known) ??
    authWithoutTls(known) ??
    halfKeyPair(known) ??
    refusedPathList(known) ??
    conflictWithConfig(known)
  );
}

function exitsOn({ process }: KnownProcess, flag: Flag, text: string, fix: string, remedy?: MaybeRemedy): Reading {
  return exits(process, process.setting(flag), text, fix, remedy);
}

function malformedFlag(known: KnownProcess): Reading | undefined {
  for (const flag of known.metricsFlags) {
    const refusal = flag.index < (known.cutBy ?? Infinity) ? parserRefusal(known, flag) : undefined;
    if (refusal) return refusal;
  }
  return undefined;
}

function parserRefusal(known: KnownProcess, flag: Flag): Reading | undefined {
  const { name, value } = flag;
  const { parser, flags } = known.program;
  if (flag.hasOneDash && parser === 'pflag') {
    const remedy = rewriteWords(known.process, flag.index, 1, (word) => `-${word}`);
    return exitsOn(known, flag, `its parser refuses -${name}`, 'give each long flag two dashes', remedy);
  }
  const isBoolean = name === flags.secure || name === flags.insecure || name === flags.auth;
  if (value === undefined) {
    return isBoolean ? undefined : exitsOn(known, flag, `--${name} has no value`, `write --${name}=VALUE`);
  }
  if (!isBoolean || parseBool(value) !== undefined) return undefined;
  if (!isKnown(value) || value.includes('${')) return { outcome: unknown(`--${name} is not known until the pod runs`) };
  const meansOn = name !== flags.insecure && /^"?(yes|on|true)"?$/i.test(value);
  const text = `--${name} is ${JSON.stringify(firstWordOf(value))}, which is not a boolean`;
  const turningOn = meansOn && changeSetting(known.process, known.process.setting(flag), 'true');
  return exitsOn(known, flag, text, 'write true or false', turningOn);
}

function unknownFlag(known: KnownProcess): Reading | undefined {
  const flag = known.exactProgram?.refusedFlags?.map((name) => known.flag(name)).find(Boolean);
  return flag && exitsOn(known, flag, `it has no flag --${flag.name}`, 'remove the flag');
}

/** An argument that is not a flag. */
function refusedWord({ process, program, lookalikes, metricsFlags }: KnownProcess): Reading | undefined {
  if (!program.refusesWords || lookalikes.mayIgnoreWords) return undefined;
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
  return { outcome: unknown(reason, 'join that word to its flag with =') };
}

function authWithoutTls(known: KnownProcess): Reading | undefined {
  const { auth, secure } = known.program.flags;
  const flag = known.flag(auth);
  if (!flag || !parseBool(flag.value) || known.booleanFlag(secure)) return undefined;
  return exitsOn(known, flag, `--${auth} needs --${secure}`, `pass --${secure}`);
}

function halfKeyPair(known: KnownProcess): Reading | undefined {
  if (!known.program.refusesHalfPair) return undefined;
  const { certFile, keyFile } = known.program.flags;
  const [half, other] = [known.flag(certFile), known.flag(keyFile)].filter((flag) => flag?.value);
  if (!half || other) return undefined;
  return exitsOn(known, half, `only one of --${certFile} and --${keyFile} is given`, 'pass both');
}

/** A malformed pattern among the open or the forwarded paths, or both lists at once. */
function refusedPathList(known: KnownProcess): Reading | undefined {
  const { flags, openPaths, forwarding } = known.program;
  if (!openPaths) return undefined;
  const open = known.listFlag(flags.openPaths);
  const allowed = known.listFlag(forwarding?.allowedPathsFlag);
  const flag = known.flag(allowed.length ? forwarding?.allowedPathsFlag : flags.openPaths);
  if (!flag) return undefined;
  if (allowed.length && open.length) {
    return exitsOn(known, flag, `--${flag.name} and --${flags.openPaths} are both given`, 'keep one of them');
  }
  const defect = [...allowed, ...open].map((pattern) => openPaths.syntax.defect(pattern)).find(Boolean);
  return defect && exitsOn(known, flag, defect.text, defect.fix);
}

function conflictWithConfig(known: KnownProcess): Reading | undefined {
  const conflict = known.startUpNeeds?.conflict;
  const flag = known.flag(conflict?.flag);
  return conflict && flag && exitsOn(known, flag, conflict.text, conflict.fix);
}

/** `--flag value` in one argument, which a parser takes for the name of a flag that it lacks. */
export function unsplitFlag(process: Process, programs: readonly KnownProcess[]): Reading | undefined {
  const { flags, stray = Infinity, end = Infinity } = process.line;
  // With a parser that we do not know, only a metrics flag is sure to have been meant as a flag and its value.
  const unsplit = programs.some(({ program }) => program.parser) ? /^[\w.-]+\s/ : /^metrics[\w.-]*\s/i;
  const flag = flags.find(({ name, index }) => index < stray && index < end && unsplit.test(name));
  if (!flag) return undefined;
  const [name] = flag.name.split(/\s/);
  const text = `--${name} and what follows it are one argument`;
  const isOneValue = /^\S+\s+[^\s-]\S*$/.test(process.words[flag.index] ?? '');
  const remedy = isOneValue && rewriteWords(process, flag.index, 1, (word) => word.replace(/\s+/, '='));
  return exits(process, process.setting(flag), text, `write --${name}=VALUE`, remedy);
}

/** Another of the program's servers on the port of its metrics. */
export function portClash(known: KnownProcess, { port, setting }: BoundAddress): Reading | undefined {
  const clash = otherServersOf(known).find(({ address }) => address === `${port}` || address.endsWith(`:${port}`));
  if (!clash) return undefined;
  return exits(
    known.process,
    setting,
    `metrics and ${clash.serves} both bind port ${port}`,
    'give them different ports',
  );
}

function otherServersOf(known: KnownProcess): ServerAddress[] {
  const { program, statement, config } = known;
  const byFlags = (program.otherServers ?? []).map(({ serves, flag, port, shownBy }) => {
    // A program that was only recognised may be a relative with other defaults.
    const usesDefault = shownBy ? known.flagValue(shownBy) : statement;
    return { serves, address: known.flagValue(flag) ?? (usesDefault && port ? `${port}` : '') };
  });
  const byFile = program.configFile?.otherServers?.(config?.content ?? {}, (name) => known.flagValue(name));
  return byFile ? [...byFlags, ...byFile] : byFlags;
}
