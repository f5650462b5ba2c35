/** Lists the objects that ask for scrapes, or may, and that the checker does not follow. */

import type { Entry } from '../../cluster/entry';
import type { InputJob } from '../../cluster/jobs';
import { isLive } from '../../cluster/releases';
import type { ServiceEntry } from '../../cluster/routes';
import type { Workload } from '../../cluster/workloads';
import { UNFOLLOWED_KINDS } from '../../kinds/catalogue';
import type { Labels } from '../../kube/core-shapes';
import { gather } from '../../util/collections';
import { variableIn } from '../../util/placeholder';
import { type ClusterIndex, perIndex } from '../scrape/cluster-index';
import { howToRender } from './rendering';
import { SEE_TARGETS, scrapeConfigsIn } from './scrape-configs';

export interface Unfollowed {
  readonly entry: Entry;
  readonly reason: string;
  /** The pods that it asks to scrape. A collector's own jobs may reach any. */
  readonly reaches?: readonly Workload[] | 'any';
}

/** The annotations with which a vendor's agent is asked to scrape: their keys, and the values that ask. */
const VENDOR_ANNOTATIONS: readonly [key: RegExp, value: RegExp][] = [
  [
    /^ad\.datadoghq\.com\/.+\.(checks|check_names|instances)$/,
    /openmetrics|prometheus|\/metrics|metrics_(url|endpoint)/,
  ],
  [/^co\.elastic\.(metrics|hints)[^/]*\/(\d+\.)?(module|package)$/, /openmetrics|prometheus/],
  [/^(metrics\.dynatrace\.com|k8s\.grafana\.com|newrelic\.io|signoz\.io)\/scrape$/, /^true$/],
  [/^telegraf\.influxdata\.com\/ports?$/, /./],
];

export const unfollowedIn = perIndex((index): Unfollowed[] => {
  const { unread, releases, wrappers, isComplete } = index.cluster;
  const kinds = Object.values(UNFOLLOWED_KINDS).flat();
  return [
    ...releases.map((release) => ({ entry: release.entry, reason: howToRender(release) })),
    // A dump of a whole cluster already includes the objects that its wrappers have made.
    ...wrappers
      .filter(({ entry }) => !isComplete || !isLive(entry))
      .map(({ entry, contents }) => ({
        entry,
        reason: `this object deploys ${contents}; check the objects that it creates`,
      })),
    ...unread
      .filter(({ kind }) => kinds.includes(kind))
      .map((entry) => ({ entry, reason: `the targets of this kind of object are not checked; ${SEE_TARGETS}` })),
    ...gather(index.jobs, unreadDiscoveryOf),
    ...scrapeConfigsIn(index).map(([entry, reason]) => ({ entry, reason, reaches: 'any' as const })),
    ...vendorAnnotationsIn(index),
  ];
});

function unreadDiscoveryOf(job: InputJob): Unfollowed[] | undefined {
  const discovery = job.kind.unreadDiscovery?.(job);
  if (!discovery?.length) return undefined;
  const reason = `the targets of ${discovery.map(({ name }) => name).join(' and ')} are not checked; ${SEE_TARGETS}`;
  if (discovery.some(({ findsPods }) => findsPods)) return [{ entry: job.source, reason, reaches: 'any' }];
  // A probe scrapes only its prober, whatever its targets are.
  return [{ entry: job.source, reason, reaches: job.kind.via === 'probes' ? [] : undefined }];
}

/**
 * The prometheus.io annotations of pods that no followed scrape reaches, where nothing shows whether a collector reads
 * them. With a known collector, or with no scrape at all, a warning reports them instead.
 */
export function annotationsPassedOver(
  index: ClusterIndex,
  followed: readonly { readonly entries: readonly Entry[] }[],
): Unfollowed[] {
  const { unreadAnnotations, collectors, discovery } = index;
  if (!unreadAnnotations.length || !followed.length) return [];
  const { readers } = collectors;
  if ((readers.length && !readers.some(({ isCustom }) => isCustom)) || hasOwnJobs(index)) return [];
  const reached = new Set(gather(followed, ({ entries }) => entries));
  const wayIn = readers.length
    ? "check the scrape on the collector's own targets page"
    : 'pass a --collector that reads them';
  const reason = `no monitor reaches its pods, and no collector is known to read its prometheus.io annotations; if your collector does, ${wayIn}`;
  return gather(unreadAnnotations, ({ source, pods }) => {
    const workloads = pods ?? discovery.podsOf(source as ServiceEntry).workloads;
    const isReached = reached.has(source) || workloads.some(({ entry }) => reached.has(entry));
    return isReached ? undefined : [{ entry: source, reason }];
  });
}

/** Whether some collector has jobs in its own configuration, which may reach any pod. */
export function hasOwnJobs(index: ClusterIndex): boolean {
  return unfollowedIn(index).some(({ reaches }) => reaches === 'any');
}

function vendorAnnotationsIn({ workloads, discovery }: ClusterIndex): Unfollowed[] {
  const of = (entry: Entry, annotations: Labels, reached: () => readonly Workload[]) => {
    const key = Object.keys(annotations).find((one) => asksVendor(one, annotations[one] ?? ''));
    if (!key) return undefined;
    const reason = `the annotation ${key} asks a vendor's agent for a scrape; check the scrape in that agent's own status`;
    return [{ entry, reason, reaches: reached() }];
  };
  return [
    ...gather(workloads, (workload) => of(workload.entry, workload.annotations, () => [workload])),
    ...gather(discovery.services.all.items, (one) => of(one, one.annotations, () => discovery.podsOf(one).workloads)),
  ];
}

function asksVendor(key: string, value: string): boolean {
  return VENDOR_ANNOTATIONS.some(([keys, values]) => keys.test(key) && (values.test(value) || !!variableIn(value)));
}
