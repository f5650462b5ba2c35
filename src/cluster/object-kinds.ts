/**
 * The kinds that the checker reads, and how the API server validates their objects. All other kinds are
 * ignored.
 */

import { COLLECTOR_KINDS } from '../collectors/objects/catalogue';
import { RULE_KINDS, SCRAPE_KINDS } from '../kinds/catalogue';
import { certificate, issuer } from '../kube/cert-manager';
import * as core from '../kube/core-shapes';
import { type Metadata, metadata } from '../kube/core-shapes';
import * as mesh from '../kube/mesh-shapes';
import { DNS_LABEL, DNS_SUBDOMAIN, type NameRule, SERVICE_NAME } from '../kube/names';
import { requirementsOf } from '../kube/selector';
import {
  bindingDefect,
  labelsDefect,
  podDefect,
  policyDefect,
  roleDefect,
  serviceDefect,
  workloadDefect,
} from '../kube/validation';
import { RBAC } from '../kube/well-known';
import { append, isRecord, memoized } from '../util/collections';
import { valueAt } from '../util/path';
import { conform, type Defect, type MapShape, pathAsGiven, type Shaped } from '../util/shape';
import type { Entry } from './entry';

const MONITORING = 'monitoring.coreos.com';
const ISTIO = 'security.istio.io';
const LINKERD = 'policy.linkerd.io';
const GRAFANA = 'grafana.integreatly.org';
const CERT_MANAGER = 'cert-manager.io';

/** A workload whose selector is a plain map, which we do not read. */
const plainWorkload = { spec: { replicas: 'integer', template: core.workload.spec.template } } as const;
/** An Ingress or route. Only the Services that it leads to are read, and no mistake in it matters to a scrape. */
const routing = { spec: 'any' } as const;
const operated = { spec: { podMetadata: { labels: core.stringMap } } } as const;
const grafanaDashboard = {
  spec: {
    instanceSelector: core.labelSelector,
    allowCrossNamespaceImport: 'boolean',
    json: 'string',
    configMapRef: core.keyRef,
  },
} as const;
export const ruleGroups = { spec: { groups: [{ rules: [{ expr: 'any', record: 'any' }] }] } } as const;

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
  PriorityClass: ['scheduling.k8s.io', {}],
  RuntimeClass: ['node.k8s.io', {}],
  MutatingWebhookConfiguration: [
    'admissionregistration.k8s.io',
    { webhooks: [{ rules: [{ resources: core.strings }] }] },
  ],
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
  RequestAuthentication: [ISTIO, {}],
  Sidecar: ['networking.istio.io', { spec: { ingress: 'any' } }],
  EnvoyFilter: ['networking.istio.io', {}],
  WasmPlugin: ['extensions.istio.io', {}],
  Server: [LINKERD, mesh.linkerdServer],
  ServerAuthorization: [LINKERD, {}],
  'AuthorizationPolicy.policy.linkerd.io': [LINKERD, {}],
  Ingress: ['networking.k8s.io', routing],
  HTTPRoute: ['gateway.networking.k8s.io', routing],
  Route: ['route.openshift.io', routing],
  Certificate: [CERT_MANAGER, certificate],
  Issuer: [CERT_MANAGER, issuer],
  ClusterIssuer: [CERT_MANAGER, issuer],
  Grafana: [GRAFANA, { spec: { deployment: 'any' } }],
  GrafanaDashboard: [GRAFANA, grafanaDashboard],
} as const;

export type Kind = keyof typeof KINDS;
export type BodyOf<K extends Kind> = Shaped<(typeof KINDS)[K][1]>;

