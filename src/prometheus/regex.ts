/** Evaluates the regexes of relabeling as RE2 does, also on text with placeholders for what only a cluster knows. */

import type { RE2JS } from 're2js';
import { FEW_RESULTS, lazy, memoized, own, unique } from '../util/collections';
import type { Maybe } from '../util/maybe';
import { ANYTHING, GENERATED, isKnown, METRIC_NAME, POD_IP, SOME_NAME, variableIn } from '../util/placeholder';

/** Beyond these limits a regex is not evaluated, and whatever depends on it is unknown. */
export const REGEX_LIMITS = { length: 16_384, instructions: 20_000, steps: 20_000_000 };

const LITERAL = /^[\w\-/:]*$/;
const PIECE = String.raw`(?:[\w\-/:;,.]|\\[-./])[*+?]?|\|`;
/** A regex of only characters, repeats, alternatives and flat groups is valid, so RE2 need not be loaded to say so. */
const SIMPLE = new RegExp(String.raw`^\^?(?:${PIECE}|\((?:\?:)?(?:${PIECE})*\)[*+?]?)*\$?$`);
/** The sidecar that loads the configuration fills these in from its environment, as in `$(SHARD)`. */
const RELOADER_VARIABLE = /\$\([A-Z_]+\)/;
const SAMPLE_IP = '198.51.100.77';

/** Gives what a group captures, by its number or name. It gives undefined for a group that the regex lacks. */
type GroupReader = (name: string) => string | undefined;

/** A relabeling regex: RE2, anchored at both ends. */
export class Regex {
  static readonly of = memoized((source: string) => new Regex(source));

  private readonly compiled = lazy(() => compile(this.source));
  private readonly run = memoized((text: string) => run(this.compiled().engine, text), FEW_RESULTS);
  private readonly isLiteral: boolean;

  private constructor(readonly source: string) {
    this.isLiteral = LITERAL.test(source);
  }

  /** Why RE2 refuses the regex, if it does. */
  get error(): string | undefined {
    const isSimple = this.isLiteral || (this.source.length <= REGEX_LIMITS.length && SIMPLE.test(this.source));
    return isSimple ? undefined : this.compiled().error;
  }

  /** Whether the regex matches, whatever the placeholders in the text stand for. */
  test(text: string): Maybe {
    if (this.source === '(.*)' || this.source === '.*') return true;
    if (this.isLiteral && isKnown(text)) return text === this.source;
    if ((this.isLiteral && text === ANYTHING) || RELOADER_VARIABLE.test(this.source)) return undefined;
    return this.run(text);
  }

  /** Fills in `$1`, `${1}` and `${name}` as Go does, for a text that matches. */
  expand(text: string, template: string): string {
    if (!template.includes('$')) return template;
    const group = this.groupReader(text);
    if (!group || RELOADER_VARIABLE.test(template)) return ANYTHING;
    return fillIn(template, group);
  }

  /** Whether the template gives no text for any match. Go reads `$1_total` as the group `1_total`, which is empty. */
  expandsToNothing(template: string): boolean {
    if (template && !template.startsWith('$')) return false;
    const { engine } = this.compiled();
    return !!engine && !fillIn(template, (name) => groupIndex(engine, name)?.toString());
  }

  private groupReader(text: string): GroupReader | undefined {
    if (this.source === '(.*)') return (name) => (name === '0' || name === '1' ? text : undefined);
    const { engine } = this.compiled();
    if (!engine) return undefined;
    const direct = captures(engine, text);
    if (direct) return direct;
    // A regex that spells out an IP address does not match the placeholder, so it gets a sample.
    const sampled = captures(engine, text.replaceAll(POD_IP, SAMPLE_IP));
    return sampled && ((name) => withoutSample(sampled(name), text));
  }
}

