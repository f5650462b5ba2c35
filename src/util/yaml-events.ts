/** Turns YAML text into js-yaml's events, and accepts the loose spacing that Go's parser accepts. */
import type { Event } from 'js-yaml';
import { yamlLibrary } from './yaml-library';

export const MAX_DEPTH = 200;

/** How many characters may be parsed again, in all, after spaces were added. */
const MAX_REPARSED_LENGTH = 8_000_000;
const ADDED_INDENT = 32;

export interface YamlEvents {
  readonly events: Event[];
  /** The text that the events point into. It may have more spaces than the one given, but has the same lines. */
  readonly source: string;
}

export function yamlEvents(text: string, addMissingSpaces = true): YamlEvents {
  let source = text;
  let firstError: unknown;
  for (let reparsed = 0; reparsed <= MAX_REPARSED_LENGTH; reparsed += source.length) {
    try {
      return { events: yamlLibrary().parseEvents(source, { maxDepth: MAX_DEPTH }), source };
    } catch (error) {
      const spaced = addMissingSpaces && withMissingSpace(source, error);
      // Where a bracket or quote is never closed, the first error is the one nearest to it.
      if (!spaced) throw firstError && isAboutUnclosedText(error) ? firstError : error;
      firstError ??= error;
      source = spaced;
    }
  }
  throw firstError;
}

/** js-yaml needs an indent inside brackets or quotes, and a space before a comment. Undefined for any other error. */
function withMissingSpace(source: string, error: unknown): string | undefined {
  if (!(error instanceof yamlLibrary().YAMLException) || !error.mark) return undefined;
  const { position, column } = error.mark;
  const insert = (at: number, spaces: number) => source.slice(0, at) + ' '.repeat(spaces) + source.slice(at);
  const lacksIndent = error.reason === 'deficient indentation' && position < source.length;
  if (lacksIndent) return insert(position - column, ADDED_INDENT);
  const touchesComment = /^["'\]}|>+-]#/.test(source.slice(position - 1, position + 1));
  return touchesComment ? insert(position, 1) : undefined;
}

function isAboutUnclosedText(error: unknown): boolean {
  return error instanceof Error && /^(?:unexpected end of the|missed comma|deficient)/.test(error.message);
}
