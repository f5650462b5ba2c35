/** Chooses what a report shows of the scrapes that were followed: all of them, or those of some objects. */

import { place } from '../../cluster/place';
import { leadsToPod, type ServiceEntry } from '../../cluster/routes';
import { rootOf } from '../../cluster/workloads';
import { gather } from '../../util/collections';
import { type Followed, stepsOf } from '../hops/follow';
import type { Observation, ScrapeResult } from '../results/report';
import type { ClusterIndex } from '../scrape/cluster-index';
import { annotationsPassedOver, type Unfollowed, unfollowedIn } from '../unfollowed/unfollowed';
import { RULES } from '../warnings/rules';
import { type Cause, Findings } from './findings';
import type { ExplainedScrape } from './grounds';
import { type ScrapeRecord, summarize } from './summarize';

export interface View {
  /** The scrapes that are shown, by their position among all. Causes use those positions too. */
  readonly results: ReadonlyMap<number, ScrapeResult>;
  readonly causes: readonly Cause[];
  readonly unfollowed: readonly Unfollowed[];
}

/** Whether the user asked about the object with this id. */
export type Covers = (id: string) => boolean;

export interface Shown extends Followed {
  readonly observed?: Observation;
}

/** The ids of the objects that the user asked about. A check adds to `found` those that its input has. */
export interface Only {
  readonly ids: ReadonlySet<string>;
  readonly found: Set<string>;
}

interface Checked {
  readonly index: ClusterIndex;
  readonly records: readonly ScrapeRecord[];
  readonly causes: readonly Cause[];
  readonly followed: readonly Followed[];
}

export function wholeOf(checked: Checked): View {
  const results = new Map(checked.records.map(({ result }, position) => [position, result]));
  return { results, causes: checked.causes, unfollowed: allUnfollowedIn(checked) };
}

function allUnfollowedIn({ index, records }: Checked): Unfollowed[] {
  return [...unfollowedIn(index), ...annotationsPassedOver(index, records)];
}

/** Asking about a Pod or a ReplicaSet also covers the workload that owns it. */
export function coversOf({ cluster }: ClusterIndex, { ids }: Only): Covers {
  const owned = cluster.all('Pod', 'ReplicaSet').filter(({ id }) => ids.has(id));
  const all = new Set([...ids, ...owned.map((entry) => rootOf(cluster, entry).id)]);
  return (id) => all.has(id);
}

export function onlyOf(checked: Checked, only: Only): View {
  const covers = coversOf(checked.index, only);
  const shown = checked.followed.map((followed) => narrowed(followed, covers));
  return viewOf(checked, shown, covers, unreached(checked.index, shown, only));
}

/** `shown` has each scrape as it is to be reported, or undefined to leave it out. `findings` are reported too. */
export function viewOf(
  checked: Checked,
  shown: readonly (Shown | undefined)[],
  covers: Covers,
  findings: Findings,
): View {
  const results = new Map<number, ExplainedScrape>();
  for (const [position, one] of shown.entries()) {
    if (!one) continue;
    const { grounds, isListed }: Partial<ExplainedScrape> = checked.records[position]?.result ?? {};
    results.set(position, { ...summarize(one, position, findings), observed: one.observed, grounds, isListed });
  }
  // `summarize` has just raised the problems of hops again, so only the other warnings are carried over.
  for (const { severity, problem, at, hop, scrapes } of checked.causes) {
    const positions = [...scrapes].filter((position) => results.has(position));
    const isShown = scrapes.size ? !hop && positions.length > 0 : !!at && covers(at.entry.id);
    if (isShown) findings.add(severity, problem, at, positions);
  }
  const unfollowed = allUnfollowedIn(checked).filter(({ entry }) => covers(entry.id));
  return { results, causes: findings.causes(), unfollowed };
}

/** The scrape, if it concerns a covered object. Of a monitor that is not covered, only the covered targets are kept. */
export function narrowed(followed: Followed, covers: Covers): Followed | undefined {
  if (covers(followed.scrape.job.source.id)) return followed;
  if (!objectsOf(followed).some(covers)) return undefined;
  const targets = followed.targets.filter(({ target: { discovered } }) =>
    [discovered.workload, discovered.service].some((one) => one && covers(one.id)),
  );
  return targets.length ? { ...followed, targets, addresses: [] } : followed;
}

/** The ids of a scrape's monitor, and of the Services and workloads that it leads to or was meant for. */
export function objectsOf(followed: Followed): string[] {
  const { index, job, reach } = followed.scrape;
  const routes = followed.scrape.routes.filter(leadsToPod);
  const reached = routes.length
    ? gather(routes, ({ service, workload }) => (service ? [service, workload] : [workload]))
    : [...reach.services, ...reach.workloads];
  const meant = gather(stepsOf(followed), ([, { meantFor }]) => meantFor);
  const behindMeant = gather(meant, (id) => {
    const service = index.cluster.byId('Service', id) as ServiceEntry | undefined;
    return service && index.discovery.podsOf(service).workloads;
  });
  return [job.source, ...reached, ...behindMeant].map(({ id }) => id).concat(meant);
}

/** Warns of each object that was asked about, and that no shown scrape concerns. */
export function unreached(
  { cluster }: ClusterIndex,
  shown: readonly (Followed | undefined)[],
  only: Only,
  scraped?: ReadonlySet<string>,
): Findings {
  const findings = new Findings();
  const reached = new Set(gather(shown, (one) => one && objectsOf(one)));
  const fix =
    'leave out --only to see whether the selector of a monitor misses this object; if no monitor is meant for it, add one';
  for (const entry of [...cluster.entries(), ...cluster.unread].filter(({ id }) => only.ids.has(id))) {
    only.found.add(entry.id);
    if (!reached.has(rootOf(cluster, entry).id) && !scraped?.has(entry.id))
      findings.add(
        'warning',
        RULES['no-monitors']('this object is neither the monitor nor the target of a scrape that was followed', fix),
        place(entry),
      );
  }
  return findings;
}
