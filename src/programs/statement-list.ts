/** What the annotations that hold statements share. */

import { conform, type MapShape, type Shaped } from '../util/shape';

export const MODES = ['plain', 'tls', 'token'];
export const MODE = new RegExp(`^(${MODES.join('|')})$`);

/** Undefined unless the text is a JSON list whose items all have the shape. */
export function parseStatements<S extends MapShape>(text: string, shape: S): Shaped<S>[] | undefined {
  try {
    const { value, defects } = conform(JSON.parse(text), [shape] as const);
    return defects.length || !Array.isArray(value) ? undefined : value;
  } catch {
    return undefined;
  }
}
