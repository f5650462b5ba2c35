import type { RE2JS } from 're2js';
import { FEW_RESULTS, memoized, own } from '../util/collections';
import type { Maybe } from '../util/maybe';
import { ANYTHING, isKnown, POD_IP } from '../util/placeholder';
import { type CompiledRegex, matchesEveryFilling } from './automaton';

/** Beyond these a regex is not evaluated, and whatever depends on it is unknown. */
export const REGEX_LIMITS = { length: 16_384, instructions: 20_000, steps: 20_000_000 };

const LITERAL = /^[\w\-/:]*$/;
const PIECE = String.raw`(?:[\w\-/:;,.]|\\[-./])[*+?]?|\|`;
/** A regex of only characters, repeats, alternatives and flat groups is valid, so RE2 need not be loaded to say so. */
const SIMPLE = new RegExp(String.raw`^\^?(?:${PIECE}|\((?:\?:)?(?:${PIECE})*\)[*+?]?)*\$?$`);
/** The sidecar that loads the configuration fills these in from its environment, as in `$(SHARD)`. */
const RELOADER_VARIABLE = /\$\([A-Z_]+\)/;
const SAMPLE_IP = '198.51.100.77';

/** Has neither field for a regex that is too large to evaluate. */
interface Compilation {
  readonly engine?: RE2JS;
  readonly error?: string;
}

/** A relabeling regex: RE2, anchored at both ends. */
export class Regex {
  static readonly of = memoized((source: string) => new Regex(source));

  private compiled?: Compilation;
  private readonly isLiteral: boolean;
  private memoizedRun?: (text: string) => Maybe;

  private constructor(readonly source: string) {
    this.isLiteral = LITERAL.test(source);
  }

  /** Why RE2 refuses it, if so. */
  get error(): string | undefined {
    const isSimple = this.isLiteral || (this.source.length <= REGEX_LIMITS.length && SIMPLE.test(this.source));
    return isSimple ? undefined : this.compile().error;
  }

  /** Whether it matches, whatever the placeholders in the text stand for. */
  test(text: string): Maybe {
    if (this.source === '(.*)' || this.source === '.*') return true;
    if (this.isLiteral && isKnown(text)) return text === this.source;
    if ((this.isLiteral && text === ANYTHING) || RELOADER_VARIABLE.test(this.source)) return undefined;
    this.memoizedRun ??= memoized((subject: string) => this.run(subject), FEW_RESULTS);
    return this.memoizedRun(text);
  }

  private run(text: string): Maybe {
    const { engine } = this.compile();
    if (!engine || engine.programSize() * text.length > REGEX_LIMITS.steps) return undefined;
    return isKnown(text)
      ? engine.testExact(text)
      : matchesEveryFilling(engine.re2().prog as unknown as CompiledRegex, text);
  }

  /** Fills in `$1`, `${1}` and `${name}` as Go does, for a text that matches. */
  expand(text: string, template: string): string {
    if (!template.includes('$')) return template;
    const group = this.groupReader(text);
    if (!group || RELOADER_VARIABLE.test(template)) return ANYTHING;
    return template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (all, braced, bare) =>
      all === '$$' ? '$' : group(braced ?? bare),
    );
  }

  /** Gives what each group captures from the text, by the group's number or name. */
  private groupReader(text: string): ((name: string) => string) | undefined {
    if (this.source === '(.*)') return (name) => (name === '0' || name === '1' ? text : '');
    const { engine } = this.compile();
    if (!engine) return undefined;
    const direct = captures(engine, text);
    if (direct) return direct;
    // A regex that spells out an IP address does not match the placeholder, so it gets a sample.
    const sampled = captures(engine, text.replaceAll(POD_IP, SAMPLE_IP));
    return sampled && ((name) => withoutSample(sampled(name), text));
  }

  private compile() {
    this.compiled ??= compile(this.source);
    return this.compiled;
  }
}

/** Undefined if the text does not match. As in Go, a group that does not exist captures the empty string. */
function captures(engine: RE2JS, text: string): ((name: string) => string) | undefined {
  const matcher = engine.matcher(text);
  if (!matcher.matches()) return undefined;
  const named = engine.namedGroups();
  return (name) => {
    const index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : own(named, name);
    return index === undefined || index > engine.groupCount() ? '' : (matcher.group(index) ?? '');
  };
}

/** Puts the placeholder back for the sample address. A mere piece of that address could be anything in a real pod. */
function withoutSample(captured: string, text: string): string {
  const isPiece = captured !== SAMPLE_IP && SAMPLE_IP.includes(captured) && !text.includes(captured);
  return isPiece ? ANYTHING : captured.replaceAll(SAMPLE_IP, POD_IP);
}

function compile(source: string): Compilation {
  if (source.length > REGEX_LIMITS.length || expandedSize(source) > 10 * REGEX_LIMITS.instructions) return {};
  // It is loaded on first use, because most synthesis runs have no regex.
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    const engine = RE2JS.compile(`^(?s:${source})$`);
    return engine.programSize() > REGEX_LIMITS.instructions ? {} : { engine };
  } catch (error) {
    return error instanceof RangeError
      ? {}
      : { error: (error as Error).message.replace(/^error parsing regexp: |: `.*/gs, '') };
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