export const CLUSTER_SCOPED: ReadonlySet<string> = new Set([
  'Namespace',
  'PriorityClass',
  'RuntimeClass',
  'MutatingWebhookConfiguration',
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

/** How the objects of one kind are read. */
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

/** The ids of the kinds that ask for scrapes. */
export const ASKING_KINDS = OBJECT_KINDS.filter(({ asksForScrapes }) => asksForScrapes).map(({ id }) => id);

export function kindOf({ apiVersion, kind }: Record<string, unknown>): ObjectKind | undefined {
  if (typeof apiVersion !== 'string') return undefined;
  const group = groupOf(apiVersion);
  return BY_NAME.get(kind)?.find((one) => one.group === group);
}

/** Used where the kind is missing, so that a finding can name the document. */
const NO_KIND: ObjectKind = { id: 'Document', group: '', kind: '', shape: {} };

interface MeantKind {
  readonly kind?: ObjectKind;
  readonly defect?: Defect;
}

/** The kind of an object. One whose kind or apiVersion the API server refuses gets the kind that was meant, and a defect. */
export function meantKindOf(object: Record<string, unknown>): MeantKind {
  const { apiVersion, kind } = object;
  if (typeof apiVersion === 'string' && typeof kind === 'string') return meantByType(apiVersion)(kind);
  const keyFor = (field: string) =>
    Object.keys(object).find((key) => key.toLowerCase() === field.toLowerCase()) ?? field;
  // Without metadata this is some other file, such as a chart's values with `kind: Deployment`.
  if (!isRecord(object[keyFor('metadata')])) return {};
  const field = typeof kind === 'string' ? 'apiVersion' : 'kind';
  const text = keyFor(field) === field ? 'is required' : `must be spelt ${field}`;
  const meant = meantBy(`${object[keyFor('apiVersion')] ?? ''}`, `${object[keyFor('kind')]}`);
  const lacksKind = typeof apiVersion === 'string' && !object[keyFor('kind')];
  return { kind: lacksKind ? NO_KIND : meant.kind, defect: { path: [keyFor(field)], text } };
}

/** The groups of Kubernetes itself, in which each kind that we read is served as v1 alone. */
const BUILT_IN = /^[^.]*$|^(?!gateway\.).*\.k8s\.io$/;

const meantByType = memoized((apiVersion: string) => memoized((kind: string) => meantBy(apiVersion, kind)));

function meantBy(apiVersion: string, kind: string): MeantKind {
  const group = groupOf(apiVersion);
  const isNamesake = (one: ObjectKind) => one.kind.toLowerCase() === kind.toLowerCase();
  const inGroup = OBJECT_KINDS.filter((one) => one.group === group);
  // Other groups may have real kinds that are a letter apart, such as VMAgent and VLAgent.
  const hasNoLookalikes = BUILT_IN.test(group) || group === MONITORING;
  // The group of a custom resource always has a dot, so no CRD can define a kind in a group without one.
  const isMisplaced = (one: ObjectKind) =>
    !group.includes('.') || (one.group === MONITORING && isNear(group, MONITORING, 3));
  const meant =
    inGroup.find(isNamesake) ??
    OBJECT_KINDS.find((one) => isNamesake(one) && isMisplaced(one)) ??
    inGroup.find((one) => hasNoLookalikes && isNear(kind, one.kind, 2));
  return { kind: meant, defect: meant && typeDefect(apiVersion, kind, meant) };
}

function typeDefect(apiVersion: string, kind: string, meant: ObjectKind): Defect | undefined {
  const { group } = meant;
  const served = BUILT_IN.test(group) && (group ? `${group}/v1` : 'v1');
  const isWrong = served ? apiVersion !== served : groupOf(apiVersion) !== group;
  const wanted = served ? `be ${served}` : `name the group ${group}`;
  if (isWrong) return { path: ['apiVersion'], text: `is ${apiVersion} and must ${wanted}` };
  return kind === meant.kind ? undefined : { path: ['kind'], text: `is ${kind} and must be ${meant.kind}` };
}

/** Whether two words differ only in one stretch, of at most `most` characters. */
function isNear(a: string, b: string, most: number): boolean {
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  const rest = Math.max(a.length, b.length) - start - most;
  return rest <= 0 || a.slice(-rest) === b.slice(-rest);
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
  // An unknown field is a defect only in a monitor. The shapes of other kinds list just the fields that we read.
  const { value: body, defects: inBody } = conform(object, kind.shape, kind.asksForScrapes);
  if (inMetadata.length || inBody.length) {
    const defects = [...inMetadata.map((one) => ({ ...one, path: ['metadata', ...one.path] })), ...inBody];
    return { metadata: meta, body, defects };
  }
  const defect =
    metadataDefect(kind, meta) ??
    (kind.group === 'apps' ? selectorFormDefect(object, body) : undefined) ??
    specDefect(kind.id as Kind, body);
  return { metadata: meta, body, defects: defect ? [{ ...defect, path: pathAsGiven(body, defect.path) }] : NO_DEFECTS };
}

/** Finds a workload's selector that names no label, or that has its labels right under it, as a Service's would. */
function selectorFormDefect(object: unknown, { spec }: BodyOf<'Deployment'>): Defect | undefined {
  const path = ['spec', 'selector'];
  const selector = valueAt(object, path);
  // A kustomization may yet add a selector that is missing, so the hop `match` only warns of that.
  if (!isRecord(selector)) return undefined;
  const key = Object.keys(selector).find((one) => !Object.hasOwn(core.labelSelector, one));
  if (key) return { path: [...path, key], text: 'must be under matchLabels' };
  if (requirementsOf(spec?.selector).length) return undefined;
  return { path, text: "must have some of the template's labels under matchLabels" };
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
    case 'RoleBinding':
    case 'ClusterRoleBinding':
      return bindingDefect(body as BodyOf<typeof kind>, kind === 'RoleBinding');
    case 'NetworkPolicy':
      return policyDefect((body as BodyOf<typeof kind>).spec);
    default:
      return isTemplated(kind) ? workloadDefect((body as BodyOf<'Deployment'>).spec) : undefined;
  }
}

const NAME_RULES: Record<string, NameRule> = { Service: SERVICE_NAME, StatefulSet: DNS_LABEL };

function metadataDefect({ id, isOnThePath }: ObjectKind, { name, generateName, labels }: Metadata): Defect | undefined {
  const path = ['metadata', 'name'];
  if (!name && !generateName) return { path, text: 'is required' };
  const rule = NAME_RULES[id] ?? DNS_SUBDOMAIN;
  if (isOnThePath && !generateName && !rule.test(name)) return { path, text: `must be ${rule.allows}` };
  return labelsDefect(labels, ['metadata', 'labels']);
}
