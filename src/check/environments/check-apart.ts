/** Checks input that may hold several environments, so that a sound one cannot hide a broken one. */
import { cached, gather, unique } from '../../util/collections';
import { type Checked, check, type EngineOptions } from '../engine';
import type { Input, Origin } from '../model/entry';
import type { Finding, ScrapeResult } from '../report/report';
import { Census, inputsIn, type Part } from './census';
import { type Environment, environmentsOf, type Side, showSides, showSome } from './environments';

/** Checks the parts as one cluster. Where some are rivals, it checks each environment with the shared rest instead. */
export function checkApart(parts: readonly Part[], options: EngineOptions): Checked {
  if (parts.length < 2) return check(parts[0]?.read() ?? [], options);
  const census = new Census(options.namespace);
  // Most input has no rivals. The census looks for them during this check, so that such input is read only once.
  const whole = check(census.watch(parts), options);
  const rivalries = census.rivalries();
  if (!rivalries.length) return whole;

  const { shared, environments } = environmentsOf(parts, rivalries);
  const sharedInputs = gather(shared, (part) => [...inputsIn(part)]);
  const merger = new ReportMerger(environments.length);
  for (const environment of environments) {
    const sideByOrigin = new Map<Origin, Side>();
    const complete = options.complete && !environment.isPartial;
    const checked = check(inputsOf(environment, sharedInputs, sideByOrigin), { ...options, complete });
    merger.add(checked, showSides(environment.sides), sideByOrigin);
  }
  return merger.result(whole);
}

/** Yields the shared objects and then the environment's own, whose sides it records in `sideByOrigin`. */
function* inputsOf(
  environment: Environment,
  shared: readonly Input[],
  sideByOrigin: Map<Origin, Side>,
): Generator<Input> {
  yield* shared;
  for (const side of environment.sides) {
    for (const part of side.parts) {
      for (const input of inputsIn(part)) {
        sideByOrigin.set(input.origin, side);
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
  readonly scrapes: Set<number>;
  readonly environments: string[];
}

/** Joins the reports of environments. What comes out the same in several is said once. */
class ReportMerger {
  private readonly scrapes = new Map<string, MergedScrape>();
  private readonly findings = new Map<string, MergedFinding>();

  constructor(private readonly environmentCount: number) {}

  add({ report, originsOf }: Checked, environment: string, sideByOrigin: ReadonlyMap<Origin, Side>): void {
    const positions = report.scrapes.map((scrape, i) => {
      const origins = originsOf(i);
      const ownSides = showSides(origins.flatMap((origin) => sideByOrigin.get(origin) ?? []));
      const merged = cached(this.scrapes, JSON.stringify([ownSides, scrape]), (): MergedScrape => {
        return { position: this.scrapes.size, scrape, origins, environments: [] };
      });
      merged.environments.push(ownSides || environment);
      return merged.position;
    });

    const rivalLocations = new Set([...sideByOrigin.keys()].map(constructOrFileOf));
    for (const finding of report.findings) {
      const merged = cached(this.findings, JSON.stringify({ ...finding, scrapes: [] }), (): MergedFinding => {
        return { finding, scrapes: new Set(), environments: [] };
      });
      for (const i of finding.scrapes) merged.scrapes.add(positions[i] as number);
      // A finding on a rival's own object needs no label, since its file or construct tells the environment.
      if (!rivalLocations.has(constructOrFileOf(finding))) merged.environments.push(environment);
    }
  }

  result({ report }: Checked): Checked {
    const merged = [...this.scrapes.values()];
    const scrapes = merged.map(({ scrape, environments }) => ({ ...scrape, ...this.label(environments) }));
    const findings = [...this.findings.values()]
      .map(({ finding, scrapes, environments }) => ({ ...finding, scrapes: [...scrapes], ...this.label(environments) }))
      .sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
    return { report: { ...report, scrapes, findings }, originsOf: (position) => merged[position]?.origins ?? [] };
  }

  private label(environments: readonly string[]): Pick<Finding, 'environment'> {
    const needsNoLabel = !environments.length || environments.length >= this.environmentCount;
    return needsNoLabel ? {} : { environment: showSome(unique(environments), ', ') };
  }
}

function constructOrFileOf({ construct, file }: Origin | Finding): string | undefined {
  return construct ?? file ?? undefined;
}
