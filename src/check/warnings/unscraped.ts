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
import { gather, own, unique } from '../../util/collections';
import type { Problem, Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import { hasOwnJobs, unfollowedIn } from '../unfollowed/unfollowed';
import { RULES, type WarningCheck } from './rules';

export function unscrapedWorkloads(index: ClusterIndex): WarningCheck {
  // The ids of the Services and workloads that some job reaches or was meant for.
  const intended = new Set<string>();
  return {
    // A job that fails early still shows which workloads somebody means to scrape.
    ofScrape({ scrape: { reach, routes }, steps, targets, addresses }): undefined {
      const reached = targets.length ? routes.filter(leadsToPod).map(({ workload }) => workload) : reach.workloads;
      for (const { id } of reached) intended.add(id);
      const all = steps.concat(gather(addresses, (one) => one.steps));
      for (const id of gather(all, ([, { meantFor }]) => meantFor)) intended.add(id);
    },

    atEnd() {
      const { discovery, workloads } = index;
      const services = discovery.services.all.items.filter(({ id }) => intended.has(id));
      for (const { id } of gather(services, (service) => discovery.podsOf(service).workloads)) intended.add(id);
      const ofVendors = gather(unfollowedIn(index), ({ reaches }) => (reaches === 'any' ? undefined : reaches));
      for (const { id } of ofVendors) intended.add(id);
      const unscraped = workloads.filter(({ id, isScaledToZero }) => !intended.has(id) && !isScaledToZero);
      return unscraped.length ? warningsOf(index, unscraped) : [];
    },
  };
}

function warningsOf(index: ClusterIndex, unscraped: readonly Workload[]): Warning[] {
  const annotated = unreadAnnotations(index, unscraped);
  if (hasOwnJobs(index)) return gather(unscraped, ({ id }) => [annotated.get(id) ?? []].flat());
  const fix = howToAsk(index);
  return gather(unscraped, (workload) => {
    const ofAnnotations = annotated.get(workload.id);
    // Where both rules apply, `unscraped-workload` is raised, since that is the one that users have suppressed.
    const listener = metricsListenersOf(index.containers.of(workload)).find(asksForScrape);
    if (!listener) return ofAnnotations && [ofAnnotations];
    const { process, port, setting } = listener;
    const more = ofAnnotations ? ', and its prometheus.io annotations have no effect' : '';
    const message = `container ${process.name} serves metrics on ${port} (${setting.name}), but no monitor in the input reaches it${more}`;
    const problem = RULES['unscraped-workload'](message, ofAnnotations?.problem.choices ?? fix);
    return [{ problem, at: process.place() }];
  });
}

/** A loopback address is closed on purpose, and a server such as etcd has a listen address for other reasons. */
function asksForScrape({ host, program, setting }: Listener): boolean {
  return !isLoopback(host) && (!program || !!program.dialect || addressNameOf(setting.name)?.confidence === 'sure');
}

/** The warnings for workloads whose only request for a scrape is in prometheus.io annotations, by workload id. */
function unreadAnnotations(index: ClusterIndex, unscraped: readonly Workload[]): Map<string, Warning> {
  const { everyone, readers } = index.collectors;
  if (readers.some(readsAnnotations)) return faultyAnnotations(index, unscraped);
  // A custom collector, or one with scrape jobs of its own, may well read the annotations.
  const mayRead = everyone.some(({ isCustom }) => isCustom) || hasOwnJobs(index);
  return readers[0] && !mayRead ? ignoredBy(readers[0], index) : new Map();
}

function notRead(reason: string, choices: string): Problem {
  return RULES['annotations-not-read'](`${reason}, and no monitor in the input reaches these pods`, choices);
}

function readsAnnotations({ reads }: KnownCollector): boolean {
  return SCRAPE_KINDS.some(({ id, countsOnlyIfRead }) => countsOnlyIfRead && reads[id]);
}

function ignoredBy({ id: collector }: KnownCollector, index: ClusterIndex): Map<string, Warning> {
  const problem = notRead(`${collector} ignores prometheus.io annotations`, howToAsk(index));
  const warnings = new Map<string, Warning>();
  for (const job of index.unreadAnnotations) {
    for (const { id } of job.pods ?? index.discovery.podsOf(job.source as ServiceEntry).workloads) {
      warnings.set(id, { problem, at: jobPlace(job, 'selector') });
    }
  }
  return warnings;
}

function faultyAnnotations({ discovery }: ClusterIndex, unscraped: readonly Workload[]): Map<string, Warning> {
  const warnings = new Map<string, Warning>();
  for (const service of discovery.services.all.items) {
    const problem = misspelt(service.annotations);
    const at = place(service, 'metadata', 'annotations', SCRAPE_ANNOTATION);
    if (problem) for (const { id } of discovery.podsOf(service).workloads) warnings.set(id, { problem, at });
  }
  for (const workload of unscraped) {
    const warning = faultyAnnotationOn(workload);
    if (warning) warnings.set(workload.id, warning);
  }
  return warnings;
}

function faultyAnnotationOn({ entry, annotations, specPath }: Workload): Warning | undefined {
  const path = ['metadata', 'annotations', SCRAPE_ANNOTATION];
  const problem = misspelt(annotations);
  if (problem) return { problem, at: place(entry, ...specPath.slice(0, -1), ...path) };
  if (own(entry.annotations, SCRAPE_ANNOTATION) !== 'true' || own(annotations, SCRAPE_ANNOTATION)) return undefined;
  const text = `${SCRAPE_ANNOTATION} is on the ${entry.kind} itself, where no collector looks`;
  return { problem: notRead(text, 'move the annotations to its pod template'), at: place(entry, ...path) };
}

function misspelt(annotations: Labels) {
  const value = own(annotations, SCRAPE_ANNOTATION) ?? '';
  if (value === 'true' || !/^\s*(true|yes|on|1)\s*$/i.test(value)) return undefined;
  return notRead(`${SCRAPE_ANNOTATION} is "${value}", which is not "true"`, 'write "true"');
}

/** How to ask the known collector for a scrape. */
function howToAsk(index: ClusterIndex): string {
  const [kind] = index.collectors.everyone.flatMap((collector) => kindsReadBy(collector, 'services'));
  const add = `add ${kind ? showKind(kind) : 'a ServiceMonitor or PodMonitor'} for the workload`;
  const kinds = unique(unfollowedIn(index).flatMap(({ entry, reaches }) => (reaches ? [] : entry.kind))).join(' or ');
  return kinds ? `${add}, unless it is already scraped through the ${kinds} that is not followed` : add;
}

export function nothingToCheck(index: ClusterIndex, hasUnreadFiles: boolean): Problem {
  const { cluster, collectors, unreadAnnotations } = index;
  const none = `no monitor with an endpoint is among the ${cluster.size} objects read, so no scrape was checked`;
  const fix =
    hasUnreadFiles || unfollowedIn(index).length
      ? 'look at the list under "not followed", because those objects or files may ask for scrapes'
      : "turn on the chart's monitor, or add the files that define the monitors";
  // A collector or a configuration in the input shows what really runs, and a preset would contradict it.
  const isShown = hasOwnJobs(index) || collectors.readers.length > 0;
  const orFollow = `to follow the prometheus.io annotations, pass a --collector that reads them; or ${fix}`;
  return RULES['no-monitors'](none, unreadAnnotations.length && !isShown ? orFollow : fix);
}
