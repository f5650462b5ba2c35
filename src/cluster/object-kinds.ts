/**
 * The kinds that a scrape can depend on, and how the API server takes their objects in. All other kinds are passed
 * over.
 */

import { COLLECTOR_KINDS } from '../collectors/objects/catalogue';
import { RULE_KINDS, SCRAPE_KINDS } from '../kinds/catalogue';
import { certificate, issuer } from '../kube/cert-manager';
import * as core from '../kube/core-shapes';
import { type Metadata, metadata } from '../kube/core-shapes';
import * as mesh from '../kube/mesh-shapes';
import { DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, SERVICE_NAME } from '../kube/names';
import { isLabelKey, selects } from '../kube/selector';
import { clusterBindingDefect, podDefect, policyDefect, roleDefect, serviceDefect } from '../kube/validation';
import { append } from '../util/collections';
import { conform, type Defect, type MapShape, pathAsGiven, type Shaped } from '../util/shape';
import type { Entry } from './entry';

const MONITORING = 'monitoring.coreos.com';
const RBAC = 'rbac.authorization.k8s.io';
const ISTIO = 'security.istio.io';
const LINKERD = 'policy.linkerd.io';
const CERT_MANAGER = 'cert-manager.io';

/** A workload whose selector is a plain map, which we do not read. */
const plainWorkload = { spec: { replicas: 'integer', template: core.workload.spec.template } } as const;
/** An Ingress or route. Only the Services that it leads to are read, and no mistake in it matters to a scrape. */
const routing = { spec: 'any' } as const;
const operated = { spec: { podMetadata: { labels: core.stringMap } } } as const;
export const ruleGroups = { spec: { groups: [{ rules: [{ expr: 'any' }] }] } } as const;

/** The kinds that hold no scrapes, rules or collector. Where two share a name, one of them has its group in its key. */
const KINDS = {
  Alertmanager: [MONITORING, operated],
  ThanosRuler: [MONITORING, { spec: { ...operated.spec, ruleSelector: core.labelSelector } }],
  Deployment: ['apps', core.workload],
  StatefulSet: ['apps', core.workload],
  DaemonSet: ['apps', core.workload],
  ReplicaSet: ['apps', core.workload],
  Job: ['batch', core.workload],
  CronJob: ['batch', core.workload],
  Rollout: ['argoproj.io', { spec: { ...core.workload.spec, workloadRef: { kind: 'string', name: 'string' } } }],
  ReplicationController: ['', plainWorkload],
  DeploymentConfig: ['apps.openshift.io', plainWorkload],
  Pod: ['', core.pod],
  Service: ['', core.service],
  Endpoints: ['', {}],
  EndpointSlice: ['discovery.k8s.io', {}],
  Namespace: ['', {}],
  ServiceAccount: ['', { automountServiceAccountToken: 'boolean' }],
  Secret: ['', { type: 'string', data: core.stringMap, stringData: core.stringMap }],
  ConfigMap: ['', { data: core.stringMap, binaryData: core.stringMap }],
  Role: [RBAC, core.role],
  ClusterRole: [RBAC, core.role],
  RoleBinding: [RBAC, core.binding],
  ClusterRoleBinding: [RBAC, core.binding],
  NetworkPolicy: ['networking.k8s.io', core.networkPolicy],
  CiliumNetworkPolicy: ['cilium.io', mesh.ciliumPolicy],
  CiliumClusterwideNetworkPolicy: ['cilium.io', mesh.ciliumPolicy],
  PeerAuthentication: [ISTIO, mesh.peerAuthentication],
  AuthorizationPolicy: [ISTIO, mesh.authorizationPolicy],
  Server: [LINKERD, mesh.linkerdServer],
  ServerAuthorization: [LINKERD, {}],
  'AuthorizationPolicy.policy.linkerd.io': [LINKERD, {}],
  Ingress: ['networking.k8s.io', routing],
  HTTPRoute: ['gateway.networking.k8s.io', routing],
  Route: ['route.openshift.io', routing],
  Certificate: [CERT_MANAGER, certificate],
  Issuer: [CERT_MANAGER, issuer],
  ClusterIssuer: [CERT_MANAGER, issuer],
} as const;