function run(engine: RE2JS | undefined, text: string): Maybe {
  if (!engine || engine.programSize() * text.length > REGEX_LIMITS.steps) return undefined;
  if (isKnown(text)) return engine.testExact(text);
  return matchesWithPlaceholders(engine.re2().prog as unknown as CompiledRegex, text);
}

/** Undefined if the text does not match. */
function captures(engine: RE2JS, text: string): GroupReader | undefined {
  const matcher = engine.matcher(text);
  if (!matcher.matches()) return undefined;
  return (name) => {
    const index = groupIndex(engine, name);
    return index === undefined ? undefined : (matcher.group(index) ?? '');
  };
}

function groupIndex(engine: RE2JS, name: string): number | undefined {
  const index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : own(engine.namedGroups(), name);
  return index !== undefined && index <= engine.groupCount() ? index : undefined;
}

/** Go takes a group that the regex lacks to be empty, but one such as `${HOST}` is a variable that a tool fills in. */
function fillIn(template: string, group: GroupReader): string {
  return template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (all, braced, bare) =>
    all === '$$' ? '$' : (group(braced ?? bare) ?? (variableIn(all) ? ANYTHING : '')),
  );
}

/** Puts the placeholder back for the sample address. A capture of only part of that address is unknown text. */
function withoutSample(captured: string | undefined, text: string): string | undefined {
  if (!captured) return captured;
  const isPiece = captured !== SAMPLE_IP && SAMPLE_IP.includes(captured) && !text.includes(captured);
  return isPiece ? ANYTHING : captured.replaceAll(SAMPLE_IP, POD_IP);
}

