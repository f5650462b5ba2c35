import { isRecord, own } from './collections';

/** A description of a value. `[S]` is a list, `{ '*': S }` a map, and a RegExp a string that must match. */
export type Shape =
  | 'string'
  | 'integer'
  | 'boolean'
  | 'intOrString'
  | 'any'
  | RegExp
  | readonly [Shape]
  | { readonly [field: string]: Shape };

interface Scalars {
  string: string;
  integer: number;
  boolean: boolean;
  intOrString: number | string;
  any: unknown;
}

/** The type of a value that `conform` returned. Every field may be absent. */
export type Shaped<S> = S extends keyof Scalars
  ? Scalars[S]
  : S extends RegExp
    ? string
    : S extends readonly [infer Item]
      ? Shaped<Item>[]
      : S extends { readonly '*': infer Value }
        ? Record<string, Shaped<Value>>
        : { -readonly [K in keyof S]?: Shaped<S[K]> };

export type Path = readonly (string | number)[];

/** Something that the API server would refuse. */
export interface Defect {
  readonly path: Path;
  readonly text: string;
  readonly isUnknownField?: boolean;
}

export function showPath(path: Path): string {
  return path.map((step, i) => (typeof step === 'number' ? `[${step}]` : i ? `.${step}` : step)).join('');
}

const EXPECTED = {
  string: 'a string',
  integer: 'an integer',
  boolean: 'true or false',
  intOrString: 'a name or number',
};

/**
 * Copies the fields that `shape` names, leaving out nulls.
 *
 * A value of the wrong type is a defect, and is converted where its meaning is plain, so that later steps can still
 * tell what the object was for. Defects name types and never values, which may be secret.
 */
export function conform<S extends Shape>(input: unknown, root: S, strict = false) {
  const defects: Defect[] = [];
  const path: (string | number)[] = [];

  function wrong(value: unknown, expected: string): undefined {
    const actual = Array.isArray(value) ? 'a list' : isRecord(value) ? 'a map' : `a ${typeof value}`;
    defects.push({ path: [...path], text: `is ${actual}, and must be ${expected}` });
  }

  function scalar(value: unknown, shape: keyof typeof EXPECTED): unknown {
    const isString = typeof value === 'string';
    if (isString && (shape === 'string' || shape === 'intOrString')) return value;
    if (shape === 'boolean' ? typeof value === 'boolean' : shape !== 'string' && Number.isInteger(value)) return value;
    wrong(value, EXPECTED[shape]);
    if (shape === 'string') return typeof value === 'object' ? undefined : String(value);
    return shape === 'integer' && isString && /^\d+$/.test(value) ? Number(value) : undefined;
  }

  function child(key: string | number, value: unknown, shape: Shape): unknown {
    path.push(key);
    const result = visit(value, shape);
    path.pop();
    return result;
  }

  function fields(value: Record<string, unknown>, shape: { readonly [field: string]: Shape }): unknown {
    const copy: Record<string, unknown> = {};
    const anyKey = shape['*'];
    for (const key of Object.keys(value)) {
      const field = anyKey ?? own(shape, key);
      if (field) {
        const result = child(key, value[key], field);
        if (result !== undefined && key !== '__proto__') copy[key] = result;
      } else if (strict && value[key] != null) {
        defects.push({ path: [...path, key], text: 'is not a known field', isUnknownField: true });
      }
    }
    return copy;
  }

  function visit(value: unknown, shape: Shape): unknown {
    if (value == null) return undefined;
    if (shape === 'any') return value;
    if (typeof shape === 'string') return scalar(value, shape);
    if (shape instanceof RegExp) {
      const text = scalar(value, 'string');
      if (text === value && !shape.test(String(text))) defects.push({ path: [...path], text: 'is malformed' });
      return text;
    }
    if (Array.isArray(shape)) {
      if (!Array.isArray(value)) return wrong(value, 'a list');
      return value.map((item, i) => child(i, item, shape[0])).filter((item) => item !== undefined);
    }
    return isRecord(value) ? fields(value, shape as { readonly [field: string]: Shape }) : wrong(value, 'a map');
  }

  return { value: (visit(input, root) ?? {}) as Shaped<S>, defects };
}
