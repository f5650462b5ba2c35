import type { RE2JS } from 're2js';
import { IN_HAND, memoized } from '../util/collections';
import type { Maybe } from '../util/maybe';
import { ANYTHING, isKnown, POD_IP } from '../util/placeholder';
import { matchesEveryFilling, type Program } from './automaton';

/** Beyond these a regex is not evaluated, and whatever depends on it is unknown. */
export const REGEX_LIMITS = { length: 16_384, instructions: 20_000, steps: 20_000_000 };

const LITERAL = /^[\w\-/:]*$/;
const PIECE = String.raw`(?:[\w\-/:;,.]|\\[-./])[*+?]?|\|`;
/** Characters, repeats, alternatives and flat groups: sure to be valid, so RE2 need not be loaded to say so. */
const SIMPLE = new RegExp(String.raw`^\^?(?:${PIECE}|\((?:\?:)?(?:${PIECE})*\)[*+?]?)*\$?$`);
/** The sidecar that loads the configuration fills these in from its environment, as in `$(SHARD)`. */
const RELOADER_VARIABLE = /\$\([A-Z_]+\)/;
const SAMPLE_IP = '198.51.100.77';

/** A relabeling regex: RE2, anchored at both ends. */
export class Regex {
  static readonly of = memoized((source: string) => new Regex(source));

  private compiled?: { engine?: RE2JS; error?: string };
  private readonly isLiteral: boolean;
  private answers?: (text: string) => Maybe;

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
    this.answers ??= memoized((subject: string) => this.run(subject), IN_HAND);
    return this.answers(text);
  }

  private run(text: string): Maybe {
    const { engine } = this.compile();
    if (!engine || engine.programSize() * text.length > REGEX_LIMITS.steps) return undefined;
    return isKnown(text) ? engine.testExact(text) : matchesEveryFilling(engine.re2().prog as unknown as Program, text);
  }

  /** Fills in `$1`, `${1}` and `${name}` as Go does, for a text that matches. */
  expand(text: string, template: string): string {
    if (!template.includes('$')) return template;
    const group = this.groups(text);
    if (!group || RELOADER_VARIABLE.test(template)) return ANYTHING;
    return template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (all, braced, bare) =>
      all === '$$' ? '$' : group(braced ?? bare),
    );
  }

  private groups(text: string): ((name: string) => string) | undefined {
    if (this.source === '(.*)') return (name) => (name === '0' || name === '1' ? text : '');
    const { engine } = this.compile();
    // A regex that spells out an IP address does not match the placeholder, so it gets a sample.
    for (const subject of [text, text.replaceAll(POD_IP, SAMPLE_IP)]) {
      const matcher = engine?.matcher(subject);
      if (!engine || !matcher?.matches()) continue;
      const named = engine.namedGroups();
      return (name) => {
        const index = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : Object.hasOwn(named, name) ? named[name] : undefined;
        const value = index === undefined || index > engine.groupCount() ? '' : (matcher.group(index) ?? '');
        if (subject === text) return value;
        return value && value !== SAMPLE_IP && SAMPLE_IP.includes(value) && !text.includes(value)
          ? ANYTHING
          : value.replaceAll(SAMPLE_IP, POD_IP);
      };
    }
    return undefined;
  }

  private compile() {
    this.compiled ??= compile(this.source);
    return this.compiled;
  }
}

function compile(source: string): { engine?: RE2JS; error?: string } {
  if (source.length > REGEX_LIMITS.length || expandedSize(source) > 10 * REGEX_LIMITS.instructions) return {};
  // Loaded on first use: most synthesis runs have no regex.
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
