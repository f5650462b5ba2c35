/** Finds reloads and rollouts that are under way. During those, a healthy target may still have the old settings. */

import { type Cause, isSuppressed } from '../../check/report/findings';
import type { ScrapeContext } from '../../check/scrape/scrape-context';
import { RULES } from '../../check/warnings/rules';
import type { Directives } from '../../cluster/directives';
import { type Entry, givenObject } from '../../cluster/entry';
import { gather, unique } from '../../util/collections';
import { editedAt } from '../ask/statuses';
import type { LiveObject } from '../read/lists';
import type { Pool } from './pools';

/** An edit that leaves the configuration as it is causes no reload, so one is awaited only for this long. */
const LONGEST_RELOAD = 3 * 60_000;

/** What `--wait` must still wait for. A new value in a Secret goes unnoticed, so an older scrape can pass for it. */
export function changeIn(
  { job: { source, kind }, reach }: ScrapeContext,
  { targets, loadedAt = Infinity }: Pool,
): string | undefined {
  // A new monitor's job is proof that it was loaded. An edited one's may be the old job.
  const isEdited = kind.storedIn === 'object' && ((givenObject(source) as LiveObject).metadata.generation ?? 0) > 1;
  const edited = isEdited ? editedAt(source) : 0;
  const isStale =
    loadedAt < edited || (loadedAt < Infinity && targets.some(({ scrapedAt = Infinity }) => scrapedAt < loadedAt));
  if (isStale && Date.now() - edited < LONGEST_RELOAD)
    return `the collector has not reloaded and scraped since ${source.id} changed`;
  const rolling = unique(reach.workloads.map(({ entry }) => entry)).find(isRollingOut);
  if (rolling) return `${rolling.id} is rolling out`;
  if (targets.every(({ isLeaving }) => isLeaving))
    return "the collector's only targets are pods that are being deleted";
  const isEarly = targets.some(({ health }) => health === 'unscraped');
  return isEarly ? 'the collector has not scraped some targets yet' : undefined;
}

interface Rollout extends LiveObject {
  readonly spec?: { replicas?: number; updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } } };
  readonly status?: Readonly<Record<string, number | undefined>>;
}

function isRollingOut(entry: Entry): boolean {
  const { metadata, spec = {}, status = {} } = givenObject(entry) as Rollout;
  if (!/^(Deployment|StatefulSet|DaemonSet)$/.test(entry.kind) || !status.observedGeneration) return false;
  if (status.observedGeneration < (metadata.generation ?? 0)) return true;
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const wanted = Math.max(status.desiredNumberScheduled ?? 0, status.replicas ?? 0, spec.replicas ?? 0);
  const isBehind = (status.updatedReplicas ?? status.updatedNumberScheduled ?? 0) < wanted;
  return isBehind && type !== 'OnDelete' && !rollingUpdate?.partition;
}

/** The positions of the scrapes with a warning that the collector may be scraping what was there before. */
export function disputedAmong(causes: readonly Cause[], directives: Directives): number[] {
  const isDispute = ({ severity, problem: { observation, rule } }: Cause) =>
    severity === 'warning' && (!!observation || rule.id === RULES['collector-disagrees'].id);
  return gather(causes, (cause) => (isDispute(cause) && !isSuppressed(cause, directives) ? [...cause.scrapes] : []));
}
