/**
 * A shortcut for the YAML that programs write: block maps and lists, one-line strings and literal blocks.
 *
 * Parsing is the largest part of a check, and this is several times faster than the full parser. It gives up on
 * anything else, sound or not, and test/cli/plain-yaml.test.ts holds it to the full parser's results.
 */
import { resolvePlain } from '../../util/yaml';

/** This also keeps out all that `\s` matches, but for the space and the line break. */
const UNUSUAL_CHARACTER = /[^\n -~\u00a1-\u167f\u2010-\u2027]/;
const KEY = /[\w./][^\s:#]*(?::[^\s:#]+)*:(?=\s)/y;
const PLAIN = /(?:[\w./$(+=~^\u00a1-\u2027]|-(?=\S))(?:[^\s:]|:(?=\S)| +(?=[^\s#]))*/y;
const QUOTED = /"[^"\\\n]*"|'[^'\n]*'/y;
const WORD = String.raw`(?:[\w./]+(?:-[\w./]+)*|"[^"\\\n,]*"|'[^'\n,]*')`;
const WORDS = new RegExp(String.raw`\[(?:${WORD}(?:, ?${WORD})*)?\]`, 'y');
const EMPTY_MAP = /\{\}/y;
const LITERAL = /\|-?\n +(?=\S)/y;
const LINE_END = /(?: +(?:#.*)?)?\n/y;
const MARKER = /---(?: +(?:#.*)?)?\n/y;
const [NEWLINE, SPACE, HASH, DASH] = [0x0a, 0x20, 0x23, 0x2d];
/** The indent at a `---`, and at the end of the text. */
const BOUNDARY = -1;
/** Well within the limit on nesting, which is the full parser's to enforce. */
const MAX_INDENT = 80;
/** A longer line could overflow the stack on which a regex backtracks. */
const MAX_LENGTH = 2 ** 20;
const GIVE_UP = Symbol('not plain');

/** The documents of a stream, or undefined where the full parser is needed. */
export function parsePlainYaml(text: string): unknown[] | undefined {
  if (text.length > MAX_LENGTH || !text.endsWith('\n') || UNUSUAL_CHARACTER.test(text)) return undefined;
  try {
    return new Cursor(text).documents();
  } catch (error) {
    if (error === GIVE_UP) return undefined;
    throw error;
  }
}

class Cursor {
  private at = 0;
  /** The column of the next key or dash. One that fits no open collection ends them all, and `documents` gives up. */
  private indent = BOUNDARY;

  constructor(private readonly text: string) {}

  documents(): unknown[] {
    const documents: unknown[] = [];
    this.nextLine();
    if (this.indent !== BOUNDARY) documents.push(this.collection());
    while (this.at < this.text.length) {
      if (this.indent !== BOUNDARY || !this.skip(MARKER)) throw GIVE_UP;
      this.nextLine();
      documents.push(this.indent === BOUNDARY ? null : this.collection());
    }
    return documents;
  }

  private collection(): unknown {
    if (this.indent > MAX_INDENT) throw GIVE_UP;
    return this.isAtDash() ? this.list() : this.map();
  }

  private list(): unknown[] {
    const { indent } = this;
    const items: unknown[] = [];
    while (this.indent === indent && this.isAtDash()) {
      this.at++;
      this.indent += 1 + this.skipSpaces();
      KEY.lastIndex = this.at;
      items.push(KEY.test(this.text) ? this.collection() : this.value(indent));
    }
    return items;
  }

  private map(): Record<string, unknown> {
    const { indent } = this;
    const map: Record<string, unknown> = {};
    while (this.indent === indent) {
      const start = this.at;
      if (!this.skip(KEY)) throw GIVE_UP;
      const key = String(resolvePlain(this.text.slice(start, this.at - 1)));
      if (key === '__proto__') throw GIVE_UP;
      if (this.endLine()) {
        map[key] = this.indent > indent || (this.indent === indent && this.isAtDash()) ? this.collection() : null;
      } else {
        this.skipSpaces();
        map[key] = this.value(indent);
      }
    }
    return map;
  }

  private value(parentIndent: number): unknown {
    const { text, at: start } = this;
    let value: unknown;
    if (this.skip(PLAIN)) value = resolvePlain(text.slice(start, this.at));
    else if (this.skip(QUOTED)) value = text.slice(start + 1, this.at - 1);
    else if (this.skip(EMPTY_MAP)) value = {};
    else if (this.skip(WORDS)) value = words(text.slice(start + 1, this.at - 1));
    else if (this.skip(LITERAL)) return this.literal(start, parentIndent);
    else throw GIVE_UP;
    if (!this.endLine()) throw GIVE_UP;
    return value;
  }

  private literal(header: number, parentIndent: number): string {
    const { text } = this;
    const margin = text.slice(text.indexOf('\n', header) + 1, this.at);
    if (margin.length <= parentIndent) throw GIVE_UP;
    this.at -= margin.length;
    const lines: string[] = [];
    while (text.startsWith(margin, this.at) || text.charCodeAt(this.at) === NEWLINE) {
      const end = text.indexOf('\n', this.at);
      lines.push(text.slice(this.at + margin.length, end));
      this.at = end + 1;
    }
    while (lines.at(-1) === '') lines.pop();
    // A line of fewer spaces than the margin would still be part of it.
    if (/^ +\n/.test(text.slice(this.at, this.at + margin.length))) throw GIVE_UP;
    this.nextLine();
    return lines.join('\n') + (text.charCodeAt(header + 1) === DASH ? '' : '\n');
  }

  /** Moves to the next line with content, if this one has no more. */
  private endLine(): boolean {
    if (this.text.charCodeAt(this.at) === NEWLINE) this.at++;
    else if (!this.skip(LINE_END)) return false;
    this.nextLine();
    return true;
  }

  private nextLine(): void {
    const { text } = this;
    while (this.at < text.length) {
      this.indent = this.skipSpaces();
      const code = text.charCodeAt(this.at);
      if (code === DASH && this.indent === 0 && text.startsWith('---', this.at)) break;
      if (code !== NEWLINE && code !== HASH) return;
      this.at = text.indexOf('\n', this.at) + 1;
    }
    this.indent = BOUNDARY;
  }

  private isAtDash(): boolean {
    return this.text.charCodeAt(this.at) === DASH && this.text.charCodeAt(this.at + 1) === SPACE;
  }

  private skipSpaces(): number {
    const start = this.at;
    while (this.text.charCodeAt(this.at) === SPACE) this.at++;
    return this.at - start;
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    const isFound = pattern.test(this.text);
    if (isFound) this.at = pattern.lastIndex;
    return isFound;
  }
}

function words(text: string): unknown[] {
  return text ? text.split(/, ?/).map((word) => (/^["']/.test(word) ? word.slice(1, -1) : resolvePlain(word))) : [];
}
