import type { Origin } from '../../cluster/entry';
import { cached, unique } from '../../util/collections';
import type { Checked } from '../engine';
import type { Change } from '../fixes/changes';
import type { Finding, ScrapeResult } from '../results/report';
import { ChangeMerger, constructOrFileOf } from './change-merger';
import { type Side, showSides, showSome } from './environments';

interface MergedScrape {
  readonly position: number;
  readonly scrape: ScrapeResult;
  readonly origins: Origin[];
  readonly environments: string[];
}

interface MergedFinding {
  readonly finding: Finding;
  /** Those of every environment. */
  readonly changes: Change[];
  /** Whether the changes are unsafe, and were not asked for. */
  readonly isWithheld: boolean;
  readonly scrapes: Set<number>;
  readonly environments: string[];
}

const ONLY_SOME = ', but only here, as other environments share that object';

/** Joins the reports of environments. What comes out the same in several is said once. */
export class ReportMerger {
  private readonly scrapes = new Map<string, MergedScrape>();
  private readonly findings = new Map<string, MergedFinding>();
  private readonly changes = new ChangeMerger();

  constructor(private readonly environmentCount: number) {}

  add(checked: Checked, environment: string, sideByOrigin: ReadonlyMap<Origin, Side>): void {
    const { report, changes, withheld, originsOf } = checked;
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
    this.changes.addEnvironment(rivalLocations, [...changes, ...withheld]);
    for (const finding of report.findings) {
      const merged = cached(this.findings, JSON.stringify({ ...finding, scrapes: [] }), (): MergedFinding => {
        return { finding, changes: [], isWithheld: withheld.has(finding), scrapes: new Set(), environments: [] };
      });
      merged.changes.push(...(changes.get(finding) ?? withheld.get(finding) ?? []));
      for (const i of finding.scrapes) merged.scrapes.add(positions[i] as number);
      // A finding on a rival's own object needs no label, since its file or construct tells the environment.
      if (!rivalLocations.has(constructOrFileOf(finding))) merged.environments.push(environment);
    }
  }

  result(complete: boolean): Checked {
    const merged = [...this.scrapes.values()];
    const scrapes = merged.map(({ scrape, environments }) => ({ ...scrape, ...this.label(environments) }));
    const [changes, withheld] = [new Map<Finding, readonly Change[]>(), new Map<Finding, readonly Change[]>()];
    const findings = [...this.findings.values()].map((one): Finding => {
      const finding = { ...one.finding, scrapes: [...one.scrapes], ...this.label(one.environments) };
      const joined = this.changes.joined(finding, one.changes);
      if (!joined) return { ...finding, fix: finding.fix + ONLY_SOME, patches: [], unsafePatches: [], risk: undefined };
      if (joined.length) (one.isWithheld ? withheld : changes).set(finding, joined);
      return finding;
    });
    findings.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
    const originsOf = (position: number) => merged[position]?.origins ?? [];
    return { report: { version: 1, complete, scrapes, findings }, changes, withheld, originsOf };
  }

  private label(environments: readonly string[]): Pick<Finding, 'environment'> {
    const needsNoLabel = !environments.length || environments.length >= this.environmentCount;
    return needsNoLabel ? {} : { environment: showSome(unique(environments), ', ') };
  }
}
