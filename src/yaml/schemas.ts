/** How kubectl and Kustomize turn YAML into values, which none of js-yaml's own schemas matches. */
import type { Schema } from 'js-yaml';
import { lazy } from '../util/collections';

/** js-yaml is loaded on first use, since most synthesis runs read no YAML. */
export const yamlLibrary = lazy(() => require('js-yaml') as typeof import('js-yaml'));

/** For Kustomize a merge key never overwrites a map's own keys, as in the YAML specification. */
export const kustomizeSchema = lazy(goSchema);

export const kubectlSchema = lazy(() => withKubectlMerges(kustomizeSchema()));

/** Refuses a key that is a number, as Kustomize does when it builds. */
export const stringKeySchema = lazy(() => {
  const { defineMappingTag, mapTag } = yamlLibrary();
  return kustomizeSchema().withTags(
    defineMappingTag(mapTag.tagName, {
      ...mapTag,
      finalize: undefined,
      addPair: (map, key, value) => (typeof key === 'number' ? 'a key is a number' : mapTag.addPair(map, key, value)),
    }),
  );
});

const spellings = (...words: string[]) =>
  words.flatMap((word) => [word, word.toUpperCase(), word.replace(/./, (c) => c.toUpperCase())]);
const BOOLEANS = new Map([
  ...spellings('y', 'yes', 'on', 'true').map((word) => [word, true] as const),
  ...spellings('n', 'no', 'off', 'false').map((word) => [word, false] as const),
]);

function resolveNumber(source: string): number | undefined {
  if (!/^[-+]?[\d._]/.test(source)) return undefined;
  const [, sign, digits = ''] = /^([-+]?)(.*)$/s.exec(source.replaceAll('_', '')) ?? [];
  let value: number | undefined;
  if (/^0[0-7]+$/.test(digits)) value = Number.parseInt(digits, 8);
  else if (/^(?:0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?)$/i.test(digits))
    value = Number(digits);
  if (value === undefined || !Number.isFinite(value)) return undefined;
  return sign === '-' ? -value : value;
}

/** Scalars are resolved as by go-yaml v2, which follows neither YAML 1.1 nor 1.2 in full. */
function goSchema(): Schema {
  const yaml = yamlLibrary();
  const { NOT_RESOLVED } = yaml;
  const tag = (name: string, firstCharacters: string, resolve: (source: string) => unknown) =>
    yaml.defineScalarTag(`tag:yaml.org,2002:${name}`, {
      implicit: firstCharacters !== '',
      implicitFirstChars: [...firstCharacters],
      resolve: (source) => resolve(source) ?? NOT_RESOLVED,
      identify: () => false,
    });
  // Documents that are not Kubernetes objects may carry tags of their own, such as CloudFormation's `!Ref`.
  const anyTag = { matchByTagPrefix: true, identify: () => false };
  return yaml.FAILSAFE_SCHEMA.withTags(
    yaml.nullCoreTag,
    yaml.mergeTag,
    tag('bool', 'yYnNoOtTfF', (source) => BOOLEANS.get(source)),
    tag('int', '0123456789+-.', resolveNumber),
    tag('float', '', resolveNumber),
    tag('timestamp', '', (source) => source),
    tag('binary', '', (source) => Buffer.from(source, 'base64').toString()),
    yaml.defineScalarTag('', { ...anyTag, resolve: (source) => source }),
    yaml.defineSequenceTag('', { ...yaml.seqTag, ...anyTag, finalize: undefined }),
    yaml.defineMappingTag('', { ...yaml.mapTag, ...anyTag, finalize: undefined }),
  );
}

/**
 * For kubectl, whose parser is go-yaml v2, `<<` overwrites the keys above it. Within a list of maps the first wins.
 *
 * js-yaml merges only the keys that `has` says a map lacks, so `has` here sees only those set since the latest `<<`.
 */
export function withKubectlMerges(schema: Schema): Schema {
  const { defineMappingTag, defineScalarTag, mapTag, mergeTag } = yamlLibrary();
  let recentKeys = new WeakMap<object, Set<string>>();
  return schema.withTags(
    defineScalarTag(mergeTag.tagName, {
      ...mergeTag,
      resolve(...args) {
        recentKeys = new WeakMap();
        return mergeTag.resolve(...args);
      },
    }),
    defineMappingTag(mapTag.tagName, {
      ...mapTag,
      finalize: undefined,
      has: (map, key) => !!recentKeys.get(map)?.has(String(key)),
      addPair(map, key, value) {
        const error = mapTag.addPair(map, key, value);
        if (!error) recentKeys.set(map, (recentKeys.get(map) ?? new Set<string>()).add(String(key)));
        return error;
      },
    }),
  );
}
