/** Combines variants into environments, each of which could be applied to one cluster. */
import { gather, increment, unique } from '../../util/collections';
import type { Variant, VariantGroup } from './variants';

/** At most one variant of each group. The parts that are in no variant belong to every environment. */
export interface Environment {
  readonly variants: readonly Variant[];
  /** Whether it may lack something: `web/dev` gets no `db` where there are only `db/prod` and `db/qa`. */
  readonly isPartial: boolean;
}

/**
 * Puts every variant in at least one environment. Each environment takes a variant from every group that has one to
 * fit it, so that a hundred apps with two variants each need only two checks.
 *
 * Variants of one name go together. Variants with a unique name are paired in the order in which they come.
 */
export function environmentsOf(groups: readonly VariantGroup[]): Environment[] {
  const variants = unique(gather(groups, (group) => group));
  const nameCounts = new Map<string, number>();
  for (const { name } of variants) increment(nameCounts, name);
  const used = new Set<Variant>();

  // A variant that shares its name with others belongs with those, so it fits only where one of them was taken.
  const choose = (free: readonly Variant[], takenNames: ReadonlySet<string>) => {
    const sameName = free.filter(({ name }) => takenNames.has(name));
    const fitting = sameName.length ? sameName : free.filter(({ name }) => nameCounts.get(name) === 1);
    return fitting.find((variant) => !used.has(variant)) ?? fitting.at(-1);
  };
  const outerFirst = groups.toSorted(([a], [b]) => lineageOf(a).length - lineageOf(b).length);
  // An inner variant brings the folders around it, so those need no environment of their own.
  const innerFirst = variants.sort((a, b) => lineageOf(b).length - lineageOf(a).length);
  return innerFirst.flatMap((first) => {
    if (used.has(first)) return [];
    const environment = environmentAround(first, outerFirst, choose);
    for (const variant of environment.variants) used.add(variant);
    return environment;
  });
}

/** Starts from one variant, and adds what `choose` picks from each group that is still open. */
function environmentAround(
  first: Variant,
  groups: readonly VariantGroup[],
  choose: (free: readonly Variant[], takenNames: ReadonlySet<string>) => Variant | undefined,
): Environment {
  const [taken, takenNames, decided] = [new Set<Variant>(), new Set<string>(), new Set<VariantGroup>()];
  const take = (variant: Variant) => {
    taken.add(variant);
    takenNames.add(variant.name);
    for (const group of variant.groups) decided.add(group);
  };
  lineageOf(first).forEach(take);

  let isPartial = false;
  for (const group of groups) {
    // The variants inside a folder matter only to an environment that has that folder.
    const outer = group[0]?.outer;
    if (decided.has(group) || (outer && !taken.has(outer))) continue;
    const free = group.filter((variant) => !variant.groups.some((other) => decided.has(other)));
    const choice = choose(free, takenNames);
    if (choice) take(choice);
    else if (free.length) isPartial = true;
  }
  return { variants: [...taken], isPartial };
}

/** The variants around a variant, outermost first, and then itself. */
function lineageOf(variant: Variant | undefined): Variant[] {
  return variant ? [...lineageOf(variant.outer), variant] : [];
}

const MAX_LISTED = 3;

/** How a report names some variants of one environment: by their name if several all share it, or else by their paths. */
export function showVariants(variants: readonly Variant[]): string {
  const outers = new Set(variants.map(({ outer }) => outer));
  const inner = unique(variants).filter((variant) => !outers.has(variant));
  const [name, ...otherNames] = unique(inner.map((variant) => variant.name));
  if (inner.length > 1 && name && !otherNames.length) return name;
  const paths = inner.map(({ path }) => path.join('/'));
  return showSome(paths, ' + ');
}

export function showSome(names: readonly string[], separator: string): string {
  const more = names.length - MAX_LISTED;
  return names.slice(0, MAX_LISTED).join(separator) + (more > 0 ? ` and ${more} more` : '');
}
