/** Warns of workloads that serve metrics to nobody, and of input that asks for no scrape at all. */

import { jobPlace } from '../../cluster/jobs';
import { place } from '../../cluster/place';
import { leadsToPod, type ServiceEntry } from '../../cluster/routes';
import type { Workload } from '../../cluster/workloads';
import { kindsReadBy, SCRAPE_KINDS } from '../../kinds/catalogue';
import { showKind } from '../../kinds/interfaces/scrape-kind';
import { isLoopback } from '../../kube/address';
import type { Labels } from '../../kube/core-shapes';
import { SCRAPE_ANNOTATION } from '../../kube/well-known';
import type { Listener } from '../../pods/listener';
import { metricsListenersOf } from '../../pods/servers';
import { addressNameOf } from '../../programs/setting-names';
import { gather, own } from '../../util/collections';
import type { Followed } from '../hops/follow';
import { type Problem, rule, type Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';

export const unscrapedWorkload = rule(
  'unscraped-workload',
  undefined,
  'A workload is told to serve metrics, and no monitor reaches it.',
  (v: { container: string; port: number; setting: string; isAnnotated: boolean; fix: string }) => [
    `container ${v.container} serves metrics on ${v.port} (${v.setting}), but no monitor in the input reaches it${v.isAnnotated ? ', and its prometheus.io annotations have no effect' : ''}`,
    v.fix,
  ],
);

export class UnscrapedWorkloads {
  /** The ids of the Services and workloads that some job reaches or was meant for. */
  private readonly intended = new Set<string>();

  constructor(private readonly index: ClusterIndex) {}

  /** A job that fails early still shows which workloads somebody means to scrape. */
  ofScrape({ scrape: { reach, routes }, steps, targets }: Followed): undefined {
    const reached = targets.length ? routes.filter(leadsToPod).map(({ workload }) => workload) : reach.workloads;
    for (const { id } of reached) this.intended.add(id);
    for (const id of gather(steps, ([, { meantFor }]) => meantFor)) this.intended.add(id);
  }

  atEnd(): Warning[] {
    const { discovery, workloads, containers } = this.index;
    const services = discovery.services.all.items.filter(({ id }) => this.intended.has(id));
    for (const { id } of gather(services, (service) => discovery.podsOf(service).workloads)) this.intended.add(id);

    const others = workloads.filter(({ id, isScaledToZero }) => !this.intended.has(id) && !isScaledToZero);
    if (!others.length) return [];
    const annotated = unreadAnnotations(this.index, others);
    const fix = howToAsk(this.index);
    return gather(others, (workload) => {
      const ofAnnotations = annotated.get(workload.id);
      // Where both rules apply, `unscraped-workload` is raised, since that is the one that users have suppressed.
      const listener = metricsListenersOf(containers.of(workload)).find(asksForScrape);
      if (!listener) return ofAnnotations && [ofAnnotations];
      const { process, port, setting } = listener;
      const problem = unscrapedWorkload({
        container: process.name,
        port,
        setting: setting.name,
        isAnnotated: !!ofAnnotations,
        fix: ofAnnotations?.problem.choices ?? fix,
      });
      return [{ problem, at: process.place() }];
    });
  }
}

/** A loopback address is closed on purpose, and a server such as etcd has a listen address for other reasons. */
function asksForScrape({ host, program, setting }: Listener): boolean {
  return !isLoopback(host) && (!program || !!program.dialect || addressNameOf(setting.name)?.confidence === 'sure');
}

export const annotationsNotRead = rule(
  'annotations-not-read',
  undefined,
  'Only `prometheus.io` annotations ask for a scrape, and the known collectors ignore them, or they are misplaced or misspelt.',
  (v: { text: string; fix: string }) => [`${v.text}, and no monitor in the input reaches these pods`, v.fix],
);

/** By workload id, the warning that a workload gets if only its prometheus.io annotations ask for a scrape. */
function unreadAnnotations(index: ClusterIndex, unscraped: readonly Workload[]): Map<string, Warning> {
  const { everyone } = index.collectors;
  const known = everyone.filter(({ installation }) => !installation?.readsNothing);
  if (known.some(readsAnnotations)) return miswritten(index, unscraped);
  // A collector that is described by hand, or has jobs of its own, may well read the annotations.
  const mayRead = everyone.some(({ isCustom, installation }) => isCustom || installation?.hasOwnJobs);
  return known[0] && !mayRead ? ignoredBy(known[0], index) : new Map();
}

function readsAnnotations({ reads }: KnownCollector): boolean {
  return SCRAPE_KINDS.some(({ id, countsOnlyIfRead }) => countsOnlyIfRead && reads[id]);
}

function ignoredBy({ id: collector }: KnownCollector, index: ClusterIndex): Map<string, Warning> {
  const problem = annotationsNotRead({ text: `${collector} ignores prometheus.io annotations`, fix: howToAsk(index) });
  const warnings = new Map<string, Warning>();
  for (const job of index.unreadAnnotations) {
    for (const { id } of job.pods ?? index.discovery.podsOf(job.source as ServiceEntry).workloads) {
      warnings.set(id, { problem, at: jobPlace(job, 'selector') });
    }
  }
  return warnings;
}

function miswritten({ discovery }: ClusterIndex, unscraped: readonly Workload[]): Map<string, Warning> {
  const warnings = new Map<string, Warning>();
  for (const service of discovery.services.all.items) {
    const problem = misspelt(service.annotations);
    const at = place(service, 'metadata', 'annotations', SCRAPE_ANNOTATION);
    if (problem) for (const { id } of discovery.podsOf(service).workloads) warnings.set(id, { problem, at });
  }
  for (const workload of unscraped) {
    const warning = miswrittenOn(workload);
    if (warning) warnings.set(workload.id, warning);
  }
  return warnings;
}

function miswrittenOn({ entry, annotations, specPath }: Workload): Warning | undefined {
  const path = ['metadata', 'annotations', SCRAPE_ANNOTATION];
  const problem = misspelt(annotations);
  if (problem) return { problem, at: place(entry, ...specPath.slice(0, -1), ...path) };
  if (own(entry.annotations, SCRAPE_ANNOTATION) !== 'true' || own(annotations, SCRAPE_ANNOTATION)) return undefined;
  const text = `${SCRAPE_ANNOTATION} is on the ${entry.kind} itself, where no collector looks`;
  return {
    problem: annotationsNotRead({ text, fix: 'move the annotations to its pod template' }),
    at: place(entry, ...path),
  };
}

function misspelt(annotations: Labels) {
  const value = own(annotations, SCRAPE_ANNOTATION) ?? '';
  if (value === 'true' || !/^\s*(true|yes|on|1)\s*$/i.test(value)) return undefined;
  return annotationsNotRead({ text: `${SCRAPE_ANNOTATION} is "${value}", which is not "true"`, fix: 'write "true"' });
}

/** How to ask the known collector for a scrape. */
function howToAsk({ collectors, cluster }: ClusterIndex): string {
  const [kind] = collectors.everyone.flatMap((collector) => kindsReadBy(collector, 'services'));
  const add = `add ${kind ? showKind(kind) : 'a ServiceMonitor or PodMonitor'} for it`;
  const unfollowed = [...cluster.unfollowedKinds].join(' or ');
  return unfollowed ? `unless the input's ${unfollowed} reaches it, which is not followed, ${add}` : add;
}

export const noMonitors = rule(
  'no-monitors',
  undefined,
  'The input has no monitor endpoint, so nothing was checked.',
  (v: { objects: number; unfollowed: string[]; hasAnnotations: boolean }) => {
    const none = `no monitor with an endpoint is among the ${v.objects} objects read, so no scrape was checked`;
    if (v.unfollowed.length) {
      return [
        `${none}; the input's ${v.unfollowed.join(' and ')} objects are not followed`,
        "check those on the collector's own page of targets",
      ];
    }
    const fix = "turn on the chart's monitor, or add the files that hold it";
    return [
      none,
      v.hasAnnotations ? `to follow its prometheus.io annotations, pass a --collector that reads them; or ${fix}` : fix,
    ];
  },
);

export function nothingToCheck({ cluster, unreadAnnotations }: ClusterIndex): Problem {
  const unfollowed = [...cluster.unfollowedKinds];
  return noMonitors({ objects: cluster.size, unfollowed, hasAnnotations: unreadAnnotations.length > 0 });
}
