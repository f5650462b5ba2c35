/** Conditions that a schema puts on a field, beyond its type. */

import type { Shape } from './shape';
import { Constrained } from './shape';

export function required<const S extends Shape>(shape: S): Constrained<S> {
  return new Constrained(shape, () => undefined, true);
}

export function oneOf(...allowed: string[]): Constrained<'string'> {
  return new Constrained('string', (value) =>
    allowed.includes(value as string) ? undefined : `must be one of ${allowed.join(', ')}`,
  );
}

export function between(least: number, most: number): Constrained<'integer'> {
  return new Constrained('integer', (value) =>
    Number(value) >= least && Number(value) <= most ? undefined : `must be between ${least} and ${most}`,
  );
}

export function distinct<const S extends readonly [Shape]>(list: S): Constrained<S> {
  return new Constrained(list, (value) =>
    new Set(value as unknown[]).size < (value as unknown[]).length ? 'lists a value twice' : undefined,
  );
}
