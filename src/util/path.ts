import { isRecord } from './collections';

/** The keys and positions that lead to a field. */
export type Path = readonly (string | number)[];

export function showPath(path: Path): string {
  return path.map((step, i) => (typeof step === 'number' ? `[${step}]` : i ? `.${step}` : step)).join('');
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, step) => (isRecord(value) || Array.isArray(value) ? Reflect.get(value, step) : undefined),
    root,
  );
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((step, i) => path[i] === step);
}
