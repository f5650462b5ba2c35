/** Sorts rivals into the clusters that they are meant for. */
import { cached, gather, unique } from '../../util/collections';
import { keyOf, type Part, prefixesOf, type Rivalry } from './census';

/** A file, folder or chart that has a rival. */
export interface Side {
  readonly path: readonly string[];
  /** The words that set it apart from its rivals: `prod`, for web-prod.yaml beside web-staging.yaml. */
  readonly name: string;
  /** Its parts, but for those of a side within it. */
  readonly parts: Part[];
  readonly rivalries: Side[][];
  /** The folder around it, if that has a rival too. */
  outer?: Side;
}

/** Sides that are no rivals of each other, and are checked together. */
export interface Environment {
  readonly sides: readonly Side[];
  /** Whether something may belong to it that was left out, because all its versions are named for others. */
  readonly isPartial: boolean;
}

/** Every side is in at least one environment. The parts that are on no side are shared by all. */
export function environmentsOf(parts: readonly Part[], rivalries: readonly Rivalry[]) {
  const byPath = new Map<string, Side>();
  const choices = rivalries.map((paths) => {
    const names = namesOf(paths);
    const sides = paths.map((path, i) =>
      cached(byPath, keyOf(path), (): Side => ({ path, name: names[i] ?? '', parts: [], rivalries: [] })),
    );
    for (const side of sides) side.rivalries.push(sides);
    return sides;
  });
  const sideAround = (path: readonly string[]) =>
    prefixesOf(path)
      .flatMap((prefix) => byPath.get(keyOf(prefix)) ?? [])
      .at(-1);
  for (const side of byPath.values()) side.outer = sideAround(side.path.slice(0, -1));
  const shared: Part[] = [];
  for (const part of parts) (sideAround(part.path)?.parts ?? shared).push(part);
  return { shared, environments: combine(choices) };
}

function namesOf(paths: Rivalry): string[] {
  const words = paths.map((path) => (path.at(-1) ?? '').replace(/\.(?:ya?ml|json)$/i, '').split(/[-_./ ]+/));
  const common = new Set(words[0]?.filter((word) => words.every((others) => others.includes(word))));
  return words.map((own) => own.filter((word) => !common.has(word)).join('-'));
}

/**
 * Takes one side of every rivalry at a time, so that a hundred apps with two versions each need two checks.
 *
 * Sides of one name go together. Those whose name recurs nowhere go in order.
 */
function combine(rivalries: Side[][]): Environment[] {
  const sides = unique(gather(rivalries, (rivals) => rivals));
  const counts = new Map<string, number>();
  for (const { name } of sides) counts.set(name, (counts.get(name) ?? 0) + 1);
  const outerFirst = [...rivalries].sort(([a], [b]) => lineageOf(a).length - lineageOf(b).length);
  const used = new Set<Side>();

  const around = (first: Side): Environment => {
    const taken = new Set<Side>();
    const names = new Set<string>();
    const decided = new Set<Side[]>();
    const take = (side: Side) => {
      taken.add(side);
      used.add(side);
      names.add(side.name);
      for (const rivals of side.rivalries) decided.add(rivals);
    };
    lineageOf(first).forEach(take);
    let isPartial = false;
    for (const rivals of outerFirst) {
      const outer = rivals[0]?.outer;
      if (decided.has(rivals) || (outer && !taken.has(outer))) continue;
      const free = rivals.filter((side) => !side.rivalries.some((other) => decided.has(other)));
      const named = free.filter(({ name }) => names.has(name));
      const fitting = named.length ? named : free.filter(({ name }) => counts.get(name) === 1);
      const choice = fitting.find((side) => !used.has(side)) ?? fitting.at(-1);
      if (choice) take(choice);
      else if (free.length) isPartial = true;
    }
    return { sides: [...taken], isPartial };
  };

  // An inner side brings the folders around it, so those need no turn of their own.
  const innerFirst = sides.sort((a, b) => lineageOf(b).length - lineageOf(a).length);
  return innerFirst.flatMap((side) => (used.has(side) ? [] : around(side)));
}

/** The sides around a side, outermost first, and then itself. */
function lineageOf(side: Side | undefined): Side[] {
  return side ? [...lineageOf(side.outer), side] : [];
}

const MAX_LISTED = 3;

/** What a report calls some sides of one environment: their paths, or their name if they are many and have one. */
export function showSides(sides: readonly Side[]): string {
  const outers = new Set(sides.map(({ outer }) => outer));
  const inner = unique(sides).filter((side) => !outers.has(side));
  const [name, ...otherNames] = unique(inner.map((side) => side.name));
  if (inner.length > 1 && name && !otherNames.length) return name;
  const paths = inner.map(({ path }) => path.join('/'));
  return showSome(paths, ' + ');
}

export function showSome(names: readonly string[], separator: string): string {
  const more = names.length - MAX_LISTED;
  return names.slice(0, MAX_LISTED).join(separator) + (more > 0 ? ` and ${more} more` : '');
}
