import { Constrained, type Shape } from '../util/shape';

/** A list that the API server refuses if it is empty. */
export function filled<const S extends Shape>(list: S): Constrained<S> {
  return new Constrained(list, (value) => ((value as unknown[]).length ? undefined : 'must not be empty'));
}

/** A field `<name>SDConfigs` for each of the space-separated names. Their contents are not checked. */
export function discoveryLists(names: string): object {
  return Object.fromEntries(names.split(' ').map((name) => [`${name}SDConfigs`, ['any']]));
}
