import type { IConstruct } from 'constructs';
import { profileOfCollector } from '../../collectors/collector';
import type { DiscoveredTarget } from '../../kinds/kind';
import { sanitizeLabelName } from '../../kube/names';
import { TENANT_LABEL } from '../../kube/own-keys';
import type { ScrapeJob } from '../../prometheus/job';
import type { LocatedEndpoint, LocatedJob } from '../../prometheus/located-job';
import { applyRelabeling } from '../../prometheus/relabel';
import { ANYTHING, isKnown } from '../../util/placeholder';
import type { Connection } from '../monitors/connection';
import type { Monitor } from '../monitors/monitor';
import { misuse } from '../props/misuse';

/** The labels that tell this monitor's `up` series from any other's, after its own relabelings. */
export function upLabelsOf(where: IConstruct, monitor: Monitor, job: string | undefined): Record<string, string> {
  const { service, namespace, collectors } = monitor._connection;
  const labels = relabeledLabelsOf(monitor);
  for (const { settings } of collectors.map(profileOfCollector)) {
    const enforced = settings.enforcedNamespaceLabel;
    if (enforced && labels.has(enforced) && labels.get(enforced) !== namespace) labels.set(enforced, ANYTHING);
  }
  if (job) labels.set('job', job);
  if (!isKnown(labels.get('job') || ANYTHING)) {
    throw misuse(
      where,
      `the job label of ${monitor.node.path} is not known until it runs; set job to the value it will have`,
    );
  }
  // An empty tenant keeps the tenants' monitors of the same Service out.
  const names = ['job', 'namespace', ...(service ? [TENANT_LABEL] : [])];
  return Object.fromEntries(names.map((name) => [name, labels.get(name) ?? ''] as const).filter(([, v]) => isKnown(v)));
}

function relabeledLabelsOf({ name, _connection: connection, _job: written }: Monitor): Map<string, string> {
  const {
    kind,
    namespace = '',
    endpoint: { podLabels },
  } = connection;
  const job = kind.read({ namespace, name, body: kind.write(written) })[0] as LocatedJob;
  const endpoint = job.endpoints[0] as LocatedEndpoint;
  const target = targetOf(connection, job);
  const labels = new Map([
    // These are known to be empty unless something below sets them. Any other label may hold anything.
    ...['endpoint', 'service', TENANT_LABEL].map((label) => [label, ''] as const),
    ['__meta_kubernetes_namespace', target.namespace],
    ['__meta_kubernetes_service_name', target.service?.name ?? ''],
    ...Object.entries(podLabels).map(
      ([key, value]) => [`__meta_kubernetes_pod_label_${sanitizeLabelName(key)}`, value] as const,
    ),
    ...kind.targetLabels(job, endpoint, target),
  ]);
  for (const rule of endpoint.targetRules ?? []) {
    for (const source of rule.sourceLabels ?? []) if (!labels.has(source)) labels.set(source, ANYTHING);
    applyRelabeling(labels, [rule]);
  }
  return labels;
}

/** Of the labels that a job reads, only the one that names it is relied on. */
function targetOf({ endpoint, service }: Connection, { jobFromLabel }: ScrapeJob): DiscoveredTarget {
  const selected = service ?? endpoint.pods;
  const labelOf = (key: string) =>
    key === jobFromLabel ? (selected.labelOf(key) ?? (selected.isExternal ? ANYTHING : '')) : ANYTHING;
  return {
    namespace: endpoint.namespace ?? ANYTHING,
    container: ANYTHING,
    pod: { name: ANYTHING, labelOf: service ? () => ANYTHING : labelOf },
    service: service && { name: service.name, labelOf },
  };
}
