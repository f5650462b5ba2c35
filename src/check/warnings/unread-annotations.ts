/** Annotations that ask for a scrape in vain. */

import { jobPlace } from '../../cluster/jobs';
import { place } from '../../cluster/place';
import type { ServiceEntry } from '../../cluster/routes';
import type { Workload } from '../../cluster/workloads';
import { SCRAPE_KINDS } from '../../kinds/catalogue';
import type { Labels } from '../../kube/core-shapes';
import { SCRAPE_ANNOTATION } from '../../kube/well-known';
import { own } from '../../util/collections';
import type { Warning } from '../results/outcome';
import type { ClusterIndex } from '../scrape/cluster-index';
import type { KnownCollector } from '../scrape/collectors';
import { howToAsk } from './advice';
import { annotationsNotRead } from './rules';

/** A warning for each of these workloads, by id, that only such annotations ask to have scraped. */
export function unreadAnnotations(index: ClusterIndex, unscraped: readonly Workload[]): Map<string, Warning> {
  const { everyone } = index.collectors;
  const known = everyone.filter(({ installation }) => !installation?.readsNothing);
  if (known.some(readsAnnotations)) return miswritten(index, unscraped);
  // A collector that is described by hand, or has jobs of its own, may well have those for annotations.
  const mayRead = everyone.some(({ isCustom, installation }) => isCustom || installation?.hasOwnJobs);
  return known[0] && !mayRead ? ignoredBy(known[0], index, unscraped) : new Map();
}

function readsAnnotations({ reads }: KnownCollector): boolean {
  return SCRAPE_KINDS.some(({ id, countsOnlyIfRead }) => countsOnlyIfRead && reads[id]);
}

function ignoredBy({ id: collector }: KnownCollector, index: ClusterIndex, unscraped: readonly Workload[]) {
  const problem = annotationsNotRead({
    text: `${collector} ignores prometheus.io annotations`,
    fix: howToAsk(index),
  });
  const ids = new Set(unscraped.map(({ id }) => id));
  const warnings = new Map<string, Warning>();
  for (const job of index.unreadAnnotations) {
    for (const { id } of job.pods ?? index.discovery.podsOf(job.source as ServiceEntry).workloads) {
      if (ids.has(id)) warnings.set(id, { problem, at: jobPlace(job, 'selector') });
    }
  }
  return warnings;
}

function miswritten({ discovery }: ClusterIndex, unscraped: readonly Workload[]): Map<string, Warning> {
  const ids = new Set(unscraped.map(({ id }) => id));
  const warnings = new Map<string, Warning>();
  for (const service of discovery.services.all.items) {
    const problem = misspelt(service.annotations);
    const at = place(service, 'metadata', 'annotations', SCRAPE_ANNOTATION);
    if (problem)
      for (const { id } of discovery.podsOf(service).workloads) if (ids.has(id)) warnings.set(id, { problem, at });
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
  return annotationsNotRead({
    text: `${SCRAPE_ANNOTATION} is "${value}", which is not "true"`,
    fix: 'write "true"',
  });
}
