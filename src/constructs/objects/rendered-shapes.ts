/** A rendered workload or Service: the checker's types, with the fields that the API server requires made required. */

import type * as core from '../../kube/core-shapes';

export const WORKLOAD_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
/** An Argo Rollout can be scraped as it is, but not adopted. */
export const READABLE_KINDS = [...WORKLOAD_KINDS, 'Rollout'];

type With<Base, Fields> = Omit<Base, keyof Fields> & Fields;

export type PortJson = With<core.ContainerPort, { containerPort: number; appProtocol?: string }>;
type MountJson = With<core.VolumeMount, { mountPath: string }>;
export type ContainerJson = With<core.Container, { name: string; ports?: PortJson[]; volumeMounts?: MountJson[] }>;
export type PodJson = With<core.PodSpec, { containers: ContainerJson[]; initContainers?: ContainerJson[] }>;
export type TemplateJson = { metadata?: core.Metadata; spec: PodJson };

export interface WorkloadJson {
  metadata: core.Metadata;
  spec: { selector?: core.LabelSelector; template: TemplateJson; workloadRef?: { name?: string } };
}

export type ServicePortJson = With<core.ServicePort, { port: number; appProtocol?: string }>;

export interface ServiceJson {
  metadata: core.Metadata;
  spec?: With<NonNullable<core.Service['spec']>, { ports?: ServicePortJson[] }>;
}
