/** Follows a shell script as far as the command that it ends with. */

import { ANYTHING } from '../util/placeholder';

const SHELL = /(?:^|\/)(?:ba|a|da|z)?sh$/;
const INTERPRETER = /(?:^|\/)(?:java|node|perl|python[\d.]*|ruby)$/;
const WRAPPER = /(?:^|\/)(?:busybox|env|tini|dumb-init|--)$/;
const TAKES_VALUE = /^([-+][a-z]*o|--rcfile|--init-file)$/i;

/** The position of the script, if the words run one through a shell. */
export function shellScriptIndex(words: readonly string[]): number | undefined {
  if (!SHELL.test(words[programIndex(words)] ?? '')) return undefined;
  // A script file may run another shell, as in `sh entrypoint.sh sh -c SCRIPT`.
  for (let i = 0; i < words.length; ) {
    if (!SHELL.test(words[i++] ?? '')) continue;
    const start = i;
    i = afterOptions(words, start);
    if (words.slice(start, i).some((word) => /^-[a-z]+$/.test(word) && word.includes('c'))) return i;
  }
  return undefined;
}

/** The first position at which a new flag reaches the program, and not a shell or an interpreter that runs it. */
export function programFlagsIndex(words: readonly string[]): number {
  const program = programIndex(words);
  if (SHELL.test(words[program] ?? '')) return afterOptions(words, program + 1) + 1;
  // We do not know where an interpreter's own options end, as in `java -cp lib Main`.
  return INTERPRETER.test(words[program] ?? '') ? words.length : 0;
}

const programIndex = (words: readonly string[]) => words.findIndex((word) => !WRAPPER.test(word));

/** A shell's options end at the first other word, which is the script if they include `-c`, and otherwise a file. */
function afterOptions(words: readonly string[], start: number): number {
  let i = start;
  while (/^[-+]/.test(words[i] ?? '')) i += TAKES_VALUE.test(words[i] ?? '') ? 2 : 1;
  return i;
}

/** The kernel refuses a longer argument. */
export const LONGEST_ARGUMENT = 131_072;

interface LastCommand {
  /** The command's words, with a placeholder for whatever only a real shell could work out. */
  readonly words: string[];
  /** The variables that the script passes on to the command. */
  readonly exported: ReadonlyMap<string, string>;
  /** The words of all other commands. */
  readonly otherWords: string[];
}

/** One simple command. Each word is still in pieces, as they were quoted. */
interface Command {
  readonly words: string[][];
  /** The operator in front of the command, such as `&&`. */
  readonly after: string;
}

const OPENS_BLOCK = /^(if|while|until|for|case|\{)$/;
const CLOSES_BLOCK = /^(fi|done|esac|\})$/;
const IS_NO_SERVER = /^(echo|exit|wait|sleep|tail|true|kill|rm|cat)$/;
const ASSIGNMENT = /^([a-z_]\w*)=(.*)$/is;
const LONG_FLAG = /^(--\w|-[\w.-]+=)/;

/**
 * The command that a script ends with. It is undefined if that command is not plainly the script's server.
 *
 * `parameters` are the words after the script, from `$0` on.
 */
export function lastCommand(
  script: string,
  env: ReadonlyMap<string, string>,
  parameters: readonly string[] = [],
): LastCommand | undefined {
  const commands = script.length > LONGEST_ARGUMENT ? undefined : commandsOf(withoutHereDocuments(script));
  // What follows a pipe or `||` only filters the output, or handles a failure.
  const position = commands?.findLastIndex(({ after }) => after !== '|' && after !== '||') ?? -1;
  if (!commands || position < 0) return undefined;
  const shell = new Shell(env, parameters);
  const otherWords = commands.slice(0, position).flatMap((command) => shell.run(command));
  const words = shell.start(commands[position] as Command);
  otherWords.push(...commands.slice(position + 1).flatMap((command) => command.words.map((pieces) => pieces.join(''))));
  const [program] = words;
  if (!program || shell.depth > 0 || CLOSES_BLOCK.test(program) || IS_NO_SERVER.test(program)) return undefined;
  const hasFlag = (some: string[]) => some.some((word) => LONG_FLAG.test(word));
  return hasFlag(otherWords) && !hasFlag(words) ? undefined : { words, exported: shell.exported, otherWords };
}

