/** Text that is not known yet: our own characters for what only a running cluster knows, and the user's variables. */

export const POD_IP = '\uE000';
/** The generated part of a pod's name. */
export const GENERATED = '\uE001';
/** Some name or address, never empty. */
export const SOME_NAME = '\uE002';
/** Any text, or none. */
export const ANYTHING = '\uE003';
/** The name of a series. */
export const METRIC_NAME = '\uE004';

const PLACEHOLDER = /[\uE000-\uE004]/;
const PLACEHOLDERS = new RegExp(PLACEHOLDER, 'g');

export function isKnown(text: string): boolean {
  return !PLACEHOLDER.test(text);
}

export function showPlaceholders(text: string): string {
  if (isKnown(text)) return text;
  return text.replace(PLACEHOLDERS, (character) => (character === POD_IP ? '<pod IP>' : '<unknown>'));
}

const SHORTEST: Record<string, number> = { [POD_IP]: 7, [GENERATED]: 5, [ANYTHING]: 0 };

/** The fewest characters that the text can have. */
export function shortestLength(text: string): number {
  return [...text].reduce((sum, character) => sum + (SHORTEST[character] ?? 1), 0);
}

/**
 * `${NAME}` of Flux, envsubst and their kin, and `{{ name }}` of a template. A number, as in `${1}`, is a group of a
 * relabeling rule's regex.
 */
const VARIABLE = /\$\{[A-Za-z_][^{}]{0,200}\}|\{\{[^{}]{1,200}\}\}/;

/** The first variable in a string, or anywhere in a list or map. Some tool fills it in after we have read it. */
export function variableIn(value: unknown): string | undefined {
  if (typeof value === 'string') return VARIABLE.exec(value)?.[0];
  if (typeof value !== 'object' || !value) return undefined;
  for (const inner of Object.values(value)) {
    const variable = variableIn(inner);
    if (variable) return variable;
  }
  return undefined;
}
