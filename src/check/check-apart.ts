/** Checks input that may hold several environments, so that a sound one cannot hide a broken one. */
import type { Input, Origin } from '../cluster/entry';
import { digest } from '../kube/names';
import { append, cached, gather, increment, memoized, unique } from '../util/collections';
import { type Checked, check, conclude, type EngineOptions, examine } from './engine';
import { environmentsOf, showSome, showVariants } from './environments/environments';
import { inputsIn, type Part, type Variant, VariantFinder } from './environments/variants';
import { type Change, distinctChanges, patchOf } from './fixes/changes';
import type { Finding, NotFollowed, ScrapeResult } from './results/report';
import { RULES } from './warnings/rules';

/** Checks the parts as one cluster. If there are variants among them, it checks each environment instead. */
export function checkApart(parts: readonly Part[], given: EngineOptions): Checked {
  const options = { ...given, paths: given.paths ?? parts.map(({ path }) => path.join('/')) };
  if (parts.length < 2) return check(parts[0]?.read() ?? [], options);
  const finder = new VariantFinder(parts, options.namespace);
  // Most input has no variants. The finder looks for them during this check, so that such input is read only once.
  const whole = examine(finder.read(), options);
  const groups = finder.groups();
  if (!groups.length) return conclude(whole);

  const environments = environmentsOf(groups);
  const varying = new Set(gather(unique(groups.flat()), (variant) => variant.parts));
  const shared = gather(parts, (part) => (varying.has(part) ? undefined : [...inputsIn(part)]));
  const merger = new Merger(environments.length);
  for (const { variants, isPartial } of environments) {
    const variantByOrigin = new Map<Origin, Variant>();
    const complete = options.complete && !isPartial;
    const checked = check(inputsOf(shared, variants, variantByOrigin), { ...options, complete });
    merger.add(checked, showVariants(variants), variantByOrigin);
  }
  const merged = merger.result(!!options.complete);
  return merged.report.scrapes.length ? merged : withOneNoMonitors(merged, conclude(whole));
}

/** Where no environment has a monitor, that is said once, of the whole input. */
function withOneNoMonitors(merged: Checked, whole: Checked): Checked {
  const isNoMonitors = ({ rule }: Finding) => rule === RULES['no-monitors'].id;
  const others = merged.report.findings.filter((one) => !isNoMonitors(one));
  return {
    ...merged,
    report: { ...merged.report, findings: [...others, ...whole.report.findings.filter(isNoMonitors)] },
  };
}

/** Yields the shared objects and then those of the variants, which it records in `variantByOrigin`. */
function* inputsOf(
  shared: readonly Input[],
  variants: readonly Variant[],
  variantByOrigin: Map<Origin, Variant>,
): Generator<Input> {
  yield* shared;
  for (const variant of variants) {
    for (const part of variant.parts) {
      for (const input of inputsIn(part)) {
        variantByOrigin.set(input.origin, variant);
        yield input;
      }
    }
  }
}

interface MergedScrape {
  readonly position: number;
  readonly scrape: ScrapeResult;
  readonly origins: Origin[];
  readonly environments: string[];
}

interface MergedFinding {
  readonly finding: Finding;
  /** The changes of all the environments that have the finding, by `changeKeyOf`. */
  readonly changes: Map<string, Change>;
  readonly scrapes: Set<number>;
  readonly environments: string[];
}

/** A construct's path, or a file's. */
type Location = string | undefined;

const ONLY_SOME = ', but only for this environment, because other environments share that object';

/**
 * Joins the results of the environments. What comes out the same in several is said once, and an object is changed only
 * if every environment that holds it calls for that change.
 */
class Merger {
  private readonly scrapes = new Map<string, MergedScrape>();
  private readonly findings = new Map<string, MergedFinding>();
  private readonly notFollowed = new Map<string, NotFollowed>();
  /** For each file or construct in a variant, the numbers of the environments that hold it. */
  private readonly environmentsAt = new Map<Location, number[]>();
  /** For each change, how many environments call for it. */
  private readonly callCounts = new Map<string, number>();
  private added = 0;

