/** Characters that stand, inside a string, for text that only a running cluster knows. */
export const POD_IP = '\uE000';
/** The generated part of a pod's name. */
export const GENERATED = '\uE001';
/** Some name or address, never empty. */
export const SOME_NAME = '\uE002';
/** Any text, or none. */
export const ANYTHING = '\uE003';

const PLACEHOLDER = /[\uE000-\uE003]/;
const PLACEHOLDERS = new RegExp(PLACEHOLDER, 'g');

export function isKnown(text: string): boolean {
  return !PLACEHOLDER.test(text);
}

export function showPlaceholders(text: string): string {
  if (isKnown(text)) return text;
  return text.replace(PLACEHOLDERS, (character) => (character === POD_IP ? '<pod IP>' : '<unknown>'));
}