function withoutHereDocuments(script: string): string {
  let end: string | undefined;
  const isCode = (line: string) => {
    const isInside = end !== undefined;
    if (!isInside) end = /(?<!<)<<-? *['"\\]?([a-z_]\w*)/i.exec(line)?.[1];
    else if (line.trim() === end) end = undefined;
    return !isInside;
  };
  return script.replaceAll('\\\n', ' ').split('\n').filter(isCode).join('\n');
}

// We split words ourselves. The `unbash` parser gave the same words for the scripts of public charts, but it would save
// only 35 lines, and add 230 KB and several milliseconds of loading.
const SPACE = /[ \t\r]+/;
const COMMENT = /(?<![^\s;])#.*/;
const REDIRECTION = /(?:(?<!\S)\d|&)?(?:<<-|[<>]+&?)[ \t]*/;
const OPERATOR = /&&|\|\||[\n;&|()]/;
const QUOTED = /'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|`[^`]*`|\\[\s\S]/;
const SUBSTITUTION = /\$\([^()]*(?:\([^()]*\)[^()]*)*\)|\$\{[^{}]*\}/;
const BARE = /\$?[^\s'"\\`;&|<>()$]+|\$(?!\()/;
const TOKEN = new RegExp(
  `(${SPACE.source}|${COMMENT.source})|(${REDIRECTION.source})|(${OPERATOR.source})|${QUOTED.source}|${SUBSTITUTION.source}|${BARE.source}`,
  'gy',
);

/** Splits a script into commands. It returns undefined for one that cannot be split, as with an open quote. */
function commandsOf(script: string): Command[] | undefined {
  const tokens = [...script.matchAll(TOKEN)];
  if (tokens.reduce((length, [piece]) => length + piece.length, 0) < script.length) return undefined;
  let command: Command = { words: [], after: '' };
  const commands = [command];
  let word: string[] | undefined;
  for (const [piece, gap, redirection, operator] of tokens) {
    if (operator && command.words.length) {
      command = { words: [], after: operator };
      commands.push(command);
    }
    // The target of a redirection is no argument, so it is gathered into a word that is then thrown away.
    if (redirection) word = [];
    else if (gap || operator) word = undefined;
    else if (word) word.push(piece);
    else {
      word = [piece];
      command.words.push(word);
    }
  }
  return commands.filter(({ words }) => words.length);
}

/** Keeps track of a script's variables. One that is set under a condition may have any value. */
class Shell {
  readonly exported = new Map<string, string>();
  /** How many blocks are open. */
  depth = 0;
  private readonly values: Map<string, string>;

  constructor(
    private readonly env: ReadonlyMap<string, string>,
    private readonly parameters: readonly string[],
  ) {
    this.values = new Map([...env, ...parameters.map((value, i) => [`${i}`, value] as const)]);
  }

  /** Applies the assignments of a command that comes before the last, and returns its words. */
  run(command: Command): string[] {
    const all = this.expanded(command);
    const words = /^(then|else|do)$/.test(all[0] ?? '') ? all.slice(1) : all;
    const [first = ''] = words;
    if (OPENS_BLOCK.test(first)) this.depth++;
    if (CLOSES_BLOCK.test(first)) this.depth--;
    const isSure = this.depth === 0 && command.after !== '&&' && command.after !== '||';
    if (first === 'export') for (const word of words.slice(1)) this.assign(word, isSure, true);
    else if (words.every((word) => ASSIGNMENT.test(word))) for (const word of words) this.assign(word, isSure, false);
    return words;
  }

  /** The words of the last command, without `exec`, `env` and the assignments in front. */
  start(command: Command): string[] {
    const words = this.expanded(command);
    const program = words.findIndex((word) => word !== 'exec' && word !== 'env' && !ASSIGNMENT.test(word));
    for (const word of words.slice(0, program)) if (ASSIGNMENT.test(word)) this.assign(word, true, true);
    return program < 0 ? [] : words.slice(program);
  }

  private assign(word: string, isSure: boolean, exports: boolean): void {
    const [, name = word, given = this.values.get(word)] = ASSIGNMENT.exec(word) ?? [];
    const value = isSure && given !== undefined && given.length <= LONGEST_ARGUMENT ? given : ANYTHING;
    this.values.set(name, value);
    if (exports || this.env.has(name) || this.exported.has(name)) this.exported.set(name, value);
  }

  private expanded({ words }: Command): string[] {
    return words.flatMap((pieces) => {
      if (/^"?\$[@*]"?$/.test(pieces.join(''))) return this.parameters.slice(1);
      const word = pieces.map((piece) => this.expand(piece)).join('');
      // The shell splits the value of a variable that has no quotes around it.
      return pieces.length === 1 && pieces[0]?.startsWith('$') ? word.split(/\s+/).filter(Boolean) : [word];
    });
  }

  private expand(piece: string): string {
    if (piece.startsWith("'")) return piece.slice(1, -1);
    if (piece.startsWith('\\')) return piece.slice(1);
    if (piece.includes('`') || piece.includes('$(')) return ANYTHING;
    const text = piece.startsWith('"') ? piece.slice(1, -1) : piece;
    let room = LONGEST_ARGUMENT;
    return text.replace(/\\([$"\\])|\$(?:(\w+)|\{(\w+)(?::?[-=]([^{}$]*))?\}|\{[^{}]*\}|[@*#?!$])/g, (...match) => {
      const [, escaped, name = match[3], , fallback] = match as (string | undefined)[];
      const value = escaped ?? this.values.get(name ?? '') ?? fallback ?? ANYTHING;
      room -= value.length;
      return room < 0 ? ANYTHING : value || (fallback ?? '');
    });
  }
}
