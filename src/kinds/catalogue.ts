/** Lists the kinds of object that ask for scrapes, and those that contain rules. */

import type { CollectorProfile } from '../collectors/profile';
import { isListed } from '../prometheus/job';
import { annotationKinds } from './annotations';
import { azureMonitorKinds } from './azure-monitors';
import { googleKinds, googleRulesKind } from './google/kinds';
import type { RuleKind } from './interfaces/rule-kind';
import type { ScrapeKind } from './interfaces/scrape-kind';
import { podMonitorKind, prometheusRuleKind, serviceMonitorKind } from './operator/kinds';
import { probeKind, scrapeConfigKind } from './operator/listing-kinds';
import { victoriaMetricsKinds, vmRuleKind } from './victoria-metrics/kinds';
import { vmListingKinds } from './victoria-metrics/listing-kinds';

export const SCRAPE_KINDS: readonly ScrapeKind[] = [
  serviceMonitorKind,
  podMonitorKind,
  ...azureMonitorKinds,
  ...victoriaMetricsKinds,
  ...googleKinds,
  ...annotationKinds,
  probeKind,
  scrapeConfigKind,
  ...vmListingKinds,
];

export const RULE_KINDS: readonly RuleKind[] = [prometheusRuleKind, vmRuleKind, googleRulesKind];

/** Kinds that ask for scrapes too, and that the checker does not follow, by their API group. */
export const UNFOLLOWED_KINDS: Readonly<Record<string, readonly string[]>> = {
  'monitoring.rhobs': ['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig'],
  'operator.victoriametrics.com': ['VMNodeScrape'],
  'monitoring.googleapis.com': ['ClusterNodeMonitoring'],
  'monitoring.grafana.com': ['MetricsInstance', 'Integration'],
  'opentelemetry.io': ['TargetAllocator'],
};

const BY_ID = new Map(SCRAPE_KINDS.map((kind) => [kind.id, kind]));

/** What a message calls an object of the kind with this id. */
export function nounOf(id: string): string {
  const kind = BY_ID.get(id);
  return kind && isListed(kind.via) ? kind.kind : 'monitor';
}

/**
 * The kinds that a collector reads for targets that are found by `via`, the preferred one first.
 *
 * Kinds that select pods and Services can replace each other. Nothing can replace a kind that lists its targets.
 */
export function kindsReadBy({ reads }: Pick<CollectorProfile, 'reads'>, via: ScrapeKind['via']): ScrapeKind[] {
  const all = Object.keys(reads).map((id) => BY_ID.get(id) as ScrapeKind);
  const suited = all.filter((kind) => kind.via === via);
  return suited.length || isListed(via) ? suited : all.filter((kind) => !isListed(kind.via));
}
