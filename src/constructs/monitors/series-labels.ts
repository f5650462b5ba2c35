/** The labels by which queries find a monitor's series. */

import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { DiscoveredTarget } from '../../kinds/interfaces/scrape-kind';
import { sanitizeLabelName } from '../../kube/names';
import { TENANT_LABEL } from '../../kube/own-keys';
import { GENERATED_POD_LABEL } from '../../kube/well-known';
import type { JobEndpoint, LocatedEndpoint, LocatedJob } from '../../prometheus/job';
import { matchersFor } from '../../prometheus/promql';
import { actionOf, applyRelabeling, isFilter, type RelabelRule } from '../../prometheus/relabel';
import { gather, own } from '../../util/collections';
import { ANYTHING, isKnown } from '../../util/placeholder';
import { checkName, misuse, SOME_TEXT } from '../props/checks';
import type { Connection } from './connection';
import type { MonitorWriter } from './monitor-writer';

/** A value that only the running cluster knows holds a placeholder. A label that is not set is empty or absent. */
export type SeriesLabels = Record<string, string>;

/** The monitor's job as a collector reads it, with what its kind implies. */
export function jobAsRead({ object, job, first: { kind, namespace = '' } }: MonitorWriter): LocatedJob {
  return kind.read({ namespace, name: object.name, body: kind.write(job) })[0] as LocatedJob;
}

/** For each endpoint, the labels of its `up` series, after the monitor's own relabelings. */
export function upLabelsOf(monitor: MonitorWriter, job = jobAsRead(monitor)): SeriesLabels[] {
  const { jobName, first, connections } = monitor;
  const { kind, namespace = '' } = first;
  return connections.map((connection, i) => {
    const endpoint = job.endpoints[i] as LocatedEndpoint;
    const before = (connection.endpoint.pods.listed ? labelsOfListed : labelsBeforeRules)(connection, job, endpoint);
    const labels = relabeled(jobName ? before.set('job', jobName) : before, endpoint.targetRules);
    for (const { settings } of first.collectors.map(profileOfCollector)) {
      // A collector may set the job once more, after the user's rules.
      const last = kind.lastRules?.(job, endpoint, settings).find(({ targetLabel }) => targetLabel === 'job');
      if (last && last.replacement !== labels.job) labels.job = ANYTHING;
      const enforced = settings.enforcedNamespaceLabel;
      if (enforced && (own(labels, enforced) ?? namespace) !== namespace) labels[enforced] = ANYTHING;
    }
    return labels;
  });
}

/** For each endpoint, the labels of the series that the target exposes, before the metric relabelings. */
export function scrapedLabelsOf(
  monitor: MonitorWriter,
  up: readonly SeriesLabels[],
  mayHaveNamespace: boolean,
): Map<string, string>[] {
  const names = ['endpoint', TENANT_LABEL, ...identifyingLabels(monitor)];
  return up.map((ofUp, i) => {
    const labels = new Map(names.map((name) => [name, ofUp[name] ?? ''])).set('instance', ANYTHING);
    // With honorLabels, a series keeps a namespace of its own. Only a relay of others' series exports a job too.
    return mayHaveNamespace && monitor.job.endpoints[i]?.honorLabels ? labels.set('namespace', ANYTHING) : labels;
  });
}

/** For each endpoint, the labels of those series after the metric relabelings, as they are stored. */
export function seriesLabelsOf(
  monitor: MonitorWriter,
  scraped = scrapedLabelsOf(monitor, upLabelsOf(monitor), true),
): SeriesLabels[] {
  return scraped.map((labels, i) => {
    const { seriesRules } = monitor.job.endpoints[i] as JobEndpoint;
    const rewrites = seriesRules?.filter((rule) => !isFilter(rule));
    return relabeled(new Map(labels), rewrites);
  });
}

/** The labels that distinguish one monitor's series from another's. An empty tenant label excludes tenants' copies. */
export function identifyingLabels({ first: { kind, service, endpoint } }: MonitorWriter): string[] {
  // Few kinds give a listed target a namespace, and the default job names that of the object anyway.
  if (endpoint.pods.listed) return ['job'];
  if (kind.sharesJob)
    return ['job', 'namespace', ...(service ? ['service'] : Object.keys(endpoint.podLabels).map(sanitizeLabelName))];
  return service ? ['job', 'namespace', TENANT_LABEL] : ['job', 'namespace'];
}

