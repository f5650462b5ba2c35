/** Cuts an object down to the few lines of YAML that an entry shows. */
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { isRecord } from '../../src/util/collections';
import { type Path, showPath, valueAt } from '../../src/util/path';
import { idOf } from '../../test/check/support/mending';
import type { Loose } from '../../test/check/support/setup';

const isListOfMaps = (value: unknown) => Array.isArray(value) && value.every(isRecord);

/** The fields in which two versions of an object differ. A list of plain values, such as `args`, is one field. */
export function changedPaths(before: Loose, after: Loose, path: Path = []): Path[] {
  if (isDeepStrictEqual(before, after)) return [];
  const areLists = isListOfMaps(before) && isListOfMaps(after) && before.length === after.length;
  if (!areLists && !(isRecord(before) && isRecord(after))) return [path];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    changedPaths(before[key], after[key], [...path, areLists ? Number(key) : key]),
  );
}

/** The fields at `paths`, below a comment that names the object and the innermost map that has them all. */
export function excerptOf(object: Loose, paths: readonly Path[], id = idOf(object)): string {
  const parent = commonParentOf(paths);
  const fields = pick(
    valueAt(object, parent),
    paths.map((path) => path.slice(parent.length)),
  );
  const yaml = Object.keys(fields).length ? compactYamlOf(fields) : '';
  return `# ${id}${parent.length ? `, in ${showPath(parent)}` : ''}\n${yaml}`;
}

/** Deep values go on one line, as long as the lines stay short. */
function compactYamlOf(fields: Loose, flowLevel = 3): string {
  const yaml = dump(fields, { flowLevel, lineWidth: -1 });
  return /^(?=.{90}).*[[{]/m.test(yaml) && flowLevel < 8 ? compactYamlOf(fields, flowLevel + 1) : yaml;
}

function commonParentOf(paths: readonly Path[]): Path {
  const [first] = paths;
  let length = first.findIndex((step, i) => paths.some((path) => path[i] !== step || i === path.length - 1));
  while (typeof first[length] === 'number') length--;
  return first.slice(0, length);
}

function pick(value: Loose, paths: readonly Path[]): Loose {
  if (paths.some((path) => !path.length)) return value;
  const entries = Object.entries(value).flatMap(([key, child]) => {
    const below = paths.filter(([step]) => `${step}` === key).map((path) => path.slice(1));
    // An item of a list keeps its name, so that the reader can tell which one it is.
    if (Array.isArray(value) && below.length) below.push(['name']);
    return below.length ? [[key, pick(child, below)]] : [];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
