/** Reads untrusted values by a description of their shape, and lists what the API server would refuse in them. */
import { cached, isRecord } from './collections';
import { type Path, valueAt } from './path';

/** A description of a value. `[S]` is a list, `{ '*': S }` a map, and a RegExp a string that must match. */
export type Shape =
  | 'string'
  | 'integer'
  | 'boolean'
  | 'intOrString'
  | 'any'
  | 'ignored'
  | RegExp
  | Constrained<Shape>
  | readonly [Shape]
  | MapShape;

export interface MapShape {
  readonly [field: string]: Shape;
}

/** A shape with a further condition. `defectOf` is asked only about a value of the right type. */
export class Constrained<const S> {
  constructor(
    readonly shape: S,
    readonly defectOf: (value: unknown) => string | undefined,
    readonly isRequired = false,
  ) {}
}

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

interface Scalars {
  string: string;
  integer: number;
  boolean: boolean;
  intOrString: number | string;
  any: unknown;
  ignored: undefined;
}

/** The type of a value that `conform` returned. Every field may be absent. */
export type Shaped<S> = Shape extends S
  ? unknown
  : S extends keyof Scalars
    ? Scalars[S]
    : S extends RegExp
      ? string
      : S extends Constrained<infer Inner>
        ? Shaped<Inner>
        : S extends readonly [infer Item]
          ? Shaped<Item>[]
          : S extends { readonly '*': infer Value }
            ? Record<string, Shaped<Value>>
            : { -readonly [K in keyof S]?: Shaped<S[K]> };

/** Something that the API server would refuse. */
export interface Defect {
  readonly path: Path;
  readonly text: string;
  /** What to do, where that is not to correct the field. */
  readonly fix?: string;
  readonly isUnknownField?: boolean;
}

/**
 * Copies the fields that `shape` names, leaving out nulls.
 *
 * A value of the wrong type is a defect, and is converted where its meaning is plain, so that later steps can still
 * tell what the object was for. Defects name types and never values, which may be secret.
 */
export function conform<S extends Shape>(input: unknown, root: S, isStrict = false) {
  const run: Run = { isStrict, defects: [] };
  const value = (input == null ? undefined : readerOf(root)(input, run)) ?? {};
  return { value: value as Shaped<S>, defects: run.defects as Defect[] };
}

/** For each list from which `conform` left items out, the position that each remaining item had. */
const positionsAsGiven = new WeakMap<object, readonly number[]>();

/** Turns a path in a value that `conform` returned into the path in its input. */
export function pathAsGiven(conformed: unknown, path: Path): Path {
  let value = conformed;
  return path.map((step) => {
    const given = typeof step === 'number' && Array.isArray(value) ? positionsAsGiven.get(value)?.[step] : undefined;
    value = valueAt(value, [step]);
    return given ?? step;
  });
}

interface Run {
  readonly isStrict: boolean;
  /** Each path is filled in from its end, as the readers return. */
  readonly defects: (Defect & { path: (string | number)[] })[];
}

/** Reads a value that is not null. Every field of every object passes through a reader, so each shape's is made once. */
type Reader = (value: unknown, run: Run) => unknown;

const SCALARS: Record<keyof Scalars, Reader> = {
  any: (value) => value,
  ignored: () => undefined,
  boolean: (value, run) => (typeof value === 'boolean' ? value : wrong(value, 'true or false', run)),
  intOrString: (value, run) =>
    typeof value === 'string' || Number.isInteger(value) ? value : wrong(value, 'a name or number', run),
  string(value, run) {
    if (typeof value === 'string') return value;
    wrong(value, 'a string', run);
    return typeof value === 'object' ? undefined : String(value);
  },
  integer(value, run) {
    if (Number.isInteger(value)) return value;
    wrong(value, 'an integer', run);
    return typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : undefined;
  },
};

const readers = new WeakMap<object, Reader>();

function readerOf(shape: Shape): Reader {
  return typeof shape === 'string' ? SCALARS[shape] : cached(readers, shape, () => newReader(shape));
}

function newReader(shape: Exclude<Shape, string>): Reader {
  if (shape instanceof RegExp) return patternReader(shape);
  if (shape instanceof Constrained) return constrainedReader(shape);
  return Array.isArray(shape) ? listReader(readerOf(shape[0])) : mapReader(shape as MapShape);
}

function constrainedReader({ shape, defectOf }: Constrained<Shape>): Reader {
  const reader = readerOf(shape);
  return (value, run) => {
    const before = run.defects.length;
    const result = reader(value, run);
    const text = run.defects.length === before && defectOf(result);
    if (text) run.defects.push({ path: [], text });
    return result;
  };
}

function patternReader(pattern: RegExp): Reader {
  return (value, run) => {
    if (typeof value === 'string' && !pattern.test(value)) run.defects.push({ path: [], text: 'is malformed' });
    return SCALARS.string(value, run);
  };
}

function listReader(reader: Reader): Reader {
  return (value, run) => {
    if (!Array.isArray(value)) return wrong(value, 'a list', run);
    const items = value.map((item, i) => readChild(reader, i, item, run));
    if (!items.includes(undefined)) return items;
    const positions = [...items.keys()].filter((i) => items[i] !== undefined);
    const kept = positions.map((i) => items[i]);
    positionsAsGiven.set(kept, positions);
    return kept;
  };
}

function mapReader(shape: MapShape): Reader {
  const fields = new Map(Object.entries(shape).map(([key, field]) => [key, readerOf(field)]));
  const anyField = fields.get('*');
  const required = Object.keys(shape).filter((key) => shape[key] instanceof Constrained && shape[key].isRequired);
  return (value, run) => {
    if (!isRecord(value)) return wrong(value, 'a map', run);
    const copy: Record<string, unknown> = {};
    for (const key in value) {
      const result = readChild(anyField ?? fields.get(key) ?? unknownField, key, value[key], run);
      if (result !== undefined && key !== '__proto__') copy[key] = result;
    }
    for (const key of required) if (value[key] == null) run.defects.push({ path: [key], text: 'is required' });
    return copy;
  };
}

function unknownField(_: unknown, { isStrict, defects }: Run): undefined {
  if (isStrict) defects.push({ path: [], text: 'is not a known field', isUnknownField: true });
}

function readChild(reader: Reader, key: string | number, value: unknown, run: Run): unknown {
  if (value == null) return undefined;
  const { defects } = run;
  const before = defects.length;
  const result = reader(value, run);
  for (let i = before; i < defects.length; i++) defects[i]?.path.unshift(key);
  return result;
}

function wrong(value: unknown, expected: string, { defects }: Run): undefined {
  const actual = Array.isArray(value) ? 'a list' : isRecord(value) ? 'a map' : `a ${typeof value}`;
  defects.push({ path: [], text: `is ${actual}, and must be ${expected}` });
}
