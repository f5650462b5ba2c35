let library: typeof import('js-yaml') | undefined;

/** js-yaml is loaded on first use, since most synthesis runs read no YAML. */
export function yamlLibrary() {
  library ??= require('js-yaml') as typeof import('js-yaml');
  return library;
}
