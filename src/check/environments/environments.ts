/** Groups rivals, which are files, folders or charts that define one object in different ways, into environments. */
import { cached, gather, unique } from '../../util/collections';
import { keyOf, type Part, prefixesOf, type Rivalry } from './census';

/** A file, folder or chart that has a rival. */
export interface Side {
  readonly path: readonly string[];
  /** The words that set it apart from its rivals: `prod`, for web-prod.yaml beside web-staging.yaml. */
  readonly name: string;
  /** The files or charts in it, except those that belong to a side nested in it. */
  readonly parts: Part[];
  /** Each set of rivals that it is one of. An environment holds at most one side of each set. */
  readonly rivalries: Side[][];
  /** The folder around it, if that has a rival too. */
  outer?: Side;
}

/** Sides that are no rivals of each other, and are checked together. */
export interface Environment {
  readonly sides: readonly Side[];
  /** Whether it may lack something: `web/dev` gets no `db` where there are only `db/prod` and `db/qa`. */
  readonly isPartial: boolean;
}

/** Every side is in at least one environment. The parts that are on no side are shared by all. */
export function environmentsOf(parts: readonly Part[], rivalries: readonly Rivalry[]) {
  const byPath = new Map<string, Side>();
  const rivalSides = rivalries.map((paths) => {
    const names = distinguishingNames(paths);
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
  return { shared, environments: combine(rivalSides) };
}

function distinguishingNames(paths: Rivalry): string[] {
  const words = paths.map((path) => (path.at(-1) ?? '').replace(/\.(?:ya?ml|json)$/i, '').split(/[-_./ ]+/));
  const common = new Set(words[0]?.filter((word) => words.every((others) => others.includes(word))));
  return words.map((own) => own.filter((word) => !common.has(word)).join('-'));
}

/**
 * Each environment takes one side of every rivalry, so that a hundred apps with two versions each need two checks.
 *
 * Sides of one name go together. Sides whose name no other has are paired in the order in which they come.
 */
function combine(rivalries: Side[][]): Environment[] {
  const sides = unique(gather(rivalries, (rivals) => rivals));
  const nameCounts = new Map<string, number>();
  for (const { name } of sides) nameCounts.set(name, (nameCounts.get(name) ?? 0) + 1);
  const outerFirst = [...rivalries].sort(([a], [b]) => lineageOf(a).length - lineageOf(b).length);
  // An inner side brings the folders around it, so those need no environment of their own.
  const innerFirst = sides.sort((a, b) => lineageOf(b).length - lineageOf(a).length);
  const used = new Set<Side>();
  return innerFirst.flatMap((side) =>
    used.has(side) ? [] : new EnvironmentBuilder(nameCounts, used).build(side, outerFirst),
  );
}

/** Chooses the sides of one environment. */
class EnvironmentBuilder {
  private readonly taken = new Set<Side>();
  private readonly takenNames = new Set<string>();
  /** The rivalries of which a side has been taken. */
  private readonly decided = new Set<Side[]>();

  constructor(
    private readonly nameCounts: ReadonlyMap<string, number>,
    /** The sides that are in any environment so far. The builder adds those that it takes. */
    private readonly used: Set<Side>,
  ) {}

  build(first: Side, rivalries: readonly Side[][]): Environment {
    for (const side of lineageOf(first)) this.take(side);
    let isPartial = false;
    for (const rivals of rivalries) {
      if (!this.needsChoice(rivals)) continue;
      const free = rivals.filter((side) => !side.rivalries.some((other) => this.decided.has(other)));
      const choice = this.choose(free);
      if (choice) this.take(choice);
      else if (free.length) isPartial = true;
    }
    return { sides: [...this.taken], isPartial };
  }

  /** Rivals inside a folder matter only to an environment that has that folder. */
  private needsChoice(rivals: Side[]): boolean {
    const outer = rivals[0]?.outer;
    return !this.decided.has(rivals) && (!outer || this.taken.has(outer));
  }

  /** A side that shares its name with other sides belongs with those, so it fits only if that name was taken here. */
  private choose(sides: readonly Side[]): Side | undefined {
    const sameName = sides.filter(({ name }) => this.takenNames.has(name));
    const fitting = sameName.length ? sameName : sides.filter(({ name }) => this.nameCounts.get(name) === 1);
    return fitting.find((side) => !this.used.has(side)) ?? fitting.at(-1);
  }

  private take(side: Side): void {
    this.taken.add(side);
    this.used.add(side);
    this.takenNames.add(side.name);
    for (const rivals of side.rivalries) this.decided.add(rivals);
  }
}

/** The sides around a side, outermost first, and then itself. */
function lineageOf(side: Side | undefined): Side[] {
  return side ? [...lineageOf(side.outer), side] : [];
}

const MAX_LISTED = 3;

/** How a report names sides of one environment: by their name if several all share it, and otherwise by their paths. */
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
