/** The labels by which queries find a monitor's series. */

import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/stacks/collector';
import type { DiscoveredTarget } from '../../kinds/interfaces/scrape-kind';
import { sanitizeLabelName } from '../../kube/names';
import { TENANT_LABEL } from '../../kube/own-keys';
import { GENERATED_POD_LABEL } from '../../kube/well-known';
import type { JobEndpoint, LocatedEndpoint, LocatedJob, ScrapeJob } from '../../prometheus/job';
import { actionOf, applyRelabeling, type RelabelRule } from '../../prometheus/relabel';
import { ANYTHING, isKnown } from '../../util/placeholder';
import { misuse } from '../props/checks';
import type { Connection } from './connection';
import type { MonitorWriter } from './monitor-writer';

/** A value that only the running cluster knows holds a placeholder. A label that is not set is empty. */
export type SeriesLabels = Readonly<Record<string, string>>;

const NAMES = ['job', 'namespace', 'endpoint', TENANT_LABEL];

/** For each endpoint, the labels of its `up` series, after the monitor's own relabelings. */
export function upLabelsOf({ object: { name }, job: written, connections }: MonitorWriter): SeriesLabels[] {
  const { kind, namespace = '' } = connections[0];
  const job = kind.read({ namespace, name, body: kind.write(written) })[0] as LocatedJob;
  return connections.map((connection, i) => {
    const labels = labelsBeforeRules(connection, job, job.endpoints[i] as LocatedEndpoint);
    relabel(labels, job.endpoints[i]?.targetRules);
    for (const { settings } of connection.collectors.map(profileOfCollector)) {
      const enforced = settings.enforcedNamespaceLabel;
      if (enforced && labels.has(enforced) && labels.get(enforced) !== namespace) labels.set(enforced, ANYTHING);
    }
    return asRecord(labels);
  });
}

/** For each endpoint, the labels of the series that the target exposes. */
export function seriesLabelsOf(monitor: MonitorWriter): SeriesLabels[] {
  return upLabelsOf(monitor).map((ofUp, i) => {
    const { honorLabels, seriesRules } = monitor.job.endpoints[i] as JobEndpoint;
    // With honorLabels, a series keeps a namespace of its own. Only a relay of others' series exports a job too.
    const kept = [...NAMES, ...identifyingLabels(monitor)].map((name) => [name, ofUp[name] ?? ''] as const);
    const labels = new Map(honorLabels ? [...kept, ['namespace', ANYTHING]] : kept);
    relabel(
      labels,
      seriesRules?.filter((rule) => !/^(keep|drop)/.test(actionOf(rule))),
    );
    return asRecord(labels);
  });
}

/** The labels that tell one monitor's series from another's. An empty tenant label keeps tenants' copies out. */
export function identifyingLabels({ connections }: MonitorWriter): string[] {
  const [{ kind, service, endpoint }] = connections;
  if (kind.sharesJob)
    return ['job', 'namespace', ...(service ? ['service'] : Object.keys(endpoint.podLabels).map(sanitizeLabelName))];
  return service ? ['job', 'namespace', TENANT_LABEL] : ['job', 'namespace'];
}

export function needJobs(where: IConstruct, monitor: MonitorWriter, all: readonly SeriesLabels[], fix?: string): void {
  if (all.every(({ job }) => job && isKnown(job))) return;
  const [{ service, namespace }] = monitor.connections;
  const first = service || namespace ? 'set jobLabel to a label whose value is given' : 'give the chart a namespace';
  const ways = fix ?? `${first}, or add a relabeling with targetLabel job`;
  throw misuse(where, `the job label of ${monitor.scope.node.path} is not known until it runs; ${ways}`);
}

function asRecord(labels: ReadonlyMap<string, string>): SeriesLabels {
  return Object.fromEntries([...NAMES.map((name) => [name, '']), ...labels]);
}

function relabel(labels: Map<string, string>, rules: readonly RelabelRule[] = []): void {
  for (const rule of rules) {
    for (const source of rule.sourceLabels ?? []) if (!labels.has(source)) labels.set(source, ANYTHING);
    applyRelabeling(labels, [rule]);
  }
}

function labelsBeforeRules(connection: Connection, job: LocatedJob, endpoint: LocatedEndpoint): Map<string, string> {
  const target = targetOf(connection, job);
  return new Map([
    // These are known to be empty unless something below sets them. Any other label may hold anything.
    ...['endpoint', 'service', TENANT_LABEL].map((label) => [label, ''] as const),
    ['__meta_kubernetes_namespace', target.namespace],
    ['__meta_kubernetes_service_name', target.service?.name ?? ''],
    ...Object.entries(connection.endpoint.podLabels).map(
      ([key, value]) => [`__meta_kubernetes_pod_label_${sanitizeLabelName(key)}`, value] as const,
    ),
    ...connection.kind.targetLabels(job, endpoint, target),
  ]);
}

/** The target as discovery would find it. Of its labels, only the one that names the job counts as known. */
function targetOf({ endpoint, service }: Connection, { jobFromLabel }: ScrapeJob): DiscoveredTarget {
  const selected = service ?? endpoint.pods;
  const mayHave = (key: string) => selected.isExternal || (!service && GENERATED_POD_LABEL.test(key));
  const labelOf = (key: string) =>
    key === jobFromLabel ? (selected.labelOf(key) ?? (mayHave(key) ? ANYTHING : '')) : ANYTHING;
  return {
    namespace: endpoint.namespace ?? ANYTHING,
    container: ANYTHING,
    pod: { name: ANYTHING, labels: endpoint.podLabels, labelOf: service ? () => ANYTHING : labelOf },
    service: service && { name: service.isNameUnknown ? ANYTHING : service.name, labelOf },
  };
}
