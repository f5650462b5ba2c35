import { randomUUID } from 'node:crypto';
import type { DumpOptions, ScalarTagDefinition, Schema } from 'js-yaml';
import { yamlLibrary } from '../library';
import { parseWith } from '../parse';
import { kustomizeSchema, withKubectlMerges } from '../schemas';

export function toYaml(value: unknown, seqNoIndent = false): string {
  return spelledOut(dump(value, { seqNoIndent }));
}

function dump(value: unknown, options: DumpOptions): string {
  return yamlLibrary().dump(value, { schema: writingSchema(), lineWidth: -1, noRefs: true, ...options });
}

/** Writes new values in the manner of the text that they go into. */
export class Typesetter {
  readonly isJson: boolean;
  private readonly hasFlushLists: boolean;

  constructor(text: string) {
    this.isJson = /^(?:---)?[\s[]*\{\s*"/.test(text);
    this.hasFlushLists = /^( *)[\w-]+:\n\1- /m.test(text);
  }

  /** On one line, and valid inside brackets too. */
  inline(value: unknown): string {
    const list = this.isJson ? '\n' : dump([value], { flowLevel: 0 }).trim();
    // Inside brackets, Go's parser reads a colon in an unquoted word as the end of a key.
    return spelledOut(/\n|:\S/.test(list) ? JSON.stringify(value) : list.slice(1, -1));
  }

  /** A value that stands alone after a key or a dash. */
  alone(value: unknown): string {
    const text = typeof value === 'string' && !this.isJson ? toYaml(value).trimEnd() : '\n';
    return text.includes('\n') ? this.inline(value) : text;
  }

  /** Lines of their own, each after a line break. */
  lines(value: unknown, indent: string): string {
    return `\n${toYaml(value, this.hasFlushLists).trimEnd()}`.replaceAll('\n', `\n${indent}`);
  }
}

/**
 * Keeps the spelling of values that are read and written again, such as a big integer or one with a tag.
 *
 * Each is read as a stand-in, which is a plain word that encodes its text. It passes unchanged through all that handles
 * strings, and is spelt out last.
 */
/** It is random, so that no input holds it. */
const PREFIX = `verbatim${randomUUID().replaceAll('-', '')}x`;
const STAND_INS = new RegExp(`("?)${PREFIX}([\\da-f]*)\\1(:?)`, 'g');
const JSON_STRINGS_AND_NUMBERS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const STANDARD_TAG = 'tag:yaml.org,2002:';

let reading: Schema | undefined;
let writing: Schema | undefined;

/** The documents of a text, with a stand-in for each value that would be written in another way than it is. */
export function parseVerbatim(text: string): unknown[] {
  if (!isJson(text)) {
    reading ??= readingSchema();
    return parseWith(reading, text);
  }
  const keeping = (token: string) =>
    token.startsWith('"') || String(Number(token)) === token ? token : `"${standIn(token)}"`;
  return [JSON.parse(text.replace(JSON_STRINGS_AND_NUMBERS, keeping))];
}

export function spelledOut(text: string): string {
  return text.replace(STAND_INS, (_, quote: string, hex: string, colon: string) => {
    // A key that loses its quotes needs a space after its colon.
    return Buffer.from(hex, 'hex').toString() + (quote && colon ? ': ' : colon);
  });
}

/** It puts quotes around each string that Go would read as something else, or that holds a variable. */
export function writingSchema(): Schema {
  const { DUMP_SCHEMA, NOT_RESOLVED, defineScalarTag } = yamlLibrary();
  const resolve = (source: string) =>
    hasVariable(source) || kustomizeSchema().resolveImplicitScalarTag(source).value !== source ? null : NOT_RESOLVED;
  writing ??= DUMP_SCHEMA.withTags(defineScalarTag('!quoted', { implicit: true, resolve, identify: () => false }));
  return writing;
}

function standIn(text: string): string {
  return PREFIX + Buffer.from(text).toString('hex');
}

/** Its quotes decide whether the value becomes a string or a number once the variable is filled in. */
function hasVariable(source: string): boolean {
  return /\$\{|\{\{/.test(source) && !source.includes('\n');
}

function readingSchema(): Schema {
  const { NOT_RESOLVED, defineMappingTag, defineScalarTag, defineSequenceTag, mapTag, seqTag } = yamlLibrary();
  const tagged = (tag: string, value: unknown) => standIn(`${spellTag(tag)} ${spelledOut(JSON.stringify(value))}`);
  const keepingSpelling = (tag: ScalarTagDefinition) =>
    defineScalarTag(tag.tagName, {
      ...tag,
      resolve(source, isExplicit, name) {
        if (isExplicit) return tagged(name, source);
        const value = tag.resolve(source, isExplicit, name);
        return value === NOT_RESOLVED || String(value) === source ? value : standIn(source);
      },
    });
  const scalars = kustomizeSchema().tags.filter((tag) => tag.nodeKind === 'scalar');
  const tags = new WeakMap<object, string>();
  const anyTag = <T extends object>(empty: () => T) => ({
    matchByTagPrefix: true,
    identify: () => false,
    create(tag: string) {
      const collection = empty();
      tags.set(collection, tag);
      return collection;
    },
    finalize: (collection: T) => tagged(tags.get(collection) as string, collection),
  });
  return withKubectlMerges(
    kustomizeSchema().withTags(
      scalars.filter(({ tagName }) => !/:(?:str|null|merge)$/.test(tagName)).map(keepingSpelling),
      defineScalarTag('!variable', {
        implicit: true,
        resolve: (source) => (hasVariable(source) ? standIn(source) : NOT_RESOLVED),
        identify: () => false,
      }),
      defineSequenceTag('', { ...seqTag, ...anyTag<unknown[]>(() => []) }),
      defineMappingTag('', {
        ...mapTag,
        keys: () => [],
        get: () => null,
        ...anyTag<Record<string, unknown>>(() => ({})),
      }),
    ),
  );
}

function spellTag(name: string): string {
  if (name.startsWith(STANDARD_TAG)) return `!!${name.slice(STANDARD_TAG.length)}`;
  return name.startsWith('!') ? name : `!<${name}>`;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
