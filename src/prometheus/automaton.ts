/** Runs a compiled RE2 program on every string that a text with placeholders can stand for, all at once. */
import type { Maybe } from '../util/maybe';
import { ANYTHING, GENERATED, METRIC_NAME, POD_IP, SOME_NAME } from '../util/placeholder';

/** The part of re2js's compiled form that we read. It is the reason that dependency is pinned. */
export interface Program {
  readonly start: number;
  readonly inst: readonly { op: number; out: number; arg: number; matchRune(rune: number): boolean }[];
}

const OP = { alt: 1, altMatch: 2, capture: 3, emptyWidth: 4, match: 6, nop: 7, firstRune: 8 };
const AT = { start: 1 | 4, end: 2 | 8, wordBoundary: 16 | 32 };
const MAX_STEPS = 400_000;

/** Between `min` and `max` characters from an alphabet. */
type Run = readonly [alphabet: string, min: number, max: number];

const OCTET: Run = ['0123456789', 1, 3];
const DOT: Run = ['.', 1, 1];
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i), 0xe9);
const FILLINGS: Record<string, readonly Run[]> = {
  [POD_IP]: [OCTET, DOT, OCTET, DOT, OCTET, DOT, OCTET],
  // Kubernetes generates names without vowels or look-alike digits.
  [GENERATED]: [['bcdfghjklmnpqrstvwxz2456789', 5, 10]],
  [SOME_NAME]: [['abcdefghijklmnopqrstuvwxyz0123456789.-', 1, 253]],
  [METRIC_NAME]: [[PRINTABLE.replace(/[^\w:./-]/g, ''), 1, Number.POSITIVE_INFINITY]],
  [ANYTHING]: [[PRINTABLE, 0, Number.POSITIVE_INFINITY]],
};

/** True if all of those strings match, false if none does. */
export function matchesEveryFilling({ start, inst }: Program, text: string): Maybe {
  if (inst.some(({ op, arg }) => op === OP.emptyWidth && arg & AT.wordBoundary)) return undefined;
  let steps = 0;

  /** The instructions reached from a state without reading a character. */
  function closure(state: readonly number[], isEnd: boolean) {
    const holds = (state === initial ? AT.start : 0) | (isEnd ? AT.end : 0);
    const reached = new Set(state);
    for (const pc of reached) {
      const { op, out, arg } = inst[pc] as Program['inst'][number];
      if (op === OP.alt || op === OP.altMatch) reached.add(out).add(arg);
      else if (op === OP.capture || op === OP.nop || (op === OP.emptyWidth && !(arg & ~holds))) reached.add(out);
    }
    return [...reached].map((pc) => inst[pc] as Program['inst'][number]);
  }

  function advance(states: Iterable<readonly number[]>, alphabet: string) {
    const next = new Map<string, readonly number[]>();
    for (const state of states) {
      const reached = closure(state, false);
      const readers = reached.filter(({ op }) => op >= OP.firstRune);
      steps += reached.length + alphabet.length * (readers.length + 1);
      if (steps > MAX_STEPS) break;
      for (const character of alphabet) {
        const rune = character.codePointAt(0) as number;
        const outs = [...new Set(readers.filter((i) => i.matchRune(rune)).map((i) => i.out))].sort((a, b) => a - b);
        next.set(outs.join(), outs);
      }
    }
    return next;
  }

  const initial = [start];
  let states = new Map<string, readonly number[]>([['initial', initial]]);
  for (const character of text) {
    for (const [alphabet, min, max] of FILLINGS[character] ?? [[character, 1, 1]]) {
      for (let i = 0; i < min; i++) states = advance(states.values(), alphabet);
      let fresh = [...states];
      for (let i = min; i < max && fresh.length; i++) {
        fresh = [
          ...advance(
            fresh.map(([, state]) => state),
            alphabet,
          ),
        ].filter(([key]) => !states.has(key));
        for (const [key, state] of fresh) states.set(key, state);
      }
      if (steps > MAX_STEPS) return undefined;
    }
  }
  const answers = new Set([...states.values()].map((state) => closure(state, true).some(({ op }) => op === OP.match)));
  return answers.size === 1 ? answers.has(true) : undefined;
}
