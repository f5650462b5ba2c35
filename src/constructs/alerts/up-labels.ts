import type { IConstruct } from 'constructs';
import { sanitizeLabelName } from '../../kube/names';
import { TENANT_LABEL } from '../../kube/own-keys';
import { relabel } from '../../prometheus/relabel';
import { ANYTHING, isKnown } from '../../util/placeholder';
import type { Monitor } from '../monitors/monitor';
import { misuse } from '../props/misuse';

/** The labels that tell this monitor's `up` series from any other's, after its own relabelings. */
export function upLabelsOf(where: IConstruct, monitor: Monitor, job: string | undefined): Record<string, string> {
  const { endpoint, service, namespace, spec, endpointSpec, collectors } = monitor._facts;
  const { labelOf } = service ?? endpoint.facts;
  const isOpaque = service ? service.isExternal : endpoint.facts.isExternal;
  const usual = service?.name ?? (namespace ? `${namespace}/${monitor.name}` : ANYTHING);
  const labelled = spec.jobLabel && (labelOf(spec.jobLabel) ?? (isOpaque ? ANYTHING : ''));
  const labels = new Map([
    ['job', labelled || usual],
    ['namespace', endpoint.namespace ?? ANYTHING],
    ['endpoint', endpointSpec.port ?? ''],
    [TENANT_LABEL, ''],
    ['service', service?.name ?? ''],
    ['__meta_kubernetes_namespace', endpoint.namespace ?? ANYTHING],
    ['__meta_kubernetes_service_name', service?.name ?? ''],
  ]);
  for (const [key, value] of Object.entries(endpoint.podLabels)) {
    labels.set(`__meta_kubernetes_pod_label_${sanitizeLabelName(key)}`, value);
  }
  // The operator copies these before it sets job, but after it sets the others.
  for (const key of [...(spec.targetLabels ?? []), ...(spec.podTargetLabels ?? [])]) {
    if (key !== 'job' && labels.has(key)) labels.set(key, ANYTHING);
  }
  for (const rule of endpointSpec.relabelings ?? []) {
    for (const name of rule.sourceLabels ?? []) if (!labels.has(name)) labels.set(name, ANYTHING);
    relabel(labels, [rule]);
  }
  for (const { _profile } of collectors) {
    const enforced = _profile.spec.enforcedNamespaceLabel;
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