/** The result has neither field for a regex that is too large to evaluate, or that only Go accepts. */
function compile(source: string): { engine?: RE2JS; error?: string } {
  if (source.length > REGEX_LIMITS.length || expandedSize(source) > 10 * REGEX_LIMITS.instructions) return {};
  // RE2 is loaded on first use, because most synthesis runs have no regex.
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    const engine = RE2JS.compile(`^(?s:${source})$`);
    return engine.programSize() > REGEX_LIMITS.instructions ? {} : { engine };
  } catch (error) {
    // Go lets two groups share a name, and re2js does not.
    if (error instanceof RangeError || /duplicate/.test((error as Error).message)) return {};
    return { error: (error as Error).message.replace(/^error parsing regexp: |: `.*/gs, '') };
  }
}

/** An upper bound on the program's size. RE2 allows counted repeats to multiply a piece 1000 times at most. */
function expandedSize(source: string): number {
  let factor = 1;
  for (const [, min, max] of source.matchAll(/\{(\d+)(?:,(\d*))?\}/g)) factor *= Number(max || min) || 1;
  return source.length * Math.min(factor, 1000);
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}

/** One instruction of a compiled RE2 program. */
interface Instruction {
  readonly op: number;
  /** The position of the next instruction. */
  readonly out: number;
  /** The other branch of an alternation, or the conditions of an assertion such as `^`. */
  readonly arg: number;
  matchRune(rune: number): boolean;
}

/** The part of re2js's compiled form that we read. It is not public API, which is why that dependency is pinned. */
interface CompiledRegex {
  readonly start: number;
  readonly inst: readonly Instruction[];
}

/** The positions of the instructions that a string has led to, in order and joined by commas. */
type State = string;
/** The state before any character is read. */
const INITIAL: State = 'initial';

/** RE2's opcodes. Those from `firstRune` on read a character. */
const OP = { alt: 1, altMatch: 2, capture: 3, emptyWidth: 4, match: 6, nop: 7, firstRune: 8 };
/** RE2's bits for the conditions of an `emptyWidth` instruction. */
const AT = { start: 1 | 4, end: 2 | 8, wordBoundary: 16 | 32 };
const MAX_STEPS = 400_000;

/** Between `min` and `max` characters from an alphabet. */
type Repetition = readonly [alphabet: string, min: number, max: number];

const OCTET: Repetition = ['0123456789', 1, 3];
const DOT: Repetition = ['.', 1, 1];
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i), 0xe9);
/** What each placeholder can stand for. */
const PLACEHOLDER_TEXTS: Record<string, readonly Repetition[]> = {
  [POD_IP]: [OCTET, DOT, OCTET, DOT, OCTET, DOT, OCTET],
  // Kubernetes generates names without vowels or look-alike digits.
  [GENERATED]: [['bcdfghjklmnpqrstvwxz2456789', 5, 10]],
  [SOME_NAME]: [['abcdefghijklmnopqrstuvwxyz0123456789.-', 1, 253]],
  [METRIC_NAME]: [[PRINTABLE.replace(/[^\w:./-]/g, ''), 1, Number.POSITIVE_INFINITY]],
  [ANYTHING]: [[PRINTABLE, 0, Number.POSITIVE_INFINITY]],
};

/** True if the regex matches every string that the text can stand for, and false if it matches none. */
function matchesWithPlaceholders(regex: CompiledRegex, text: string): Maybe {
  if (regex.inst.some(({ op, arg }) => op === OP.emptyWidth && arg & AT.wordBoundary)) return undefined;
  const automaton = new Automaton(regex);
  for (const character of text) {
    for (const repetition of PLACEHOLDER_TEXTS[character] ?? [[character, 1, 1]]) {
      automaton.read(repetition);
      if (automaton.steps > MAX_STEPS) return undefined;
    }
  }
  return automaton.accepts();
}

/** Keeps every state that the regex can be in, over all the strings that it may have read. */
class Automaton {
  steps = 0;
  private states = new Set([INITIAL]);

  constructor(private readonly regex: CompiledRegex) {}

  read([alphabet, min, max]: Repetition): void {
    for (let i = 0; i < min; i++) this.states = this.advance(this.states, alphabet);
    // Each further character is optional, so earlier states stay, and only new ones can lead anywhere new.
    let fresh = [...this.states];
    for (let i = min; i < max && fresh.length; i++) {
      fresh = [...this.advance(fresh, alphabet)].filter((state) => !this.states.has(state));
      for (const state of fresh) this.states.add(state);
    }
  }

  /** Whether the strings read so far match, or undefined if only some do. */
  accepts(): Maybe {
    const isMatch = (state: State) => this.closure(state, true).some(({ op }) => op === OP.match);
    const answers = new Set([...this.states].map(isMatch));
    return answers.size === 1 ? answers.has(true) : undefined;
  }

  /** The states that one character of the alphabet can lead to. */
  private advance(states: Iterable<State>, alphabet: string): Set<State> {
    const next = new Set<State>();
    for (const state of states) {
      const reached = this.closure(state, false);
      const readers = reached.filter(({ op }) => op >= OP.firstRune);
      this.steps += reached.length + alphabet.length * (readers.length + 1);
      if (this.steps > MAX_STEPS) break;
      for (const character of alphabet) {
        const rune = character.codePointAt(0) as number;
        const outs = unique(readers.filter((i) => i.matchRune(rune)).map((i) => i.out));
        next.add(outs.sort((a, b) => a - b).join());
      }
    }
    return next;
  }

  /** The instructions reached from a state without reading a character. */
  private closure(state: State, isEnd: boolean): Instruction[] {
    const { start, inst } = this.regex;
    const conditionsMet = (state === INITIAL ? AT.start : 0) | (isEnd ? AT.end : 0);
    const reached = new Set(state === INITIAL ? [start] : state.match(/\d+/g)?.map(Number));
    for (const position of reached) {
      const { op, out, arg } = inst[position] as Instruction;
      const isAssertionMet = op === OP.emptyWidth && !(arg & ~conditionsMet);
      if (op === OP.alt || op === OP.altMatch) reached.add(out).add(arg);
      else if (op === OP.capture || op === OP.nop || isAssertionMet) reached.add(out);
    }
    return [...reached].map((position) => inst[position] as Instruction);
  }
}