export type Kind = keyof typeof KINDS;
export type BodyOf<K extends Kind> = Shaped<(typeof KINDS)[K][1]>;

export const CLUSTER_SCOPED: ReadonlySet<string> = new Set([
  'Namespace',
  'ClusterRole',
  'ClusterRoleBinding',
  'ClusterIssuer',
  'CiliumClusterwideNetworkPolicy',
  ...SCRAPE_KINDS.filter(({ isClusterScoped }) => isClusterScoped).map(({ id }) => id),
]);

export const TEMPLATED_KINDS = [
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'ReplicaSet',
  'Job',
  'CronJob',
  'Rollout',
  'ReplicationController',
  'DeploymentConfig',
] as const;

export function isTemplated(kind: string): kind is (typeof TEMPLATED_KINDS)[number] {
  return (TEMPLATED_KINDS as readonly string[]).includes(kind);
}

/** How the objects of one kind are taken in. */
export interface ObjectKind {
  /** Starts the id of each object. */
  readonly id: string;
  readonly group: string;
  readonly kind: string;
  readonly shape: MapShape;
  readonly asksForScrapes?: boolean;
  /** Whether an object is kept even when the API server would refuse it, so that the scrape fails on the true cause. */
  readonly isOnThePath?: boolean;
  /** Whether an object belongs to one app. Two apps of one cluster may well both bring a Namespace, a role or a Secret. */
  readonly isOfApp?: boolean;
}

const ON_THE_PATH: readonly string[] = ['Service', 'Pod', ...TEMPLATED_KINDS];
const OF_APP: readonly string[] = ['Service', 'Deployment', 'StatefulSet', 'DaemonSet', 'Rollout', 'DeploymentConfig'];

export const OBJECT_KINDS: readonly ObjectKind[] = [
  ...SCRAPE_KINDS.filter(({ storedIn }) => storedIn === 'object').map(({ id, group, kind, shape }) => {
    return { id, group, kind, shape, asksForScrapes: true, isOnThePath: true, isOfApp: true };
  }),
  ...COLLECTOR_KINDS.map(({ group, kind, shape }) => ({ id: kind, group, kind, shape, isOfApp: true })),
  ...RULE_KINDS.map(({ group, kind }) => ({ id: kind, group, kind, shape: ruleGroups })),
  ...Object.entries(KINDS).map(([id, [group, shape]]) => {
    const [kind = id] = id.split('.');
    return { id, group, kind, shape, isOnThePath: ON_THE_PATH.includes(kind), isOfApp: OF_APP.includes(kind) };
  }),
];

const BY_NAME = new Map<unknown, ObjectKind[]>();
for (const one of OBJECT_KINDS) append(BY_NAME, one.kind, one);

export function kindOf({ apiVersion, kind }: Record<string, unknown>): ObjectKind | undefined {
  if (typeof apiVersion !== 'string') return undefined;
  const group = groupOf(apiVersion);
  return BY_NAME.get(kind)?.find((one) => one.group === group);
}

/** The kind of an object. One whose spelling or group the API server refuses gets the kind that was meant, and a defect. */
export function meantKindOf(object: Record<string, unknown>): { kind?: ObjectKind; defect?: Defect } {
  const { apiVersion, kind } = object;
  const known = kindOf(object);
  if (known || typeof apiVersion !== 'string') return { kind: known };
  const group = groupOf(apiVersion);
  const namesakes = OBJECT_KINDS.filter((one) => one.kind.toLowerCase() === String(kind).toLowerCase());
  const inGroup = namesakes.find((one) => one.group === group);
  if (inGroup) return { kind: inGroup, defect: { path: ['kind'], text: `is ${kind} and must be ${inGroup.kind}` } };
  // The group of a custom resource always has a dot, so no CRD can define this kind.
  const [meant] = group.includes('.') ? [] : namesakes;
  const text = `is ${apiVersion} and must ${meant?.group ? `name the group ${meant.group}` : 'be v1'}`;
  return { kind: meant, defect: { path: ['apiVersion'], text } };
}

const BY_ID = new Map(OBJECT_KINDS.map((one) => [one.id, one]));

export function objectKindOf(entry: { readonly kind: string }): ObjectKind {
  return BY_ID.get(entry.kind) as ObjectKind;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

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
