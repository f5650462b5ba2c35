/** The kinds that a scrape can depend on. All others are passed over. */
import { certificate, issuer } from '../../kube/cert-manager';
import * as core from '../../kube/core-shapes';
import { podMonitor, prometheus, serviceMonitor } from '../../prometheus/operator/shapes';
import type { Shaped } from '../../util/shape';

const MONITORING = 'monitoring.coreos.com';
const RBAC = 'rbac.authorization.k8s.io';
const CERT_MANAGER = 'cert-manager.io';

/** Their selector is a plain map, which we do not read. */
const plainWorkload = { spec: { replicas: 'integer', template: core.workload.spec.template } } as const;
/** Only the Services that they lead to are read, and no mistake in them matters to a scrape. */
const routing = { spec: 'any' } as const;
const operated = { spec: { podMetadata: { labels: core.stringMap } } } as const;

export const KINDS = {
  ServiceMonitor: [MONITORING, serviceMonitor],
  PodMonitor: [MONITORING, podMonitor],
  Prometheus: [MONITORING, prometheus],
  PrometheusAgent: [MONITORING, prometheus],
  PrometheusRule: [MONITORING, {}],
  Alertmanager: [MONITORING, operated],
  ThanosRuler: [MONITORING, operated],
  Deployment: ['apps', core.workload],
  StatefulSet: ['apps', core.workload],
  DaemonSet: ['apps', core.workload],
  ReplicaSet: ['apps', core.workload],
  Job: ['batch', core.workload],
  CronJob: ['batch', core.workload],
  Rollout: ['argoproj.io', core.workload],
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

/** Kinds that are kept even when the API server would refuse them, so that the scrape fails on the true cause. */
export const ON_THE_PATH: ReadonlySet<string> = new Set([
  'ServiceMonitor',
  'PodMonitor',
  'Service',
  'Pod',
  ...TEMPLATED_KINDS,
]);

const GROUPS = new Map<unknown, readonly [Kind, string]>(
  (Object.keys(KINDS) as Kind[]).map((kind) => [kind, [kind, KINDS[kind][0] && `${KINDS[kind][0]}/`]]),
);

export function kindOf({ apiVersion, kind }: Record<string, unknown>): Kind | undefined {
  const known = GROUPS.get(kind);
  if (!known || typeof apiVersion !== 'string') return undefined;
  // The table's own string compares and hashes faster than a slice of the input.
  return (known[1] ? apiVersion.startsWith(known[1]) : !apiVersion.includes('/')) ? known[0] : undefined;
}
