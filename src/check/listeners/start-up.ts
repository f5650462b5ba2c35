/** What makes a program that we know exit before it serves. Each function gives the first cause that it finds. */
import { type Flag, listValues, parseBool } from '../../kube/flags';
import { COMPONENT_CERT_DIR_FLAG, DIALECTS, KUEUE } from '../../programs/dialects';
import { pathMatches } from '../../programs/path-pattern';
import { isKnown } from '../../util/placeholder';
import { type Outcome, unknown } from '../outcome';
import { isKueues } from './config-file';
import type { Flags, Known } from './known';
import { kueueServers } from './kueue';
import { exits, type Reading } from './listener';
import { isReadOnly } from './mounts';
import type { Setting } from './process';

/** One of the dialect's own flags, written so that the parser exits. */
export function refusedFlag({ process, dialect }: Known, flags: readonly Flag[]): Reading | undefined {
  const { secure, insecure, auth } = dialect.flags;
  for (const flag of flags) {
    const setting = process.setting(flag);
    const { name, value } = flag;
    if (flag.hasOneDash && dialect.parser === 'pflag')
      return exits(process, setting, `its parser refuses -${name}`, `write --${name}`);
    if (name !== secure && name !== insecure && name !== auth) {
      if (value === undefined) return exits(process, setting, `--${name} has no value`, `write --${name}=VALUE`);
    } else if (parseBool(value) === undefined) {
      if (!isKnown(setting.value) || setting.value.includes('${'))
        return { outcome: unknown(`--${name} is not known until the pod runs`) };
      return exits(
        process,
        setting,
        `--${name} is ${JSON.stringify(value)}, which is not a boolean`,
        'write true or false',
      );
    }
  }
  return undefined;
}

/** A flag that the program does not have, or a word that is no flag. */
export function refusedArgument(known: Known, flag: Flags, firstOwnFlag = Infinity): Reading | undefined {
  const { process, dialect, statement, config } = known;
  const lacks = isKueues(config) ? KUEUE.lacks : (statement && dialect.lacks) || [];
  const foreign = lacks.map(flag).find(Boolean);
  if (foreign) return exits(process, process.setting(foreign), `it has no flag --${foreign.name}`, 'remove the flag');

  // Some programs that share a component's flags, such as metrics-server, ignore other words.
  if (!dialect.refusesWords || (!statement && dialect === DIALECTS['kube-component'])) return undefined;
  const { stray, doubtful, end = Infinity } = process.line;
  const word = process.words[stray ?? -1];
  // Ahead of the program's own flags, a word may be the program, behind a wrapper with flags of its own.
  if (stray !== undefined && stray < end && word && (stray > firstOwnFlag || /^(true|false)$/.test(word))) {
    const setting = { at: process.wordPlace(stray) };
    return exits(process, setting, `it takes no argument "${word}"`, 'remove that word, or join it to its flag with =');
  }
  if (doubtful === undefined) return undefined;
  const reason = `container ${process.name} exits if ${process.words[doubtful - 1]} is a boolean, which takes no separate value`;
  return { outcome: unknown(reason, 'join that word to its flag with =') };
}

/** Flags that are each in order, and not together. */
export function refusedCombination({ process, dialect }: Known, flag: Flags): Reading | undefined {
  const { certFile, keyFile, auth, secure, openPaths } = dialect.flags;
  const exit = (given: Flag, text: string, fix: string) => exits(process, process.setting(given), text, fix);
  const isOn = (name: string | undefined) => !!flag(name) && parseBool(flag(name)?.value);
  const authFlag = flag(auth);
  if (authFlag && isOn(auth) && !isOn(secure)) return exit(authFlag, `--${auth} needs --${secure}`, `pass --${secure}`);

  const open = flag(openPaths);
  const patterns = listValues(process.line.flags, openPaths);
  if (dialect === DIALECTS['kube-component']) {
    const bad = patterns.find((pattern) => pattern.slice(0, -1).includes('*'));
    return open && bad
      ? exit(open, `"${bad}" has a * before its end`, 'list whole paths, or end one with *')
      : undefined;
  }
  if (dialect !== DIALECTS['kube-rbac-proxy']) return undefined;

  const [half, other] = [flag(certFile), flag(keyFile)].filter((given) => given?.value);
  if (half && !other) return exit(half, `only one of --${certFile} and --${keyFile} is given`, 'pass both');
  const allowed = listValues(process.line.flags, 'allow-paths');
  const given = flag(allowed.length ? 'allow-paths' : openPaths);
  if (given && allowed.length && patterns.length) {
    return exit(given, `--allow-paths and --${openPaths} are both given`, 'keep one of them');
  }
  const bad = [...allowed, ...patterns].find((pattern) => pathMatches(pattern, '') === undefined);
  return given && bad ? exit(given, `"${bad}" is not a path pattern`, 'close its bracket, or escape it') : undefined;
}

/** Another of the program's servers on the port of its metrics. */
export function portClash(known: Known, flag: Flags, port: number, setting: Setting): Reading | undefined {
  const { process, dialect, statement } = known;
  const byFlags = (dialect.otherServers ?? []).flatMap(({ serves, flag: name, port: usual, shownBy }) => {
    // A program that merely shares a dialect's spellings may have other defaults.
    const runs = shownBy ? flag(shownBy)?.value : statement;
    return { serves, address: flag(name)?.value ?? (runs && usual ? `${usual}` : '') };
  });
  const servers = dialect === DIALECTS.kueue ? kueueServers(known, flag) : byFlags;
  const clash = servers.find(({ address }) => address === `${port}` || address.endsWith(`:${port}`));
  return (
    clash && exits(process, setting, `metrics and ${clash.serves} both bind port ${port}`, 'give them different ports')
  );
}

/** A component with no certificate signs one. An aggregated API server writes it to disk, and others only if told to. */
export function selfSigningFault({ process, dialect, statement }: Known, flag: Flags): Outcome | undefined {
  if (dialect !== DIALECTS['kube-component'] || flag(dialect.flags.certFile)?.value) return undefined;
  const given = flag(COMPONENT_CERT_DIR_FLAG);
  const fix = `pass --${COMPONENT_CERT_DIR_FLAG} with a directory on an emptyDir`;
  if (!given) {
    if (!statement || !isReadOnly(process, '.')) return undefined;
    return unknown(
      `container ${process.name} exits if it writes its own key pair, as an aggregated API server does`,
      fix,
    );
  }
  const { value = '' } = given;
  const mayHavePair = process.file(`${value}/apiserver.crt`).kind !== 'unmounted';
  if (!value || !isKnown(value) || mayHavePair || !isReadOnly(process, value)) return undefined;
  return exits(process, process.setting(given), `it cannot write its own key pair to ${value}`, fix).outcome;
}
