/** Parses YAML as kubectl and other Go programs do. */
import type { Schema } from 'js-yaml';
import { type AliasTally, countAliasedNodes } from './yaml-aliases';
import { yamlEvents } from './yaml-events';
import { yamlLibrary } from './yaml-library';
import { kubectlSchema, kustomizeSchema, strictSchema } from './yaml-schemas';

export interface YamlOptions {
  /**
   * What earlier parses have used of the limit on aliases. A parse that succeeds adds to it.
   *
   * @default - this parse has the whole limit to itself
   */
  readonly tally?: AliasTally;
  /**
   * Whether to add the spaces that js-yaml needs and Go's parser does not. Each one costs another parse of the text.
   *
   * @default true
   */
  readonly addMissingSpaces?: boolean;
}

/** Parses a stream of documents. Throws js-yaml's exception, which has a position. */
export function parseYaml(text: string, options: YamlOptions = {}): unknown[] {
  // The schemas differ only in merge keys, and kubectl's is the slower one.
  return parseWith(mayHaveMergeKey(text) ? kubectlSchema() : kustomizeSchema(), text, options);
}

/** Like `parseYaml`, but a merge key never overwrites a map's own keys, as in the YAML specification. */
export function parseYamlAsKustomize(text: string): unknown[] {
  return parseWith(kustomizeSchema(), text);
}

/** Throws, as Kustomize does, for a key that is repeated or is a number. */
export function parseYamlStrictly(text: string): unknown[] {
  const { events, source } = yamlEvents(text);
  return yamlLibrary().constructFromEvents(events, { source, schema: strictSchema(), maxTotalMergeKeys: -1 });
}

export function mayHaveMergeKey(text: string): boolean {
  return text.includes('<<') && /<<\s*:/.test(text);
}

export function parseWith(schema: Schema, text: string, options: YamlOptions = {}): unknown[] {
  const { tally = { aliasedNodes: 0 }, addMissingSpaces } = options;
  const { events, source } = yamlEvents(text, addMissingSpaces);
  const aliasedNodes = countAliasedNodes(events, source, tally);
  // `json` lets the last of two equal keys win. Merged keys count as aliased nodes, so they need no limit of their own.
  const documents = yamlLibrary().constructFromEvents(events, { source, schema, json: true, maxTotalMergeKeys: -1 });
  tally.aliasedNodes = aliasedNodes;
  return documents;
}
