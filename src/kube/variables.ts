/** Finds the variables in a manifest that another tool fills in after we have read it. */

/**
 * `${NAME}` of Flux, envsubst and their kin, and `{{ name }}` of a template. A number, as in `${1}`, is a group of a
 * relabeling rule's regex.
 */
const VARIABLE = /\$\{[A-Za-z_][^{}]{0,200}\}|\{\{[^{}]{1,200}\}\}/;

/** The first variable in a string, or anywhere in a list or map. */
export function variableIn(value: unknown): string | undefined {
  if (typeof value === 'string') return VARIABLE.exec(value)?.[0];
  if (typeof value !== 'object' || !value) return undefined;
  for (const inner of Object.values(value)) {
    const variable = variableIn(inner);
    if (variable) return variable;
  }
  return undefined;
}
