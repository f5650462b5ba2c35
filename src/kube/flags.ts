/** Command lines, as Go's flag package and pflag read them. */

export interface Flag {
  readonly name: string;
  /** The value is absent for a flag that stands alone. */
  readonly value?: string;
  /** The position of the flag's word, and the number of words it takes. */
  readonly index: number;
  readonly length: 1 | 2;
  readonly hasOneDash: boolean;
}

export interface CommandLine {
  readonly flags: readonly Flag[];
  /** The first word after a flag that is neither a flag nor a value. Go's flag package stops there; pflag skips it. */
  readonly stray?: number;
  /** The first `true` or `false` that follows a flag of unknown type. If that flag is a boolean, the word is stray. */
  readonly doubtful?: number;
  /** The position of `--`, after which no parser reads flags. */
  readonly end?: number;
}

const FLAG = /^(--?)([^-=][^=]*)(?:=(.*))?$/s;

export function isFlag(word: string): boolean {
  return FLAG.test(word);
}

/** Words before the first flag are the program and its subcommands. A boolean flag never takes the next word. */
export function parseFlags(words: readonly string[], isBoolean: (name: string) => boolean): CommandLine {
  const flags: Flag[] = [];
  let stray: number | undefined;
  let doubtful: number | undefined;
  let end: number | undefined;
  for (let index = 0; index < words.length; ) {
    const flag = flagAt(words, index, isBoolean);
    if (flag) {
      flags.push(flag);
      if (flag.length === 2 && (flag.value === 'true' || flag.value === 'false')) doubtful ??= index + 1;
    } else if (flags.length) {
      // Only after a flag does `--` end the flags. Before any, it belongs to a wrapper such as tini.
      if (words[index] === '--') end ??= index;
      else stray ??= index;
    }
    index += flag?.length ?? 1;
  }
  return { flags, stray, doubtful, end };
}

function flagAt(words: readonly string[], index: number, isBoolean: (name: string) => boolean): Flag | undefined {
  const [, dashes, name, inline] = FLAG.exec(words[index] as string) ?? [];
  if (name === undefined) return undefined;
  const next = words[index + 1];
  const takesNext = inline === undefined && next !== undefined && next !== '--' && !isFlag(next) && !isBoolean(name);
  return { name, value: takesNext ? next : inline, index, length: takesNext ? 2 : 1, hasOneDash: dashes === '-' };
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
