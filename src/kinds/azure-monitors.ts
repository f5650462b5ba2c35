/** Azure's managed Prometheus, which embeds the operator's code: Azure/prometheus-collector, otelcollector/. */

import { flawAt } from '../prometheus/flaws';
import type { LocatedJob, Selected } from '../prometheus/job';
import { type Objection, objectionsTo } from '../prometheus/objection';
import { podEndpoint, relabelConfig, serviceEndpoint } from '../prometheus/operator/fields.generated';
import { LEGACY_LABEL_NAME } from '../prometheus/values';
import { compact } from '../util/collections';
import { type MapShape, oneOf, required } from '../util/shape';
import type { ScrapeKind } from './interfaces/scrape-kind';
import { MONITOR_SPECS, monitorKind } from './operator/kinds';
import { inAllocator } from './operator/objections';

const GROUP = 'azmonitoring.coreos.com';

/** Azure's CRDs are those of an older operator. They lack these fields, and are stricter about some others. */
const MISSING_FIELDS = ['serviceDiscoveryRole', 'scrapeNativeHistograms'];
const legacyRules = [{ ...relabelConfig, sourceLabels: [LEGACY_LABEL_NAME] }] as const;
const stricter = { scheme: oneOf('http', 'https'), relabelings: legacyRules, metricRelabelings: legacyRules };

/** The pipeline behind the collector drops a series that exceeds one of these limits. */
const LIMITS = { labelLimit: 63, labelNameLengthLimit: 511, labelValueLengthLimit: 1023 } as const;

export const azureMonitorKinds: readonly ScrapeKind[] = [
  azureKind('services', { endpoints: required([{ ...serviceEndpoint, ...stricter }]) }),
  azureKind('pods', { podMetricsEndpoints: [{ ...podEndpoint, ...stricter }] }),
];

function azureKind(via: Selected, endpoints: MapShape): ScrapeKind {
  const fields = Object.entries(MONITOR_SPECS[via]).filter(([field]) => !MISSING_FIELDS.includes(field));
  const kind = monitorKind(via, GROUP, { ...Object.fromEntries(fields), ...endpoints });
  return {
    ...kind,
    hasManagedCollector: true,
    write: (job) => kind.write({ ...LIMITS, ...compact(job) }),
    accept: (job, settings) => [...kind.accept(job, settings).map(inAllocator), ...looseLimits(job)],
  };
}

function looseLimits(job: LocatedJob): Objection[] {
  const flaws = (Object.entries(LIMITS) as [keyof typeof LIMITS, number][]).map(([name, most]) => {
    const text = `is ${job[name]}, but Azure drops each series that exceeds ${most}`;
    return (job[name] ?? 0) > most ? flawAt(job, name, text, `use ${most} or less`) : undefined;
  });
  return objectionsTo(job, 'misread', flaws);
}