  constructor(private readonly environmentCount: number) {}

  add(checked: Checked, environment: string, variantByOrigin: ReadonlyMap<Origin, Variant>): void {
    const positions = checked.report.scrapes.map((scrape, i) => {
      const origins = checked.originsOf(i);
      const ownVariants = showVariants(origins.flatMap((origin) => variantByOrigin.get(origin) ?? []));
      const merged = cached(this.scrapes, JSON.stringify([ownVariants, scrape]), (): MergedScrape => {
        return { position: this.scrapes.size, scrape, origins, environments: [] };
      });
      merged.environments.push(ownVariants || environment);
      return merged.position;
    });

    const ownLocations = new Set([...variantByOrigin.keys()].map(locationOf));
    const calledFor = new Set<string>();
    for (const finding of checked.report.findings) {
      const merged = cached(this.findings, JSON.stringify({ ...finding, scrapes: [] }), (): MergedFinding => {
        return { finding, changes: new Map(), scrapes: new Set(), environments: [] };
      });
      for (const change of checked.changes.get(finding) ?? []) {
        const key = changeKeyOf(finding, change);
        cached(merged.changes, key, () => change);
        calledFor.add(key);
      }
      for (const i of finding.scrapes) merged.scrapes.add(positions[i] as number);
      // A finding on a variant's own object needs no label, because its file or construct identifies the environment.
      if (!ownLocations.has(locationOf(finding))) merged.environments.push(environment);
    }
    for (const key of calledFor) increment(this.callCounts, key);
    for (const location of ownLocations) append(this.environmentsAt, location, this.added);
    for (const one of checked.report.notFollowed ?? []) this.notFollowed.set(JSON.stringify(one), one);
    this.added++;
  }

  result(complete: boolean): Checked {
    const merged = [...this.scrapes.values()];
    const scrapes = merged.map(({ scrape, environments }) => ({ ...scrape, ...this.label(environments) }));
    const changes = new Map<Finding, readonly Change[]>();
    const findings = [...this.findings.values()].map((one): Finding => {
      const finding = { ...one.finding, scrapes: [...one.scrapes], ...this.label(one.environments) };
      const agreed = this.agreedOn(one.changes);
      if (!agreed) return { ...finding, fix: finding.fix + ONLY_SOME, patches: [], unsafePatches: [], risk: undefined };
      if (agreed.length) changes.set(finding, agreed);
      return finding;
    });
    findings.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
    const originsOf = (position: number) => merged[position]?.origins ?? [];
    const notFollowed = [...this.notFollowed.values()];
    return { report: { version: 1, complete, scrapes, findings, notFollowed }, changes, originsOf };
  }

  /** The changes, or undefined if some environment would get one that it does not call for. */
  private agreedOn(changes: ReadonlyMap<string, Change>): Change[] | undefined {
    const agreed: Change[] = [];
    for (const [key, change] of changes) {
      const environments = this.environmentsAt.get(locationOf(change.entry.origin));
      if (this.callCounts.get(key) !== (environments?.length ?? this.environmentCount)) return undefined;
      agreed.push({ ...change, environments: environments && this.digestOf(environments) });
    }
    return distinctChanges(agreed);
  }

  /** Each change carries a digest of its environments, because their list could be as long as the input. */
  private readonly digestOf = memoized((environments: readonly number[]) => digest(environments.join()), Infinity);

  private label(environments: readonly string[]): Pick<Finding, 'environment'> {
    const needsNoLabel = !environments.length || environments.length >= this.environmentCount;
    return needsNoLabel ? {} : { environment: showSome(unique(environments), ', ') };
  }
}

function locationOf({ construct, file }: Origin | Finding): Location {
  return construct ?? file;
}

/** The key includes whether the change is safe, so that environments agree on a change only if they also agree on its safety. */
function changeKeyOf({ risk }: Finding, change: Change): string {
  return JSON.stringify([!risk, locationOf(change.entry.origin), patchOf(change)]);
}
