/** Takes an object in as the API server would. */
import { PodMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/PodMonitor';
import { ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/ServiceMonitor';
import { type Metadata, metadata } from '../../kube/core-shapes';
import { DNS_SUBDOMAIN, isPort, LABEL_KEY, LABEL_VALUE, SERVICE_NAME } from '../../kube/names';
import { isLabelKey, selects } from '../../kube/selector';
import { clusterBindingDefect, podDefect, policyDefect, roleDefect, serviceDefect } from '../../kube/validation';
import type { MonitorSpec } from '../../prometheus/operator/shapes';
import { isRecord } from '../../util/collections';
import { conform, type Defect } from '../../util/shape';
import { type BodyOf, KINDS, type Kind, ON_THE_PATH } from './kinds';

/** The fields of an object that we read, and the first reason for which the API server would refuse it. */
export function admit(
  kind: Kind,
  object: Record<string, unknown>,
): { metadata: Metadata; body: unknown; defect?: Defect } {
  const isMonitor = kind === 'ServiceMonitor' || kind === 'PodMonitor';
  const { value: meta, defects: inMetadata } = conform(object.metadata, metadata);
  const { value: body, defects } = conform(object, KINDS[kind][1], isMonitor);
  let defect = inMetadata[0] ? { ...inMetadata[0], path: ['metadata', ...inMetadata[0].path] } : defects[0];
  if (ON_THE_PATH.has(kind)) defect ??= metadataDefect(kind, meta);
  return { metadata: meta, body, defect: defect ?? specDefect(kind, body) };
}

function specDefect(kind: Kind, body: unknown): Defect | undefined {
  switch (kind) {
    case 'ServiceMonitor':
    case 'PodMonitor':
      return monitorDefect(kind, body as { spec?: MonitorSpec });
    case 'Service':
      return serviceDefect(body as BodyOf<typeof kind>);
    case 'Pod':
      return podDefect((body as BodyOf<typeof kind>).spec, ['spec']);
    case 'Role':
    case 'ClusterRole':
      return roleDefect(body as BodyOf<typeof kind>, kind === 'Role');
    case 'ClusterRoleBinding':
      return clusterBindingDefect(body as BodyOf<typeof kind>);
    case 'NetworkPolicy':
      return policyDefect((body as BodyOf<typeof kind>).spec);
    default:
      return ON_THE_PATH.has(kind) ? workloadDefect(kind, body as BodyOf<'Deployment'>) : undefined;
  }
}

function workloadDefect(kind: Kind, { spec: { selector, template } = {} }: BodyOf<'Deployment'>): Defect | undefined {
  if (template && selector && !selects(selector, { labels: template.metadata?.labels ?? {} })) {
    return { path: ['spec', 'selector'], text: "does not match the template's labels" };
  }
  return podDefect(template?.spec, ['spec', 'template', 'spec'], kind === 'StatefulSet');
}

function metadataDefect(kind: Kind, { name, generateName, labels = {} }: Metadata): Defect | undefined {
  const rule = kind === 'Service' ? SERVICE_NAME : DNS_SUBDOMAIN;
  if (!generateName && !rule.test(name)) return { path: ['metadata', 'name'], text: `must be ${rule.allows}` };
  for (const key in labels) {
    const broken = !isLabelKey(key) ? LABEL_KEY : !LABEL_VALUE.test(labels[key]) && LABEL_VALUE;
    if (broken) return { path: ['metadata', 'labels', key], text: `must be ${broken.allows}` };
  }
  return undefined;
}

/** The models know the required fields and the enums; the shapes have covered types, patterns and unknown fields. */
function monitorDefect(kind: 'ServiceMonitor' | 'PodMonitor', body: { spec?: MonitorSpec }): Defect | undefined {
  const { spec } = body;
  if (!spec) return { path: ['spec'], text: 'is required' };
  const list = kind === 'ServiceMonitor' ? 'endpoints' : 'podMetricsEndpoints';
  const badPort =
    spec.podMetricsEndpoints?.findIndex(({ portNumber }) => portNumber !== undefined && !isPort(portNumber)) ?? -1;
  if (badPort >= 0) return { path: ['spec', list, badPort, 'portNumber'], text: 'must be between 1 and 65535' };
  if (spec.scrapeProtocols && new Set(spec.scrapeProtocols).size < spec.scrapeProtocols.length) {
    return { path: ['spec', 'scrapeProtocols'], text: 'lists a value twice' };
  }
  try {
    // Called on the plain object: building a model would copy all of it again.
    (kind === 'ServiceMonitor' ? ServiceMonitor : PodMonitor).prototype.validate.call(body);
    return undefined;
  } catch (error) {
    const first = isRecord(error) && Array.isArray(error.errors) ? error.errors[0] : undefined;
    if (!first) throw error;
    const { missingProperty, allowedValues } = first.params;
    const steps: string[] = first.instancePath.split('/').slice(1);
    const path = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
    if (missingProperty) return { path: [...path, missingProperty], text: 'is required' };
    return { path, text: allowedValues ? `must be one of ${allowedValues.join(', ')}` : first.message };
  }
}
