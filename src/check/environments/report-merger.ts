import { cached, unique } from '../../util/collections';
import type { Checked } from '../engine';
import type { Change } from '../fixes/changes';
import type { Origin } from '../model/entry';
import type { Finding, ScrapeResult } from '../report/report';
import { type Side, showSides, showSome } from './environments';

interface MergedScrape {
  readonly position: number;
  readonly scrape: ScrapeResult;
  readonly origins: Origin[];
  readonly environments: string[];
}

interface MergedFinding {
  readonly finding: Finding;
  readonly changes?: readonly Change[];
  /** Whether the changes are unsafe, and were not asked for. */
  readonly isWithheld: boolean;
  readonly scrapes: Set<number>;
  readonly environments: string[];
  /** In how many environments it was found. */
  count: number;
}

const ONLY_SOME = ', but only here, as other environments share that object';

/** Joins the reports of environments. What comes out the same in several is said once. */
export class ReportMerger {
  private readonly scrapes = new Map<string, MergedScrape>();
  private readonly findings = new Map<string, MergedFinding>();
  /** For each rival's file or construct, in how many environments it is. */
  private readonly presences = new Map<string | undefined, number>();

  constructor(private readonly environmentCount: number) {}

  add(
    { report, changes, withheld, originsOf }: Checked,
    environment: string,
    sideByOrigin: ReadonlyMap<Origin, Side>,
  ): void {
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
    for (const location of rivalLocations) this.presences.set(location, (this.presences.get(location) ?? 0) + 1);
    for (const finding of report.findings) {
      const merged = cached(this.findings, JSON.stringify({ ...finding, scrapes: [] }), (): MergedFinding => {
        const unsafe = withheld?.get(finding);
        return {
          finding,
          changes: changes.get(finding) ?? unsafe,
          isWithheld: !!unsafe,
          scrapes: new Set(),
          environments: [],
          count: 0,
        };
      });
      merged.count++;
      for (const i of finding.scrapes) merged.scrapes.add(positions[i] as number);
      // A finding on a rival's own object needs no label, since its file or construct tells the environment.
      if (!rivalLocations.has(constructOrFileOf(finding))) merged.environments.push(environment);
    }
  }

  result(complete: boolean): Checked {
    const merged = [...this.scrapes.values()];
    const scrapes = merged.map(({ scrape, environments }) => ({ ...scrape, ...this.label(environments) }));
    const changes = new Map<Finding, readonly Change[]>();
    const findings = [...this.findings.values()].map((one): Finding => {
      const finding = { ...one.finding, scrapes: [...one.scrapes], ...this.label(one.environments) };
      if (!this.suitsAll(one))
        return { ...finding, fix: finding.fix + ONLY_SOME, patches: [], unsafePatches: [], risk: undefined };
      if (one.changes && !one.isWithheld) changes.set(finding, one.changes);
      return finding;
    });
    findings.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
    const originsOf = (position: number) => merged[position]?.origins ?? [];
    return { report: { version: 1, complete, scrapes, findings }, changes, originsOf };
  }

  /** Whether its patches were checked in every environment that holds the objects which they change. */
  private suitsAll({ changes = [], count }: MergedFinding): boolean {
    const presenceOf = ({ entry }: Change) => this.presences.get(constructOrFileOf(entry.origin));
    return changes.every((change) => count >= (presenceOf(change) ?? this.environmentCount));
  }

  private label(environments: readonly string[]): Pick<Finding, 'environment'> {
    const needsNoLabel = !environments.length || environments.length >= this.environmentCount;
    return needsNoLabel ? {} : { environment: showSome(unique(environments), ', ') };
  }
}

function constructOrFileOf({ construct, file }: Origin | Finding): string | undefined {
  return construct ?? file ?? undefined;
}
