import { createHash } from 'node:crypto';
import type { Origin } from '../../cluster/entry';
import { append, cached } from '../../util/collections';
import { type Change, distinctChanges, patchOf } from '../fixes/changes';
import type { Finding } from '../results/report';

type Location = string | undefined;

/** Joins the changes of environments. An object is changed only if every environment that holds it calls for that. */
export class ChangeMerger {
  private environmentCount = 0;
  /** For each rival's file or construct, the environments that hold it. */
  private readonly holders = new Map<Location, number[]>();
  private readonly digests = new Map<Location, string>();
  /** For each change to one file or construct, how many environments call for it. */
  private readonly calls = new Map<string, number>();

  addEnvironment(rivalLocations: ReadonlySet<Location>, offers: Iterable<readonly [Finding, readonly Change[]]>): void {
    for (const location of rivalLocations) append(this.holders, location, this.environmentCount);
    const keys = [...offers].flatMap(([finding, changes]) => changes.map((change) => keyOf(finding, change)));
    for (const key of new Set(keys)) this.calls.set(key, (this.calls.get(key) ?? 0) + 1);
    this.environmentCount++;
  }

  /** Each of the changes once, or undefined if an environment would get one that it does not call for. */
  joined(finding: Finding, changes: readonly Change[]): Change[] | undefined {
    const firsts = new Map<string, Change>();
    for (const change of changes) cached(firsts, keyOf(finding, change), () => change);
    const joined: Change[] = [];
    for (const [key, change] of firsts) {
      const location = constructOrFileOf(change.entry.origin);
      const holders = this.holders.get(location);
      if (this.calls.get(key) !== (holders?.length ?? this.environmentCount)) return undefined;
      joined.push({ ...change, environments: holders && cached(this.digests, location, () => digestOf(holders)) });
    }
    return distinctChanges(joined);
  }
}

export function constructOrFileOf({ construct, file }: Origin | Finding): Location {
  return construct ?? file ?? undefined;
}

/** A change that is unsafe in one environment does not count as a call for the same change as a safe one. */
function keyOf({ risk }: Finding, change: Change): string {
  return JSON.stringify([!risk, constructOrFileOf(change.entry.origin), patchOf(change)]);
}

/** The list itself could be as long as the input, and each change carries it. */
function digestOf(environments: readonly number[]): string {
  return createHash('sha256').update(environments.join()).digest('base64');
}
