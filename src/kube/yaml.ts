/** YAML as kubectl and Go programs read it, which no stock schema does. */
import type { Event, Schema } from 'js-yaml';

export const YAML_LIMITS = { depth: 200, aliasedNodes: 1_000_000 };

/** Loaded on first use: most synthesis runs read no YAML. */
export function yamlLibrary() {
  library ??= require('js-yaml') as typeof import('js-yaml');
  return library;
}

let library: typeof import('js-yaml') | undefined;
let schema: Schema | undefined;

/** Parses a stream of documents. Throws js-yaml's exception, which has a position. */
export function parseYaml(source: string): unknown[] {
  const yaml = yamlLibrary();
  schema ??= kubectlSchema();
  const events = yaml.parseEvents(source, { maxDepth: YAML_LIMITS.depth });
  if (source.includes('*')) limitAliases(events, source);
  // `json` lets the last of two equal keys win. Merged keys count as aliased nodes, so they need no limit of their own.
  return yaml.constructFromEvents(events, { source, schema, json: true, maxTotalMergeKeys: -1 });
}

function resolveNumber(source: string): number | undefined {
  const [, sign, digits = ''] = /^([-+]?)(.*)$/s.exec(source.replaceAll('_', '')) ?? [];
  let value: number | undefined;
  if (/^0[0-7]+$/.test(digits)) value = Number.parseInt(digits, 8);
  else if (/^(?:0x[\da-f]+|0o[0-7]+|0b[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?)$/i.test(digits))
    value = Number(digits);
  if (value === undefined || !Number.isFinite(value)) return undefined;
  return sign === '-' ? -value : value;
}

function kubectlSchema(): Schema {
  const yaml = yamlLibrary();
  const { NOT_RESOLVED } = yaml;
  const spellings = (words: string[], value: boolean) =>
    words.flatMap((w) => [w, w.toUpperCase(), w.replace(/./, (c) => c.toUpperCase())].map((s) => [s, value] as const));
  const booleans = new Map([
    ...spellings(['y', 'yes', 'on', 'true'], true),
    ...spellings(['n', 'no', 'off', 'false'], false),
  ]);
  const tag = (name: string, firstCharacters: string, resolve: (source: string) => unknown) =>
    yaml.defineScalarTag(`tag:yaml.org,2002:${name}`, {
      implicit: firstCharacters !== '',
      implicitFirstChars: [...firstCharacters],
      resolve: (source) => resolve(source) ?? NOT_RESOLVED,
      identify: () => false,
    });
  // Documents that are not ours may carry tags of their own, such as CloudFormation's `!Ref`.
  const anyTag = { matchByTagPrefix: true, identify: () => false };
  return yaml.FAILSAFE_SCHEMA.withTags(
    yaml.nullCoreTag,
    yaml.mergeTag,
    tag('bool', 'yYnNoOtTfF', (source) => booleans.get(source)),
    tag('int', '0123456789+-.', resolveNumber),
    tag('float', '', resolveNumber),
    tag('timestamp', '', (source) => source),
    tag('binary', '', (source) => Buffer.from(source, 'base64').toString()),
    yaml.defineScalarTag('!', { ...anyTag, resolve: (source) => source }),
    yaml.defineSequenceTag('!', { ...yaml.seqTag, ...anyTag, finalize: undefined }),
    yaml.defineMappingTag('!', { ...yaml.mapTag, ...anyTag, finalize: undefined }),
  );
}

/** Refuses aliases that loop, or that stand for too many nodes, before anything is built from them. */
function limitAliases(events: readonly Event[], source: string): void {
  const { EVENT_ID, YAMLException } = yamlLibrary();
  const sizes = new Map<string, number>();
  const open: { anchor?: string; start: number }[] = [];
  let nodes = 0;
  let aliased = 0;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) {
      open.push({ start: nodes });
    } else if (event.type === EVENT_ID.POP) {
      const { anchor, start = 0 } = open.pop() ?? {};
      if (anchor) sizes.set(anchor, nodes - start);
    } else {
      const anchor = event.anchorStart >= 0 ? source.slice(event.anchorStart, event.anchorEnd) : undefined;
      if (event.type === EVENT_ID.ALIAS) {
        const size = sizes.get(anchor ?? '') ?? 1;
        nodes += size;
        aliased += size;
        if (aliased > YAML_LIMITS.aliasedNodes) {
          YAMLException.throwAt(
            source,
            event.anchorStart,
            `aliases loop, or expand past the limit of ${YAML_LIMITS.aliasedNodes} nodes`,
          );
        }
        continue;
      }
      if (anchor) sizes.set(anchor, event.type === EVENT_ID.SCALAR ? 1 : Number.POSITIVE_INFINITY);
      if (event.type !== EVENT_ID.SCALAR) open.push({ anchor, start: nodes });
      nodes++;
    }
  }
}
