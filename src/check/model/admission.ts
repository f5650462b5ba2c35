/** What the API server refuses, beyond fields of the wrong type. */
import { PodMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/PodMonitor';
import { ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/ServiceMonitor';
import { isRecord } from '../../kube/collections';
import { type Metadata, metadata, type PodSpec, type Service } from '../../kube/core-shapes';
import type { MonitorSpec } from '../../kube/monitor-shapes';
import { DNS_LABEL, DNS_SUBDOMAIN, isPort, LABEL_KEY, LABEL_VALUE, PORT_NAME, SERVICE_NAME } from '../../kube/names';
import { selects } from '../../kube/selector';
import { conform, type Defect, type Path } from '../../kube/shape';
import { type BodyOf, KINDS, type Kind, ON_THE_PATH } from './kinds';

const ENVELOPE = { metadata };

/** The fields of an object that we read, and the first reason for which the API server would refuse it. */
export function admit(
  kind: Kind,
  object: Record<string, unknown>,
): { metadata: Metadata; body: unknown; defect?: Defect } {
  const isMonitor = kind === 'ServiceMonitor' || kind === 'PodMonitor';
  const head = conform(object, ENVELOPE);
  const { value: body, defects } = conform(object, KINDS[kind][1], isMonitor);
  const meta = head.value.metadata ?? {};
  if (isMonitor) Object.assign(body, { metadata: undefined, status: undefined });
  let defect = head.defects[0] ?? defects[0];
  if (ON_THE_PATH.has(kind)) defect ??= metadataDefect(kind, meta) ?? specDefect(kind, body);
  return { metadata: meta, body, defect };
}

function specDefect(kind: Kind, body: unknown): Defect | undefined {
  if (kind === 'ServiceMonitor' || kind === 'PodMonitor') return monitorDefect(kind, body as { spec?: MonitorSpec });
  if (kind === 'Service') return serviceDefect(body as Service);
  if (kind === 'Pod') return podDefect((body as BodyOf<'Pod'>).spec, ['spec']);
  const { selector, template } = (body as BodyOf<'Deployment'>).spec ?? {};
  if (template && selector && !selects(selector, { labels: template.metadata?.labels ?? {} })) {
    return { path: ['spec', 'selector'], text: "does not match the template's labels" };
  }
  return podDefect(template?.spec, ['spec', 'template', 'spec']);
}

function metadataDefect(kind: Kind, { name, generateName, labels = {} }: Metadata): Defect | undefined {
  const rule = kind === 'Service' ? SERVICE_NAME : DNS_SUBDOMAIN;
  if (!generateName && !rule.test(name)) return { path: ['metadata', 'name'], text: `must be ${rule.allows}` };
  for (const [key, value] of Object.entries(labels)) {
    const broken = !LABEL_KEY.test(key) ? LABEL_KEY : !LABEL_VALUE.test(value) && LABEL_VALUE;
    if (broken) return { path: ['metadata', 'labels', key], text: `must be ${broken.allows}` };
  }
  return undefined;
}

function serviceDefect({ spec }: Service): Defect | undefined {
  const ports = spec?.ports ?? [];
  const names = new Set<string | undefined>();
  for (const [i, { name, port }] of ports.entries()) {
    const at = (field: string, text: string) => ({ path: ['spec', 'ports', i, field], text });
    if (!isPort(port)) return at('port', 'must be between 1 and 65535');
    if (!name && ports.length > 1) return at('name', 'is required when a Service has several ports');
    if (name && !DNS_LABEL.test(name)) return at('name', `must be ${DNS_LABEL.allows}`);
    if (names.has(name)) return at('name', 'is used twice');
    names.add(name);
  }
  return undefined;
}

function podDefect(spec: PodSpec | undefined, root: Path): Defect | undefined {
  for (const [c, { ports = [], volumeMounts = [] }] of (spec?.containers ?? []).entries()) {
    for (const [i, { name, containerPort }] of ports.entries()) {
      const at = (field: string, text: string) => ({ path: [...root, 'containers', c, 'ports', i, field], text });
      if (!isPort(containerPort)) return at('containerPort', 'must be between 1 and 65535');
      if (name && !PORT_NAME.test(name)) return at('name', `must be ${PORT_NAME.allows}`);
    }
    if (volumeMounts.some(({ mountPath }) => !mountPath))
      return { path: [...root, 'containers', c, 'volumeMounts'], text: 'lacks a mountPath' };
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
  if (new Set(spec.scrapeProtocols).size < (spec.scrapeProtocols?.length ?? 0)) {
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