/** A further matcher for a monitor that lists several namespaces. It is empty if the series' namespace may differ. */
export function namespacesMatcher({ first, job }: MonitorWriter, of: 'up' | 'series'): string {
  const namespaces = first.endpoint.pods.selection?.namespaces;
  const ofSeries = of === 'series' ? job.endpoints : [];
  const rules = [...gather(job.endpoints, (one) => one.targetRules), ...gather(ofSeries, (one) => one.seriesRules)];
  const mayChange =
    ofSeries.some(({ honorLabels }) => honorLabels) ||
    rules.some((rule) => rule.targetLabel === 'namespace' || actionOf(rule).startsWith('label')) ||
    first.collectors.some((one) => profileOfCollector(one).settings.enforcedNamespaceLabel);
  if (!Array.isArray(namespaces) || mayChange) return '';
  const sets = namespaces.map((namespace) => ({ namespace }));
  return `,${matchersFor(sets, ['namespace'])}`;
}

/** The labels, with the `job` prop of an alert or dashboard in place of the derived job. Throws if a job is unknown. */
export function withGivenJob(where: IConstruct, monitor: MonitorWriter, derived: SeriesLabels[], job?: string) {
  if (job != null) checkName(where, 'job', job, SOME_TEXT);
  const labels = job ? derived.map((one): SeriesLabels => ({ ...one, job })) : derived;
  needJobs(where, monitor, labels, 'set job to the value that the label will have');
  return labels;
}

/** Throws unless the `job` label of each endpoint is known before the app runs. */
export function needJobs(where: IConstruct, monitor: MonitorWriter, all: readonly SeriesLabels[], fix?: string): void {
  if (all.every(({ job }) => job && isKnown(job))) return;
  const { service, namespace } = monitor.first;
  const first =
    service || namespace ? 'set jobLabel to a label whose value is set in the app' : 'give the chart a namespace';
  const ways = fix ?? `${first}, or set job on the scrape`;
  throw misuse(where, `the job label of ${monitor.scope.node.path} is not known at synthesis; ${ways}`);
}

/** A label that a rule reads, and that is not among the given ones, may hold anything. */
function relabeled(labels: Map<string, string>, rules: readonly RelabelRule[] = []): SeriesLabels {
  for (const rule of rules) {
    for (const source of rule.sourceLabels ?? []) if (!labels.has(source)) labels.set(source, ANYTHING);
    applyRelabeling(labels, [rule]);
  }
  return Object.fromEntries(labels);
}

/** The labels of a listed target before relabeling. A label on which the collectors disagree is unknown. */
function labelsOfListed({ kind, collectors }: Connection, job: LocatedJob, written: LocatedEndpoint) {
  const [first = new Map<string, string>(), ...others] = collectors.map((collector) =>
    kind.targetLabels(job, written, { address: ANYTHING }, profileOfCollector(collector).settings),
  );
  for (const [name, value] of first) if (others.some((other) => other.get(name) !== value)) first.set(name, ANYTHING);
  return first;
}

/** The target's labels before relabeling. Of the Service's or pod's own labels, only that of `jobLabel` is known. */
function labelsBeforeRules({ kind, endpoint, service }: Connection, job: LocatedJob, written: LocatedEndpoint) {
  const selected = service ?? endpoint.pods;
  const mayHave = (key: string) => selected.isExternal || (!service && GENERATED_POD_LABEL.test(key));
  const labelOf = (key: string) =>
    key === job.jobFromLabel ? (selected.labelOf(key) ?? (mayHave(key) ? ANYTHING : '')) : ANYTHING;
  const target: DiscoveredTarget = {
    namespace: (!endpoint.pods.selection?.namespaces && endpoint.namespace) || ANYTHING,
    container: ANYTHING,
    pod: { name: ANYTHING, labels: endpoint.podLabels, labelOf: service ? () => ANYTHING : labelOf },
    service: service && { name: service.isNameUnknown ? ANYTHING : service.name, labelOf },
  };
  return new Map([
    // These are known to be empty unless something below sets them.
    ...['endpoint', 'service', TENANT_LABEL].map((label) => [label, ''] as const),
    ['__meta_kubernetes_namespace', target.namespace],
    ['__meta_kubernetes_service_name', target.service?.name ?? ''],
    ...Object.entries(endpoint.podLabels).map(
      ([key, value]) => [`__meta_kubernetes_pod_label_${sanitizeLabelName(key)}`, value] as const,
    ),
    ...kind.targetLabels(job, written, target),
  ]);
}
