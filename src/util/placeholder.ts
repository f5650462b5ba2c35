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

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const VARIABLE = anyOf(
  // Flux, envsubst and similar tools. A number, as in `${1}`, is a group of a relabeling rule's regex.
  /\$\{[A-Za-z_][^{}]{0,200}\}/,
  /\{\{[^{}]{1,200}\}\}/,
  // The Vault plugin of Argo CD, vals, and the release tools Octopus and Azure Pipelines.
  /<path:[^<>]{1,200}>/,
  /\bref\+[a-z0-9]{1,20}:\/\/\S{1,200}/,
  /#\{[A-Za-z_][\w.]{0,200}\}/,
);

/** Kubernetes, a shell or the program expands these in a container's settings. Elsewhere they are left for a tool. */
const VARIABLE_OF_FIELD = anyOf(
  VARIABLE,
  /\$\([A-Za-z_][\w.-]{0,200}\)/,
  /\$[A-Z][A-Z\d_]{0,200}\b/,
  /\b__[A-Z][A-Z\d_]{0,200}__\b/,
  // A regex names a group with `?P<name>`. Helm prints `<nil>`, Prometheus `<secret>`, and our messages `<unknown>`.
  /(?<!\?P?)<(?!(nil|secret|unknown)>)[A-Za-z][\w-]{0,200}>/,
);

/** The first variable in a string, or anywhere in a list or map. Some tool fills it in after we have read it. */
export function variableIn(value: unknown, pattern = VARIABLE): string | undefined {
  if (typeof value === 'string') return pattern.exec(value)?.[0];
  if (typeof value !== 'object' || !value) return undefined;
  for (const inner of Object.values(value)) {
    const variable = variableIn(inner, pattern);
    if (variable) return variable;
  }
  return undefined;
}

/** In these fields Kubernetes, a shell or the program expands variables, and the readers of containers know which. */
export function isReadByPod(path: readonly unknown[]): boolean {
  return path.some((step) => step === 'command' || step === 'args' || step === 'env' || step === 'data');
}

/** Like `variableIn`, for a value that no pod expands, such as a name, a label or a port. */
export function variableInField(value: unknown): string | undefined {
  return variableIn(value, VARIABLE_OF_FIELD);
}
