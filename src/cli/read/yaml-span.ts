import { parseYaml, type YamlOptions } from '../../util/yaml';
import type { AliasTally } from '../../util/yaml-aliases';
import { withKustomizeReadings } from './merge-keys';
import type { Span } from './span';
import { explainYamlError } from './yaml-errors';

/** The documents of a span, or a refusal that says where and why it is broken. */
export function parseYamlSpan(span: Span, tally: AliasTally): unknown[] {
  const text = span.textToParse();
  try {
    return withKustomizeReadings(parseYaml(text, { tally }), text);
  } catch (error) {
    throw explainYamlError(span, error);
  }
}

/** Undefined if the text is broken. This is for text that is only a guess at how the input can be cut or joined. */
export function tryParseYaml(text: string, options: YamlOptions): unknown[] | undefined {
  try {
    return withKustomizeReadings(parseYaml(text, options), text);
  } catch {
    return undefined;
  }
}
