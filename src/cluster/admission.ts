/** Takes an object in as the API server would. */

import { type Metadata, metadata } from '../kube/core-shapes';
import { DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, SERVICE_NAME } from '../kube/names';
import { isLabelKey, selects } from '../kube/selector';
import { clusterBindingDefect, podDefect, policyDefect, roleDefect, serviceDefect } from '../kube/validation';
import { conform, type Defect, pathAsGiven } from '../util/shape';
import type { Entry } from './entry';
import type { BodyOf, Kind, ObjectKind } from './object-kinds';
import { isTemplated } from './object-kinds';

const NO_DEFECTS: readonly Defect[] = [];

/** The fields of an object that we read, and the reasons for which the API server would refuse it. */
export function admit(kind: ObjectKind, object: Record<string, unknown>): Pick<Entry, 'metadata' | 'body' | 'defects'> {
  const { value: meta, defects: inMetadata } = conform(object.metadata, metadata);
  // A field that a kind of monitor lacks gets the object refused. Of other kinds, the shapes list only what we read.
  const { value: body, defects: inBody } = conform(object, kind.shape, kind.asksForScrapes);
  if (inMetadata.length || inBody.length) {
    const defects = [...inMetadata.map((one) => ({ ...one, path: ['metadata', ...one.path] })), ...inBody];
    return { metadata: meta, body, defects };
  }
  const defect = valueDefect(kind, meta, body);
  return { metadata: meta, body, defects: defect ? [{ ...defect, path: pathAsGiven(body, defect.path) }] : NO_DEFECTS };
}

function valueDefect({ id, isOnThePath }: ObjectKind, meta: Metadata, body: unknown): Defect | undefined {
  return (isOnThePath ? metadataDefect(id, meta) : undefined) ?? specDefect(id as Kind, body);
}

function specDefect(kind: Kind, body: unknown): Defect | undefined {
  switch (kind) {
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
      return isTemplated(kind) ? workloadDefect(kind, body as BodyOf<'Deployment'>) : undefined;
  }
}

function workloadDefect(kind: Kind, { spec: { selector, template } = {} }: BodyOf<'Deployment'>): Defect | undefined {
  if (template && selector && !selects(selector, { labels: template.metadata?.labels ?? {} })) {
    return { path: ['spec', 'selector'], text: "does not match the template's labels" };
  }
  return podDefect(template?.spec, ['spec', 'template', 'spec'], kind === 'StatefulSet');
}

function metadataDefect(kind: string, { name, generateName, labels = {} }: Metadata): Defect | undefined {
  const rule = kind === 'Service' ? SERVICE_NAME : DNS_SUBDOMAIN;
  if (!generateName && !rule.test(name)) return { path: ['metadata', 'name'], text: `must be ${rule.allows}` };
  for (const key in labels) {
    const broken = !isLabelKey(key) ? LABEL_KEY : !LABEL_VALUE.test(labels[key]) && LABEL_VALUE;
    if (broken) return { path: ['metadata', 'labels', key], text: `must be ${broken.allows}` };
  }
  return undefined;
}
