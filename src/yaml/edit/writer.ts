/**
 * Writes values as YAML, and keeps the spelling of those that were read, such as a big integer or one with a tag.
 *
 * `parseVerbatim` reads such a value as a stand-in, which is a plain word that encodes its text. The stand-in passes
 * unchanged through all code that handles strings, and is spelt out last.
 */
import { randomUUID } from 'node:crypto';
import type { DumpOptions, ScalarTagDefinition } from 'js-yaml';
import { lazy } from '../../util/collections';
import { variableIn } from '../../util/placeholder';
import { parseYaml } from '../parse';
import { kustomizeSchema, withKubectlMerges, yamlLibrary } from '../schemas';
import { tryParseJson } from '../span';

/** The prefix of a stand-in is random, so that no input holds it. */
const PREFIX = `verbatim${randomUUID().replaceAll('-', '')}x`;
const STAND_INS = new RegExp(`("?)${PREFIX}([\\da-f]*)\\1(:?)`, 'g');
const JSON_STRINGS_AND_NUMBERS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const STANDARD_TAG = 'tag:yaml.org,2002:';

export function toYaml(value: unknown, options?: DumpOptions): string {
  return spelledOut(dump(value, options));
}

/** Writes new values in the style of the text that they go into. */
export class ValueWriter {
  readonly isJson: boolean;
  private readonly hasUnindentedLists: boolean;

  constructor(readonly text: string) {
    this.isJson = /^(?:---)?[\s[]*\{\s*"/.test(text);
    this.hasUnindentedLists = /^( *)[\w-]+:\n\1- /m.test(text);
  }

  /** Writes a value on one line, in a form that is valid inside brackets too. */
  inline(value: unknown): string {
    const list = this.isJson ? '\n' : dump([value], { flowLevel: 0 }).trim();
    // Inside brackets, Go's parser reads a colon in an unquoted word as the end of a key.
    return spelledOut(/\n|:\S/.test(list) ? JSON.stringify(value) : list.slice(1, -1));
  }

  /** Writes a value that stands alone after a key or a dash. */
  alone(value: unknown): string {
    const text = typeof value === 'string' && !this.isJson ? toYaml(value).trimEnd() : '\n';
    return text.includes('\n') ? this.inline(value) : text;
  }

  /** Writes a value on lines of its own, each after a line break. */
  lines(value: unknown, indent: string): string {
    return `\n${toYaml(value, { seqNoIndent: this.hasUnindentedLists }).trimEnd()}`.replaceAll('\n', `\n${indent}`);
  }
}

function dump(value: unknown, options?: DumpOptions): string {
  return yamlLibrary().dump(value, { schema: writingSchema(), lineWidth: -1, noRefs: true, ...options });
}

/** Puts quotes around each string that Go would read as something else, or that holds a variable. */
const writingSchema = lazy(() => {
  const { DUMP_SCHEMA, NOT_RESOLVED, defineScalarTag } = yamlLibrary();
  const resolve = (source: string) =>
    quotesMatter(source) || kustomizeSchema().resolveImplicitScalarTag(source).value !== source ? null : NOT_RESOLVED;
  return DUMP_SCHEMA.withTags(defineScalarTag('!quoted', { implicit: true, resolve, identify: () => false }));
});

/** Quotes decide whether a value of one line becomes a string or a number once its variable is filled in. */
function quotesMatter(source: string): boolean {
  return !source.includes('\n') && !!variableIn(source);
}

/** The documents of a text, with a stand-in for each value whose spelling would change if it were written again. */
export function parseVerbatim(text: string): unknown[] {
  if (!tryParseJson(text)) return parseYaml(text, { schema: verbatimSchema() });
  const keeping = (token: string) =>
    token.startsWith('"') || String(Number(token)) === token ? token : `"${standIn(token)}"`;
  return [JSON.parse(text.replace(JSON_STRINGS_AND_NUMBERS, keeping))];
}

function standIn(text: string): string {
  return PREFIX + Buffer.from(text).toString('hex');
}

function spelledOut(text: string): string {
  return text.replace(STAND_INS, (_, quote: string, hex: string, colon: string) => {
    // A key that loses its quotes needs a space after its colon.
    return Buffer.from(hex, 'hex').toString() + (quote && colon ? ': ' : colon);
  });
}

const verbatimSchema = lazy(() => {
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
        resolve: (source) => (quotesMatter(source) ? standIn(source) : NOT_RESOLVED),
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
});

function spellTag(name: string): string {
  if (name.startsWith(STANDARD_TAG)) return `!!${name.slice(STANDARD_TAG.length)}`;
  return name.startsWith('!') ? name : `!<${name}>`;
}
