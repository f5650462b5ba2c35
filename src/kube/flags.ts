/** Command lines, as Go's flag package and pflag read them. */

export interface Flag {
  readonly name: string;
  /** Absent for a flag that stands alone. */
  readonly value?: string;
  /** The position of the flag's word, and the number of words it takes. */
  readonly index: number;
  readonly length: 1 | 2;
  readonly hasOneDash: boolean;
}

export interface CommandLine {
  readonly flags: readonly Flag[];
  /** The first word after a flag that is not one. Go's flag package reads no further; pflag skips it. */
  readonly stray?: number;
  /** The first `true` or `false` that is a stray word if the flag before it is a boolean, which we cannot tell. */
  readonly doubtful?: number;
  /** The position of `--`, after which neither reads flags. */
  readonly end?: number;
}

const BOOLEANS = new Set([
  'leader-elect',
  'enable-leader-election',
  'enable-http2',
  'zap-devel',
  'metrics-secure',
  'metrics-auth',
  'insecure-diagnostics',
  'enable-pprof',
  'enable-scheduler-estimator',
  'enable-taint-manager',
  'profiling',
  'contention-profiling',
  'permit-port-sharing',
  'use-service-account-credentials',
  'kubelet-insecure-tls',
  'http2-disable',
  'upstream-force-h2c',
  'logtostderr',
]);
const FLAG = /^(--?)([^-=][^=]*)(?:=(.*))?$/s;

export function isFlag(word: string): boolean {
  return FLAG.test(word);
}

/** Words before the first flag are the program and its subcommands. */
export function parseFlags(words: readonly string[], booleans: readonly (string | undefined)[] = []): CommandLine {
  const flags: Flag[] = [];
  let stray: number | undefined;
  let doubtful: number | undefined;
  let end: number | undefined;
  for (let index = 0; index < words.length; index++) {
    const [, dashes, name, inline] = FLAG.exec(words[index] as string) ?? [];
    if (name === undefined) {
      // Before any flag, `--` belongs to a wrapper such as tini.
      if (flags.length && words[index] === '--') end ??= index;
      else if (flags.length) stray ??= index;
      continue;
    }
    const next = words[index + 1];
    const isBoolean = BOOLEANS.has(name) || booleans.includes(name);
    const takesNext = inline === undefined && !isBoolean && next !== undefined && next !== '--' && !isFlag(next);
    flags.push({
      name,
      value: takesNext ? next : inline,
      index,
      length: takesNext ? 2 : 1,
      hasOneDash: dashes === '-',
    });
    if (takesNext) index++;
    if (takesNext && (next === 'true' || next === 'false')) doubtful ??= index;
  }
  return { flags, stray, doubtful, end };
}

/** Every value of a flag that takes a list, and may be given more than once. */
export function listValues(flags: readonly Flag[], name: string | undefined): string[] {
  return flags.flatMap((flag) => (flag.name === name && flag.value ? flag.value.split(',') : []));
}

/** Go's `strconv.ParseBool`. A flag that stands alone is true; undefined is a value that Go refuses. */
export function parseBool(value = 'true'): boolean | undefined {
  if (/^(1|t|T|true|True|TRUE)$/.test(value)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(value) ? false : undefined;
}

/** Expands `$(NAME)` as the kubelet does: `$$` escapes, and a name that `lookup` lacks stays as written. */
export function expandVariables(text: string, lookup: (name: string) => string | undefined): string {
  return text.replace(/\$(?:\$|\(([^)$]*)\))/g, (all, name) => (name === undefined ? '$' : (lookup(name) ?? all)));
}
